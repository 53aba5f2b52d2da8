"""Lays out a batch of training passages as people type text.

Most corpora come as tokens, a sentence a line. Here they get natural spacing, run together, lose a
full stop now and then, and are wrapped at any width.
"""

from collections.abc import Sequence

import numpy as np

from textgraph.text.joining import UNSPACED
from textgraph.text.layout.gaps import BLANK, BREAK, EDGE, JOINED, SPACE, WIDE, WRAP, mark_wraps

_CLOSING = {*".,;:!?)]}%", "...", "'s", "'t", "'d", "'m", "'re", "'ve", "'ll"}
_OPENING = set("([{$£€#@")
_EITHER = set("\"'-/")
_FINAL = {*".!?。！？\"')", "..."}
# The chance of each gap between sentences, by whether the first ends in a final mark.
_GAPS = np.array([SPACE, WIDE, BREAK, BLANK], np.uint8)
_CHANCES = np.array([[0.08, 0.1, 0.7, 0.12], [0.8, 0.01, 0.11, 0.08]]).cumsum(axis=1)[:, :-1]
_LOST_STOPS = 0.1
_WRAPPED, _MISTAKEN_WRAPS = 0.45, 0.1


class Typist:
    """Knows how each of the normal ``forms`` is spaced. ``share`` of passages are laid out anew."""

    def __init__(self, forms: Sequence[str], share: float) -> None:
        def among(marks: set[str]) -> np.ndarray:
            return np.fromiter(map(marks.__contains__, forms), bool, len(forms))

        self._share = share
        self._lengths = np.fromiter(map(len, forms), np.int64, len(forms))
        self._closing, self._opening = among(_CLOSING), among(_OPENING)
        self._either, self._final, self._stop = among(_EITHER), among(_FINAL), among({"."})
        self._unspaced = np.array([bool(UNSPACED.match(form)) for form in forms])

    def __call__(
        self,
        types: np.ndarray,
        gaps: np.ndarray,
        sizes: np.ndarray,
        respaced: np.ndarray,
        spare: np.ndarray | None,
        noise: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the tokens that stay, and their new gaps.

        ``spare`` ``[N]`` marks the tokens that may be lost. Without it each passage is a graph with
        a target of its own, and stays apart from the others.
        """

        def in_passages(share: float) -> np.ndarray:
            return (noise.random(len(sizes)) < share).repeat(sizes)

        # Whole stretches of the batch are typed, so that several sentences run together.
        typed = (noise.random(len(sizes)) < self._share)[np.arange(len(sizes)) // 4].repeat(sizes)
        wrapped = typed & in_passages(_WRAPPED)
        gaps = self._spaced(types, gaps, respaced.repeat(sizes) & in_passages(self._share), noise)
        meets = typed & (gaps == EDGE)
        meets[0 if spare is not None else sizes.cumsum() - sizes] = False
        kept = np.arange(len(types))
        if spare is not None:
            lost = np.append(meets[1:], False) & self._stop[types] & spare & (gaps != EDGE)
            kept = kept[~lost | (noise.random(len(types)) > _LOST_STOPS)]
        types, gaps, wrapped, meets = (
            types[kept],
            gaps[kept],
            wrapped[kept],
            meets[kept].nonzero()[0],
        )
        last = types[meets - 1]
        drawn = noise.random((len(meets), 1)) > _CHANCES[self._final[last].astype(int)]
        gaps[meets] = _GAPS[drawn.sum(axis=1)]
        gaps[meets[self._unspaced[last] & (gaps[meets] == SPACE)]] = JOINED
        lengths = self._lengths[types]
        mark_wraps(gaps, lengths)
        breakable = (gaps == SPACE) | (gaps == JOINED) & self._unspaced[types]
        gaps[wrapped & breakable & (noise.uniform(0, 50, len(gaps)) < lengths + 1)] = WRAP
        ends = wrapped & ((gaps == WRAP) | (gaps == BREAK))
        gaps[ends & (noise.random(len(gaps)) < _MISTAKEN_WRAPS)] ^= WRAP ^ BREAK
        return kept, gaps

    def _spaced(
        self, types: np.ndarray, gaps: np.ndarray, chosen: np.ndarray, noise: np.random.Generator
    ) -> np.ndarray:
        """Close up punctuation. Where its side is unknown a coin decides, which teaches nothing."""
        before = np.roll(types, 1)
        either = (self._either[types] | self._either[before]) & (noise.random(len(types)) < 0.5)
        closed = chosen & (gaps == SPACE) & (self._closing[types] | self._opening[before] | either)
        return np.where(closed, np.uint8(JOINED), gaps)
