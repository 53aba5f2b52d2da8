"""``suggest``: the unlabelled texts that are most worth labelling."""

import heapq
import logging
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from os import PathLike
from typing import Any

from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions, read_texts
from textgraph.formats.corpus import fingerprint
from textgraph.formats.labels.guesses import as_guess
from textgraph.labelling.coverage import covering
from textgraph.progress import tracked
from textgraph.runtime.model import Doubt, Model
from textgraph.scoring.evaluation import ModelSource, opened
from textgraph.text.document import Document
from textgraph.text.layout.passages import in_batches
from textgraph.text.quoting import counted

_POINTS = 24_000  # how many points of doubt the choice is made among, if the texts hold more
_FEWEST_RIVALS = 5  # candidates for each text that is wanted

log = logging.getLogger("textgraph")


def suggest(
    model: ModelSource,
    texts: Any,
    count: int = 50,
    *,
    exclude: Any = (),
    seed: int = 0,
    device: str = "auto",
    **options: Any,
) -> list[Document]:
    """The ``count`` texts that would teach ``model`` most, the best first, with its guesses.

    The guesses are marked in ``meta``, so that nothing reads them as annotations.

    Args:
        texts: A file or folder, a data set, or an iterable of strings or ``Document``s.
        exclude: Texts that are labelled already, in the same forms; or a list of paths.
        seed: Draws the candidates, where there are too many texts to weigh them all together.
        options: For reading ``texts``.
    """
    if not isinstance(count, int) or count < 1:
        raise TextgraphError(f"count must be a whole number, 1 or more, not {count!r}.")
    loaded = opened(model, device=device)
    reading = loaded.reading(**options)
    done = {hash(fingerprint(document)) for document in _excluded(exclude, reading)}
    unseen = _unseen(tracked(read_texts(texts, reading), "Weighing", texts), done)
    candidates = _candidates(loaded, unseen, count, random.Random(seed))
    if not candidates:
        raise TextgraphError("There is no text to suggest: all are empty or excluded.")
    if len(candidates) < count:
        log.warning("Found only %s to suggest.", counted(len(candidates), "new text"))
    chosen = islice(covering([doubt for _, doubt in candidates]), count)
    documents = [candidates[at][0] for at in tracked(chosen, "Choosing", range(count))]
    return list(map(as_guess, loaded.pipe(documents)))


def _excluded(exclude: Any, options: ReadOptions) -> Iterator[Document]:
    """Labelled data seldom has the format or the columns of the unlabelled."""
    options = ReadOptions(encoding=options.encoding)
    if isinstance(exclude, list | tuple) and all(isinstance(x, PathLike) for x in exclude):
        return (document for path in exclude for document in read_texts(path, options))
    return read_texts(exclude, options)


def _unseen(documents: Iterable[Document], done: set[int]) -> Iterator[Document]:
    for document in documents:
        if (text := fingerprint(document)) and hash(text) not in done:
            done.add(hash(text))
            yield replace(document, entities=[])


def _candidates(
    model: Model, documents: Iterable[Document], count: int, draws: random.Random
) -> list[tuple[Document, Doubt]]:
    """A sample of bounded size, drawn in proportion to doubt for cost (Efraimidis and Spirakis).

    The very most doubtful of a million texts would be the junk among them.
    """
    kept: list[tuple[float, int, Document, Doubt]] = []
    points = number = 0
    for batch in in_batches(documents):
        for document, doubt in zip(batch, model.doubts(batch), strict=True):
            key = -draws.expovariate(doubt.weights.sum(dtype=float) / doubt.cost + 1e-9)
            heapq.heappush(kept, (key, number := number + 1, document, doubt))
            points += len(doubt.weights) or 1
            while points > _POINTS and len(kept) > _FEWEST_RIVALS * count:
                points -= len(heapq.heappop(kept)[-1].weights) or 1
    return [(document, doubt) for _, _, document, doubt in sorted(kept, reverse=True)]
