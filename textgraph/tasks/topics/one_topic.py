"""One topic a text: the labels compete in a softmax."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.tasks.task import Targets, fit_near
from textgraph.tasks.topics.topics import Parts, Topics
from textgraph.text.document import Document

if TYPE_CHECKING:
    from torch import Tensor

    from textgraph.settings import Settings


class OneTopic(Topics):
    name, headline, chosen_by, exclusive = "one topic", "accuracy", "macro_f1", True

    @classmethod
    def of(cls, documents: Sequence[Document], kept: Sequence[str] = ()) -> Self:
        task = super().of(documents, kept)
        if len(task.labels) == 1:
            raise TextgraphError(
                f"Every training text has the label {task.labels[0]!r}. "
                "A classifier needs two classes or more."
            )
        if several := sum(len(document.labels) > 1 for document in documents):
            raise TextgraphError(f"multi_label is false, but {several} texts have several labels.")
        return task

    def is_annotated(self, document: Document) -> bool:
        return bool(document.labels)

    is_complete = is_annotated

    def _loss_of(self, targets: Targets) -> Callable[[Tensor], Tensor]:
        return lambda x: -(x.log_softmax(dim=1) * targets.probabilities).sum() / len(x)

    def _lifts(self, counts: np.ndarray, settings: Settings) -> np.ndarray:
        """A few examples' shares are taken for chance. Of many, only rare labels are lifted."""
        if settings.optimiser.frozen:
            return np.log(counts.max() / counts)
        return 0.85 * np.log(np.maximum(1, counts.mean() / 2 / counts))

    def _hard(self, targets: np.ndarray) -> np.ndarray:
        return np.arange(len(self.labels)) == targets.argmax(axis=1)[:, None]

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def doubt(self, scores: np.ndarray) -> np.ndarray:
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T
        return second / (first + 1e-9)

    def chosen(self, probabilities: np.ndarray, threshold: float) -> np.ndarray:
        best = np.arange(len(self.labels)) == probabilities.argmax(axis=1)[:, None]
        return best & super().chosen(probabilities, threshold)

    def tune(self, model: Any, dev: Sequence[Document]) -> dict[str, Any]:
        """By the Brier score, which a few wrong labels sway less than they do the likelihood."""
        parts, gold = model.parts(dev), self.indicator(dev)

        def loss(w: np.ndarray) -> float:
            mixed = self.mixed(parts, {"mix": w})
            return 2 * np.square(mixed - gold).sum()

        return {**model.decoding, "mix": fit_near(loss, model.decoding["mix"])}

    def lone_labels(self, parts: Parts) -> list[dict[str, str]]:
        named = {"network": parts.logits, "linear": parts.margins}
        best = {name: x.argmax(axis=1).tolist() for name, x in named.items() if x.any()}
        rows = range(len(parts.logits))
        return [{name: self.labels[own[row]] for name, own in best.items()} for row in rows]
