"""GIN's READOUT: the concatenation of every layer's sum over a graph's nodes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from textgraph.nn.relations import segment_sum


class Readout(nn.Module):
    """States ``[N, width]`` of each layer to ``[G, layers * width]``.

    With ``scaled``, nodes are weighted by a learned gate and the sum is divided by the weights'
    total, so that it has one scale from a title to a long article.
    """

    def __init__(self, width: int, scaled: bool) -> None:
        super().__init__()
        self.gate = nn.Linear(width, 1) if scaled else None

    def forward(self, states: Sequence[Tensor], batch: Tensor, sizes: Tensor) -> Tensor:
        if self.gate is None:
            return torch.cat([segment_sum(x, batch, sizes) for x in states], dim=1)
        weight = self.gate(states[-1]).sigmoid()
        sums = torch.cat([segment_sum(x * weight, batch, sizes) for x in states], dim=1)
        return sums / (segment_sum(weight, batch, sizes) + 0.1)
