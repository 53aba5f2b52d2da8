"""Spelling features: a word's shape, its lower-case form and its affixes, known only by hash."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from textgraph.text.hashing import MIX, code_points, hashes_between

SHAPE = 0
# Few enough bits that a hash does not give its word away: countless others have the same.
BITS = 20
MOST_FEATURES = 50_000
_PREFIXES, _SUFFIXES = np.array([1, 2, 3, 4]), np.array([2, 3, 4])

_DIGIT = re.compile(r"\d")


@cache
def _kind(code: int) -> int:
    character = chr(code)
    if character.isalpha():
        return ord("X" if character.isupper() else "x" if character.islower() else "L")
    return ord("d") if character.isdigit() else code


_ASCII_KINDS = np.array(list(map(_kind, range(128))), np.uint32)


def feature_keys(hashes: np.ndarray, slots: np.ndarray | int, bits: int) -> np.ndarray:
    """The keys of features, from the hashes of their values."""
    return (hashes + np.asarray(slots, np.uint64)) * MIX >> np.uint64(64 - bits)


def _shapes(lines: str) -> np.ndarray:
    """The kinds of the characters, with two of a kind in a row at most, or four digits."""
    codes = code_points(f"\n{lines}")
    kinds, others = _ASCII_KINDS.take(codes, mode="clip"), (codes > 127).nonzero()[0]
    kinds[others] = list(map(_kind, codes[others].tolist()))
    again = kinds[1:] == kinds[:-1]
    surplus = np.zeros(len(kinds), bool)
    surplus[2:] = again[1:] & again[:-1] & (kinds[2:] != ord("\n"))
    fifth = surplus[2:] & surplus[:-2]
    surplus[2:] &= fifth | (kinds[2:] != ord("d"))
    return kinds[~surplus]


def _hashes(forms: Sequence[str]) -> np.ndarray:
    """``[words, slots]``: of each word's shape, its lower-case form, and its affixes."""
    lines = "\n".join([*forms, ""])
    codes = np.concatenate([_shapes(lines), code_points(_DIGIT.sub("0", lines.lower()))])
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
