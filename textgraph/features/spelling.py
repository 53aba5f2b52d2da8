"""Spelling features: a word's shape, its lower-case form and its affixes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

_AFFIXES = [slice(1), slice(2), slice(3), slice(4)]
_AFFIXES += [slice(-2, None), slice(-3, None), slice(-4, None)]
SHAPE = 0
MOST_FEATURES = 60_000

_DIGIT = re.compile(r"\d")
_RUN = re.compile(r"(.)\1\1+")


def _kind(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x" if character.islower() else "L"
    return "d" if character.isdigit() else character


_ASCII_KINDS = {code: _kind(chr(code)) for code in range(128)}


def _shape(form: str) -> str:
    if form.isascii() and form.isalpha() and len(form) > 2 and form[1:].islower():
        return "Xxx" if form[0] < "a" else "xx"  # most words; the rule below agrees
    kinds = form.translate(_ASCII_KINDS) if form.isascii() else "".join(map(_kind, form))
    return _RUN.sub(lambda run: run[0][: 4 if run[1] == "d" else 2], kinds)


def _columns(forms: Sequence[str], slots: int) -> list[list[str]]:
    lower = [form.lower() if form.isalpha() else _DIGIT.sub("0", form.lower()) for form in forms]
    affixes = [[form[part] for form in lower] for part in _AFFIXES[: slots - 2]]
    return [list(map(_shape, forms)), lower, *affixes]


class Spelling:
    """The features seen in training: for each slot, the row of each value. Row 0 is "unseen"."""

    def __init__(self, rows: Sequence[Mapping[str, int]]) -> None:
        self.rows = [dict(slot) for slot in rows]

    @classmethod
    def empty(cls, affixes: bool) -> "Spelling":
        return cls([{}] * (2 + affixes * len(_AFFIXES)))

    def __len__(self) -> int:
        return 1 + sum(map(len, self.rows))

    def extended(self, forms: Sequence[str], counts: Sequence[int], least: int) -> "Spelling":
        """These features, and the commonest new ones that occur ``least`` times or more."""
        seen: Counter[tuple[int, str]] = Counter()
        for slot, column in enumerate(_columns(forms, len(self.rows))):
            for value, count in zip(column, counts, strict=True):
                if value not in self.rows[slot]:
                    seen[slot, value] += count
        result = Spelling(self.rows)
        for row, ((slot, value), count) in enumerate(seen.most_common(MOST_FEATURES), len(self)):
            if count >= least:
                result.rows[slot][value] = row
        return result

    def __call__(self, forms: Sequence[str]) -> np.ndarray:
        """The rows of each normal form's features, ``[words, slots]``."""
        found = [
            list(map(slot.get, column, repeat(0)))
            for slot, column in zip(self.rows, _columns(forms, len(self.rows)), strict=True)
        ]
        return np.array(found, np.int64).T
