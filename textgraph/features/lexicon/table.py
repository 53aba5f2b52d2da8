"""A lexicon: static word vectors in a few bits an entry, with word pieces for all other words."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from textgraph.features.lexicon.index import index_of, rows_in
from textgraph.features.pieces import Pieces
from textgraph.storage.arrays import arrays_in

_DATA = Path(__file__).parents[2] / "data"
SHIPPED = {"english": _DATA / "lexicon", "multilingual": _DATA / "multilingual-lexicon"}

_DIGIT = re.compile(r"\d")


def entry_of(form: str) -> str:
    """The entry that a normal form belongs to: digits are zeroed and shouting is title-cased."""
    if len(form) > 4 and form.isupper():
        form = form.title()
    return form if form.isalpha() else _DIGIT.sub("0", form)


def _other_cases(entry: str) -> tuple[str, str]:
    """What to look for in place of an entry, the better first."""
    lower, title = entry.lower(), entry.title()
    return (title, lower) if entry[:1].isupper() else (lower, title)


class Lexicon:
    """Vectors for any word, read from the ``files`` of a lexicon's folder.

    ``vectors.safetensors`` has a row for each line of ``words.txt``, then one for each piece of
    ``pieces.json``. A row is its packed ``codes``, each an index into ``levels``, times its
    ``row_scale`` and each dimension's ``column_scale``. ``index.safetensors``, which a folder may
    lack, saves the time of hashing the words.
    """

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self.about: dict[str, Any] = json.loads(files["about.json"])
        self.width: int = self.about["width"]

    @classmethod
    def of_vectors(
        cls,
        words: Sequence[str],
        vectors: np.ndarray,
        pieces: Pieces | None,
        bits: int,
        sources: Sequence[str],
    ) -> "Lexicon":
        """Quantise ``vectors``, the words' rows and then the pieces', to 2, 4 or 8 ``bits``."""
        import safetensors.numpy

        own = vectors[: len(words) or None]
        column_scale = np.maximum(own.std(axis=0), abs(own.mean(axis=0))) + 1e-6
        unit = (vectors / column_scale).astype("f4")
        row_scale = np.sqrt(np.mean(unit**2, axis=1, keepdims=True)) + 1e-4
        unit /= row_scale
        sample = np.sort(unit[:: 1 + len(unit) // 4000].ravel())
        levels = np.quantile(sample, (np.arange(2**bits) + 0.5) / 2**bits)
        for _ in range(40):  # Lloyd's algorithm
            cells = np.split(sample, sample.searchsorted((levels[1:] + levels[:-1]) / 2))
            levels = np.array(
                [c.mean() if len(c) else at for c, at in zip(cells, levels, strict=True)]
            )
        indices = ((levels[1:] + levels[:-1]) / 2).searchsorted(unit).astype("u1")
        indices = np.pad(indices, ((0, 0), (0, -unit.shape[1] % (8 // bits))))
        shifted = indices.reshape(len(unit), -1, 8 // bits) << np.arange(0, 8, bits, dtype="u1")
        arrays = {
            "codes": shifted.sum(axis=2, dtype="u1"),
            "levels": levels.astype("f4"),
            "row_scale": row_scale.astype("f2"),
            "column_scale": (column_scale / np.sqrt(np.mean(column_scale**2))).astype("f4"),
        }
        about = {"width": unit.shape[1], "bits": bits, "words": len(words), "sources": [*sources]}
        files = {
            "about.json": json.dumps(about, indent=1).encode(),
            "words.txt": "\n".join(words).encode(),
            "vectors.safetensors": safetensors.numpy.save(arrays),
            "index.safetensors": safetensors.numpy.save({"keys": index_of(words)}),
        }
        return cls(files | ({"pieces.json": pieces.json.encode()} if pieces else {}))

    @cached_property
    def _index(self) -> np.ndarray:
        if "index.safetensors" in self.files:
            return arrays_in(self.files["index.safetensors"])["keys"]
        return index_of(self._words(self.about["words"]))

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces(self.files["pieces.json"].decode())

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        arrays = arrays_in(self.files["vectors.safetensors"])
        bits = self.about["bits"]
        unpacked = np.arange(256)[:, None] >> np.arange(0, 8, bits) & (1 << bits) - 1
        return arrays | {"bytes": arrays["levels"][unpacked]}

    def _words(self, count: int) -> list[str]:
        count = min(count, self.about["words"])
        return self.files["words.txt"].decode().split("\n", count)[:count]

    def _decode(self, rows: np.ndarray) -> np.ndarray:
        arrays = self._arrays
        levels = arrays["bytes"].take(arrays["codes"].take(rows, axis=0), axis=0)
        vectors = levels.reshape(len(rows), levels.shape[1] * levels.shape[2])[:, : self.width]
        vectors *= arrays["row_scale"].take(rows, axis=0).astype("f4")
        return vectors

    def _find(self, entries: list[str]) -> np.ndarray:
        if not self.about["words"]:
            return np.full(len(entries), -1)
        rows = rows_in(self._index, entries)
        missing = (rows < 0).nonzero()[0]
        if len(missing):
            recased = [other for i in missing.tolist() for other in _other_cases(entries[i])]
            found = rows_in(self._index, recased)
            rows[missing] = np.where(found[::2] < 0, found[1::2], found[::2])
        return rows

    def _piece_means(self, split: list[list[int]]) -> np.ndarray:
        """The mean vector of each word's pieces, for words in falling order of their number."""
        # Every word's first piece, then every second piece, and so on: each sum is of two slices.
        places = [[piece for piece in place if piece is not None] for place in zip_longest(*split)]
        parts = self._decode(np.fromiter(chain(*places), np.int64) + self.about["words"])
        total, at = parts[: len(split)], len(split)
        for count in map(len, places[1:]):
            total[:count] += parts[at : at + count]
            at += count
        total /= np.fromiter(map(len, split), "f4")[:, None]
        return total

    def find(self, forms: Sequence[str]) -> np.ndarray:
        """The row of each normal form, or of the same word in another case, or -1."""
        return self._find(list(map(entry_of, forms)))

    def commonest(self, count: int) -> list[str]:
        """The first ``count`` words or, in a lexicon of pieces alone, whole-word pieces."""
        if self.about["words"]:
            return self._words(count)
        return list(islice(self._pieces.whole_words(), count))

    def knows(self, forms: Sequence[str]) -> np.ndarray:
        """Whether each normal form has a vector of its own, as a word or as a single piece."""
        known = self.find(forms) >= 0
        missing = (~known).nonzero()[0].tolist()
        if missing and "pieces.json" in self.files:
            known[missing] = self._pieces.are_whole([entry_of(forms[i]) for i in missing])
        return known

    def __call__(self, forms: Sequence[str]) -> np.ndarray:
        """A vector for each normal form, ``[words, width]``: its own, or its pieces' mean."""
        entries = list(map(entry_of, forms))
        rows = self._find(entries)
        missing = (rows < 0).nonzero()[0]
        vectors = self._decode(np.maximum(rows, 0))
        if len(missing) and "pieces.json" in self.files:
            split = self._pieces.split([entries[i] for i in missing.tolist()])
            order = sorted(range(len(split)), key=lambda i: -len(split[i]))
            vectors[missing[order]] = self._piece_means([split[i] for i in order])
        elif len(missing):
            vectors[missing] = 0
        vectors *= self._arrays["column_scale"]
        return np.ascontiguousarray(vectors)
