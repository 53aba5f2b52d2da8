"""The topic classifier."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from textgraph.runtime.model import Doubt, Model
from textgraph.storage.arrays import arrays_in
from textgraph.tasks.topics.linear_term import LINEAR_TERM, LinearTerm, chains
from textgraph.tasks.topics.topics import Parts, Topics
from textgraph.text.document import Document
from textgraph.text.layout.passages import Passage, Tokens


class Classifier(Model):
    """Labels texts, from the network's logits plus the linear term's margins.

    A result's ``labels`` are its best label or, in a multi-label task, all that reach the threshold
    chosen in training. ``min_score`` sets another threshold, for either kind of task. All the
    scores of a text that is unlike the training texts are scaled down.
    """

    objective: Topics

    @cached_property
    def linear(self) -> LinearTerm | None:
        saved = self.bundle.files.get(LINEAR_TERM)
        rounds = self.settings.network.wl_rounds
        return LinearTerm(arrays_in(saved), rounds) if saved else None

    def parts(self, documents: Sequence[Document]) -> Parts:
        """What the network and the linear term make of one or more documents.

        A long document's output is the mean of its passages', weighted by their length.
        """
        owners, batches = [], []
        for passages, tokens, nodes, output in self.outputs(documents):
            owners += [passage.document for passage in passages]
            chain = chains(nodes.keys, tokens.gaps, tokens.sizes, self.settings.network)
            batches.append((output, tokens.sizes, *chain))
        output, lengths, keys, sizes = map(np.concatenate, zip(*batches, strict=True))
        if len(owners) > len(documents):
            firsts = np.searchsorted(owners, np.arange(len(documents)))
            weights = np.maximum(lengths, 1.0)[:, None]
            output = np.add.reduceat(output * weights, firsts) / np.add.reduceat(weights, firsts)
            sizes = np.add.reduceat(sizes, firsts)
        return Parts(*self.network_parts(output), *self.linear_parts(keys, sizes))

    def network_parts(self, output: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The logits, nearness and vectors in a network's output, which may be logits alone."""
        labels = len(self.labels)
        if output.shape[1] == labels:
            return output, np.ones_like(output), output
        return output[:, :labels], output[:, labels : 2 * labels], output[:, 2 * labels :]

    def linear_parts(self, keys: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The margins of documents with these words, and how familiar the words are."""
        if self.linear is None:
            return np.zeros((len(sizes), len(self.labels))), np.ones(len(sizes))
        return self.linear(keys, sizes)

    def scores(self, parts: Parts) -> np.ndarray:
        """``[documents, labels]``, as results have them."""
        return self.objective.scores(parts, self.decoding)

    def probabilities(self, passages: Sequence[Passage], tokens: Tokens) -> np.ndarray:
        parts = self.parts([Document(passage.text) for passage in passages])
        return self.objective.mixed(parts, self.decoding)

    def examined(self, texts: Iterable[Document]) -> Iterator[tuple[Document, Mapping[str, str]]]:
        def work(batch: list[Document]) -> list[tuple[Document, Mapping[str, str]]]:
            parts = self.parts(batch)
            results = self._filled(batch, parts)
            return list(zip(results, self.objective.lone_labels(parts), strict=True))

        return self._batched(work, texts)

    def rated(self, documents: Sequence[Document]) -> list[Document]:
        results = zip(documents, self.pipe(documents), strict=True)
        return [replace(document, scores=result.scores) for document, result in results]

    def doubts(self, documents: Sequence[Document]) -> list[Doubt]:
        """A point is a whole text, and all texts cost the same."""
        parts = self.parts(documents)
        weights = self.objective.doubt(self.objective.mixed(parts, self.decoding))
        points = zip(weights, parts.vectors, strict=True)
        return [Doubt(np.array([weight]), x[None].copy(), 1) for weight, x in points]

    def _annotated(self, documents: list[Document]) -> list[Document]:
        return self._filled(documents, self.parts(documents))

    def _filled(self, documents: list[Document], parts: Parts) -> list[Document]:
        probabilities = self.scores(parts).round(6)
        labels = self.labels
        for document, row in zip(documents, probabilities.tolist(), strict=True):
            document.scores.update(zip(labels, row))  # noqa: B905 (a keyword slows the call)
        rows, columns = self.objective.chosen(probabilities, self.min_score).nonzero()
        order = probabilities[rows, columns].argsort(kind="stable")[::-1]
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            documents[row].labels.append(labels[column])
        return documents
