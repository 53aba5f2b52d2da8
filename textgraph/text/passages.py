"""Documents cut into passages of bounded length, and a batch of passages cut into tokens.

A passage is the unit of one word graph. Most documents are a single passage.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from textgraph.text.document import Document
from textgraph.text.sentences import sentence_breaks
from textgraph.text.tokens import cut, offsets, token_boundary, words_of

PASSAGE_CHARACTERS = 10_000
_ITEM_CHARACTERS = 20  # what an item costs a batch even when it is empty


class Passage(NamedTuple):
    """Part of the text of the ``document``-th document, from ``offset``, with its sentence ends."""

    document: int
    offset: int
    text: str
    breaks: Sequence[int]


Text = TypeVar("Text", Document, Passage)


class Tokens(NamedTuple):
    """The N tokens of P passages, end to end.

    ``sizes`` ``[P]`` counts each passage's tokens and ``opens`` ``[N]`` marks the first of each
    sentence. ``starts`` and ``ends`` ``[N]`` are offsets into each token's own document.
    """

    words: list[str]
    sizes: np.ndarray
    opens: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def breaks_of(document: Document) -> list[int]:
    """Where a document's sentences end: as its source had them, or else as the splitter finds."""
    if document.sentences is None:
        return sentence_breaks(document.text)
    return [sentence[-1][1] for sentence in document.sentences if sentence]


def passages_of(document: int, text: str, breaks: Sequence[int] | None) -> Iterator[Passage]:
    """Cut a text at sentence ends. With ``breaks=None`` its passages are not split further."""
    if len(text) <= PASSAGE_CHARACTERS:
        yield Passage(document, 0, text, breaks or ())
        return
    ends = sentence_breaks(text) if breaks is None else breaks
    start = 0
    while start < len(text):
        limit = start + PASSAGE_CHARACTERS
        first, last = bisect_right(ends, start), bisect_right(ends, limit)
        if limit >= len(text):
            end = len(text)
        else:
            end = ends[last - 1] if last > first else token_boundary(text, start, limit)
        inside = [] if breaks is None else breaks[first : bisect_left(breaks, end)]
        yield Passage(document, start, text[start:end], [at - start for at in inside])
        start = end


def in_batches(items: Iterable[Text], characters: int = 100_000) -> Iterator[list[Text]]:
    """Documents or passages, in batches of a little over ``characters``."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.text) + _ITEM_CHARACTERS
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def tokens_of(passages: Sequence[Passage]) -> Tokens:
    """Tokenise passages, with their offsets and sentences."""
    words: list[str] = []
    parts: list[str] = []
    breaks, sizes, shifts = [], [], []
    base = 0
    for _, offset, text, own_breaks in passages:
        own = cut(text)
        words += own[1::2]
        parts += own
        parts.append("")  # an empty token keeps gaps and tokens alternating across passages
        sizes.append(len(own) // 2)
        shifts.append(offset - base)
        breaks.append(base)
        breaks += [base + at for at in own_breaks]
        base += len(text)
    starts, ends = offsets([*parts, ""])
    real = ends > starts
    starts, ends = starts[real], ends[real]
    opens = np.zeros(len(words) + 1, bool)
    opens[starts.searchsorted(breaks)] = True
    counts = np.array(sizes, np.int64)
    shift = np.array(shifts, np.int64).repeat(counts)
    return Tokens(words, counts, opens[:-1], starts + shift, ends + shift)


def chains_of(passages: Sequence[Passage]) -> Tokens:
    """Tokenise each passage as one sentence and with no offsets, which is all a topic needs."""
    words: list[str] = []
    bounds = [0]
    for passage in passages:
        words += words_of(passage.text)
        bounds.append(len(words))
    edges = np.array(bounds)
    opens = np.zeros(len(words) + 1, bool)
    opens[edges] = True
    return Tokens(words, edges[1:] - edges[:-1], opens[:-1], edges[:0], edges[:0])
