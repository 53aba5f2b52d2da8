"""The state of an unfinished run, in one file beside the model folder."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from textgraph.errors import TextgraphError
from textgraph.storage.atomic import write_atomically


@dataclass
class Progress:
    """Steps done, and each finished epoch's loss and dev score.

    ``best`` are the weights that scored best, and ``mean`` those of the steps that are averaged.
    """

    step: int = 0
    loss_sum: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)
    mean: dict[str, Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class Checkpoint:
    """``run`` is a digest of the data and settings, so that only the same run resumes.

    The learning rate, the data order and all noise follow from the seed and the step.
    """

    path: Path
    run: str

    def save(self, module: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
        groups = {"now": module.state_dict(), "best": progress.best, "mean": progress.mean}
        groups |= {str(index): state for index, state in optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.to("cpu", copy=True).contiguous()  # weights may be tied
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        numbers = [progress.step, progress.loss_sum, progress.history]
        metadata = {"run": self.run, "progress": json.dumps(numbers)}
        write_atomically(self.path, safetensors.torch.save(tensors, metadata))

    def restore(self, module: nn.Module, optimizer: torch.optim.Optimizer) -> Progress:
        """Put back what was saved, if anything was."""
        if not self.path.exists():
            return Progress()
        groups: dict[str, dict[str, Tensor]] = {"best": {}, "mean": {}}
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                metadata = file.metadata()
                for key in list(file.keys()):
                    group, name = key.split("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except safetensors.SafetensorError as error:
            raise TextgraphError(f"{self.path} is damaged ({error}). Delete it.") from None
        if metadata["run"] != self.run:
            raise TextgraphError(
                f"{self.path} is from a run with other data or settings. Repeat that command with "
                "--resume, or start afresh with --overwrite."
            )
        module.load_state_dict(groups.pop("now"))
        best, mean = groups.pop("best"), groups.pop("mean")
        state = {int(index): tensors for index, tensors in groups.items()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        step, loss_sum, history = json.loads(metadata["progress"])
        return Progress(step, loss_sum, history, best, mean)
