"""Finding words' rows by hash, since a large dict takes longer to build than a model to load.

An index is a sorted array with a key for each word: its hash, whose low bits give way to its row.
With 200,000 words, three unknown strings in a billion share a word's hash and get its row.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from textgraph.text.hashing import MIX, hashes_of

_WORDS_AT_ONCE = 4_000  # few enough for the hash's ready-made powers
_FEW_WORDS = 4  # so few are found sooner one by one than numpy can start
_BASE, _ALL_BITS = int(MIX), (1 << 64) - 1


def _keys(words: Sequence[str], row_bits: int) -> np.ndarray:
    # Without an end mark, a trailing NUL would leave the hash as it is.
    keys = hashes_of(words, end="\n")
    keys *= MIX
    keys &= (1 << 64) - (1 << row_bits)
    return keys


def index_of(words: Sequence[str]) -> np.ndarray:
    """The index of distinct ``words``, ``[words + 1]``. The last key ends every search."""
    index = np.arange(len(words) + 1, dtype=np.uint64)
    row_bits = len(index).bit_length()
    for at in range(0, len(words), _WORDS_AT_ONCE):
        batch = words[at : at + _WORDS_AT_ONCE]
        index[at : at + len(batch)] |= _keys(batch, row_bits)
    index[-1] = _ALL_BITS
    index.sort()
    return index


def _row_in(index: memoryview, word: str) -> int:
    key = 0
    for code in map(ord, reversed(f"{word}\n")):
        key = (key + code) * _BASE & _ALL_BITS
    key = key * _BASE & (1 << 64) - (1 << len(index).bit_length())
    row = index[bisect_left(index, key)] - key
    return row if row < len(index) - 1 else -1


def rows_in(index: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """The row of each word, or -1."""
    if len(words) <= _FEW_WORDS:
        return np.array([_row_in(index.data, word) for word in words], np.int64)
    keys = _keys(words, len(index).bit_length())
    rows = index.take(index.searchsorted(keys)) - keys
    return np.where(rows < len(index) - 1, rows.view(np.int64), -1)
