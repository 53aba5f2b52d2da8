"""The one training loop, for every task, encoder and source of targets."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from textgraph.errors import TextgraphError
from textgraph.graphs.segments import packed
from textgraph.progress import bar as progress_bar
from textgraph.settings import Settings
from textgraph.training.data.batches import Batcher
from textgraph.training.data.examples import Source
from textgraph.training.learner import Learner
from textgraph.training.optimising.averaging import add_to_mean, lent
from textgraph.training.optimising.checkpoint import Checkpoint, Progress
from textgraph.training.optimising.processes import Processes

_WARM_UP = 0.06
_RECORDS = 6  # how many epochs' loss and dev score are recorded
_CHANCE = 0.01  # a later mean is kept even if dev scores it this much lower
_CHECKPOINT_SECONDS = 300
_EPOCH_CHECKPOINT_SECONDS = 2  # epochs of small data end too often to save each

Watch = Callable[[float], object]
"""Is told the share of the steps that are done, in place of a progress bar."""


def _pace(done: float, last: float) -> float:
    """The share of the learning rate: it rises to 1, and falls to ``last``."""
    return min(done / _WARM_UP, last + (1 - last) * (1 - done) / (1 - _WARM_UP))


@dataclass
class Loop:
    """Trains ``learner`` on ``sources``, one for each of its heads.

    ``dev_score`` scores the learner as it stands. Weights that are not ``inherited`` learn faster.
    """

    settings: Settings
    learner: Learner
    batcher: Batcher
    sources: Sequence[Source]
    dev_score: Callable[[], float] | None
    inherited: Collection[str]

    def run(
        self, processes: Processes, checkpoint: Checkpoint | None, watch: Watch | None = None
    ) -> list[dict[str, float]]:
        """Leave the best weights in ``learner``, and return the history of loss and dev score."""
        learner, settings = self.learner.to(processes.device), self.settings.optimiser
        epochs = settings.epochs or 1
        plans = [self._plan(epoch, processes.count) for epoch in range(epochs)]
        steps = sum(map(len, plans))
        unaveraged = round(steps * (1 - settings.averaged))
        optimizer = self._optimizer()
        rates = [group["lr"] for group in optimizer.param_groups]
        progress = checkpoint.restore(learner, optimizer) if checkpoint else Progress()
        shared, weights = processes.shared(learner), list(learner.parameters())
        quiet = processes.rank > 0
        bar = progress_bar("Training", total=steps, initial=progress.step, disable=bool(watch))
        saved, end = time.monotonic() - _EPOCH_CHECKPOINT_SECONDS, 0
        with bar, torch.random.fork_rng([processes.device] * (processes.device.type == "cuda")):
            for epoch, plan in enumerate(plans, 1):
                start, end = end, end + len(plan)
                for step in range(max(start, progress.step), end):
                    pace = _pace((step + 0.5) / steps, settings.averaged)
                    for group, rate in zip(optimizer.param_groups, rates, strict=True):
                        group["lr"] = rate * pace
                    head, passages = plan[step - start]
                    share = passages[processes.rank :: processes.count]
                    loss = self._loss(
                        shared, head, share, [self.settings.seed, step, processes.rank]
                    )
                    optimizer.zero_grad()
                    loss.backward()
                    torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
                    optimizer.step()
                    if step >= unaveraged:
                        add_to_mean(progress.mean, learner, step + 1 - unaveraged)
                    progress.step, progress.loss_sum = step + 1, progress.loss_sum + loss.item()
                    if not math.isfinite(progress.loss_sum):
                        raise TextgraphError("Training diverged. Set a lower learning_rate.")
                    bar.update()
                    if watch:
                        watch(progress.step / steps)
                    wait = _CHECKPOINT_SECONDS
                    if progress.step == end:
                        if (epochs - epoch) % math.ceil(epochs / _RECORDS) == 0:
                            self._record(progress, epoch, progress.loss_sum / len(plan), bar)
                        progress.loss_sum, wait = 0.0, _EPOCH_CHECKPOINT_SECONDS
                    if checkpoint and not quiet and time.monotonic() > saved + wait:
                        checkpoint.save(learner, optimizer, progress)
                        saved = time.monotonic()
        learner.load_state_dict(progress.best or progress.mean, strict=False)
        learner.eval()
        return progress.history

    def _record(self, progress: Progress, epoch: int, loss: float, bar: Any) -> None:
        row = {"epoch": epoch, "loss": loss}
        if self.dev_score:
            with lent(progress.mean, self.learner.eval()):
                row["dev"] = self.dev_score()
                credited = row["dev"] + _CHANCE * bool(progress.mean)
                if all(credited >= earlier["dev"] for earlier in progress.history):
                    weights = self.learner.state_dict().items()
                    progress.best = {name: x.to("cpu", copy=True) for name, x in weights}
        progress.history.append(row)
        bar.set_postfix(row, refresh=False)

    def _plan(self, epoch: int, processes: int) -> list[tuple[int, np.ndarray]]:
        """An epoch's batches, each for one head and with a passage or more for every process."""
        draws = np.random.default_rng([self.settings.seed, epoch])
        tokens = self.settings.optimiser.batch_tokens or 1
        batches = [
            (head, np.resize(batch, max(len(batch), processes)))
            for head, source in enumerate(self.sources)
            for part in source.parts()
            for batch in packed(draws.permutation(part), source.examples.sizes, tokens)
        ]
        return [batches[index] for index in draws.permutation(len(batches))]

    def _optimizer(self) -> torch.optim.Optimizer:
        settings = self.settings.optimiser
        groups: dict[tuple[float, float], dict[str, Any]] = {}
        for name, weight in self.learner.named_parameters():
            rate = settings.learning_rate * (1 if name in self.inherited else settings.head_boost)
            decay = settings.weight_decay * (weight.ndim > 1)
            if name.startswith("transformer."):
                rate, decay = settings.fine_tune_rate, 0.01
            group = {"params": [], "lr": rate, "weight_decay": decay}
            groups.setdefault((rate, decay), group)["params"].append(weight)
        return torch.optim.AdamW(list(groups.values()), betas=(0.9, 0.98), fused=True)

    def _loss(
        self, learner: torch.nn.Module, head: int, passages: np.ndarray, seed: list[int]
    ) -> Tensor:
        noise = np.random.default_rng(seed)
        torch.manual_seed(noise.integers(2**62))
        noisy = bool(self.sources[head].is_noisy(passages).any())
        batch = self.batcher(self.sources[head], passages, noise if noisy else None)
        return learner.train(noisy)(batch, head)
