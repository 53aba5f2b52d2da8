import json
from itertools import islice

import numpy as np
import pytest

import textgraph
from textgraph import Document, TextgraphError
from textgraph.cli.main import main
from textgraph.formats import ReadOptions, read
from textgraph.labelling import coverage, suggestion
from textgraph.runtime.model import Doubt

UNSURE = ["Zorvath Quill met Ixtlan near Drubnik.", "The xq Blorp Fnord of Vex sailed to Wug."]


def test_the_lazy_choice_is_the_plain_greedy_one(monkeypatch):
    monkeypatch.setattr(coverage, "_NEIGHBOURS", 100)
    draws, sizes = np.random.default_rng(0), [2, 0, 3, 1, 4, 2, 1, 3]
    doubts = [Doubt(draws.random(n), draws.normal(size=(n, 3)), 1 + draws.random()) for n in sizes]
    weights, vectors = (np.concatenate([doubt[part] for doubt in doubts]) for part in (0, 1))
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    likeness, owners = coverage._likeness(vectors @ vectors.T), np.arange(8).repeat(sizes)

    def covered(texts):
        return weights @ likeness[np.isin(owners, texts)].max(axis=0, initial=0)

    chosen = []
    for text in coverage.covering(doubts):
        gains = [(covered([*chosen, t]) - covered(chosen)) / doubts[t].cost for t in range(8)]
        assert gains[text] == pytest.approx(max(gains), abs=1e-5)
        chosen.append(text)
    assert sorted(chosen) == list(range(8))


def test_texts_that_are_alike_are_not_chosen_together():
    vectors = np.eye(3)[[0, 0, 0, 0, 1, 2]]
    doubts = [
        Doubt(np.array([w]), x[None], 1)
        for w, x in zip([1, 1, 1, 1, 0.4, 0.3], vectors, strict=True)
    ]
    assert list(islice(coverage.covering(doubts), 3)) == [0, 4, 5]


def test_a_tagger_asks_for_what_it_has_not_seen(tagger, examples, monkeypatch):
    monkeypatch.setattr(suggestion, "_POINTS", 30)
    known = [document.text for document in read(examples / "entities.conll").documents]
    chosen = textgraph.suggest(tagger, [*known, UNSURE[0], UNSURE[0], " "], 5)
    assert [document.text for document in chosen].count(UNSURE[0]) == 1
    assert chosen[0].entities == tagger(chosen[0].text).entities


def test_a_token_in_no_predicted_entity_can_be_doubtful(tagger_folder):
    silent = textgraph.load(tagger_folder, min_score=1)
    [chosen] = textgraph.suggest(silent, ["was born in", UNSURE[0], "the report"], 1)
    assert (chosen.text, chosen.entities) == (UNSURE[0], [])


def test_a_classifier_asks_for_what_lies_between_its_labels(classifier):
    sure = ["The coach won the match on penalties.", "The bank reported higher profits."]
    between = "The coach of the bank won profits."
    weights = [doubt.weights[0] for doubt in classifier.doubts([*map(Document, [*sure, between])])]
    assert weights[2] > 2 * max(weights[:2])
    assert [d.text for d in textgraph.suggest(classifier, [*sure, between], 1)] == [between]


def test_labelled_texts_are_excluded(tagger, examples, caplog):
    data = examples / "entities.conll"
    pool = [Document(d.text) for d in read(data).documents] + [Document(UNSURE[0])]
    assert [d.text for d in textgraph.suggest(tagger, pool, exclude=[data])] == UNSURE[:1]
    assert "only 1 new text" in caplog.text
    with pytest.raises(TextgraphError, match="no text to suggest"):
        textgraph.suggest(tagger, UNSURE, exclude=UNSURE)
    with pytest.raises(TextgraphError, match="1 or more"):
        textgraph.suggest(tagger, UNSURE, 0)


@pytest.fixture
def suggested(tmp_path):
    def suggested(model, name):
        texts = [
            "😀 Mira Okafor was born in Lisbon.",
            "=The bank of Hugo Silva left Oslo.",
            *UNSURE,
        ]
        lines = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
        (tmp_path / "pool.jsonl").write_text("".join(lines))
        arguments = [tmp_path / "pool.jsonl", "--model", model, "--output", tmp_path / name]
        assert main(["suggest", *map(str, arguments)]) == 0
        return tmp_path / name

    return suggested


@pytest.mark.parametrize("name", ["next.jsonl", "next.csv", "next.xlsx", "next.json"])
@pytest.mark.parametrize("model", ["tagger_folder", "classifier_folder"])
def test_suggestions_are_not_read_as_annotations(model, name, suggested, request):
    path = suggested(request.getfixturevalue(model), name)
    reason = "only predicted" if name == "next.json" else "4 texts with a model's guess"
    with pytest.raises(TextgraphError, match=reason):
        read(path)


def test_only_changed_guesses_come_back_unless_the_user_vouches_for_all(tagger_folder, suggested):
    path = suggested(tagger_folder, "next.jsonl")
    rows = [json.loads(line) | {"Comments": []} for line in path.read_text("utf-8").splitlines()]
    corrected = next(row for row in rows if row["id"] == 0)
    assert corrected["label"][-1] == [27, 33, "LOC"]  # doccano counts the emoji twice
    corrected["label"][-1][2] = "ORG"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.raises(TextgraphError, match="3 texts with a model's guess"):
        read(path)
    [document] = read(path, options=ReadOptions(guesses="skip")).documents
    assert document.entities[-1][::3] == ("Lisbon", "ORG")
    kept = read(path, options=ReadOptions(guesses="keep")).documents
    assert len(read(kept).documents) == 4


def test_label_studio_gets_predictions_and_an_accepted_one_is_gold(classifier_folder, suggested):
    path = suggested(classifier_folder, "next.json")
    tasks = json.loads(path.read_text("utf-8"))
    tasks[0]["annotations"] = tasks[0]["predictions"]
    path.write_text(json.dumps(tasks))
    assert [document.text for document in read(path).documents] == [tasks[0]["data"]["text"]]


def test_python_refuses_to_train_on_suggestions(tagger):
    with pytest.raises(TextgraphError, match="guess that nobody changed"):
        textgraph.train("ner", textgraph.suggest(tagger, UNSURE))


def test_a_very_long_text_has_as_much_doubt_for_its_cost_as_its_parts(monkeypatch):
    text = "Zorvath met Drubnik at Kel, and the Vant of Orm sailed far on. " * 1_500
    model = textgraph.load()
    [thinned] = model.doubts([textgraph.Document(text)])
    monkeypatch.setattr("textgraph.runtime.tagger._UNTHINNED", len(text) + 1)
    monkeypatch.setattr("textgraph.runtime.tagger._MOST_DOUBTS", len(text))
    [whole] = model.doubts([textgraph.Document(text)])
    assert len(thinned.weights) <= 60 < len(whole.weights)
    assert thinned.weights.sum() / thinned.cost == pytest.approx(
        whole.weights.sum() / whole.cost, rel=0.35
    )
