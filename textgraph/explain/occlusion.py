"""Running a network on copies of one word graph, each with one node blanked or one edge cut."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from textgraph.explain.explanation import Edge
from textgraph.graphs.edge_list import edge_list
from textgraph.runtime.model import Model
from textgraph.text.layout.passages import Tokens

_BATCH_WORDS = 2_000
_BLANK = "_"  # what a transformer reads in a blanked word's place; it gets no same-word edge


class Occlusion:
    """The graph of one passage of N words. Outputs are ``[copies, N or 1, columns]``."""

    def __init__(self, model: Model, tokens: Tokens) -> None:
        self._model, self._tokens, self._size = model, tokens, len(tokens.words)
        self._nodes = model.nodes(tokens)
        inputs = model.inputs(tokens, self._nodes)
        self.intact = model.run(inputs)[None]
        self.edges = list(_edges_of(inputs))
        self._first_arc = len(self.edges)
        if tokens.given:
            arcs = zip(
                *(inputs[name].tolist() for name in ("source", "target", "kind")), strict=True
            )
            kinds = model.saved.schema.kinds
            self.edges += [Edge("given", (a,), b, kinds[kind]) for a, b, kind in arcs]

    def blanked(self) -> Iterator[np.ndarray]:
        """Outputs with each word in turn left with no features, a batch at a time."""
        for batch in self._batches(range(self._size)):
            tokens = self._copies([self._tokens.given] * len(batch))
            places = [copy * self._size + word for copy, word in enumerate(batch)]
            words = list(tokens.words)
            for place in places:
                words[place] = _BLANK
            nodes = self._model.nodes(tokens._replace(words=words))
            inputs = self._model.inputs(tokens, nodes)
            inputs["vectors"][places] = 0
            yield self._run(inputs, len(batch))

    def cut(self) -> Iterator[np.ndarray]:
        """Outputs with each of ``edges`` in turn cut, a batch at a time."""
        for batch in self._batches(range(len(self.edges))):
            nodes = self._nodes.at(np.tile(np.arange(self._size), len(batch)))
            given = self._tokens.given
            graphs = [given and given.without(index - self._first_arc) for index in batch]
            inputs = self._model.inputs(self._copies(graphs), nodes)
            for copy, edge in enumerate(self.edges[index] for index in batch):
                node = copy * self._size + edge.target
                if edge.kind == "same word":
                    inputs["place"][node] = len(inputs["members"])
                elif edge.kind != "given":
                    inputs[edge.kind][node] = len(nodes.keys)
            if "edge_type" in inputs:
                inputs |= edge_list(inputs)
            yield self._run(inputs, len(batch))

    def _batches(self, items: Sequence) -> Iterator[Sequence]:
        step = _BATCH_WORDS // max(self._size, 1) + 1
        return (items[start : start + step] for start in range(0, len(items), step))

    def _copies(self, graphs: Sequence[Any]) -> Tokens:
        """The tokens again for each of these ``Given`` graphs, or for each ``None``."""
        (words, *arrays, given), count = self._tokens, len(graphs)
        copies = Tokens(list(words) * count, *(np.tile(array, count) for array in arrays))
        return copies._replace(given=given and given.joined(graphs))

    def _run(self, inputs: dict[str, np.ndarray], copies: int) -> np.ndarray:
        return self._model.run(inputs).reshape(copies, *self.intact.shape[1:])


def _edges_of(inputs: dict[str, np.ndarray]) -> Iterator[Edge]:
    size = len(inputs["previous"])
    for kind in ("previous", "next"):
        for target, source in enumerate(inputs[kind].tolist()):
            if source < size:
                yield Edge(kind, (source,), target)
    for hub in range(len(inputs["hub_sizes"])):
        clique = inputs["members"][inputs["hub"] == hub].tolist()
        for target in clique:
            yield Edge("same word", tuple(word for word in clique if word != target), target)
