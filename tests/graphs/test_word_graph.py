from collections import Counter

import numpy as np
import torch

from textgraph import word_graph
from textgraph.graphs.wl_features import wl_feature_counts
from textgraph.graphs.word_graph import graph_arrays, word_keys
from textgraph.nn.relations import Adjacent, Edges
from textgraph.settings import NetworkSettings
from textgraph.text.layout.gaps import EDGE, SPACE


def edges_of(data):
    return sorted(zip(data.edge_type.tolist(), *data.edge_index.tolist(), strict=True))


def test_typed_edges_worked_by_hand():
    data = word_graph("Ada wrote. ADA left.").to_pyg()
    assert data.words == ["Ada", "wrote", ".", "ADA", "left", "."]
    pairs = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]
    expected = [(0, a, b) for a, b in pairs] + [(1, b, a) for a, b in pairs]
    assert edges_of(data) == [*expected, (2, 0, 3), (2, 3, 0)]
    assert data.validate()


def test_plain_adjacency():
    data = word_graph("to be to", directed=False).to_pyg()
    assert edges_of(data) == [(0, 0, 1), (0, 1, 0), (0, 1, 2), (0, 2, 1)]
    assert word_graph("").to_pyg().num_nodes == 0


def test_same_word_edges_never_join_two_inputs():
    keys = word_keys(["a", "b", "a", "a", "b"])
    gaps = np.array([EDGE, SPACE, SPACE, EDGE, SPACE], np.uint8)
    graph = graph_arrays(keys, gaps, np.array([3, 2]), NetworkSettings())
    assert graph.members.tolist() == [0, 2]
    assert graph.next.tolist() == [1, 2, 5, 4, 5]


def test_undirected_gather_equals_pyg_aggregation():
    graph = word_graph("One two three. Four\n\nFive six", directed=False)
    x = torch.randn(len(graph.words), 3, generator=torch.Generator().manual_seed(0))
    slots = map(torch.from_numpy, graph.arrays[:2])
    adjacent = Adjacent(*slots, "sum")
    for aggregation in ("sum", "mean", "max"):
        expected = Edges(*graph.to_pyg().edge_index, aggregation)(x)
        torch.testing.assert_close(adjacent._replace(aggregation=aggregation)(x), expected)


def test_wl_features_count_words_edges_and_centred_trigrams():
    documents = [list("abab"), [], list("ba"), list("abcabc")]
    keys, sizes = word_keys([w for d in documents for w in d]), np.array(list(map(len, documents)))
    counts = wl_feature_counts(keys, sizes, rounds=1)
    grams = [
        Counter(tuple(d[i : i + n]) for n in (1, 2, 3) for i in range(len(d) - n + 1))
        for d in documents
    ]
    for index, expected in enumerate(grams):
        assert sorted(counts.times[counts.document == index]) == sorted(expected.values())
    assert len(set(counts.bucket)) == len(set().union(*grams))
