"""Each word type's node vector: folded into a table on saving, or computed when first met."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from textgraph.features.words import word_features
from textgraph.runtime.saved import Saved
from textgraph.runtime.session import Run
from textgraph.text.hashing import MIX, hashes_of
from textgraph.text.tokens import Words

CACHED_WORDS = 60_000
_WORDS_AT_ONCE = 1_000  # bounds the memory that a batch of all-new words takes
_SLOT_BITS = 20


def _slots_of(hashes: np.ndarray) -> np.ndarray:
    return (hashes * MIX >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


class WordTable:
    """Maps tokens to their keys and vectors, safely across threads and in bounded memory.

    Words are known by their hashes, so one that was met before needs no string. The folded words'
    rows come first, and stay in 8 bits. The rest are a ring of the latest others.
    """

    def __init__(self, saved: Saved, normal_form: Callable[[str], str], embed: Run) -> None:
        arrays = saved.words
        self._spelling, self._lexicon = saved.spelling, saved.lexicon
        self._spelling_vectors = arrays["spelling"]
        self._normal_form, self._embed = normal_form, embed
        hashes = arrays.get("hashes", np.zeros(0, np.uint64))
        self._folded = self._next = folded = len(hashes)
        self._hashes = np.zeros(folded + CACHED_WORDS, np.uint64)
        self._keys = np.empty_like(self._hashes)
        self._vectors = np.empty((CACHED_WORDS, saved.settings.network.width), np.float32)
        self._levels, self._scales = arrays.get("vectors"), arrays.get("scales")
        if folded:
            self._hashes[:folded], self._keys[:folded] = hashes, arrays["keys"]
        # A slot leads to the row of its latest word, and ``_hashes`` tells which that is.
        self._slots = np.zeros(1 << _SLOT_BITS, np.int32)
        self._slots[_slots_of(hashes[::-1])] = np.arange(folded)[::-1]  # commonest last
        self._sorted: tuple[np.ndarray, np.ndarray] | None = None
        self._lock = threading.Lock()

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

    def __call__(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """``keys`` ``[N]`` and ``vectors`` ``[N, width]`` of tokens."""
        hashes = words.hashes() if isinstance(words, Words) else hashes_of(words)
        slots = _slots_of(hashes)
        with self._lock:
            rows = self._slots.take(slots).astype(np.int64)
            unmet = (self._hashes.take(rows) != hashes).nonzero()[0]
            if len(unmet) and self._folded:
                unmet = self._find_folded(hashes, slots, rows, unmet)
            keys, vectors = self._keys.take(rows), self._vectors_in(rows)
        if len(unmet):
            places = dict(zip(hashes[unmet].tolist(), unmet.tolist(), strict=True))
            new = np.array([places[key] for key in sorted(places)])
            strings = words[new] if isinstance(words, Words) else [words[at] for at in new]
            new_keys, new_vectors = self.compute(strings)
            which = hashes[new].searchsorted(hashes[unmet])
            keys[unmet], vectors[unmet] = new_keys[which], new_vectors[which]
            new = new[:CACHED_WORDS]
            self._keep(hashes[new], slots[new], new_keys[: len(new)], new_vectors[: len(new)])
        return keys, vectors

    def _vectors_in(self, rows: np.ndarray) -> np.ndarray:
        if self._levels is None or self._scales is None:
            return self._vectors.take(rows, axis=0)
        vectors = self._levels.take(rows, axis=0, mode="clip").astype(np.float32)
        vectors *= self._scales.take(rows, axis=0, mode="clip")
        later = (rows >= self._folded).nonzero()[0]
        vectors[later] = self._vectors.take(rows[later] - self._folded, axis=0)
        return vectors

    def _find_folded(
        self, hashes: np.ndarray, slots: np.ndarray, rows: np.ndarray, unmet: np.ndarray
    ) -> np.ndarray:
        """Mend the ``rows`` of folded words that lost their slot, and return the other tokens."""
        if self._sorted is None:
            order = self._hashes[: self._folded].argsort()
            self._sorted = self._hashes[order][:-1], order
        wanted, (ordered, order) = hashes[unmet], self._sorted
        nearest = order[ordered.searchsorted(wanted)]
        found = self._hashes[nearest] == wanted
        self._slots[slots[unmet[found]]] = rows[unmet[found]] = nearest[found]
        return unmet[~found]

    def _keep(
        self, hashes: np.ndarray, slots: np.ndarray, keys: np.ndarray, vectors: np.ndarray
    ) -> None:
        with self._lock:
            first = self._next if self._next + len(keys) <= len(self._keys) else self._folded
            self._next = end = first + len(keys)
            self._hashes[first:end], self._keys[first:end] = hashes, keys
            self._vectors[first - self._folded : end - self._folded] = vectors
            self._slots[slots] = np.arange(first, end)
