"""Documents cut into passages of bounded length, and a batch of passages cut into tokens.

A passage is the unit of one word graph. Most documents are a single passage.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np

from textgraph.text.document import Document
from textgraph.text.sentences import sentence_breaks
from textgraph.text.tokens import Words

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

    words: Sequence[str]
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
            end = ends[last - 1] if last > first else start + _last_token(text[start:limit])
        inside = [] if breaks is None else breaks[first : bisect_left(breaks, end)]
        yield Passage(document, start, text[start:end], [at - start for at in inside])
        start = end


def _last_token(text: str) -> int:
    """Where to cut a stretch with no sentence end: before its last word, which may be partial."""
    words = Words(text)
    spaced = words.starts[1:][words.starts[1:] > words.ends[:-1]]
    return int(max(spaced[-1:].tolist() or words.starts[-1:].tolist(), default=0)) or len(text)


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
    """Tokenise passages as one text. No token reaches across the line breaks that join them."""
    _, offsets, texts, breaks = zip(*passages, strict=True)
    words = Words("\n".join(texts))
    bases = np.fromiter(accumulate(map(len, texts), initial=0), np.int64) + np.arange(
        len(texts) + 1
    )
    bounds = words.starts.searchsorted(bases)
    opens = np.zeros(len(words) + 1, bool)
    opens[bounds] = True
    if any(breaks):
        ends = [base + at for base, own in zip(bases.tolist(), breaks, strict=False) for at in own]
        opens[words.starts.searchsorted(ends)] = True
    sizes = bounds[1:] - bounds[:-1]
    shift = (offsets - bases[:-1]).repeat(sizes)
    return Tokens(words, sizes, opens[:-1], words.starts + shift, words.ends + shift)
