"""Sentence boundaries, guessed from punctuation and line breaks."""

import re
from itertools import pairwise

import numpy as np

from textgraph.text.document import Span
from textgraph.text.tokens import tokenize

_ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof St Mt Ft Jr Sr Gen Gov Sen Rep Rev Col Lt Sgt Capt Inc Corp Co Ltd Bros "
    "No Nr Fig Ave Jan Feb Aug Sep Sept Oct Nov Dec vs al"
)
_AFTER_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS.split())
SENTENCE_END = (
    r"[.!?।؟。！？\n\u2029]"
    r"(?:(?<=[\n\u2029])"
    r"|(?<=[。！？])[」』”’）。！？]*+"
    rf"|(?=[\"'”’»)\]]{{0,3}}\s++[^a-z])(?<!\b[A-Za-z]\.){_AFTER_ABBREVIATION}[\"'”’»)\]]*+)"
)
_BLANK_LINE = re.compile(r"[ \t\r]*+\n")


def sentence_breaks(text: str, pattern: str = SENTENCE_END, wrapped_line: int = 50) -> list[int]:
    """The offsets, in order, at which a sentence has ended.

    A line of up to ``wrapped_line`` characters was ended on purpose, as a heading is.
    """
    breaks = []
    line_start = 0
    for match in re.finditer(pattern, text):
        end = match.end()
        if text[end - 1] == "\n":
            length = end - line_start - (text[end - 2 : end - 1] == "\r")
            line_start = end
            if length > wrapped_line and not _BLANK_LINE.match(text, end):
                continue
        breaks.append(end)
    return breaks


def split_sentences(text: str) -> list[list[Span]]:
    """The token offsets of each sentence of ``text``."""
    tokens = tokenize(text)
    firsts = np.searchsorted([start for start, _ in tokens], sentence_breaks(text)).tolist()
    return [tokens[a:b] for a, b in pairwise([0, *firsts, len(tokens)]) if a < b]
