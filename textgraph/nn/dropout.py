"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """Draws eight mask entries from each random number, so ``p`` counts in steps of 1/256.

    On a CPU, ``nn.Dropout`` spends longer on random numbers than a narrow layer does on weights.
    """

    def forward(self, input: Tensor) -> Tensor:
        dropped = round(self.p * 256)
        if not self.training or not dropped or not input.is_cpu:
            return super().forward(input)
        bits = torch.empty(input.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.uint8)[: input.numel()].view(input.shape)
        return input * draws.ge_(dropped).to(input.dtype).mul_(256 / (256 - dropped))
