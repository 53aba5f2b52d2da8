"""What every task provides. Prediction loads this, so torch is imported only inside methods."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.text.document import Document
from textgraph.text.quoting import quote_all

if TYPE_CHECKING:
    from scipy import sparse
    from torch import Tensor, nn

    from textgraph.nn.encoder import Encoding
    from textgraph.settings import Settings
    from textgraph.text.layout.passages import Passage, Tokens
    from textgraph.text.rules import TextRules

Answer = tuple[Any, ...]
"""One thing that a document says. It ends with a label, and is right if the gold data has it."""
Presets = Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]]
"""Conditions, and the settings that apply where all of them hold. Later entries win."""

log = logging.getLogger("textgraph")


class Targets(NamedTuple):
    """What a batch should give: ``probabilities`` ``[rows, columns]``, a row a node or a graph.

    ``marked`` ``[rows, labels]`` says which labels were looked for, and is ``None`` if all were.
    ``opens`` ``[N]`` marks the nodes that follow a wall.
    """

    probabilities: Tensor
    marked: Tensor | None
    opens: Tensor


class Evidence(NamedTuple):
    """P training passages: their ``keys``, ``gaps``, ``sizes``, ``targets`` and ``marked`` labels.

    ``earlier`` holds the files of what training started from, and ``places`` each label's place
    in that, or -1. ``skill`` is the share of texts whose label their graph vector alone tells.
    """

    keys: np.ndarray
    gaps: np.ndarray
    sizes: np.ndarray
    targets: sparse.csr_array
    marked: np.ndarray
    earlier: Mapping[str, bytes]
    places: Sequence[int]
    skill: float = 0.0


class Task(ABC):
    """A task with its ``labels``."""

    name: ClassVar[str]
    kind: ClassVar[Literal["ner", "topic"]]
    """What users call it and its relatives: ``ner`` or ``topic``."""
    answer_name: ClassVar[str]
    """The field of a ``Document`` that it fills."""
    title: ClassVar[str]
    hub_tag: ClassVar[str]
    pooled: ClassVar[bool]
    """Whether it labels graphs, and not nodes."""
    headline: ClassVar[str] = "f1"
    """The score that says most."""
    chosen_by: ClassVar[str] = "f1"
    """The score that chooses the checkpoint."""
    fewest_for_dev: ClassVar[int]
    """Data with fewer answers is all trained on."""
    fewest_scored: ClassVar[int]
    """A dev score that rests on fewer answers is noise, and is not used."""
    refits: ClassVar[bool] = False
    """Whether it has ``fitted_files``, which are fitted again with the held-out data."""
    bases: ClassVar[Mapping[str, str]] = {}
    """The shipped base to start from, by the name of its lexicon."""
    presets: ClassVar[Presets] = ()
    unused: ClassVar[Sequence[str]] = ()
    """The settings that would do nothing."""
    untuned: ClassVar[Mapping[str, Any]]
    """The decoding of a model that has no dev data."""
    keeping: ClassVar[Mapping[str, Any]] = {"weight_decay": 0.0}
    """The default settings of a run that keeps labels of the model that it starts from."""
    unbiased: ClassVar[Mapping[str, Any]] = {}
    """The decoding under which a model's probabilities are those that it was trained to give."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.examples, self.texts = Counter[str](), 0
        """How often each label occurs in the documents that posed it, and their number."""

    @classmethod
    def suits(cls, documents: Sequence[Document], multi_label: bool | None) -> bool:
        """Whether annotated documents pose this task, rather than a later one of its kind."""
        return True

    @classmethod
    def of(cls, documents: Sequence[Document], kept: Sequence[str] = ()) -> Self:
        """The task with the labels of ``documents`` and those ``kept``, unless it has no data."""
        counts = Counter(label for document in documents for label in cls.labels_of(document))
        if not counts:
            raise TextgraphError(
                f"The training data has no {cls.answer_name}. Check it with `textgraph inspect`."
            )
        if lone := sorted(label for label, count in counts.items() if count == 1):
            names = quote_all(lone)
            log.warning("Labels with only one example, which is too few to learn well: %s.", names)
        return cls(sorted({*counts, *kept})).counting(documents)

    def counting(self, documents: Sequence[Document]) -> Self:
        """Itself, with the ``examples`` and ``texts`` of these documents."""
        self.examples = Counter(label for d in documents for label in self.labels_of(d))
        self.texts = len(documents)
        return self

    @classmethod
    def is_few(cls, documents: Sequence[Document]) -> bool:
        """Whether annotated documents are too few to spare any for dev."""
        return sum(len(cls.answers(document)) for document in documents) < cls.fewest_for_dev

    @staticmethod
    @abstractmethod
    def answers(document: Document) -> dict[Answer, float]:
        """A gold or predicted document's answers, with their scores."""

    @classmethod
    def labels_of(cls, document: Document) -> list[str]:
        return [answer[-1] for answer in cls.answers(document)]

    def subsets(self, document: Document) -> dict[str, list[Answer]]:
        """Those of a gold document's answers whose recall is also reported apart, by name."""
        return {}

    def places_in(self, earlier: Task | None) -> list[int]:
        """Each label's place among those of an ``earlier`` task, in any letter case, or -1."""
        labels = earlier.labels if earlier and earlier.kind == self.kind else []
        old = {label.casefold(): index for index, label in enumerate(labels)}
        old |= {label: index for index, label in enumerate(labels)}
        return [old.get(label, old.get(label.casefold(), -1)) for label in self.labels]

    def is_annotated(self, document: Document) -> bool:
        """Whether the document says anything that can be learned or scored."""
        return document.marked is None or bool(document.marked or self.answers(document))

    def is_complete(self, document: Document) -> bool:
        """Whether it settles every label, although only some were looked for."""
        return False

    def marked(self, documents: Sequence[Document]) -> np.ndarray:
        """``[documents, labels]``: the labels that were looked for."""
        marked = np.ones((len(documents), len(self.labels)), bool)
        for row, document in enumerate(documents):
            if document.marked is not None:
                own = {*document.marked, *self.labels_of(document)}
                marked[row] = [label in own for label in self.labels]
        return marked

    @abstractmethod
    def text_rules(self, documents: Sequence[Document], rules: TextRules) -> TextRules:
        """The rules for a model that starts from ``rules`` and learns ``documents``."""

    def parts(self, documents: Sequence[Document]) -> Sequence[Document]:
        """Smaller documents that say the same, for splitting a set that has only a few."""
        return documents

    def made_up(self, documents: Sequence[Document]) -> list[Document]:
        """Further training documents, which show what corpora lack."""
        return []

    @abstractmethod
    def targets(
        self, documents: Sequence[Document], passages: Sequence[Passage], tokens: Tokens
    ) -> sparse.csr_array:
        """The probabilities that ``passages`` of gold ``documents`` should get."""

    @property
    def class_count(self) -> int:
        """How many logits a researcher's own model gives for a node or a graph."""
        return len(self.labels)

    def classes(self, targets: np.ndarray) -> np.ndarray:
        """Gold ``targets`` as the ``y`` of a PyG data set."""
        return targets.argmax(axis=1)

    def annotate(
        self,
        results: Sequence[Document],
        passages: Sequence[Passage],
        tokens: Tokens,
        logits: np.ndarray,
    ) -> None:
        """Fill in blank ``results``, of a passage each, from such a model's ``logits``."""
        raise NotImplementedError

    def from_teacher(self, teacher: Task, probabilities: np.ndarray, tokens: Tokens) -> np.ndarray:
        """The same, from the probabilities of a ``teacher``, whose labels may differ."""
        return probabilities

    def for_student(self, labels: Sequence[str]) -> Task:
        """What a teacher of this task teaches beside gold data that has some of its ``labels``."""
        return self

    def background(self, probabilities: Any) -> Any:
        """Which rows of node targets hold nothing. Their nodes may be gated off, or left out."""
        raise NotImplementedError

    @abstractmethod
    def head(self, width: int) -> nn.Module:
        """A module from an ``Encoding`` to scores, with ``start_from(weights, places)``.

        That method takes an earlier head's weights, and each label's place in it or -1.
        """

    @abstractmethod
    def loss(self, scores: Tensor, encoding: Encoding, targets: Targets, crf: float) -> Tensor:
        """The mean loss of a batch's rows."""

    def fit_head(self, head: Any, vectors: Tensor, targets: Targets) -> None:
        """Fit a head alone, to the graph ``vectors`` of an encoder that has learned nothing yet."""
        raise NotImplementedError

    def settle_head(self, head: Any, vectors: Tensor, targets: Targets) -> float:
        """Show a trained head the graph ``vectors`` of annotated texts, and return their skill."""
        raise NotImplementedError

    def first_decoding(self, settings: Settings) -> dict[str, Any]:
        """The decoding of a model that dev has not tuned."""
        return dict(self.untuned)

    def fitted_files(self, evidence: Evidence, settings: Settings) -> dict[str, bytes]:
        """What a model holds beside its network."""
        return {}

    @abstractmethod
    def tune(self, model: Any, dev: Sequence[Document]) -> dict[str, Any]:
        """The decoding that suits ``dev``: thresholds, and scores that are probabilities."""

    def summary_scores(self, scores: Mapping[str, Any], exact: float) -> dict[str, Any]:
        """Those of the ``further_scores`` that need no model."""
        return {}

    def further_scores(
        self, model: Any, gold: Sequence[Document], scores: Mapping[str, Any], exact: float
    ) -> dict[str, Any]:
        """What to report beside the usual ``scores``. ``exact`` is the share of flawless texts."""
        return self.summary_scores(scores, exact)


def fit_near(loss: Callable[[np.ndarray], float], prior: Sequence[float]) -> list[float]:
    """The weights of least loss near ``prior``, which a small dev set can barely move.

    The first two stay positive.
    """
    from scipy import optimize

    bounds = [(0.05 if index < 2 else None, None) for index in range(len(prior))]
    best = optimize.minimize(lambda w: loss(w) + 2 * np.sum((w - prior) ** 2), prior, bounds=bounds)
    return best.x.round(4).tolist()


def log_loss(logits: np.ndarray, right: np.ndarray) -> float:
    return np.logaddexp(0, np.where(right, -logits, logits)).sum()
