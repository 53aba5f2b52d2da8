from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, sparse

import textgraph
from textgraph import Document
from textgraph.explain.api import explain
from textgraph.formats import read
from textgraph.graphs.wl_features import BOUNDARIES, with_boundaries
from textgraph.tasks.topics.linear_fit import Term, fit_svms
from textgraph.text.layout.gaps import EDGE, JOINED, SPACE

FORMAT_1 = Path(__file__).parents[2] / "runtime" / "saved" / "1" / "classifier"


def test_the_svm_finds_the_least_loss_near_its_starting_weights():
    draws = np.random.default_rng(0)
    rows, start = draws.normal(size=(40, 6)), draws.normal(size=(6, 1)) / 8
    has, marked = draws.random((40, 1)) < 0.5, draws.random((40, 1)) < 0.8

    def loss(weights):
        shortfall = np.maximum(0, 1 - np.where(has[:, 0], 1, -1) * (rows @ weights))
        return np.sum((weights - start[:, 0]) ** 2) / 2 + np.sum(shortfall[marked[:, 0]] ** 2)

    term = Term(np.arange(5), np.ones(5), start.copy())
    fit_svms(term, sparse.csr_matrix(rows), has, marked)
    assert term.weights[:, 0] == pytest.approx(optimize.minimize(loss, np.zeros(6)).x, abs=0.01)


@pytest.mark.parametrize("release", ["format 1", "this"])
def test_further_training_keeps_the_linear_term_and_adds_to_it(
    release, classifier_folder, examples
):
    start = FORMAT_1 if release == "format 1" else classifier_folder
    earlier, rows = textgraph.load(start), read(examples / "topics.csv").documents
    few = list({row.label: row for row in rows}.values())
    few += [Document(text, labels=["art"]) for text in ("A fresco in oils", "A marble statue")]
    further = textgraph.train("topic", few, start_from=start, epochs=1)
    before, after = (textgraph.evaluate(m, rows)["linear_accuracy"] for m in (earlier, further))
    assert after >= before - 0.03 > 0.8
    assert further.labels[further.parts([Document("marble fresco")]).margins.argmax()] == "art"


def test_a_label_that_was_not_looked_for_is_no_evidence_against_it():
    rows = [Document("storm warning", labels=["weather"]), Document("a quiet day")]
    rows += [Document(f"storm damage {n}", labels=["claim"], marked=["claim"]) for n in range(7)]
    model = textgraph.train("topic", rows, multi_label=True, lexicon="none", epochs=1)
    margins = model.parts([Document("storm damage")]).margins
    assert margins[0, model.labels.index("weather")] > 0


def test_spaces_and_ends_become_nodes():
    space, end = BOUNDARIES.tolist()
    gaps, sizes = np.array([EDGE, JOINED, SPACE, EDGE, SPACE]), np.array([3, 0, 2])
    keys, sizes = with_boundaries(np.arange(1, 6, dtype="u8"), gaps, sizes)
    assert keys.tolist() == [end, 1, 2, space, 3, end, end, end, end, 4, space, 5, end]
    assert sizes.tolist() == [6, 2, 5]


def test_in_chinese_the_linear_term_reads_spaces(in_torch):
    rows = [(f"{text}{n}", text) for text in ("新闻 标题", "新闻标题") for n in "一二三四五"]
    model = in_torch("topic", rows, preset="fast")
    assert [model(text).label for text in ("新闻 标题", "新闻标题")] == ["新闻 标题", "新闻标题"]
    explanation = explain(model, "新闻 标题")
    assert len(explanation.reasons[0].edge_effects) == len(explanation.edges)
