"""Solving ``x = constant + update(x)`` for each graph of a batch, and differentiating the solution.

The gradient is Almeida and Pineda's: a second fixed point, ``z = gradient + z J``, where ``J`` is
the Jacobian of ``update`` at the solution. No iterate is kept, so memory does not grow with them.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from textgraph.nn.fixed_point.repeat import repeat
from textgraph.nn.relations import segment_sum

Update = Callable[[Tensor], Tensor]

log = logging.getLogger("textgraph")


class Solution(NamedTuple):
    """``state`` ``[N, D]``, with each graph's ``residual`` and ``iterations`` ``[G]``."""

    state: Tensor
    residual: Tensor
    iterations: Tensor


@dataclass(frozen=True)
class Solver:
    """Plain iteration, until a graph's residual is at most ``tolerance``.

    The residual is the norm of the graph's last step over the norm of its ``constant``. A graph
    that has converged is frozen, so its result does not depend on the rest of the batch.
    ``batch`` ``[N]`` is each node's graph, and ``sizes`` ``[G]`` has a row for each graph.
    """

    tolerance: float
    max_iterations: int

    def solve(
        self,
        update: Update,
        constant: Tensor,
        batch: Tensor,
        sizes: Tensor,
        start: Tensor | None = None,
    ) -> Solution:
        """Iterate from ``start``, or from ``constant``. Logs a warning if any graph falls short."""

        def norms(x: Tensor) -> Tensor:
            return segment_sum((x * x).sum(1, keepdim=True), batch, sizes).sqrt()

        scale = norms(constant).clamp(min=torch.finfo(constant.dtype).tiny)

        def step(state: Tensor, residual: Tensor, iterations: Tensor) -> tuple[Tensor, ...]:
            active = residual > self.tolerance
            change = constant + update(state) - state
            state = state + change * active.to(state.dtype).index_select(0, batch)
            residual = torch.where(active, norms(change) / scale, residual)
            return (residual > self.tolerance).any(), state, residual, iterations + active.long()

        first = (
            constant if start is None else start,
            torch.full_like(scale, torch.inf),
            torch.zeros_like(scale, dtype=torch.long),
        )
        state, residual, iterations = repeat(step, first, self.max_iterations)
        if not torch.compiler.is_exporting():
            self._report(residual)
        return Solution(state, residual[:, 0], iterations[:, 0])

    def solve_implicitly(
        self, update: Update, constant: Tensor, batch: Tensor, sizes: Tensor
    ) -> Solution:
        """``solve``, with gradients for ``constant`` and for whatever ``update`` depends on."""
        with torch.no_grad():
            solution = self.solve(update, constant, batch, sizes)
        if not torch.is_grad_enabled():
            return solution
        state = solution.state.detach().requires_grad_()
        updated = update(state)

        def transposed(z: Tensor) -> Tensor:
            return torch.autograd.grad(updated, state, z, retain_graph=True)[0]

        def adjoint(gradient: Tensor) -> Tensor:
            with torch.autocast(gradient.device.type, enabled=False):
                z, residual, _ = self.solve(transposed, gradient, batch, sizes)
            # A diverging series would wreck the weights; such a graph gets its first term.
            return torch.where((residual < 1).index_select(0, batch).unsqueeze(1), z, gradient)

        return solution._replace(state=_Implicit.apply(constant + updated, solution.state, adjoint))

    def _report(self, residual: Tensor) -> None:
        failed = int((~(residual <= self.tolerance)).sum())  # written so that NaN counts
        if failed:
            log.warning(
                "%d of %d graphs did not converge in %d iterations (residual %.2g, tolerance %g). "
                "Allow more iterations, or lower the contraction.",
                failed,
                len(residual),
                self.max_iterations,
                float(residual.max()),
                self.tolerance,
            )


class _Implicit(torch.autograd.Function):
    """Has the solution's value, and sends the adjoint back through one more ``step`` from it."""

    @staticmethod
    def forward(ctx, step: Tensor, solution: Tensor, adjoint: Update) -> Tensor:  # type: ignore[no-untyped-def]
        ctx.adjoint = adjoint
        return solution.clone()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, None, None]:  # type: ignore[no-untyped-def]
        return ctx.adjoint(gradient), None, None
