"""What the tasks on whole texts share: a head and a linear term, and how they are mixed."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from textgraph.storage.arrays import arrays_in
from textgraph.tasks.task import Answer, Evidence, Targets, Task
from textgraph.tasks.topics.linear_term import LINEAR_TERM, chains
from textgraph.tasks.topics.presets import CLASSIFIER
from textgraph.tasks.topics.skill import skill
from textgraph.text.document import Document

if TYPE_CHECKING:
    from scipy import sparse
    from torch import Tensor, nn

    from textgraph.nn.encoder import Encoding
    from textgraph.settings import Settings
    from textgraph.text.layout.passages import Passage, Tokens
    from textgraph.text.rules import TextRules

# The weights of the network's logits and the linear term's margins, and a bias.
EVEN_MIX, _LINEAR_MIX = [0.4, 2.0, 0.0], [0.0, 3.0, 0.0]
# A head on frozen vectors is too modest after one example a label, and too sure after a hundred.
_FROZEN_WEIGHT, _FROZEN_POWER, _FROZEN_LINEAR = 2.5, -0.25, 1.4
_LEAST_C, _MOST_C, _C_POWER = 2.0, 10.0, -0.36  # a lower C makes it more modest still
_LEAST_TRUST = 0.15
_LIFT, _NAME_TIMES = 1.3, 3
_FEW_IN_ALL, _FEW_A_LABEL = 400, 25
_SHORT = 60  # tokens
_NAME_PARTS, _WORD = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+"), re.compile(r"[^\W\d_]{3}")
_LEAST_RELEVANCE = 0.05  # which keeps the labels of any text in order


class Parts(NamedTuple):
    """What the two parts of a classifier make of D documents.

    The network gives ``logits`` and ``nearness`` ``[D, labels]`` and ``vectors``, and the linear
    term ``margins`` ``[D, labels]`` and how ``familiar`` ``[D]`` the words are.
    """

    logits: np.ndarray
    nearness: np.ndarray
    vectors: np.ndarray
    margins: np.ndarray
    familiar: np.ndarray


class Topics(Task):
    kind, answer_name, pooled = "topic", "labels", True
    title, hub_tag = "topic classifier", "text-classification"
    fewest_scored, refits = 1, True
    bases: ClassVar = {"english": "topic-base"}
    exclusive: ClassVar[bool]
    """Whether a label rules out all others, even those that nobody looked for."""
    unused = ("crf", "gate")
    untuned: ClassVar = {"mix": EVEN_MIX, "min_score": 0.0}
    unbiased: ClassVar = {"lift": {}}
    presets = CLASSIFIER

    @classmethod
    def is_few(cls, documents: Sequence[Document]) -> bool:
        labels = {label for document in documents for label in document.labels}
        return bool(labels) and len(documents) < max(_FEW_IN_ALL, _FEW_A_LABEL * len(labels))

    @staticmethod
    def answers(document: Document) -> dict[Answer, float]:
        return {(label,): document.scores.get(label, 1.0) for label in document.labels}

    def text_rules(self, documents: Sequence[Document], rules: TextRules) -> TextRules:
        return replace(rules, walls=False)

    def made_up(self, documents: Sequence[Document]) -> list[Document]:
        """Where examples are few, a label's name counts as a few more, if it has a word."""
        if not self.is_few(documents):
            return []
        counts = Counter(label for document in documents for label in document.labels)
        names = {label: _NAME_PARTS.sub(" ", label).lower() for label in sorted(counts)}
        return [
            Document(name, labels=[label])
            for label, name in names.items()
            if _WORD.search(name)
            for _ in range(min(_NAME_TIMES, 1 + counts[label] // 4))
        ]

    def indicator(self, documents: Sequence[Document]) -> np.ndarray:
        """``[documents, labels]``: which labels each has. Other labels are passed over."""
        column = {label: index for index, label in enumerate(self.labels)}
        has = np.zeros((len(documents), len(column)), bool)
        for row, document in enumerate(documents):
            has[row, [column[label] for label in document.labels if label in column]] = True
        return has

    def targets(
        self, documents: Sequence[Document], passages: Sequence[Passage], tokens: Tokens
    ) -> sparse.csr_array:
        from scipy import sparse

        owners = [documents[passage.document] for passage in passages]
        return sparse.csr_array(self.indicator(owners), dtype="f4")

    def annotate(
        self,
        results: Sequence[Document],
        passages: Sequence[Passage],
        tokens: Tokens,
        logits: np.ndarray,
    ) -> None:
        probabilities = self.probabilities(logits)
        chosen = self.chosen(probabilities, self.untuned["min_score"])
        for passage, row, has in zip(passages, probabilities, chosen, strict=True):
            result = results[passage.document]
            result.scores = dict(zip(self.labels, row.tolist(), strict=True))
            result.labels = [self.labels[at] for at in (-row).argsort(kind="stable") if has[at]]

    def from_teacher(self, teacher: Task, probabilities: np.ndarray, tokens: Tokens) -> np.ndarray:
        return np.pad(probabilities, ((0, 0), (0, 1)))[:, self.places_in(teacher)]

    def head(self, width: int) -> nn.Module:
        from textgraph.tasks.topics.head import TopicHead

        return TopicHead(width, len(self.labels))

    @property
    def _c(self) -> float:
        """How freely a head is fitted. A few classes are mostly broad, and best told by means."""
        return min(_MOST_C, max(_LEAST_C, len(self.labels) / 2)) if self.exclusive else _MOST_C

    def fit_head(self, head: Any, vectors: Tensor, targets: Targets) -> None:
        head.fit(vectors, self._loss_of(targets), self._c)

    def settle_head(self, head: Any, vectors: Tensor, targets: Targets) -> float:
        has = self._hard(targets.probabilities.numpy(force=True))
        head.remember(vectors, vectors.new_tensor(has).bool())
        return skill(vectors.numpy(force=True), has)

    def loss(self, scores: Tensor, encoding: Encoding, targets: Targets, crf: float) -> Tensor:
        return self._loss_of(targets)(scores[:, : len(self.labels)])

    @abstractmethod
    def _loss_of(self, targets: Targets) -> Callable[[Tensor], Tensor]:
        """The mean loss, as a function of the logits."""

    def fitted_files(self, evidence: Evidence, settings: Settings) -> dict[str, bytes]:
        if not settings.network.linear_term:
            return {}
        from textgraph.tasks.topics import linear_fit

        start = linear_fit.empty_term(len(self.labels))
        if max(evidence.places) >= 0 and (saved := evidence.earlier.get(LINEAR_TERM)):
            start = linear_fit.Term.of(arrays_in(saved), evidence.places)
        keys, sizes = chains(evidence.keys, evidence.gaps, evidence.sizes, settings.network)
        has = self._hard(evidence.targets.toarray())
        term, matrix, usual = linear_fit.features(keys, sizes, settings.network, start)
        linear_fit.fit_svms(term, matrix, has, evidence.marked | self.exclusive)
        if self.exclusive and sizes.mean() < _SHORT and not len(start.buckets):
            linear_fit.add_naive_bayes(term, matrix, has)
        # Frozen sentence vectors tell what is on topic, even in words that no example had.
        trusted = settings.optimiser.frozen and settings.network.sentence_vectors
        if trusted and self.exclusive and not len(start.buckets):
            # A few examples of broad classes share hardly a word, and the words then mislead.
            ratio = (skill(matrix[:, :-1], has) + 0.02) / (evidence.skill + 0.02)
            term.weights[:] *= max(_LEAST_TRUST, min(1, ratio) ** 3)
        return {LINEAR_TERM: term.saved(None if trusted else usual)}

    def first_decoding(self, settings: Settings) -> dict[str, Any]:
        """``lift`` is added to the logits of rare labels, which would else go unpredicted."""
        counts = np.array([self.examples[label] for label in self.labels])
        frozen = settings.optimiser.frozen
        mix = _LINEAR_MIX if frozen else EVEN_MIX
        if frozen and settings.network.sentence_vectors:
            weight = _FROZEN_WEIGHT * max(1, float(counts.mean())) ** _FROZEN_POWER
            weight *= (self._c / _MOST_C) ** _C_POWER
            mix = [round(weight, 4), _FROZEN_LINEAR, 0.0]
        lifts = (_LIFT * self._lifts(counts, settings)).round(4).tolist() if counts.all() else []
        lift = {label: x for label, x in zip(self.labels, lifts, strict=False) if x}
        return {**self.untuned, "mix": mix, "lift": lift}

    @abstractmethod
    def _lifts(self, counts: np.ndarray, settings: Settings) -> np.ndarray:
        """The log odds against labels with so many examples, as far as they are to be undone."""

    def mixed(self, parts: Parts, decoding: Mapping[str, Any]) -> np.ndarray:
        """``[documents, labels]``: the labels' probabilities, if the text is on topic."""
        a, b, bias = decoding["mix"]
        if lift := decoding.get("lift"):
            bias = bias + np.array([lift.get(label, 0) for label in self.labels])
        return self.probabilities(a * parts.logits.astype(float) + b * parts.margins + bias)

    def scores(self, parts: Parts, decoding: Mapping[str, Any]) -> np.ndarray:
        """The same, scaled down for a text that is unlike those of its best label."""
        probabilities = self.mixed(parts, decoding)
        nearness = np.take_along_axis(parts.nearness, probabilities.argmax(axis=1)[:, None], 1)
        relevance = np.minimum(nearness, parts.familiar[:, None])
        return probabilities * np.maximum(relevance, _LEAST_RELEVANCE)

    def lone_labels(self, parts: Parts) -> list[dict[str, str]]:
        """For each document, the label that each part alone would give, if it gives just one."""
        return [{} for _ in parts.logits]

    @abstractmethod
    def _hard(self, targets: np.ndarray) -> np.ndarray:
        """A teacher's probabilities as 0 and 1."""

    @abstractmethod
    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """``[documents, labels]``, from logits of that shape."""

    def doubt(self, scores: np.ndarray) -> np.ndarray:
        """``[documents]``: how unsure a model is, from 0 to 1, given its labels' ``scores``."""
        return 1 - np.abs(2 * scores - 1).min(axis=1)

    def chosen(self, probabilities: np.ndarray, threshold: float) -> np.ndarray:
        """The labels given, ``[documents, labels]``."""
        return probabilities >= threshold

    def summary_scores(self, scores: Mapping[str, Any], exact: float) -> dict[str, Any]:
        each = [row["f1"] for row in scores["per_label"].values()]
        return {"accuracy": exact, "macro_f1": sum(each) / max(1, len(each))}
