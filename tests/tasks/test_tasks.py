import numpy as np
import pytest
import torch

import textgraph
from textgraph import Document, Entity
from textgraph.formats import read
from textgraph.nn.encoder import Encoding
from textgraph.tasks import task_for
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.task import Targets

SMALL = {"lexicon": "none", "width": 32, "epochs": 15, "learning_rate": 0.01, "quantise": False}


def encoding_of(nodes):
    return Encoding(nodes, None, None, None, torch.zeros(1), torch.zeros(()))


def test_an_unmarked_label_counts_as_outside():
    probabilities = torch.tensor([[0.2, 0, 0, 0, 0.3, 0.1, 0, 0, 0.4]] * 2) + 1e-9
    wanted, opens = torch.eye(9)[[0, 4]], torch.tensor([True, False])
    targets = Targets(wanted, torch.tensor([[True, False]] * 2), opens)
    loss = FlatSpans(["A", "B"]).loss(probabilities.log(), encoding_of(None), targets, 0)
    assert loss.item() == pytest.approx(-np.log([0.2 + 0.1 + 0.4, 0.3]).mean(), abs=1e-5)


def test_a_label_is_learned_from_the_few_documents_marked_for_it(examples):
    documents = read(examples / "entities.conll").documents
    for document in documents[40:]:
        document.entities = [entity for entity in document.entities if entity.label != "LOC"]
        document.marked = ["PER", "ORG"]
    tagger = textgraph.train("ner", documents, **SMALL)
    scores = textgraph.evaluate(tagger, examples / "entities-test.conll")["per_label"]
    assert scores["LOC"]["recall"] > 0.7
    assert "LOC" not in textgraph.evaluate(tagger, documents[40:])["per_label"]


def test_a_head_keeps_known_labels_and_starts_new_ones_as_their_mean():
    torch.manual_seed(0)
    old, new = FlatSpans("AB").head(5), FlatSpans("xBA").head(5)
    for weight in old.parameters():
        weight.data.normal_()
    new.start_from(old.state_dict(), [-1, 1, 0])
    before, after = (head(encoding_of(torch.eye(5))) for head in (old, new))
    a, b = (before[:, 1:] - before[:, :1]).split(4, dim=1)
    torch.testing.assert_close(after[:, 1:] - after[:, :1], torch.cat([(a + b) / 2, b, a], dim=1))


@pytest.mark.parametrize(
    ("others", "name"),
    [
        ([Document("x")], "one topic"),
        ([Document("x", marked=())] * 20, "one topic"),
        ([Document("x")] * 20, "several topics"),
        ([Document("x", labels=["a", "b"])], "several topics"),
    ],
)
def test_what_makes_topics_multi_label(others, name):
    documents = [Document("x", labels=[label]) for label in "ab" * 10]
    assert task_for("topic", documents + others).name == name


def test_unlabelled_documents_are_left_out_of_training_dev_and_scores(examples, caplog):
    rows = read(examples / "topics.csv").documents
    data = [*rows, Document("The cat sat.")]
    model = textgraph.train("topic", data, dev=data[-20:], **SMALL | {"epochs": 2})
    assert model.objective.name == "one topic"
    assert "1 unlabelled document, left out" in caplog.text
    assert len(textgraph.evaluate(model, data).gold) == len(rows)


def test_an_entity_that_crosses_a_given_sentence_end_has_valid_tags():
    from textgraph.text.layout.passages import Tokeniser

    document = Document("a b c", [Entity("a b c", 0, 5, "X")], sentences=[[(0, 3)], [(4, 5)]])
    [(passages, tokens)] = Tokeniser().batches([document])
    assert FlatSpans("X").targets([document], passages, tokens).indices.tolist() == [1, 3, 4]
