"""Choosing texts that between them stand for as much doubt as they can, for what they cost.

A text holds points of doubt. Labelling it settles those, and other points as far as they are
alike. The greedy choice for this facility-location objective is within 1 - 1/e of the best.
"""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from textgraph.runtime.model import Doubt

_NEIGHBOURS = 12
_REACH = 0.25  # likeness falls by e for each such step of the cosine
_BLOCK = 24_000  # a point's neighbours are sought among so many, which keeps the time linear
_ROWS = 500


def _likeness(cosines: np.ndarray) -> np.ndarray:
    return np.exp((cosines.clip(max=1) - 1) / _REACH)


def _neighbours(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest, ``[points, k]``, and how alike they are."""
    k, places, cosines = min(_NEIGHBOURS, len(vectors)), [], []
    for block in np.array_split(np.arange(len(vectors)), -(-len(vectors) // _BLOCK)):
        own = vectors[block]
        for at in range(0, len(block), _ROWS):
            between = own[at : at + _ROWS] @ own.T
            nearest = between.argpartition(-k, axis=1)[:, -k:]
            places.append(block[nearest])
            cosines.append(np.take_along_axis(between, nearest, axis=1))
    return np.concatenate(places), _likeness(np.concatenate(cosines))


def covering(doubts: Sequence[Doubt]) -> Iterator[int]:
    """The texts' numbers. Each adds the most to those before it."""
    bounds = np.cumsum([0, *(len(doubt.weights) for doubt in doubts)])
    if not bounds[-1]:
        yield from range(len(doubts))
        return
    weights = np.concatenate([doubt.weights for doubt in doubts])
    vectors = np.concatenate([doubt.vectors for doubt in doubts], dtype="f4")
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    (places, likeness), settled = _neighbours(vectors), np.zeros(len(weights))

    def gain(text: int) -> float:
        own = slice(bounds[text], bounds[text + 1])
        reached, which = np.unique(places[own].ravel(), return_inverse=True)
        best = settled[reached]
        np.maximum.at(best, which, likeness[own].ravel())
        return float(weights[reached] @ (best - settled[reached])) / doubts[text].cost

    # A gain can only shrink, so only the leader's needs working out again.
    queue = sorted((-gain(text), text) for text in range(len(doubts)))
    while queue:
        text = heapq.heappop(queue)[1]
        if queue and (entry := (-gain(text), text)) > queue[0]:
            heapq.heappush(queue, entry)
            continue
        yield text
        cosines = vectors @ vectors[bounds[text] : bounds[text + 1]].T
        np.maximum(settled, _likeness(cosines.max(axis=1, initial=-np.inf)), out=settled)
