"""Each word type's node vector: folded into a table on saving, or computed when first met."""

import threading
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from textgraph.features.words import word_features
from textgraph.runtime.saved import Saved
from textgraph.runtime.session import Run
from textgraph.text.hashing import MIX, hashes_of
from textgraph.text.tokens import Words

CACHED_WORDS = 64_000
_WORDS_AT_ONCE = 1_000  # bounds the memory that a batch of all-new words takes
_SLOT_BITS = 20
# A word has a second slot, so that two which share one are not added again and again.
_MIXES = MIX, np.uint64(0xD6E8FEB86659FD93)
_NO_WORD = ~np.uint64(0)


def _slots_of(hashes: np.ndarray, mix: np.uint64) -> np.ndarray:
    return (hashes * mix >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


class _Folded:
    """The words whose vectors were computed on saving, and are kept in 8 bits."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._keys, self._levels, self._scales = (arrays[x] for x in ("keys", "vectors", "scales"))
        self._order = arrays["hashes"].argsort()
        self._hashes = arrays["hashes"].take(self._order)

    def __call__(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """``keys`` and ``vectors``, and the places of other words, whose rows mean nothing."""
        places = self._hashes[:-1].searchsorted(hashes)
        rows = self._order[places]
        vectors = self._levels.take(rows, axis=0) * self._scales.take(rows, axis=0)
        return self._keys[rows], vectors, (self._hashes[places] != hashes).nonzero()[0]


class _Met:
    """The words met so far, by hash. Rows are only added, so callers may keep and read them."""

    def __init__(self, size: int, width: int) -> None:
        self._hashes, self.keys = np.full(size, _NO_WORD), np.empty(size, np.uint64)
        self.vectors = np.empty((size, width), np.float32)
        # A slot leads to the row of its latest word, and ``_hashes`` tells which that is.
        self._slots = np.zeros(1 << _SLOT_BITS, np.int32)
        self._used, self._lock = 0, threading.Lock()

    def find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's row, and the places of the words that have none."""
        rows, unmet = self._probe(hashes, _MIXES[0])
        if len(unmet):
            rows[unmet], still = self._probe(hashes[unmet], _MIXES[1])
            unmet = unmet[still]
        return rows, unmet

    def _probe(self, hashes: np.ndarray, mix: np.uint64) -> tuple[np.ndarray, np.ndarray]:
        slots = _slots_of(hashes, mix)
        with self._lock:
            rows = self._slots.take(slots).astype(np.int64)
            return rows, (self._hashes.take(rows) != hashes).nonzero()[0]

    def reserve(self, count: int) -> int | None:
        """The first of ``count`` free rows, if there are so many."""
        with self._lock:
            first, self._used = self._used, self._used + count
        return first if first + count <= len(self.keys) else None

    def fill(self, first: int, hashes: np.ndarray, keys: np.ndarray, vectors: np.ndarray) -> None:
        end = first + len(keys)
        self.keys[first:end], self.vectors[first:end] = keys, vectors
        with self._lock:
            self._hashes[first:end] = hashes
            for mix in _MIXES:
                self._slots[_slots_of(hashes, mix)] = np.arange(first, end)


class WordTable:
    """Maps tokens to their keys and vectors, safely across threads and in bounded memory.

    A word that was folded, or met before, needs no string. When the table is full it starts anew.
    """

    def __init__(self, saved: Saved, normal_form: Callable[[str], str], embed: Run) -> None:
        self._spelling, self._lexicon = saved.spelling, saved.lexicon
        self._spelling_vectors = saved.words["spelling"]
        self._normal_form, self._embed = normal_form, embed
        self._folded = _Folded(saved.words) if "hashes" in saved.words else None
        self._width = saved.settings.network.width
        self._met = _Met(CACHED_WORDS, self._width)

    def compute(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """``keys`` ``[U]`` and ``vectors`` ``[U, width]``, from the network and not the table."""
        if len(words) > _WORDS_AT_ONCE:
            starts = range(0, len(words), _WORDS_AT_ONCE)
            parts = [self.compute(words[at : at + _WORDS_AT_ONCE]) for at in starts]
            keys, vectors = map(np.concatenate, zip(*parts, strict=True))
            return keys, vectors
        # A product with a single row is summed in another order, so there are always two.
        forms = list(map(self._normal_form, words)) * (2 if len(words) == 1 else 1)
        keys, spelling, lexicon = word_features(forms, self._spelling, self._lexicon)
        rows = self._spelling_vectors.take(spelling, axis=0)
        (vectors,) = self._embed({"spelling": rows, "lexicon": lexicon})
        return keys[: len(words)], vectors[: len(words)]

    def __call__(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ``keys`` and ``rows`` ``[N]`` of tokens, and the ``vectors`` that those index."""
        hashes = words.hashes() if isinstance(words, Words) else hashes_of(words)
        met = self._met
        while (rows := self._rows(met, words, hashes)) is None:
            self._met = met = _Met(max(CACHED_WORDS, len(words)), self._width)
        return met.keys.take(rows), rows, met.vectors

    def _rows(self, met: _Met, words: Sequence[str], hashes: np.ndarray) -> np.ndarray | None:
        """Each token's row, once the new words are added, or ``None`` if they do not fit."""
        rows, unmet = met.find(hashes)
        if len(unmet):
            unmet = unmet[hashes[unmet].argsort()]
            ordered, is_first = hashes[unmet], np.ones(len(unmet), bool)
            is_first[1:] = ordered[1:] != ordered[:-1]
            new, distinct = unmet[is_first], ordered[is_first]
            if (first := met.reserve(len(new))) is None:
                return None
            met.fill(first, distinct, *self._new(words, new, distinct))
            rows[unmet] = is_first.cumsum() + (first - 1)
        return rows

    def _new(
        self, words: Sequence[str], places: np.ndarray, hashes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The keys and vectors of the words at ``places``, which were not met before."""

        def computed(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return self.compute(words[own] if isinstance(words, Words) else [words[x] for x in own])

        if self._folded is None:
            return computed(places)
        keys, vectors, others = self._folded(hashes)
        if len(others):
            keys[others], vectors[others] = computed(places[others])
        return keys, vectors
