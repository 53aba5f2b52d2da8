import numpy as np
import pytest

from textgraph import Document, Entity, TextgraphError
from textgraph.tasks import task_for
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.text.layout.gaps import EDGE
from textgraph.text.layout.passages import Tokeniser
from textgraph.training.data.examples import WordTypes, gold_examples
from textgraph.training.data.splits import hold_out


def annotated(text, *names):
    spans = [(text.index(name), text.index(name) + len(name)) for name in names]
    return Document(text, [Entity(text[a:b], a, b, "X") for a, b in spans])


def test_copies_stay_together_and_every_class_stays_in_training():
    documents = [Document(f"text {i % 50}", labels=[f"c{min(i % 50, 30)}"]) for i in range(100)]
    train, dev = hold_out(documents, task_for("topic", documents), seed=0)
    assert (len(train), len(dev)) == (90, 10)
    assert not {d.text for d in train} & {d.text for d in dev}
    assert len({d.label for d in train}) == 31


def test_one_long_document_is_split_by_sentence_with_no_entity_lost():
    names = [f"Yahoo{i}! Japan" for i in range(30)]
    document = annotated(" ".join(f"We met {name} today." for name in names), *names)
    train, dev = hold_out([document], FlatSpans(["X"]), seed=0)
    assert len(dev) == 3
    assert sorted(d.text[e.start : e.end] for d in train + dev for e in d.entities) == sorted(names)


def test_targets_widen_to_tokens_and_span_false_sentence_ends():
    document = annotated("Norvalebased Yahoo! Japan grew", "Norvale", "Yahoo! Japan")
    examples = gold_examples(FlatSpans(["X"]), [document], Tokeniser(), WordTypes())
    assert examples.targets.toarray().argmax(axis=1).tolist() == [4, 1, 2, 3, 0]
    assert np.flatnonzero(examples.gaps == EDGE).tolist() == [0]


def test_too_few_classes_or_examples(caplog):
    with pytest.raises(TextgraphError, match="two classes"):
        task_for("topic", [Document("a", labels=["x"])] * 3)
    with pytest.raises(TextgraphError, match="no entities"):
        task_for("ner", [Document("a")])
    task_for("topic", [Document("a", labels=[label]) for label in "xxy"])
    assert "only one example" in caplog.text
    assert "'y'" in caplog.text
