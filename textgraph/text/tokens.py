"""The one tokeniser, for training and prediction.

A token is a run of letters and digits, one of a few compounds, or any other visible grapheme.
Text that came with someone else's tokens is cut again here, so a model sees the same units in
Penn-style English or segmented Chinese as in raw text. Hence the cuts are fine: at every hyphen
and apostrophe, and at every character of a script that is written without spaces.

It works on arrays, and makes no string for a token until one is asked for.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from textgraph.text.characters import GAP, JOINER, LETTER, code_points, kinds_of
from textgraph.text.document import Span

_COMPOUND = re.compile(  # one that starts with a word
    r"""\d{1,40}+ (?: [.,:] \d++ )++
      | (?: https?:// | www\. ) [!\#-&(-;=?-~]{0,2000} [\w/]
      | (?: [A-Za-z] \. ){2,}+
      | \w [\w.+-]{0,63}+ @ (?: [\w-]{1,63}+ \. ){1,8} \w++""",
    re.VERBOSE | re.ASCII,
)
_MARKS = re.compile(  # one that starts with punctuation: clitics, runs, and Penn's escapes
    r"['’](?i:s|t|d|m|re|ve|ll)\b|\.{2,}|-{2,}|-[LR][RSC]B-|``|''"
)
_BASE = 0x9E3779B97F4A7C15
_TABLE_CHARACTERS = 1 << 16


def _powers(count: int) -> tuple[np.ndarray, ...]:
    """The powers of the hash's base and of its inverse, modulo 2 ** 64."""
    bases = (_BASE, pow(_BASE, -1, 1 << 64))
    return tuple(np.full(count, base, np.uint64).cumprod() for base in bases)


_usual_powers = cache(lambda: _powers(_TABLE_CHARACTERS))


class Words(Sequence[str]):
    """The tokens of a text. ``starts`` and ``ends`` are their offsets, in code points."""

    def __init__(self, text: str) -> None:
        self._text = text
        padded = f"\n{text}\n"
        self._codes = code_points(padded)
        kinds, continuing = kinds_of(self._codes)
        letter, visible = kinds == LETTER, kinds != GAP
        # Entry i is about the boundary before text[i], which is padded[i + 1].
        joined = letter[:-1] & letter[1:]
        joined[continuing - 1] = True
        joiners = ((kinds[:-1] == JOINER) & visible[1:]).nonzero()[0] - 1
        starts = (visible[1:] > joined).nonzero()[0]
        if len(joiners):
            own = starts.searchsorted(joiners, "right") - 1
            before = starts.take(own - letter.take(joiners))
            for start, end in _compounds(text, before.tolist(), joiners.tolist()):
                joined[start + 1 : end] = True
            starts = starts[~joined.take(starts)]
        self.starts: np.ndarray = starts
        self.ends: np.ndarray = (visible[:-1] > joined).nonzero()[0]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> Any:
        """A token, or the list of those at a slice or an array of indices."""
        starts, ends = self.starts[index].tolist(), self.ends[index].tolist()
        text = self._text
        if isinstance(starts, int):
            return text[starts:ends]
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])

    def hashes(self) -> np.ndarray:
        """A 64-bit polynomial hash of each token's characters."""
        count = len(self._codes)
        powers, inverses = _usual_powers() if count <= _TABLE_CHARACTERS else _powers(count)
        running = self._codes.astype(np.uint64)
        running *= powers[:count]
        running.cumsum(out=running)
        return (running.take(self.ends) - running.take(self.starts)) * inverses.take(self.starts)


def _compounds(text: str, words: list[int], joiners: list[int]) -> Iterator[Span]:
    """The compounds round ``joiners``, given the start of the word that touches each, if any."""
    reached = 0
    for word, joiner in zip(words, joiners, strict=True):
        if joiner >= reached:
            match = (word >= reached and _COMPOUND.match(text, word)) or _MARKS.match(text, joiner)
            if match:
                reached = match.end()
                yield match.span()


def tokenize(text: str) -> list[Span]:
    """The code-point offsets of each token. No token boundary falls inside a grapheme."""
    words = Words(text)
    return list(zip(words.starts.tolist(), words.ends.tolist(), strict=True))
