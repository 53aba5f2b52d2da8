"""Blocks of words to batches of overlapping windows that fit a transformer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from textgraph.features.pieces import Pieces
from textgraph.graphs.segments import ranges

Blocks = Sequence[Sequence[str]]

WINDOW = 256
# At least twice `MAX_PIECES`, so that windows still meet after shrinking to whole words.
OVERLAP = 24


@dataclass(frozen=True)
class WindowBatch:
    """Windows laid end to end, control pieces included, and the words read from them."""

    ids: np.ndarray  # [pieces]
    lengths: np.ndarray  # [windows], longest first
    words: np.ndarray  # [words], each one's index among the words of all the blocks
    positions: np.ndarray  # the indices into `ids` of those words' pieces, word after word
    starts: np.ndarray  # [words], where each word begins in `positions`


def cut_windows(offsets: np.ndarray, size: int) -> np.ndarray:
    """Cover one block with windows of whole words and at most `size` pieces.

    Word `i` has the pieces `offsets[i]:offsets[i + 1]`. Each row of the result is a window's
    `(start, keep_start, keep_stop, stop)` in words. The kept ranges partition the block, and put
    each word in the window where it is farthest from an edge.
    """
    offsets = offsets - offsets[0]
    words, total = len(offsets) - 1, int(offsets[-1])
    if total <= size:
        return np.array([[0, 0, words, words]])
    count = math.ceil((total - OVERLAP) / (size - OVERLAP))
    edges = np.arange(count + 1) * (total - OVERLAP) // count
    start = np.searchsorted(offsets, edges[:-1])
    stop = np.searchsorted(offsets, edges[1:] + OVERLAP, side="right") - 1
    handover = np.searchsorted(offsets[:-1] + offsets[1:], offsets[start[1:]] + offsets[stop[:-1]])
    return np.column_stack([start, np.r_[0, handover], np.r_[handover, words], stop])


def batch_windows(
    blocks: Blocks, pieces: Pieces, window: int, budget: int
) -> Iterator[WindowBatch]:
    """Yield every word once, in batches of windows of similar length.

    A window has at most `window` pieces, and a batch at most `budget` even when padded.
    """
    split = pieces.split(list(chain.from_iterable(blocks)))
    if not split:
        return
    counts = np.fromiter(map(len, split), np.int64, len(split))
    offsets = np.r_[0, counts.cumsum()]
    ids = np.fromiter(chain.from_iterable(split), np.int64, offsets[-1])
    before, after = len(pieces.before), len(pieces.after)

    bounds = np.unique(np.cumsum([0, *map(len, blocks)]))
    windows = np.concatenate(
        [
            first + cut_windows(offsets[first : last + 1], window - before - after)
            for first, last in pairwise(bounds)
        ]
    )
    sizes = offsets[windows[:, 3]] - offsets[windows[:, 0]]
    order = np.argsort(-sizes, kind="stable")
    while len(order):
        chosen, order = np.split(order, [max(1, budget // (sizes[order[0]] + before + after))])
        start, keep_start, keep_stop, _ = windows[chosen].T
        size = sizes[chosen]
        lengths = size + before + after
        text = lengths.cumsum() - lengths + before

        packed = np.empty(lengths.sum(), np.int64)
        packed[text[:, None] - before + np.arange(before)] = pieces.before
        packed[ranges(text, size)] = ids[ranges(offsets[start], size)]
        packed[(text + size)[:, None] + np.arange(after)] = pieces.after

        words = ranges(keep_start, keep_stop - keep_start)
        kept = offsets[keep_start]
        positions = ranges(text + kept - offsets[start], offsets[keep_stop] - kept)
        yield WindowBatch(packed, lengths, words, positions, counts[words].cumsum() - counts[words])
