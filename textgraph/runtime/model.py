"""What a tagger and a classifier share: taking texts, batching, threads and saving."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from textgraph.cores import usable_cores
from textgraph.errors import TextgraphError
from textgraph.runtime.pipeline import Pipeline
from textgraph.runtime.session import Run
from textgraph.storage.folder import Bundle
from textgraph.tasks.task import Task
from textgraph.text.document import MAX_DOCUMENT_CHARACTERS, Document, Entity
from textgraph.text.layout.passages import Passage, Tokens, in_batches

if TYPE_CHECKING:
    from textgraph.formats import ReadOptions

MOST_THREADS = 4  # beyond this, the Python share of the work leaves nothing to gain
# What all threads hold at once. In larger batches, they wait for each other less often.
_THREADED_CHARACTERS = 1_000_000
_FIRST_CHARACTERS = 40_000  # so that a slow stream's first results come soon
_USUAL_LABELS = 20

T = TypeVar("T")


class Doubt(NamedTuple):
    """The points in a text that a model is unsure of, and the ``cost`` of labelling that text.

    ``weights`` ``[points]`` run from 0 to 1. Points with like ``vectors`` pose the same question.
    """

    weights: np.ndarray
    vectors: np.ndarray
    cost: float


class Model(Pipeline, ABC):
    """A trained model. It may be shared between threads and sent to other processes.

    ``task`` is ``"ner"`` or ``"topic"``, and ``objective`` the object that knows that task.
    """

    objective: Task

    def __init__(
        self,
        bundle: Bundle,
        threads: int | None = None,
        device: str = "auto",
        min_score: float | None = None,
        *,
        networks: Mapping[str, Run] | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise TextgraphError(f"threads must be 1 or more, not {threads}.")
        super().__init__(bundle, threads, device, networks)
        self.objective = self.saved.task
        self.task, self.labels = self.objective.kind, self.objective.labels
        self.text_columns: tuple[str, ...] = tuple(bundle.config.get("text_columns", ()))
        self.decoding: dict[str, Any] = bundle.config["decoding"]
        self.min_score: float = self.decoding["min_score"] if min_score is None else min_score
        # Torch has threads of its own.
        most = 1 if bundle.config["transformer"] else MOST_THREADS
        self._workers = min(threads or usable_cores(), most)
        if self._workers > 1:
            self.batch_characters = _THREADED_CHARACTERS // self._workers
        if not self.objective.pooled:  # each token has scores for each label
            self.batch_characters //= 1 + len(self.labels) // _USUAL_LABELS

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bundle, self.threads, self.device, self.min_score)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(labels={self.labels})"

    def __call__(self, text: str | Document) -> Document:
        """The result for one text."""
        return self._annotated([blank(text)])[0]

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """One result for each text, in order: lazy, batched, and the same as calling the model.

        A DataFrame gives one for each row. There and in a Series, a missing text is an empty one.
        """
        if isinstance(texts, str | bytes | Document):
            raise TextgraphError("pipe takes many texts. Pass [text], or call the model on one.")
        if isinstance(texts, Mapping):
            raise TextgraphError("pipe was given a mapping, and would read its keys. Pass texts.")
        if hasattr(texts, "notna"):
            from textgraph.formats.frames import frame_texts

            texts = frame_texts(texts, self.reading())
        return self._batched(self._annotated, texts)

    def reading(self, options: "ReadOptions | None" = None, **more: Any) -> "ReadOptions":
        """``options`` for its input: a table's text is in the columns that it was trained on."""
        from textgraph.formats import ReadOptions

        return replace(options or ReadOptions(), usual_columns=self.text_columns, **more)

    def examined(self, texts: Iterable[Document]) -> Iterator[tuple[Document, Mapping[str, str]]]:
        """``pipe``'s results, each with the label that any named part of the model gives alone."""
        return ((result, {}) for result in self.pipe(texts))

    def _batched(self, work: Callable[[Any], list[T]], texts: Iterable[Any]) -> Iterator[T]:
        documents = map(blank, texts, count())
        batches = in_batches(documents, self.batch_characters, _FIRST_CHARACTERS)
        return chain.from_iterable(self._in_threads(work, batches))

    def predict(self, table: Any, text_column: str | Sequence[str] | None = None) -> Any:
        """A pandas DataFrame or Series as a new DataFrame, with the results as further columns.

        The text column is found by its name, unless ``text_column`` names one, or several to join.
        """
        from textgraph.formats.frames import with_results

        return with_results(table, self.pipe, self.task, self.reading(text_column=text_column))

    @abstractmethod
    def _annotated(self, documents: list[Document]) -> list[Document]:
        """One batch of blank documents, with their results filled in."""

    @abstractmethod
    def probabilities(self, passages: Sequence[Passage], tokens: Tokens) -> np.ndarray:
        """What the model teaches a student, in the shape of its task's targets."""

    @abstractmethod
    def rated(self, documents: Sequence[Document]) -> list[Document]:
        """Annotated documents, with the model's score for each of their own answers."""

    @abstractmethod
    def doubts(self, documents: Sequence[Document]) -> list[Doubt]:
        """What the model is unsure of in each of a batch of texts."""

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model as a self-contained folder, which ``load`` opens."""
        from textgraph.runtime.card import card_of
        from textgraph.storage.writing import write_bundle

        write_bundle(self.bundle, card_of(self.saved), Path(folder).expanduser(), overwrite)

    def _in_threads(self, work: Callable[[Any], T], batches: Iterator[Any]) -> Iterator[T]:
        yield from map(work, islice(batches, 1))  # a short job starts no thread
        if self._workers == 1:
            yield from map(work, batches)
            return
        from concurrent.futures import Future, ThreadPoolExecutor

        pending: deque[Future[T]] = deque()
        with ThreadPoolExecutor(self._workers) as pool:
            for batch in batches:
                pending.append(pool.submit(work, batch))
                if len(pending) > self._workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def check_min_score(min_score: float | None) -> None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise TextgraphError(f"min_score is a probability from 0 to 1, not {min_score}.")


def blank(text: object, index: int | None = None) -> Document:
    """A new document for the result of ``text``, with the entities that it came with."""
    if isinstance(text, str) and len(text) <= MAX_DOCUMENT_CHARACTERS:
        return Document(text, [], [], {}, None, {})
    if isinstance(text, Document):
        document = blank(text.text, index)
        document.sentences, document.meta = text.sentences, dict(text.meta)
        document.edges, document.features = text.edges, text.features
        for entity in text.entities:
            if not (
                isinstance(entity, Entity) and 0 <= entity.start < entity.end <= len(text.text)
            ):
                raise TextgraphError(f"{entity!r} is not an Entity within its document's text.")
        document.entities = sorted(text.entities, key=lambda entity: (entity.start, -entity.end))
        return document
    which = "The text" if index is None else f"The text at index {index}"
    if isinstance(text, str):
        raise TextgraphError(
            f"{which} is longer than {MAX_DOCUMENT_CHARACTERS:,} characters. Split it."
        )
    hint = " Give many texts to pipe()." if index is None and isinstance(text, list) else ""
    found = "None" if text is None else f"of type {type(text).__name__}"
    raise TextgraphError(f"{which} is {found}, not a string.{hint}")
