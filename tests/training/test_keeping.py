import logging
from dataclasses import replace
from pathlib import Path

import pytest

import textgraph
from textgraph import Document, Entity
from textgraph.formats import ReadOptions, read
from textgraph.tasks import task_for
from textgraph.tasks.topics.one_topic import OneTopic
from textgraph.tasks.topics.several_topics import SeveralTopics
from textgraph.training.api import plan_for, run_on
from textgraph.training.data.splits import read_data
from textgraph.training.keeping import labels

ANIMALS = Path(__file__).parent / "new_label_only.jsonl"
ART = ["A fresco in oils", "The sculptor carved a marble statue", "A gallery hung the portrait"]


def further(kind, data, start, dev=None, **settings):
    given = {"start_from": str(start), **settings}
    earlier = labels.earlier_task(given)
    splits = read_data(kind, data, dev, ReadOptions(), given, earlier)
    return run_on(splits, plan_for(splits, given, earlier))


def learned(run):
    run.learn(None, lambda done: None)
    return run.model()


@pytest.fixture
def short_rehearsal(monkeypatch):
    monkeypatch.setattr(labels, "_REHEARSED_TOKENS", 2_000)


def test_the_shipped_tagger_learns_a_label_and_keeps_its_own(caplog):
    caplog.set_level(logging.INFO, "textgraph")
    tagger = learned(further("ner", ANIMALS, "english"))
    found = [entity[::3] for entity in tagger("Laura Penhale saw the badger in London").entities]
    assert found == [("Laura Penhale", "PER"), ("badger", "ANIMAL"), ("London", "LOC")]
    assert {*tagger.labels} == {"ANIMAL", *textgraph.load().labels}
    assert "Keeping the labels" in caplog.text


def test_a_classifier_learns_a_class_alone_and_keeps_the_others(
    classifier, classifier_folder, examples, short_rehearsal
):
    model = learned(further("topic", [(text, "art") for text in ART], classifier_folder))
    data = examples / "topics.csv"
    before, after = (textgraph.evaluate(m, data)["accuracy"] for m in (classifier, model))
    assert after > before - 0.05
    assert model(ART[2]).label == "art"


def test_the_task_stays_one_that_can_give_the_kept_labels():
    rows = [Document("a", labels=["Art"]), Document("b", labels=["new"])]
    task = task_for("topic", rows, None, SeveralTopics(["art", "sport"]))
    assert (type(task), task.labels) == (SeveralTopics, ["Art", "new", "sport"])
    assert type(task_for("topic", rows, None, SeveralTopics(["art"]))) is OneTopic


def test_dev_says_nothing_of_kept_labels_and_they_can_be_dropped(
    tagger_folder, examples, short_rehearsal
):
    people = [
        replace(d, entities=[e._replace(label="per") for e in d.entities if e.label == "PER"])
        for d in read(examples / "entities.conll").documents
    ]
    run = further("ner", people[:20], tagger_folder, dev=people[20:], epochs=1)
    assert learned(run).labels == ["LOC", "ORG", "per"]
    assert run.history[-1]["dev"] > 0.9
    assert further("ner", people, tagger_folder, keep_labels=False).data.task.labels == ["per"]


def test_matchers_are_kept_and_give_way_to_a_new_label(tagger, tmp_path, short_rehearsal):
    start = textgraph.Tagger(
        tagger.bundle._replace(config=tagger.bundle.config | {"matchers": ["DATE", "EMAIL", "URL"]})
    )
    start.save(tmp_path / "start")
    text = "due on 5 March 2021 at example.org"
    rows = [
        Document(text, [Entity(text[7:19], 7, 19, "DUE"), Entity(text[23:], 23, 34, "url")])
    ] * 4
    assert start(text).entities[0][::3] == ("5 March 2021", "DATE")
    model = learned(further("ner", rows, tmp_path / "start", learning_rate=0.004))
    assert model.bundle.config["matchers"] == ["DATE", "EMAIL"]
    assert ("5 March 2021", "DUE") in [entity[::3] for entity in model(text).entities]
    assert model("ada@example.org").entities[0].label == "EMAIL"
