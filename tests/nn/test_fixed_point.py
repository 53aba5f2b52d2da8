import weakref

import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric.data import Batch, Data

from textgraph.nn import FixedPointGNN
from textgraph.nn.fixed_point.solver import Solver
from textgraph.nn.fixed_point.transition import Transition
from textgraph.nn.relations import Hubs, Slot

EXACT = {"tolerance": 1e-13, "max_iterations": 1000}


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def both_ways(source, target):
    return torch.stack([torch.cat([source, target]), torch.cat([target, source])])


def edges_of(shape, nodes):
    rest = torch.arange(1, nodes)
    if shape == "random":
        return torch.randint(nodes, (2, 4 * nodes))
    return both_ways(rest - 1 if shape == "chain" else rest * 0, rest)


def graph_of(nodes, types=2, dtype=torch.float32):
    edges = edges_of("random", nodes)
    return Data(
        x=torch.randn(nodes, 3, dtype=dtype),
        edge_index=edges,
        edge_type=torch.randint(types, edges.shape[1:]),
        edge_attr=torch.randn(edges.shape[1], 2, dtype=dtype),
    )


def apply(model, graph):
    return model(graph.x, graph.edge_index, graph.edge_type, graph.edge_attr, graph.batch)


def network(**settings):
    return FixedPointGNN(3, 4, edge_types=2, edge_channels=2, special_node=True, **settings)


def large_update(edges, edge_type, degree="receiver", activation="tanh"):
    """A transition's update, from weights far too large to contract unscaled."""
    transition = Transition(4, 3, degree, activation, 0.9, free=False).double()
    transition.weight.data *= 100 * torch.rand(3, 1, 1) + 5
    return transition(transition.relations(edges, edge_type, torch.ones(edges.shape[1], 1)))


def solve(update, drive, start=None):
    batch = torch.zeros(len(drive), dtype=torch.long)
    return Solver(**EXACT).solve(update, drive, batch, torch.ones(1), start)


@pytest.mark.parametrize("degree", ["receiver", "sender"])
def test_every_start_reaches_the_same_fixed_point(degree):
    graph = graph_of(30, types=3)
    update, drive = large_update(graph.edge_index, graph.edge_type, degree), torch.randn(30, 4)
    drive = drive.double()
    state = solve(update, drive).state
    assert_close(state, drive + update(state))
    for scale in (0, 1, 1000):
        assert_close(solve(update, drive, scale * torch.randn_like(drive)).state, state)


@pytest.mark.parametrize("degree", ["receiver", "sender"])
def test_a_linear_transition_agrees_with_a_direct_solve(degree):
    graph = graph_of(12)
    transition = Transition(3, 2, degree, "linear", 0.9, free=True).double()
    system = torch.eye(36).double()
    for kind, weight in enumerate(transition.weight):
        adjacency = torch.zeros(12, 12).double()
        for source, target in graph.edge_index.T[graph.edge_type == kind]:
            adjacency[target, source] += 1
        adjacency /= adjacency.sum(int(degree == "receiver"), keepdim=True).clamp(min=1)
        system = system - torch.kron(adjacency, weight)
    update = transition(transition.relations(graph.edge_index, graph.edge_type, torch.ones(48, 1)))
    drive = graph.x.double()
    assert_close(solve(update, drive).state.flatten(), torch.linalg.solve(system, drive.flatten()))


@pytest.mark.parametrize("degree", ["receiver", "sender"])
@pytest.mark.parametrize("shape, nodes", [("random", 40), ("star", 300), ("chain", 1000)])
def test_the_contraction_holds_against_the_worst_direction_found(degree, shape, nodes):
    edges = edges_of(shape, nodes).repeat(1, 3)
    edge_type = torch.arange(3).repeat_interleave(edges.shape[1] // 3)
    if shape == "random":
        edge_type = edge_type[torch.randperm(len(edge_type))]
    order = torch.inf if degree == "receiver" else 1

    def norm(x):
        return x.norm(dim=1).norm(order)

    for _ in range(3):
        update = large_update(edges, edge_type, degree, "linear")
        x, worst = torch.randn(nodes, 4).double(), 0
        for _ in range(10):
            x = (x / norm(x)).requires_grad_()
            gain = norm(update(x))
            worst = max(worst, gain.item())
            # The unit vector of this norm that follows the gradient furthest.
            (slope,) = torch.autograd.grad(gain, x)
            lengths = slope.norm(dim=1, keepdim=True)
            x = (
                slope / lengths.clamp(min=1e-30)
                if order > 1
                else slope * (lengths == lengths.max())
            )
        assert 0.4 < worst <= 0.9 + 1e-9


@pytest.mark.parametrize("degree", ["receiver", "sender"])
def test_the_bound_is_exact_for_aligned_and_for_orthogonal_weights(degree):
    transition = Transition(2, 2, degree, "tanh", 0.9, free=False)
    transition.weight.data = torch.stack([3 * torch.eye(2), 4 * torch.eye(2)])
    assert transition.bound().item() == pytest.approx(7)
    transition.weight.data = torch.diag_embed(torch.eye(2))
    assert transition.bound().item() == pytest.approx(2**0.5)


def test_implicit_gradients_agree_with_unrolled_ones(monkeypatch):
    model, graph = network(**EXACT).double(), graph_of(15, dtype=torch.float64)
    model.transition.weight.data *= 10

    def gradients():
        result = apply(model, graph)
        loss = result.nodes.sin().sum() + result.graphs.sum()
        return torch.autograd.grad(loss, list(model.parameters()))

    def unrolled(self, update, constant, batch, sizes):
        state = constant
        for _ in range(300):
            state = constant + update(state)
        return state, None, None

    implicit = gradients()
    monkeypatch.setattr(Solver, "solve_implicitly", unrolled)
    assert_close(implicit, gradients())


@pytest.mark.parametrize("degree", ["receiver", "sender"])
def test_gradcheck(degree):
    model, graph = network(degree=degree, **EXACT).double(), graph_of(5, dtype=torch.float64)

    def outputs(x, edge_attr, weight):
        arguments = (x, graph.edge_index, graph.edge_type, edge_attr)
        return torch.func.functional_call(model, {"transition.weight": weight}, arguments)[:2]

    inputs = (graph.x, graph.edge_attr, 3 * model.transition.weight.detach())
    assert torch.autograd.gradcheck(outputs, [i.requires_grad_() for i in inputs], fast_mode=True)


def test_a_result_does_not_depend_on_its_batch():
    model = network(tolerance=1e-2, activation="linear").eval()
    model.transition.weight.data = torch.eye(4).repeat(2, 1, 1)
    model.edge_gate.bias.data += 5
    graphs = [graph_of(30).edge_subgraph(torch.arange(edges)) for edges in (20, 0, 120, 60)]
    together = apply(model, Batch.from_data_list(graphs))
    assert len(together.iterations.unique()) > 2
    alone = [apply(model, graph) for graph in graphs]
    for field in range(4):
        assert_close(together[field], torch.cat([result[field] for result in alone]))


def test_propagate_equals_forward():
    model = FixedPointGNN(3, 4, edge_types=3, aggregation=["sum", "sum", "mean"], special_node=True)
    x, tensor = torch.randn(4, 3), torch.tensor
    edges = tensor([[0, 1, 2, 1, 2, 3, 0, 0, 1, 1, 3, 3], [1, 2, 3, 0, 1, 2, 1, 3, 0, 3, 0, 1]])
    hubs = Hubs(tensor([0, 1, 3]), tensor([0, 0, 0]), tensor([3.0]), tensor([0, 1, 3, 2]))
    relations = [Slot(tensor([4, 0, 1, 2])), Slot(tensor([1, 2, 3, 4])), hubs]
    assert_close(
        model.propagate(x, relations, tensor([0] * 4), tensor([4.0])),
        model(x, edges, tensor([0] * 3 + [1] * 3 + [2] * 6)),
    )


@pytest.mark.parametrize("edge_types", [None, 2])
def test_only_the_positional_form_tells_neighbours_apart(edge_types):
    model, x = FixedPointGNN(3, 4, 0, edge_types=edge_types), torch.randn(3, 3)
    edges = torch.tensor([[1, 2], [0, 0]])
    first, swapped = (model(x, edges, torch.tensor(slots)).nodes for slots in ([0, 1], [1, 0]))
    assert torch.allclose(first, swapped) == (edge_types is None)


def test_the_state_reaches_further_than_the_drive():
    model = FixedPointGNN(3, 8, 1, **EXACT).double()
    x = torch.randn(9, 3, dtype=torch.float64, requires_grad=True)
    model(x, torch.stack([torch.arange(8), torch.arange(1, 9)])).nodes[7].sum().backward()
    assert x.grad[0].abs().sum() > 0 and not x.grad[8].any()


def test_falling_short_is_reported_forwards_and_backwards(caplog):
    result = apply(network(max_iterations=1), graph_of(20))
    assert result.residual > 1e-3 and "1 of 1 graphs did not converge in 1 " in caplog.text
    result.nodes.sum().backward()
    assert len(caplog.records) == 2


def test_a_nan_is_reported(caplog):
    graph = graph_of(5)
    graph.x[0] = torch.nan
    apply(network(), graph)
    assert "did not converge" in caplog.text


def test_a_solve_converges_under_dropout_and_autocast(caplog):
    model = network(dropout=0.5, tolerance=1e-5)
    with torch.autocast("cpu", torch.bfloat16):
        result = apply(model, graph_of(50))
        (result.nodes.sum() + result.graphs.sum()).backward()
    assert result.residual.dtype == torch.float32 and 0 < result.residual <= 1e-5
    assert result.penalty == 0 and not caplog.records


def test_the_penalty_teaches_a_free_transition_to_converge():
    model = FixedPointGNN(3, 4, free=True, activation="linear", max_iterations=60)
    model.transition.weight.data = 1.3 * torch.linalg.qr(torch.randn(1, 4, 4)).Q
    x, edges = torch.randn(10, 3), edges_of("chain", 10)
    result = model(x, edges)
    assert result.residual > 1 and result.penalty > 0.05
    result.nodes.mean().backward()
    assert model.drive.weight.grad.norm() < 10  # the diverging adjoint was not used
    optimiser = torch.optim.Adam([model.transition.weight], 0.05)
    for _ in range(20):
        optimiser.zero_grad()
        model(x, edges).penalty.backward()
        optimiser.step()
    assert model(x, edges).residual <= 1e-3


def test_empty_graphs_keep_their_place():
    model = FixedPointGNN(3, 4, special_node=True)
    no_edges = torch.zeros(2, 0, dtype=torch.long)
    result = model(torch.randn(2, 3), no_edges, batch=torch.tensor([1, 1]), batch_size=3)
    assert result.graphs.shape == (3, 4) and result.graphs.isfinite().all()
    assert model(torch.randn(0, 3), no_edges).nodes.shape == (0, 4)


def test_mistakes_are_refused():
    graph = graph_of(5)
    with pytest.raises(ValueError, match="edge_channels"):
        apply(FixedPointGNN(3, 4), graph)
    with pytest.raises(ValueError, match="between 0 and 1"):
        FixedPointGNN(3, 4, contraction=1.0)


class LiveBytes(TorchDispatchMode):
    """Tracks the most bytes that tensors made within it have held at once."""

    def __init__(self):
        super().__init__()
        self.live, self.peak = weakref.WeakSet(), 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        if isinstance(result, torch.Tensor):
            self.live.add(result.untyped_storage())
            self.peak = max(self.peak, sum(storage.nbytes() for storage in self.live))
        return result


def test_training_memory_does_not_grow_with_the_iterations():
    graph, peaks = graph_of(200), []
    for iterations in (10, 100):
        model = network(tolerance=-1, max_iterations=iterations)
        with LiveBytes() as memory:
            result = apply(model, graph)
            result.nodes.sum().backward()
        assert result.iterations == iterations
        peaks.append(memory.peak)
    assert peaks[1] < 1.05 * peaks[0]
