import pytest
import torch
from torch.testing import assert_close

from textgraph.graphs.word_graph import word_graph
from textgraph.nn.relations import Edges, Hubs, Slot, relations_of


def assert_same_relation(fast, plain, nodes):
    torch.manual_seed(0)
    x, cotangent = torch.randn(nodes, 4, requires_grad=True), torch.randn(nodes, 4)
    assert_close(fast(x), plain(x))
    assert_close(*(torch.autograd.grad(relation(x), x, cotangent) for relation in (fast, plain)))


@pytest.mark.parametrize("aggregation", ["sum", "mean", "max"])
def test_gather_equals_scatter(aggregation):
    edges = torch.tensor([[3, 3, 0, 5, 2], [0, 1, 4, 5, 6]])
    (relation,) = relations_of(edges, None, 8, [aggregation])
    assert isinstance(relation, Slot)
    assert_same_relation(relation, Edges(*edges, aggregation), 8)


def test_two_neighbours_do_not_share_a_slot():
    (relation,) = relations_of(torch.tensor([[1, 2], [0, 0]]), None, 3, ["sum"])
    assert relation(torch.tensor([[1.0], [2.0], [4.0]])).tolist() == [[6], [0], [0]]


@pytest.mark.parametrize("text", ["the cat saw the dog and the dog ran", "no word repeats"])
def test_hubs_equal_a_mean_over_clique_edges(text):
    graph = word_graph(text)
    arrays, words = graph.arrays, list(enumerate(graph.words))
    hubs = Hubs(*map(torch.tensor, (arrays.members, arrays.hub, arrays.hub_sizes, arrays.place)))
    pairs = [(i, j) for i, a in words for j, b in words if i != j and a == b]
    edges = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
    assert_same_relation(hubs, Edges(*edges, "mean"), len(words))
