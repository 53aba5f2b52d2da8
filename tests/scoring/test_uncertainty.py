from itertools import product

import numpy as np
import pytest
from scipy import stats

from textgraph import Document, Entity
from textgraph.scoring.evaluation import usual_scores
from textgraph.scoring.uncertainty import difference, holm, with_intervals
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.topics.one_topic import OneTopic

SPANS, TOPICS = FlatSpans(["A"]), OneTopic(["a", "b"])


def scores(task, gold, predicted):
    metrics, exact = usual_scores(task, gold, predicted)
    return with_intervals(metrics | {"accuracy": exact}, task, gold, predicted)


def tagged(starts):
    return Document("", [Entity("", int(start), int(start) + 1, "A") for start in starts])


def topics(labels):
    return [Document("", labels=[label]) for label in labels]


@pytest.mark.parametrize("right", [0, 150, 200])
def test_the_interval_of_accuracy_is_wilsons(right):
    result = scores(TOPICS, topics("a" * 200), topics("a" * right + "b" * (200 - right)))
    expected = stats.binomtest(right, 200).proportion_ci(method="wilson")
    assert result["interval"] == pytest.approx(expected, abs=0.001)


def test_the_interval_of_f1_holds_the_truth_although_a_documents_entities_fail_together():
    draws, held = np.random.default_rng(0), []
    for _ in range(300):
        recalls = draws.choice([0.4, 1.0], 40)
        predicted = [tagged((draws.random(10) < recall).nonzero()[0]) for recall in recalls]
        low, high = scores(SPANS, [tagged(range(10))] * 40, predicted)["per_label"]["A"]["interval"]
        held.append(low <= 2 * 0.7 / 1.7 <= high)
    assert 0.92 < np.mean(held) < 0.985


def test_one_long_document_gets_an_interval_from_its_entities():
    low, high = scores(SPANS, [tagged(range(100))], [tagged(range(20, 120))])["interval"]
    assert 0.7 < low < 0.8 < high < 0.9


def test_the_difference_in_accuracy_is_mcnemars_test():
    first, second = topics("a" * 14 + "b" * 5 + "a" * 30), topics("b" * 14 + "a" * 35)
    gap = difference(TOPICS, topics("a" * 49), first, second)
    assert gap.difference == pytest.approx(9 / 49)
    assert gap.p_value == pytest.approx(stats.binomtest(14, 19).pvalue, abs=0.008)
    assert difference(TOPICS, first, first, first) == (0, 1)


def test_the_difference_in_f1_agrees_with_trying_every_swap():
    draws, gold = np.random.default_rng(1), [tagged(range(4))] * 20
    pairs = [[tagged(draws.choice(n, 3, replace=False)) for n in (5, 8)] for _ in range(8)]

    def results(sides):
        return [pair[side] for pair, side in zip(pairs, sides, strict=True)] + gold[8:]

    def f1(sides):
        return usual_scores(SPANS, gold, results(sides))[0]["f1"]

    gaps = [f1(sides) - f1([1 - side for side in sides]) for sides in product((0, 1), repeat=8)]
    exact = np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-9)
    gap = difference(SPANS, gold, results([0] * 8), results([1] * 8))
    assert gap == pytest.approx((gaps[0], exact), abs=0.015)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
