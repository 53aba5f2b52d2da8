"""Any number of topics a text: each label is a question of its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from textgraph.tasks.task import Targets, fit_near, log_loss
from textgraph.tasks.topics.topics import EVEN_MIX, Topics
from textgraph.text.document import Document

if TYPE_CHECKING:
    from torch import Tensor

    from textgraph.settings import Settings

# A smaller share of texts with no label is taken for rows that nobody labelled.
_LEAST_NEGATIVES = 0.05


class SeveralTopics(Topics):
    name, exclusive = "several topics", False
    untuned: ClassVar = {"mix": EVEN_MIX, "min_score": 0.4}

    @classmethod
    def suits(cls, documents: Sequence[Document], multi_label: bool | None) -> bool:
        if multi_label is not None:
            return multi_label
        negatives = sum(not d.labels and (d.marked is None or bool(d.marked)) for d in documents)
        labels = {label for document in documents for label in document.labels}
        enough = 1 if len(labels) == 1 else max(2, _LEAST_NEGATIVES * len(documents))
        return negatives >= enough or any(len(document.labels) > 1 for document in documents)

    def _loss_of(self, targets: Targets) -> Callable[[Tensor], Tensor]:
        from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

        wanted, marked, _ = targets
        weight = None if marked is None else marked.float()
        return lambda x: cross_entropy(x, wanted, weight, reduction="sum") / len(x)

    def _lifts(self, counts: np.ndarray, settings: Settings) -> np.ndarray:
        """With few examples there is no dev set to lower the threshold."""
        share = settings.optimiser.frozen * (0.5 if settings.network.sentence_vectors else 0.2)
        return share * np.log(np.maximum(1, (self.texts - counts) / counts))

    def classes(self, targets: np.ndarray) -> np.ndarray:
        return targets

    def _hard(self, targets: np.ndarray) -> np.ndarray:
        return targets >= 0.4

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return 0.5 + 0.5 * np.tanh(logits / 2)

    def tune(self, model: Any, dev: Sequence[Document]) -> dict[str, Any]:
        marked, parts = self.marked(dev), model.parts(dev)
        network, linear, gold = (
            x[marked] for x in (parts.logits, parts.margins, self.indicator(dev))
        )
        prior = model.decoding["mix"]
        mix = fit_near(lambda w: log_loss(w[0] * network + w[1] * linear + w[2], gold), prior)
        probabilities = self.scores(parts, {"mix": mix})[marked]

        def merit(threshold: float) -> float:
            chosen = probabilities >= threshold
            f1 = 2 * (chosen & gold).sum() / max(1, chosen.sum() + gold.sum())
            return f1 - 4 * abs(threshold - f1 / 2) / (1 + gold.sum())

        thresholds = np.arange(0.1, 0.71, 0.02).round(2).tolist()
        return {"mix": mix, "min_score": max(thresholds, key=merit)}

    def further_scores(
        self, model: Any, gold: Sequence[Document], scores: Mapping[str, Any], exact: float
    ) -> dict[str, Any]:
        return self.summary_scores(scores, exact) | {"threshold": model.min_score}

    def summary_scores(self, scores: Mapping[str, Any], exact: float) -> dict[str, Any]:
        return super().summary_scores(scores, exact) | {"micro_f1": scores["f1"]}
