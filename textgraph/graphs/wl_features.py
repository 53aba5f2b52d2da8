"""Hashed Weisfeiler-Lehman features of the adjacency graph, for the classifier's linear term.

On a chain of words, a node's WL label is its word at round 0 and its centred trigram at round 1.
An edge's label is its pair of words.
"""

from typing import Any, NamedTuple

import numpy as np

from textgraph.text.hashing import MIX
from textgraph.text.layout.gaps import EDGE, JOINED

BITS = 22
_SHIFT = np.uint64(64 - BITS)
_SPACE, _END = BOUNDARIES = np.array([0x5BD1E9955BD1E996, 0x2545F4914F6CDD1E], np.uint64)
"""Keys that no word is likely to have."""


class FeatureCounts(NamedTuple):
    """How many ``times`` each ``bucket`` occurs in each ``document``, sorted by document."""

    document: np.ndarray
    bucket: np.ndarray
    times: np.ndarray


def with_boundaries(
    keys: np.ndarray, gaps: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """``keys`` and ``sizes``, with a node for each space and for each end of a passage."""
    ends, spaces = sizes.cumsum(), ((gaps != JOINED) & (gaps != EDGE)).nonzero()[0]
    places = np.concatenate([ends - sizes, ends, spaces])
    nodes = np.repeat([_END, _SPACE], [2 * len(sizes), len(spaces)])
    added = 2 + np.diff(spaces.searchsorted(ends), prepend=0)
    return np.insert(keys, places, nodes), sizes + added


def word_buckets(keys: np.ndarray) -> np.ndarray:
    """The buckets of words' own labels."""
    return keys * MIX >> _SHIFT


def wl_feature_counts(keys: np.ndarray, sizes: np.ndarray, rounds: int) -> FeatureCounts:
    """Count edge labels and ``rounds`` rounds of node labels in documents of ``sizes`` words."""
    # 32-bit entries sort twice as fast, and hold the document too where there are few.
    kind: Any = np.uint32 if len(sizes) <= 1 << (32 - BITS) else np.uint64
    owner = (np.arange(len(sizes), dtype=kind) << kind(BITS)).repeat(sizes)
    labels = keys * MIX
    entries = [owner | (labels >> _SHIFT).astype(kind)]
    for words in range(2, max(2, 2 * rounds + 1) + 1):
        labels = ((labels[:-1] ^ labels[:-1] >> np.uint64(29)) + keys[words - 1 :]) * MIX
        if words == 2 or words % 2:
            first = owner[: len(labels)]
            entries.append((first | (labels >> _SHIFT).astype(kind))[first == owner[words - 1 :]])
    ordered = np.concatenate(entries)
    ordered.sort()
    changes = np.ones(len(ordered) + 1, bool)
    changes[1:-1] = ordered[1:] != ordered[:-1]
    firsts = changes.nonzero()[0]
    distinct = ordered[firsts[:-1]].astype(np.int64)
    return FeatureCounts(distinct >> BITS, distinct & (1 << BITS) - 1, firsts[1:] - firsts[:-1])
