"""64-bit polynomial hashes of any stretches of a text, with no string made for them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it permutes 64-bit keys
_MOST_KEPT_BITS = 19


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _powers(bits: int) -> tuple[np.ndarray, ...]:
    """``2 ** bits`` powers of the hash's base and of its inverse, modulo 2 ** 64."""
    bases = (int(MIX), pow(int(MIX), -1, 1 << 64))
    return tuple(np.full(1 << bits, base, np.uint64).cumprod() for base in bases)


_kept_powers = cache(_powers)


def hashes_between(codes: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The hash of each ``codes[before + 1 : last + 1]``, which does not depend on its place."""
    bits = len(codes).bit_length()
    powers, inverses = _kept_powers(bits) if bits <= _MOST_KEPT_BITS else _powers(bits)
    running = codes * powers[: len(codes)]
    running.cumsum(out=running)
    return (running.take(last) - running.take(before)) * inverses.take(before)


def hashes_of(strings: Sequence[str], end: str = "") -> np.ndarray:
    """The hash of each string, with ``end`` after it, as it has as a token of any text."""
    lengths = np.fromiter(map(len, strings), np.int64, len(strings)) + len(end)
    last = lengths.cumsum()
    return hashes_between(code_points(f" {end.join(strings)}{end}"), last - lengths, last)
