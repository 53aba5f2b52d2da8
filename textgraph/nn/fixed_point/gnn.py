"""The recurrent GNN of Scarselli et al. 2009, "The Graph Neural Network Model".

    x_n = b_n + sum(W_type(u, n) * gate(l_nu) * activation(x_u) / degree for u in N(n))
    o_n = g(x_n, l_n)

The states ``x`` are solved for. The drive ``b_n`` is a deep function of the given features ``l`` of
the node, its edges and its neighbours. It does not depend on the state, so it is computed once and
needs no constraint, and dropout in it is one mask for the whole solve.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgraph.nn.dropout import Dropout
from textgraph.nn.fixed_point.solver import Solver
from textgraph.nn.fixed_point.transition import Activation, Degree, Transition
from textgraph.nn.gin import GIN, Aggregation
from textgraph.nn.relations import Relation, relations_of, segment_sum


class FixedPoint(NamedTuple):
    """What a ``FixedPointGNN`` returns."""

    nodes: Tensor
    """``[N, width]``: the output function at each node."""
    graphs: Tensor | None
    """``[G, width]``: the output at each graph's special node, if there is one."""
    residual: Tensor
    """``[G]``: the last step's size relative to the drive. Converged if at most the tolerance."""
    iterations: Tensor
    """``[G]``: the steps that each graph took."""
    penalty: Tensor
    """A scalar to add to the loss of a free transition; zero for a contraction."""


class FixedPointGNN(nn.Module):
    """A fixed-point GNN for any graph, directed or cyclic, with implicit gradients.

    Args:
        layers: Residual GIN layers in the drive. With 0 it sees no neighbour's features.
        state: The width of the state. ``None``: ``width``.
        edge_types: The positional form: each edge type is a slot with its own weights, zero where
            empty. ``None`` is the non-positional form, one sum over all neighbours.
        edge_channels: The width of ``edge_attr``, which enters the drive and gates each edge.
        aggregation, long_range_layers: As in ``GIN``, for the drive.
        layer_types: As in ``GIN``. Types past ``edge_types`` serve the drive of ``propagate`` only.
        degree: Whose degree divides a message. The transition contracts in the largest node norm
            for ``receiver``, and in the sum of node norms for ``sender``, PageRank's form.
        contraction: The bound on the transition's Lipschitz constant, for any weights and graph.
        free: Leave the weights unscaled and return a Jacobian penalty, as the paper does.
            Convergence is then learned, and not guaranteed.
        special_node: Add a node to each graph that receives the mean of all the others' outputs.
            It sends nothing, so it settles one step after them and cannot upset the contraction.
        tolerance, max_iterations: When a graph's solve stops. Falling short logs a warning.
    """

    def __init__(
        self,
        in_channels: int,
        width: int,
        layers: int = 1,
        *,
        state: int | None = None,
        edge_types: int | None = None,
        edge_channels: int = 0,
        aggregation: Aggregation | Sequence[Aggregation] = "sum",
        long_range_layers: int | None = None,
        layer_types: Sequence[Sequence[int]] | None = None,
        degree: Degree = "receiver",
        activation: Activation = "tanh",
        contraction: float = 0.9,
        free: bool = False,
        special_node: bool = False,
        tolerance: float = 1e-3,
        max_iterations: int = 100,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        state = state or width

        def mlp(channels: int) -> nn.Module:
            return nn.Sequential(nn.Linear(channels, width), nn.ReLU(), nn.Linear(width, width))

        self.embed = nn.Identity() if in_channels == width else nn.Linear(in_channels, width)
        self.edge_message = mlp(2 * width + edge_channels) if edge_channels else None
        self.edge_gate = nn.Linear(edge_channels, 1) if edge_channels else None
        self.context = GIN(
            width,
            width,
            layers,
            edge_types=edge_types,
            aggregation=aggregation,
            long_range_layers=long_range_layers,
            layer_types=layer_types,
            residual=True,
            dropout=dropout,
        )
        self.norm = nn.LayerNorm(width)
        self.drive = nn.Linear(width, state)
        self.transition = Transition(state, edge_types or 1, degree, activation, contraction, free)
        self.solver = Solver(tolerance, max_iterations)
        self.output = nn.Sequential(mlp(width + state), Dropout(dropout))
        self.special_output = mlp(width) if special_node else None

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_type: Tensor | None = None,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
        batch_size: int = 1,
    ) -> FixedPoint:
        """Solve a PyG graph or batch. Give ``batch_size`` if the last graphs may be empty."""
        if (edge_attr is None) != (self.edge_gate is None):
            raise ValueError("edge_attr and edge_channels must be given together")
        edge_type = edge_type if self.context.typed else None
        neighbours = relations_of(edge_index, edge_type, len(x), self.context.aggregations)
        batch = edge_index.new_zeros(len(x)) if batch is None else batch
        x = self.embed(x)
        gate = x.new_ones(edge_index.shape[1], 1)
        if edge_attr is not None and self.edge_message and self.edge_gate:
            source, target = edge_index
            messages = self.edge_message(torch.cat([x[target], edge_attr, x[source]], dim=1))
            x = x + segment_sum(messages, target, x)
            gate = self.edge_gate(edge_attr).sigmoid()
        return self._settle(
            self.context.propagate(x, neighbours)[-1],
            self.transition.relations(edge_index, edge_type, gate),
            batch,
            batch.bincount(minlength=batch_size).float(),
        )

    def propagate(
        self, x: Tensor, relations: Sequence[Relation], batch: Tensor, sizes: Tensor
    ) -> FixedPoint:
        """``forward`` for graphs with no edge features, given as one relation for each edge type.

        The contraction needs relations that divide by the degree, as ``Slot`` and ``Hubs`` do.
        ``batch`` ``[N]`` is each node's graph, and ``sizes`` ``[G]`` the node counts as floats.
        This is the form that exports to ONNX, where the caller must check ``residual``.
        """
        features = self.context.propagate(self.embed(x), relations)[-1]
        return self._settle(features, relations[: len(self.transition.weight)], batch, sizes)

    def _settle(
        self, features: Tensor, relations: Sequence[Relation], batch: Tensor, sizes: Tensor
    ) -> FixedPoint:
        normed = self.norm(features)
        drive = self.drive(normed).to(self.transition.weight.dtype)
        # In bf16 the residual stalls near 1e-3.
        with torch.autocast(drive.device.type, enabled=False):
            update = self.transition(relations)
            state, residual, iterations = self.solver.solve_implicitly(update, drive, batch, sizes)
            penalty = self.transition.penalty(update, state)
        nodes = features + self.output(torch.cat([normed, state], dim=1))
        graphs = None
        if self.special_output:
            total = segment_sum(nodes.to(state.dtype), batch, sizes)
            graphs = self.special_output(total / sizes.clamp(min=1).unsqueeze(1))
        return FixedPoint(nodes, graphs, residual, iterations, penalty)
