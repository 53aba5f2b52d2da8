"""What lies between two tokens. The network learns what each kind means; only EDGE is a wall."""

import numpy as np

from textgraph.text.tokens import Words

# WIDE is a tab or three spaces, and BLANK an empty line. A line end is a WRAP if the next word
# would not have fitted, and else a BREAK. EDGE opens a passage, or a sentence that is kept apart.
JOINED, SPACE, WIDE, WRAP, BREAK, BLANK, EDGE = range(7)
KINDS = 7

LAYOUT_CHARACTERS = "\n\t\r\v\f\x85\u2028\u2029"

_NARROWEST, _WIDEST = 20, 140  # the columns that prose is wrapped at
_FULL_LINE = 0.85  # of its widest neighbour, since letters in print differ in width
_NEIGHBOURS = 2
_LINE_ENDS = np.zeros(0x2030, np.uint8)
_LINE_ENDS[[0x0A, 0x0B, 0x0D, 0x85, 0x2028]], _LINE_ENDS[[0x0C, 0x2029]] = 1, 2


def gaps_of(words: Words, opens: np.ndarray, one_line: bool) -> np.ndarray:
    """The gap before each token. ``opens`` are the indices of those after an EDGE.

    ``one_line`` promises that no other gap holds one of the ``LAYOUT_CHARACTERS``.
    """
    gaps = np.zeros(len(words) + 1, np.uint8)
    sizes = words.starts[1:] - words.ends[:-1]
    gaps[1:-1] = np.minimum(sizes + 1 >> 1, WIDE)
    if one_line:
        gaps[opens] = EDGE
        return gaps[:-1]
    codes = words.codes
    at = ((codes < 0x0E) | (codes == 0x85) | (codes >> 1 == 0x2028 >> 1)).nonzero()[0][1:-1]
    token = words.starts.searchsorted(at)
    inside = token != words.ends.searchsorted(at)  # as in a hyphenated word
    found = codes[at]
    gaps[token[(found == 0x09) & ~inside]] = WIDE
    ends = _LINE_ENDS[found] * ~(inside | (found == 0x0D) & (codes[at + 1] == 0x0A))
    lines = np.bincount(token, ends, len(gaps))
    gaps[lines > 0], gaps[lines > 1] = BREAK, BLANK
    gaps[opens] = EDGE
    # A hyphenated word starts a line too, as far as the lines' widths go.
    parted = token[inside] - 1
    parted = parted[gaps[parted] < WRAP]
    own, gaps[parted] = gaps[parted], WRAP
    mark_wraps(gaps[:-1], words.lengths())
    gaps[parted] = own
    return gaps[:-1]


def mark_wraps(gaps: np.ndarray, lengths: np.ndarray) -> None:
    """Turn each BREAK that ends a full line into a WRAP, in place. The first gap is an EDGE."""
    firsts = (gaps >= WRAP).nonzero()[0]
    kinds = gaps[firsts]
    if not (kinds == BREAK).any():
        return
    spaced = gaps != JOINED
    widths = np.add.reduceat(lengths + spaced, firsts) - 1
    chunks = spaced.nonzero()[0]
    first_words = np.add.reduceat(lengths, chunks)[chunks.searchsorted(firsts)]
    widest, part = widths.copy(), (kinds == EDGE).cumsum()
    for step in range(1, _NEIGHBOURS + 1):
        near = part[step:] == part[:-step]
        np.maximum(widest[step:], widths[:-step] * near, out=widest[step:])
        np.maximum(widest[:-step], widths[step:] * near, out=widest[:-step])
    full = widths[:-1] + 1 + first_words[1:] > _FULL_LINE * widest[:-1]
    full &= (widest[:-1] >= _NARROWEST) & (widths[:-1] <= _WIDEST)
    gaps[firsts[1:][full & (kinds[1:] == BREAK)]] = WRAP
