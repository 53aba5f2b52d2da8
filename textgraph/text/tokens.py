"""The one tokeniser, for training and prediction.

Text that came with someone else's tokens is cut again here, so a model sees the same units in
Penn-style English or segmented Chinese as in raw text. Hence the cuts are fine: at every hyphen
and apostrophe, and at every character of a script that is written without spaces.

It works on arrays, and makes no string for a token until one is asked for.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any

import numpy as np

from textgraph.text import characters
from textgraph.text.characters import CAPITAL, GAP, JOINER, LETTER
from textgraph.text.document import Span
from textgraph.text.hashing import code_points, hashes_between
from textgraph.text.rules import RULES, TextRules

Knows = Callable[[list[str]], np.ndarray]
"""Says which of some words a lexicon holds."""

_CHANGES = {"digits": characters.DIGIT, "underscores": characters.UNDERSCORE}
MOST_AFFIX_LETTERS = 4


class Words(Sequence[str]):
    """The tokens of a text. ``starts`` and ``ends`` are their offsets, in code points."""

    def __init__(self, text: str, rules: TextRules = RULES) -> None:
        self._text, self._rules = text, rules
        self.codes = codes = code_points(f"\n{text}\n")
        table = characters.characters_for(rules.joiners, rules.unspaced)
        kinds, traits, self._continuing = table(codes)
        letter, visible = kinds == LETTER, kinds != GAP
        # Entry i is about the boundary before text[i], which is codes[i + 1].
        runs = letter[:-1] & letter[1:]
        joined = _finely_cut(runs, codes, traits, rules)
        if len(self._continuing):
            runs[self._continuing - 1] = joined[self._continuing - 1] = True
        joiners = ((kinds[:-1] == JOINER) & visible[1:]).nonzero()[0] - 1
        if len(joiners):
            starts = (visible[1:] > runs).nonzero()[0]
            before = starts.take(starts.searchsorted(joiners, "right") - 1 - letter.take(joiners))
            for start, end in _compounds(text, before.tolist(), joiners.tolist(), rules):
                joined[start + 1 : end] = True
        self.starts: np.ndarray = (visible[1:] > joined).nonzero()[0]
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
        """A 64-bit hash of each token's characters."""
        return hashes_between(self.codes, self.starts, self.ends)

    def lengths(self) -> np.ndarray:
        """Each token's graphemes."""
        before, until = (self._continuing.searchsorted(at + 1) for at in (self.starts, self.ends))
        return self.ends - self.starts - until + before

    def rejoin(self, knows: Knows | None, apart: Container[int] = ()) -> None:
        """Make one token of each word that is hyphenated across a line end.

        "Berlin-" and "based" stay apart if a lexicon ``knows`` the second and not the whole, and
        so does a hyphen that ends at an offset in ``apart``.
        """
        pairs, parting = [], re.compile(self._rules.hyphenation or "(?!)").match
        # The words that are one character short of a line end.
        lefts = (self.codes.take(self.ends + 2, mode="clip") <= ord("\r")).nonzero()[0]
        for left, end in zip(lefts.tolist(), self.ends[lefts].tolist(), strict=True):
            if (match := parting(self._text, end)) and end + 1 not in apart:
                right = int(self.starts.searchsorted(match.end()))
                if (
                    right < len(self)
                    and self.starts[right] == match.end()
                    and self[left][0].isalpha()
                    and self[right][0].islower()
                ):
                    pairs.append((left, right))
        if pairs and knows:
            whole = knows([self[left] + self[right] for left, right in pairs])
            second = knows([self[right] for _, right in pairs])
            pairs = [pair for pair, one in zip(pairs, whole | ~second, strict=True) if one]
        if pairs:
            inner = np.array([at for left, right in pairs for at in range(left, right)])
            self.starts, self.ends = np.delete(self.starts, inner + 1), np.delete(self.ends, inner)


def _finely_cut(
    runs: np.ndarray, codes: np.ndarray, traits: np.ndarray, rules: TextRules
) -> np.ndarray:
    """Which of the boundaries inside ``runs`` of letters and digits are no token's."""
    changes = (traits[:-1] ^ traits[1:]) & sum(_CHANGES.get(cut, 0) for cut in rules.cuts)
    if "capitals" in rules.cuts:
        changes |= ~traits[:-1] & traits[1:] & CAPITAL
    joined = runs & (changes == 0)
    for letters, step in (rules.prefixes, 1), (rules.suffixes, -1):
        if letters:
            inside, affix = joined[::step], np.isin(codes, code_points(letters))[::step]
            at = (inside[1:] > inside[:-1]).nonzero()[0] + 1
            for _ in range(MOST_AFFIX_LETTERS):
                at = at[affix[at] & inside[at + 1]]  # two letters stay together
                inside[at] = False
                at += 1
    return joined


def _compounds(text: str, words: list[int], joiners: list[int], rules: TextRules) -> Iterator[Span]:
    """The compounds round ``joiners``, given the start of the word that touches each, if any."""
    compound = re.compile("|".join(rules.compounds) or "(?!)", re.ASCII).match
    mark = re.compile(rules.marks).match
    reached = 0
    for word, joiner in zip(words, joiners, strict=True):
        if joiner >= reached and (
            match := (word >= reached and compound(text, word)) or mark(text, joiner)
        ):
            reached = match.end()
            yield match.span()


def tokenize(text: str) -> list[Span]:
    """The code-point offsets of each token. No token boundary falls inside a grapheme."""
    words = Words(text)
    return list(zip(words.starts.tolist(), words.ends.tolist(), strict=True))
