import copy

import networkx
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import GINConv, SAGEConv
from torch_geometric.utils import from_networkx

from textgraph.graphs.wl import wl_test
from textgraph.graphs.word_graph import word_graph
from textgraph.nn import GIN


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("eps, learn_eps", [(0.0, False), (0.3, False), (0.3, True)])
def test_plain_gin_equals_pyg(eps, learn_eps):
    gin = GIN(5, 8, 3, eps=eps, learn_eps=learn_eps)
    x, edges = torch.randn(20, 5), torch.randint(20, (2, 60))
    expected = x
    for layer in gin.layers:
        conv = GINConv(copy.deepcopy(layer.mlp), eps, train_eps=learn_eps)
        conv.nn.load_state_dict(layer.mlp.state_dict())  # GINConv has re-initialised it
        expected = conv(expected, edges)
    result = gin(x, edges)
    assert_close(result, expected)
    if learn_eps:
        assert_close(
            torch.autograd.grad(result.sum(), layer.eps)[0],
            torch.autograd.grad(expected.sum(), conv.eps)[0][0],
        )


def test_graphsage_equals_pyg():
    gin = GIN(5, 8, 1, sage=True, aggregation="max", mlp=False)
    conv = SAGEConv(5, 8, aggr="max", project=True)
    dense = gin.layers[0].mlp[0]
    conv.lin.load_state_dict(gin.layers[0].message[0].state_dict())
    conv.lin_r.weight.data, conv.lin_l.weight.data = dense.weight.data.chunk(2, dim=1)
    conv.lin_l.bias.data = dense.bias.data
    x, edges = torch.randn(20, 5), torch.randint(20, (2, 40))
    assert_close(gin(x, edges), conv(x, edges).relu())


@pytest.mark.parametrize(
    "first, second, confused_by",
    [
        ([0, 0], [0, 0, 0], {"mean", "max"}),
        ([0, 1], [0, 0, 1, 1], {"mean", "max"}),
        ([0, 1], [0, 1, 1], {"max"}),
        ([0, 1], [0, 2], set()),
    ],
)
@pytest.mark.parametrize("aggregation", ["sum", "mean", "max"])
def test_the_multisets_that_each_aggregation_confuses(first, second, confused_by, aggregation):
    gin = GIN(3, 16, 1, aggregation=aggregation)

    def centre(neighbours):
        leaves = torch.arange(len(neighbours)) + 1
        return gin(torch.eye(3)[[0, *neighbours]], torch.stack([leaves, leaves * 0]))[0]

    assert torch.allclose(centre(first), centre(second), atol=1e-6) == (aggregation in confused_by)


@pytest.mark.parametrize(
    "first, second, equal",
    [
        (networkx.complete_bipartite_graph(3, 3), networkx.circular_ladder_graph(3), True),
        (  # two fused hexagons, and two pentagons joined by an edge
            networkx.Graph([*networkx.cycle_graph(10).edges, (0, 5)]),
            networkx.Graph(
                [*networkx.cycle_graph(5).edges, *networkx.cycle_graph(range(5, 10)).edges, (0, 5)]
            ),
            True,
        ),
        (networkx.path_graph(4), networkx.star_graph(3), False),
    ],
)
def test_gin_separates_graphs_just_where_wl_does(first, second, equal):
    gin, graphs = GIN(1, 16, 3, learn_eps=True), [from_networkx(first), from_networkx(second)]
    readouts = [
        torch.cat(gin.states(torch.ones(g.num_nodes, 1), g.edge_index), 1).sum(0) for g in graphs
    ]
    assert (wl_test(*graphs).distinguished_at is None) == equal
    assert torch.allclose(*readouts, atol=1e-5) == equal


@pytest.mark.parametrize("edge_types", [None, 3])
def test_only_a_typed_gin_tells_a_sentence_from_its_reverse(edge_types):
    gin, x = GIN(4, 16, 2, edge_types=edge_types), torch.randn(3, 4)
    graph = word_graph("dog bites man").to_pyg()
    sums = [gin(words, graph.edge_index, graph.edge_type).sum(0) for words in (x, x.flip(0))]
    assert torch.allclose(*sums, atol=1e-5) == (edge_types is None)


@pytest.mark.parametrize("edge_type", [None, [2], [-1]])
def test_missing_and_unknown_edge_types_are_refused(edge_type):
    edge_type = edge_type and torch.tensor(edge_type)
    with pytest.raises(ValueError, match=r"edge.type"):
        GIN(1, 2, 1, edge_types=2)(torch.ones(2, 1), torch.tensor([[0], [1]]), edge_type)
