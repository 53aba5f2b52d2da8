"""Documents cut into passages of bounded length, and a batch of passages cut into tokens.

A passage is the unit of one word graph. Most documents are a single passage.
"""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from textgraph.text.document import Document
from textgraph.text.layout.gaps import EDGE, LAYOUT_CHARACTERS, gaps_of
from textgraph.text.layout.sentences import sentence_breaks
from textgraph.text.normal import normaliser
from textgraph.text.rules import RULES, TextRules
from textgraph.text.tokens import Knows, Words

_ITEM_CHARACTERS = 20  # what an item costs a batch even when it is empty
_BETWEEN = "\n\n"  # no token reaches across it, not even a hyphenated word


class Passage(NamedTuple):
    """Part of the text of the ``document``-th document, from ``offset``, with its walls."""

    document: int
    offset: int
    text: str
    breaks: Sequence[int]


Text = TypeVar("Text", Document, Passage)


class Tokens(NamedTuple):
    """The N tokens of P passages, end to end.

    ``sizes`` ``[P]`` counts each passage's tokens, and ``gaps`` ``[N]`` holds what lies before each
    token. ``starts`` and ``ends`` ``[N]`` are offsets into each token's own document.
    ``given`` is the documents' own graph, for a model that reads one.
    """

    words: Sequence[str]
    sizes: np.ndarray
    gaps: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    given: Any = None

    @property
    def opens(self) -> np.ndarray:
        """``[N]``: the tokens that follow a wall."""
        return self.gaps == EDGE


def _bytes_in(text: str) -> int:
    """Roughly, from a sample."""
    step = 1 + len(text) // 500
    return step * len(text[::step].encode(errors="replace"))


def in_batches(
    items: Iterable[Text], characters: int = 100_000, first: int | None = None
) -> Iterator[list[Text]]:
    """Documents or passages, in batches of up to ``characters``, or one that is longer alone.

    A character counts as its bytes in UTF-8, since the longer ones tend to be whole tokens.
    With ``first``, the limit starts there and doubles.
    """
    batch: list[Text] = []
    size, limit = 0, min(first or characters, characters)
    for item in items:
        text = item.text
        own = _ITEM_CHARACTERS + (len(text) if text.isascii() else _bytes_in(text))
        if (size := size + own) > limit and batch:
            yield batch
            batch, size, limit = [], own, min(2 * limit, characters)
        batch.append(item)
    if batch:
        yield batch


class Tokeniser:
    """Cuts and normalises text by ``rules``. ``knows`` is the lexicon's, for hyphenated words."""

    def __init__(self, rules: TextRules = RULES, knows: Knows | None = None) -> None:
        self.rules, self._knows = rules, knows
        self.normal_form = normaliser(rules)

    def passages(self, documents: Iterable[Document]) -> Iterator[Passage]:
        """Each document's passages, of which it has one or more."""
        rules = self.rules
        for index, document in enumerate(documents):
            text, breaks = document.text, self._sentence_ends(document)
            walls = breaks if rules.walls else ()
            if len(text) <= rules.passage_characters:
                yield Passage(index, 0, text, walls)
                continue
            start = 0
            while start < len(text):
                end = self._passage_end(text, start, breaks)
                inside = walls[bisect_right(walls, start) : bisect_left(walls, end)]
                yield Passage(index, start, text[start:end], [at - start for at in inside])
                start = end

    def _sentence_ends(self, document: Document) -> Sequence[int]:
        rules = self.rules
        if document.sentences is not None and rules.walls:
            return [sentence[-1][1] for sentence in document.sentences if sentence]
        if rules.sentence_end and (rules.walls or len(document.text) > rules.passage_characters):
            return sentence_breaks(document.text, rules.sentence_end, rules.wrapped_line)
        return ()

    def _passage_end(self, text: str, start: int, breaks: Sequence[int]) -> int:
        limit = start + self.rules.passage_characters
        if limit >= len(text):
            return len(text)
        if (last := bisect_right(breaks, limit)) > bisect_right(breaks, start):
            return breaks[last - 1]
        for pattern in self.rules.passage_ends:
            for reach in ((limit - start) // share for share in (100, 25, 5)):
                for match in deque(re.compile(pattern).finditer(text, limit - reach, limit), 1):
                    return match.end()
        # Before the last word, which may be partial.
        words = Words(text[start:limit], self.rules)
        spaced = words.starts[1:][words.starts[1:] > words.ends[:-1]]
        last = max(spaced[-1:].tolist() or words.starts[-1:].tolist(), default=0)
        return start + last if last else limit

    def tokens(self, passages: Sequence[Passage]) -> Tokens:
        """Tokenise passages as one text."""
        _, offsets, texts, breaks = zip(*passages, strict=True)
        words = Words(_BETWEEN.join(texts), self.rules)
        bases = list(accumulate([len(text) + len(_BETWEEN) for text in texts], initial=0))
        walls = []
        if any(breaks):
            walls = [base + at for base, own in zip(bases, breaks, strict=False) for at in own]
        one_line = not any(map("".join(texts).__contains__, LAYOUT_CHARACTERS))
        if not one_line:
            words.rejoin(self._knows, set(walls))
        cuts = np.array(bases + walls)
        opens = words.starts.searchsorted(cuts)
        sizes = opens[1 : len(bases)] - opens[: len(texts)]
        shift = (offsets - cuts[: len(texts)]).repeat(sizes)
        gaps = gaps_of(words, opens, one_line)
        return Tokens(words, sizes, gaps, words.starts + shift, words.ends + shift)

    def batches(
        self, documents: Iterable[Document], characters: int = 100_000
    ) -> Iterator[tuple[list[Passage], Tokens]]:
        """The passages of documents of any length, and their tokens, a bounded batch at a time."""
        for passages in in_batches(self.passages(documents), characters):
            yield passages, self.tokens(passages)

    def blocks(self, words: Sequence[str], sizes: np.ndarray) -> list[list[str]]:
        """The normal forms of each passage's words, as a transformer takes them."""
        forms = list(map(self.normal_form, words))
        return [forms[start:end] for start, end in pairwise([0, *sizes.cumsum().tolist()])]
