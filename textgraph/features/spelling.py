"""Spelling features: a word's shape, its lower-case form and its affixes, known only by hash."""

import re
from collections.abc import Sequence

import numpy as np

from textgraph.text.hashing import MIX, code_points, hashes_between

SHAPE = 0
# Few enough bits that a hash does not give its word away: countless others have the same.
BITS = 20
MOST_FEATURES = 50_000
_PREFIXES, _SUFFIXES = np.array([1, 2, 3, 4]), np.array([2, 3, 4])

_DIGIT = re.compile(r"\d")
# A shape keeps two of a kind in a row, or four digits.
_RUNS = [(re.compile(run), kept) for run, kept in (("xxx+", "xx"), ("ddddd+", "dddd"))]
_RUNS.append((re.compile(r"([^dx\n])\1\1+"), r"\1\1"))


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isalpha():
            character = "X" if character.isupper() else "x" if character.islower() else "L"
        return self.setdefault(code, "d" if character.isdigit() else character)


_KINDS = _Kinds()


def feature_keys(hashes: np.ndarray, slots: np.ndarray | int, bits: int) -> np.ndarray:
    """The keys of features, from the hashes of their values."""
    return (hashes + np.asarray(slots, np.uint64)) * MIX >> np.uint64(64 - bits)


def _hashes(forms: Sequence[str]) -> np.ndarray:
    """``[words, slots]``: of each word's shape, its lower-case form, and its affixes."""
    lines = "\n".join([*forms, ""])
    shapes = lines.translate(_KINDS)
    for run, kept in _RUNS:
        shapes = run.sub(kept, shapes)
    codes = code_points(f"\n{shapes}{_DIGIT.sub('0', lines.lower())}")
    breaks = (codes == 10).nonzero()[0]
    before = np.empty((len(forms), 2 + len(_PREFIXES) + len(_SUFFIXES)), np.int64)
    last = np.empty_like(before)
    start, end = breaks[len(forms) : -1, None], breaks[len(forms) + 1 :, None] - 1
    before[:, 0], last[:, 0] = breaks[: len(forms)], breaks[1 : len(forms) + 1] - 1
    before[:, 1:], last[:, 1:] = start, end
    np.minimum(start + _PREFIXES, end, out=last[:, 2 : -len(_SUFFIXES)])
    np.maximum(end - _SUFFIXES, start, out=before[:, -len(_SUFFIXES) :])
    return hashes_between(codes, before, last)


class Spelling:
    """The features seen in training, as sorted ``keys``. Key ``i`` has row ``i + 1``."""

    def __init__(self, keys: np.ndarray, affixes: bool, bits: int = BITS) -> None:
        self.keys, self.affixes, self.bits = keys.astype(np.uint64), affixes, bits
        self.slots = 2 + affixes * (len(_PREFIXES) + len(_SUFFIXES))
        self._padded = np.append(self.keys, ~np.uint64(0))

    def __len__(self) -> int:
        return 1 + len(self.keys)

    def keys_of(self, forms: Sequence[str]) -> np.ndarray:
        """The keys of each normal form's features, seen or not, ``[words, slots]``."""
        return feature_keys(_hashes(forms)[:, : self.slots], np.arange(self.slots), self.bits)

    def rows_of(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or 0 for an unseen one."""
        places = self._padded.searchsorted(keys)
        return (places + 1) * (self._padded.take(places) == keys)

    def __call__(self, forms: Sequence[str]) -> np.ndarray:
        """The rows of each normal form's features, ``[words, slots]``."""
        return self.rows_of(self.keys_of(forms))
