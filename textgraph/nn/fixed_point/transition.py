"""The part of the fixed-point GNN's transition that depends on the state, and its contraction.

    update(x) = sum(W_r relation_r(activation(x)) for r in edge types)

If each relation divides by the receiver's degree, the Lipschitz constant in the largest node norm
is at most the greatest ``|sum(W_r v_r)|`` over unit vectors. By Cauchy-Schwarz that is at most the
spectral norm of ``[W_1 / sqrt(p_1), ..., W_R / sqrt(p_R)]`` for any shares ``p`` that sum to 1.
With shares in proportion to ``|W_r|`` this never exceeds ``sum(|W_r|)``, and is up to ``sqrt(R)``
times smaller. Dividing by the sender's degree is the dual case: the sum of node norms, and ``W_r``
transposed.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from textgraph.nn.fixed_point.solver import Update
from textgraph.nn.relations import Relation, segment_sum

Degree = Literal["receiver", "sender"]
Activation = Literal["tanh", "relu", "linear"]

ACTIVATIONS = {"tanh": nn.Tanh, "relu": nn.ReLU, "linear": nn.Identity}
POWER_STEPS = 8


class Shares(NamedTuple):
    """A relation that sums over edges, each weighted by ``share`` ``[E, 1]``."""

    source: Tensor
    target: Tensor
    share: Tensor

    def __call__(self, x: Tensor) -> Tensor:
        return segment_sum(x.index_select(0, self.source) * self.share.to(x.dtype), self.target, x)


class Transition(nn.Module):
    """One ``[state, state]`` matrix for each edge type; see ``FixedPointGNN`` for the settings."""

    def __init__(
        self,
        state: int,
        edge_types: int,
        degree: Degree,
        activation: Activation,
        contraction: float,
        free: bool,
    ) -> None:
        super().__init__()
        if not 0 < contraction < 1:
            raise ValueError(f"contraction must be between 0 and 1, not {contraction}")
        if degree not in ("receiver", "sender"):
            raise ValueError(f"degree must be 'receiver' or 'sender', not {degree!r}")
        self.degree = degree
        self.contraction = contraction
        self.free = free
        self.activation = ACTIVATIONS[activation]()
        self.weight = nn.Parameter(torch.randn(edge_types, state, state))
        with torch.no_grad():
            self.weight.mul_(contraction / self.bound())

    def bound(self) -> Tensor:
        """An upper bound on the update's Lipschitz constant, before the weights are scaled."""
        weight = self.weight if self.degree == "receiver" else self.weight.mT
        norms = torch.linalg.matrix_norm(weight, ord=2).clamp(min=1e-12)
        spread = weight * (norms.sum() / norms).sqrt()[:, None, None]
        return torch.linalg.matrix_norm(torch.cat(spread.unbind(), dim=1), ord=2)

    def _scale(self) -> Tensor | float:
        return 1.0 if self.free else self.contraction / self.bound().clamp(min=self.contraction)

    @torch.no_grad()
    def before_export(self) -> None:
        """ONNX has no SVD, so the weights' scale goes in as a number."""
        self._exported_scale = float(self._scale())

    def relations(
        self, edge_index: Tensor, edge_type: Tensor | None, gate: Tensor
    ) -> list[Relation]:
        """Each edge type's relation. An edge weighs its ``gate`` (0 to 1) over the degree."""
        relations: list[Relation] = []
        for kind in range(len(self.weight)):
            chosen = slice(None) if edge_type is None else edge_type == kind
            source, target = edge_index[:, chosen]
            end = target if self.degree == "receiver" else source
            degree = end.bincount().index_select(0, end).unsqueeze(1)
            relations.append(Shares(source, target, gate[chosen].to(self.weight.dtype) / degree))
        return relations

    def forward(self, relations: Sequence[Relation]) -> Update:
        """The update on one graph, ``[N, state] -> [N, state]``."""
        if len(relations) != len(self.weight):
            raise ValueError(f"{len(relations)} relations for {len(self.weight)} edge types")
        scale = self._exported_scale if torch.compiler.is_exporting() else self._scale()
        weight = self.weight.mT.flatten(0, 1) * scale

        def update(x: Tensor) -> Tensor:
            sent = self.activation(x)
            return torch.cat([relation(sent) for relation in relations], dim=1) @ weight

        return update

    def penalty(self, update: Update, state: Tensor) -> Tensor:
        """The squared excess over ``contraction`` of the Jacobian's growth rate at ``state``.

        The rate is estimated by power iteration. Zero unless a free transition is being trained.
        """
        if not (self.free and self.training and torch.is_grad_enabled()):
            return state.new_zeros(())
        state = state.detach().requires_grad_()
        updated = update(state)
        probe = torch.randn_like(state)
        for step in range(1, POWER_STEPS + 1):
            unit = probe / probe.norm().clamp(min=1e-12)
            (probe,) = torch.autograd.grad(
                updated, state, unit, retain_graph=True, create_graph=step == POWER_STEPS
            )
        return (probe.norm() - self.contraction).relu().square()
