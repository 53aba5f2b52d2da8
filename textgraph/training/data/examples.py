"""Documents as arrays: tokenised once, with a row of targets for each token or passage."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import count

import numpy as np
from scipy import sparse

from textgraph.graphs.given import Given
from textgraph.tasks.task import Task
from textgraph.text.document import Document
from textgraph.text.layout.passages import Passage, Tokeniser, Tokens

TargetsOf = Callable[[Sequence[Passage], Tokens], sparse.csr_array]


class WordTypes(defaultdict[str, int]):
    """Numbers each token string when it is first seen."""

    def __init__(self) -> None:
        super().__init__(count().__next__)


@dataclass
class Examples:
    """P passages of N tokens in all.

    ``types`` ``[N]`` are ``WordTypes`` numbers, and ``gaps`` and ``sizes`` are as in ``Tokens``.
    ``respaced`` ``[P]`` marks passages whose source had no real spacing, and ``marked``
    ``[P, labels]`` the labels that were looked for. ``targets`` holds probabilities, a row a token
    or a passage. ``context`` ``[N, width]`` holds a frozen transformer's vectors, and ``given``
    the documents' own graph.
    """

    types: np.ndarray
    gaps: np.ndarray
    sizes: np.ndarray
    respaced: np.ndarray
    marked: np.ndarray
    targets: sparse.csr_array
    given: Given | None = None
    context: np.ndarray | None = None

    @cached_property
    def firsts(self) -> np.ndarray:
        """The first token of each passage."""
        return self.sizes.cumsum() - self.sizes

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        """The passages of all ``parts``, in order."""
        arrays = {
            field.name: np.concatenate([getattr(part, field.name) for part in parts])
            for field in fields(Examples)
            if field.type is np.ndarray
        }
        targets = sparse.vstack([part.targets for part in parts], format="csr")
        given = [part.given for part in parts if part.given]
        return Examples(**arrays, targets=targets, given=Given.joined(given) if given else None)


def _respaced(document: Document) -> bool:
    """Whether the text is given tokens with a space between each two."""
    return bool(document.sentences) and not any(
        sentence[at][0] == sentence[at - 1][1]
        for sentence in document.sentences or ()
        for at in range(1, len(sentence))
    )


def examples_of(
    task: Task | None,
    documents: Sequence[Document],
    tokeniser: Tokeniser,
    types: WordTypes,
    teacher: TargetsOf | None = None,
) -> Examples:
    """The examples of documents, with their own annotation, or a ``teacher``'s.

    With no ``task`` they are plain text, whose targets have no columns.
    """
    marked = np.ones((len(documents), len(task.labels) if task else 0), bool)
    if task and not teacher:
        marked = task.marked(documents)
    respaced = np.array(list(map(_respaced, documents)))
    parts = []
    for passages, tokens in tokeniser.batches(documents, 40_000):
        if teacher:
            targets = teacher(passages, tokens)
        elif task:
            targets = task.targets(documents, passages, tokens)
        else:
            targets = sparse.csr_array((len(tokens.words), 0), dtype="f4")
        numbers = np.fromiter(map(types.__getitem__, tokens.words), np.int32, len(tokens.words))
        owners = [passage.document for passage in passages]
        arrays = numbers, tokens.gaps, tokens.sizes, respaced[owners], marked[owners]
        parts.append(Examples(*arrays, targets, tokens.given))
    return Examples.joined(parts)


def gold_examples(
    task: Task, documents: Sequence[Document], tokeniser: Tokeniser, types: WordTypes
) -> Examples:
    """The examples of annotated documents, and of those that the task makes up from them."""
    made_up = task.made_up([document for document in documents if not document.has_graph])
    return examples_of(task, [*documents, *made_up], tokeniser, types)


@dataclass
class Source:
    """What one head learns from. ``passages`` are those of an epoch, where some may repeat.

    The last ``rehearsed`` examples hold a network to what it said of them, so they get no noise.
    """

    task: Task | None
    examples: Examples
    passages: np.ndarray
    rehearsed: int = 0

    @classmethod
    def of(cls, task: Task | None, parts: Sequence[tuple[Examples, int]]) -> "Source":
        """From examples, each with the times that it is shown in an epoch."""
        examples = Examples.joined([part for part, _ in parts])
        times = np.concatenate([np.full(len(part.sizes), times) for part, times in parts])
        return cls(task, examples, np.arange(len(times)).repeat(times * (examples.sizes > 0)))

    def is_noisy(self, passages: np.ndarray) -> np.ndarray:
        return passages < len(self.examples.sizes) - self.rehearsed

    def parts(self) -> list[np.ndarray]:
        """The passages that may share a batch."""
        noisy = self.is_noisy(self.passages)
        return [part for part in (self.passages[noisy], self.passages[~noisy]) if len(part)]

    @property
    def tokens(self) -> int:
        """How many an epoch has."""
        return int(self.examples.sizes[self.passages].sum())
