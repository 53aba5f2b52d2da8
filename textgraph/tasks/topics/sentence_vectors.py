"""What a topic base learns: to give a sentence encoder's vector for a text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from textgraph.tasks.task import Answer, Targets, Task
from textgraph.tasks.topics.presets import NETWORK
from textgraph.text.document import Document

if TYPE_CHECKING:
    from scipy import sparse
    from torch import Tensor, nn

    from textgraph.nn.encoder import Encoding
    from textgraph.text.layout.passages import Passage, Tokens
    from textgraph.text.rules import TextRules


class SentenceVectors(Task):
    """It has no labels and no head of its own. Only a teacher gives it targets."""

    name, kind, answer_name, pooled = "sentence vectors", "topic", "labels", True
    fewest_for_dev = fewest_scored = 0
    unused = (
        "crf",
        "gate",
        "frozen",
        "linear_term",
        "wl_rounds",
        "pair_weight",
        "boundaries",
        "reconstruction",
    )
    untuned: ClassVar = {}
    presets = (
        *NETWORK,
        ({}, {"width": 192, "message_width": 64, "word_width": 384}),
        ({}, {"dropout": 0.0, "word_dropout": 0.0, "spelling_dropout": 0.2, "weight_decay": 0.02}),
    )

    @classmethod
    def suits(cls, documents: Sequence[Document], multi_label: bool | None) -> bool:
        return False

    @staticmethod
    def answers(document: Document) -> dict[Answer, float]:
        return {}

    def text_rules(self, documents: Sequence[Document], rules: TextRules) -> TextRules:
        return replace(rules, walls=False)

    def targets(
        self, documents: Sequence[Document], passages: Sequence[Passage], tokens: Tokens
    ) -> sparse.csr_array:
        raise NotImplementedError

    def head(self, width: int) -> nn.Module:
        from textgraph.tasks.topics.head import VectorHead

        return VectorHead()

    def loss(self, scores: Tensor, encoding: Encoding, targets: Targets, crf: float) -> Tensor:
        """One less the mean cosine."""
        return 1 - (scores * targets.probabilities).sum() / len(scores)

    def tune(self, model: Any, dev: Sequence[Document]) -> dict[str, Any]:
        return {}
