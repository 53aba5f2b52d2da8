"""Distilling a static lexicon from transformers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from textgraph.features.lexicon.table import Lexicon, entry_of
from textgraph.progress import bar
from textgraph.text.document import Document
from textgraph.text.layout.passages import Tokeniser
from textgraph.text.layout.sentences import SENTENCE_END
from textgraph.text.rules import TextRules

_WORDS_A_CALL = 30_000


def sentences_of(texts: Iterable[str]) -> Iterator[list[str]]:
    """The lexicon entries of each sentence."""
    tokeniser = Tokeniser(TextRules(sentence_end=SENTENCE_END))
    known: dict[str, str] = {}
    for _, tokens in tokeniser.batches(map(Document, texts)):
        sizes = np.diff([*tokens.opens.nonzero()[0], len(tokens.words)])
        for forms in tokeniser.blocks(tokens.words, sizes):
            yield [known.get(form) or known.setdefault(form, entry_of(form)) for form in forms]


def commonest(sentences: Iterable[list[str]], words: int) -> list[str]:
    """The ``words`` commonest entries. Of equally common ones, the earlier comes first."""
    counts = Counter(chain.from_iterable(sentences))
    return [entry for entry, _ in counts.most_common(words) if entry.isprintable()]


def examples_of(
    entries: Sequence[str], sentences: Iterable[list[str]], contexts: int
) -> list[list[str]]:
    """Each entry alone, and sentences enough to show each in ``contexts`` of them."""
    wanted = dict.fromkeys(entries, contexts)
    examples = [[entry] for entry in entries]
    for sentence in sentences:
        if len(sentence) > 1 and any(wanted.get(entry, 0) > 0 for entry in sentence):
            examples.append(sentence)
            for entry in wanted.keys() & sentence:
                wanted[entry] -= 1
    return examples


def _averaging(groups: Sequence[Sequence[int]], columns: int) -> sparse.csr_array:
    """The matrix whose rows take the mean over each group."""
    sizes = np.array(list(map(len, groups)))
    values = np.repeat(1 / sizes, sizes).astype("f4")
    indices = np.fromiter(chain.from_iterable(groups), np.int64)
    return sparse.csr_array((values, indices, [0, *sizes.cumsum()]), (len(groups), columns))


def mean_vectors(encoder: Any, entries: Sequence[str], examples: Sequence[list[str]]) -> np.ndarray:
    """The mean of each entry's vectors over its ``examples``, ``[entries, encoder.width]``."""
    row = {entry: index for index, entry in enumerate(entries)}
    total = np.zeros((len(entries) + 1, encoder.width), np.float32)
    count = np.zeros(len(entries) + 1, np.float32)
    ends = np.cumsum(list(map(len, examples)))
    cuts = sorted({*ends.searchsorted(range(0, ends[-1], _WORDS_A_CALL)).tolist(), len(examples)})
    for start, end in bar(f"Encoding with {encoder.name}", iterable=[*pairwise(cuts)]):
        blocks = examples[start:end]
        found = [row.get(entry, len(entries)) for entry in chain.from_iterable(blocks)]
        rows, owner, counts = np.unique(found, return_inverse=True, return_counts=True)
        summing = sparse.csr_array((np.ones(len(found), "f4"), (owner, np.arange(len(found)))))
        total[rows] += summing @ encoder.encode(blocks)
        count[rows] += counts
    return total[:-1] / count[:-1, None]


def _standardised(vectors: np.ndarray) -> np.ndarray:
    """Transformers have a few huge dimensions, which would take over the principal components."""
    centred = vectors - vectors.mean(axis=0)
    return centred / (centred.std(axis=0) + 1e-6) / vectors.shape[1] ** 0.5


def principal_components(
    sources: Sequence[np.ndarray], width: int, common: int, weights: Sequence[float] = ()
) -> np.ndarray:
    """The sources' rows side by side, reduced to ``width`` and half whitened.

    The axes are found from the first ``common`` rows, since the rare ones are mostly spelling.
    """
    weighted = zip(sources, weights or [1] * len(sources), strict=True)
    joined = np.concatenate([_standardised(rows) * weight for rows, weight in weighted], axis=1)
    joined -= joined[:common].mean(axis=0)
    variance, axes = np.linalg.eigh((joined[:common].T @ joined[:common]).astype("f8"))
    variance, axes = variance[::-1][:width], axes[:, ::-1][:, :width]
    return joined @ (axes * (variance + variance[0] * 1e-4) ** -0.25).astype("f4")


def ridge(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The linear map that best takes each row of ``inputs`` to that of ``targets``."""
    gram = inputs.T @ inputs + np.eye(inputs.shape[1], dtype="f4")
    return np.linalg.solve(gram, inputs.T @ targets)


def piece_vectors(encoder: Any, entries: Sequence[str], vectors: np.ndarray) -> np.ndarray:
    """Vectors for the encoder's pieces, such that the mean over an entry's pieces is near its own.

    A ridge regression from the input embeddings serves pieces that no entry has, and a second one
    fits each piece to what the first leaves.
    """
    embeddings = _standardised(encoder.piece_embeddings())
    pooling = _averaging(encoder.pieces.split(list(entries)), len(embeddings))
    pooled = pooling @ embeddings
    pieces = embeddings @ ridge(pooled, vectors)
    normal = (pooling.T @ pooling + 0.3 * sparse.eye_array(len(pieces), dtype="f4")).tocsr()
    remainder = pooling.T @ (vectors - pooling @ pieces)
    # Jacobi's iteration, with row sums in place of the diagonal so that it always converges.
    steps = 1 / normal.sum(axis=1)[:, None]
    correction = np.zeros_like(pieces)
    for _ in range(40):
        correction += steps * (remainder - normal @ correction)
    return pieces + correction


def source_of(encoder: Any) -> str:
    """An encoder's Hub name and commit, or its folder's name without the private path to it."""
    if encoder.revision:
        return f"{encoder.name}@{encoder.revision}"
    return Path(encoder.name).expanduser().absolute().name


def build_lexicon(
    encoders: Sequence[Any], texts: Iterable[str], words: int, contexts: int, width: int, bits: int
) -> Lexicon:
    """Distil ``Transformer``s over the ``words`` commonest words of ``texts``.

    The first encoder gives the pieces. With no words, they are its reduced input embeddings.
    """
    sentences = list(sentences_of(texts)) if words else []
    entries = commonest(sentences, words)
    first = encoders[0]
    if entries:
        examples = examples_of(entries, sentences, contexts)
        sources = [mean_vectors(encoder, entries, examples) for encoder in encoders]
        own = principal_components(sources, width, 60_000)
        vectors = np.concatenate([own, piece_vectors(first, entries, own)])
    else:
        embeddings = first.piece_embeddings()
        vectors = principal_components([embeddings], width, len(embeddings))
    return Lexicon.of_vectors(entries, vectors, first.pieces, bits, [*map(source_of, encoders)])
