"""From each token's BIOES scores to valid spans.

Column 0 is O, and columns ``1 + 4k`` to ``4 + 4k`` are B, I, E and S of label ``k``.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from textgraph.text.document import Document, Entity
from textgraph.text.layout.passages import Passage, Tokens

ROLES = 4
BEGIN, INSIDE, END, SINGLE = range(ROLES)
OWN_SHARE = 0.3  # how much of its own term a head adds to what a tag shares with others
# Tokens whose log-probability of O is above this stay O, and bound the search for valid tags.
SURELY_OUTSIDE = -0.05
_TO_LAST_ROLE = np.array([0, SINGLE - BEGIN, END - INSIDE])  # by a span's length


class Spans(NamedTuple):
    """Each span's ``first`` and ``last`` token and ``label``."""

    first: np.ndarray
    last: np.ndarray
    label: np.ndarray

    def at(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.first[chosen], self.last[chosen], self.label[chosen])


Decode = Callable[[np.ndarray, np.ndarray], Spans]
"""From a head's scores, and the tokens that open a sentence, to spans in the order of entities."""


def places(
    passages: Sequence[Passage], tokens: Tokens, spans: Spans, labels: Sequence[str]
) -> Iterator[tuple[int, int, int, str]]:
    """The document, start, end and label of each decoded span."""
    owners = np.array([passage.document for passage in passages])
    return zip(
        owners[tokens.sizes.cumsum().searchsorted(spans.first, "right")].tolist(),
        tokens.starts[spans.first].tolist(),
        tokens.ends[spans.last].tolist(),
        map(labels.__getitem__, spans.label.tolist()),
        strict=True,
    )


def annotated_spans(
    documents: Sequence[Document],
    passages: Sequence[Passage],
    tokens: Tokens,
    labels: Sequence[str],
) -> tuple[list[tuple[int, Entity]], Spans]:
    """The entities that start in ``passages``, each after its document's number, as spans."""
    number, keys, spans = {label: index for index, label in enumerate(labels)}, [], []
    starts, ends, high = tokens.starts.tolist(), tokens.ends.tolist(), 0
    for passage, size in zip(passages, tokens.sizes.tolist(), strict=True):
        entities, low, high = documents[passage.document].entities, high, high + size
        edges = passage.offset, passage.offset + len(passage.text)
        for entity in entities[
            slice(*(bisect_left(entities, at, key=itemgetter(1)) for at in edges))
        ]:
            first = bisect_right(ends, entity.start, low, high)
            last = bisect_left(starts, entity.end, low, high) - 1
            if first <= last and entity.label in number:
                keys.append((passage.document, entity))
                spans.append((first, last, number[entity.label]))
    return keys, Spans(*np.array(spans, np.int64).reshape(-1, 3).T)


def tag_count(labels: int) -> int:
    return 1 + ROLES * labels


def tags_for(labels: Sequence[int]) -> list[int]:
    """The columns of O and of each of ``labels`` in turn. Label -1 has O for all its roles."""
    return [0] + [(1 + ROLES * k + role) * (k >= 0) for k in labels for role in range(ROLES)]


def tags_of(count: int, first: np.ndarray, last: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The BIOES columns of ``count`` tokens that hold these spans."""
    tags = np.zeros(count, np.int64)
    for start, end, base in zip(
        first.tolist(), last.tolist(), (1 + 4 * label).tolist(), strict=True
    ):
        tags[start:end] = base + INSIDE
        tags[start] = base + BEGIN
        tags[end] = base + (SINGLE if start == end else END)
    return tags


class Decoder:
    """Finds the best valid spans. A negative ``outside_bias`` trades precision for recall."""

    def __init__(self, labels: int, outside_bias: float = 0.0) -> None:
        label, role = np.divmod(np.arange(-1, 4 * labels), 4)
        label += 1  # 0 stands for no open span
        self._leaves_open = label * ((role == BEGIN) | (role == INSIDE))
        self._needs_open = label * ((role == INSIDE) | (role == END))
        self._starts = (label > 0) & (self._needs_open == 0)
        self._finishes = (label > 0) & (self._leaves_open == 0)
        # The tags, grouped by what they leave open; and for each of those, -inf on all other tags.
        self._grouped = self._leaves_open.argsort(kind="stable")
        self._groups = self._leaves_open[self._grouped].searchsorted(np.arange(labels + 1))
        self._leaving = np.where(np.arange(labels + 1)[:, None] == self._leaves_open, 0, -np.inf)
        self._sure = SURELY_OUTSIDE * np.exp(outside_bias)
        # What is added to a token's scores, by whether it is first (1) and last (2) in its run.
        self._added = np.zeros((4, 1 + 4 * labels), np.float32)
        self._added[:, 0] = outside_bias
        self._added[1::2, self._needs_open > 0] = self._added[2:, self._leaves_open > 0] = -np.inf

    def __call__(self, log_probabilities: np.ndarray, opens: np.ndarray) -> Spans:
        """Decode ``[N, tags]`` scores. No span crosses a token that ``opens`` a sentence."""
        doubtful = (log_probabilities[:, 0] < self._sure).nonzero()[0]
        # Runs of doubtful tokens are independent, and in most the best tags are valid already.
        fresh = np.ones(len(doubtful) + 1, bool)
        fresh[1:-1] = (doubtful[1:] != doubtful[:-1] + 1) | opens[doubtful[1:]]
        scores = log_probabilities.take(doubtful, axis=0)
        scores += self._added.take(fresh[:-1] + 2 * fresh[1:], axis=0)
        tags = scores.argmax(axis=1)
        broken = (self._leaves_open[tags[:-1]] != self._needs_open[tags[1:]]).nonzero()[0]
        if len(broken):
            bounds = fresh.nonzero()[0]
            runs = np.bincount(bounds.searchsorted(broken, "right")).nonzero()[0]
            self._mend(tags, scores, bounds[runs - 1], bounds[runs] - bounds[runs - 1])
        first, last = self._starts[tags].nonzero()[0], self._finishes[tags].nonzero()[0]
        return Spans(doubtful[first], doubtful[last], (tags[first] - 1) // 4)

    def _mend(
        self, tags: np.ndarray, scores: np.ndarray, starts: np.ndarray, sizes: np.ndarray
    ) -> None:
        """Viterbi, in all runs at once: give each the valid ``tags`` with the highest sum."""
        starts = starts[sizes.argsort()[::-1]]
        going = (len(sizes) - np.bincount(sizes).cumsum()[:-1]).tolist()  # runs, at each step
        best, steps = self._leaving[:, :1].T.repeat(len(sizes), axis=0), []
        for step, count in enumerate(going):
            tokens = starts[:count] + step
            sums = best[:count].take(self._needs_open, axis=1) + scores.take(tokens, axis=0)
            best = np.maximum.reduceat(sums.take(self._grouped, axis=1), self._groups, axis=1)
            steps.append((tokens, sums))
        needed = np.zeros_like(sizes)
        for tokens, sums in reversed(steps):
            sums += self._leaving.take(needed[: len(sums)], axis=0)
            tags[tokens] = chosen = sums.argmax(axis=1)
            needed[: len(sums)] = self._needs_open.take(chosen)


def evidence(log_probabilities: np.ndarray, spans: Spans) -> np.ndarray:
    """What a calibrated score rests on, ``[4, spans]``.

    These are the log-odds of the span's tags alone, their log-odds against the same span with any
    other label or none, the span's log-length, and a constant.
    """
    first, last, label = spans
    sizes = last - first + 1
    ends = sizes.cumsum()
    starts = ends - sizes
    tags, inside = log_probabilities.shape[1], (first - starts).repeat(sizes)
    # Places in the flattened scores: of each token's O, and of its role's tag for each label.
    outside = (inside + np.arange(len(inside))) * tags
    role = outside + INSIDE
    role[starts] += BEGIN - INSIDE
    role[ends - 1] += _TO_LAST_ROLE.take(sizes, mode="clip")
    places = role[:, None] + np.arange(1 - ROLES, tags - ROLES + 1, ROLES)
    places[:, 0] = outside
    joint = np.add.reduceat(log_probabilities.take(places), starts, dtype=np.float64)
    chosen = np.arange(1, joint.size, joint.shape[1]) + label
    own = np.minimum(joint.take(chosen), 0)
    joint.put(chosen, -np.inf)
    features = np.empty((4, len(sizes)))
    features[0] = own - np.log1p(1e-6 - np.exp(own))
    features[1] = own - np.logaddexp.reduce(joint, axis=1)
    features[2], features[3] = np.log(sizes), 1
    return np.maximum(np.minimum(features, 14), -14)
