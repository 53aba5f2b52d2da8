"""The one tokeniser, for training and prediction.

Text that came with someone else's tokens is cut again here, so a model sees the same units in
Penn-style English or segmented Chinese as in raw text. Hence the cuts are fine: at every hyphen
and apostrophe, and at every character of a script that is written without spaces.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from textgraph.text.document import Span

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Line_Break=Complex_Context}"


def _pattern(one: Callable[[str], str], letter: str, anything: str) -> str:
    """The token grammar. ``one(chars)`` matches one grapheme that starts with one of ``chars``."""
    alphanumeric, quote = "[A-Za-z0-9]", "'"
    alternatives = [
        r"[A-Za-z]++(?=[ ,\n])|[,.](?= )",  # shortcuts: the rules below give the same tokens
        rf"(?:https?://|www\.)[!#-&(-;=?-~]{{0,2000}}{one('[A-Za-z0-9/]')}",
        rf"{alphanumeric}[A-Za-z0-9._+-]{{0,63}}+@(?:[A-Za-z0-9-]{{1,63}}+\.){{1,8}}"
        rf"(?:{one(alphanumeric)})++",
        rf"(?:[A-Za-z]\.)+[A-Za-z]{one('[.]')}",
        rf"(?:[0-9]++[.,:](?=[0-9]))*+{letter}",
        rf"['’](?=(?i:s|t|d|m|re|ve|ll)\b){letter}",
        rf"-[LR][RSC]B{one('-')}|`{one('`')}|'{one(quote)}",  # Penn's brackets and quotes
        rf"(?:{one('[.]')})++|(?:{one('-')})++",
        anything,
    ]
    return f"({'|'.join(alternatives)})"


_ASCII = re.compile(_pattern(str, "[A-Za-z0-9_]++", "[!-~]"))


@functools.cache
def _unicode() -> Any:
    """The same grammar over graphemes, which the faster ``re`` cannot match."""
    import regex

    letter = rf"(?=[[\p{{L}}\p{{N}}_]--[{_UNSPACED}]])\X"
    mark = r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]"
    pattern = _pattern(
        lambda chars: rf"(?={chars})\X",
        rf"{letter}(?:[\xad\u2060]?{letter})*+",
        rf"(?![\p{{GCB=Control}}\r\n])(?=\S|.{mark})\X",
    )
    return regex.compile(pattern, regex.V1)


def words_of(text: str) -> list[str]:
    """The tokens of ``text``, without offsets."""
    return (_ASCII if text.isascii() else _unicode()).findall(text)


def cut(text: str) -> list[str]:
    """``text`` as gap, token, gap, ..., token, gap. Gaps may be empty."""
    return (_ASCII if text.isascii() else _unicode()).split(text)


def offsets(parts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the tokens in the result of ``cut``."""
    ends = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    return ends[:-1:2], ends[1::2]


def tokenize(text: str) -> list[Span]:
    """The code-point offsets of each token. No token boundary falls inside a grapheme."""
    starts, ends = offsets(cut(text))
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def token_boundary(text: str, start: int, limit: int) -> int:
    """A place after ``start`` to cut ``text`` between tokens, next to the token at ``limit``."""
    for match in _unicode().finditer(text, start):
        if match.end() > limit:
            return match.end() if match.start() == start else match.start()
    return len(text)
