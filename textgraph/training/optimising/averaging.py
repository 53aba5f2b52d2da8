"""The mean of a module's weights over the last steps of training.

Izmailov et al. 2018, "Averaging Weights Leads to Wider Optima and Better Generalization". The
learning rate stays high, and the mean takes out the noise that a falling rate would.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn


@torch.no_grad()
def add_to_mean(mean: dict[str, Tensor], module: nn.Module, count: int) -> None:
    """Make ``mean`` that of ``count`` steps, of which the module's weights are the last."""
    for name, weight in module.named_parameters():
        so_far = mean[name].to(weight.device) if count > 1 else weight.clone()
        mean[name] = so_far.lerp_(weight, 1 / count)


@contextmanager
def lent(weights: Mapping[str, Tensor], module: nn.Module) -> Iterator[None]:
    """The module has these ``weights`` for a while, and then its own again."""
    own = {name: x.clone() for name, x in module.state_dict().items() if name in weights}
    module.load_state_dict(weights, strict=False)
    yield
    module.load_state_dict(own, strict=False)
