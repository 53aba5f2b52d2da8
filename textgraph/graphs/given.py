"""A document's own edges and features, moved from its tokens to the nodes of the word graph."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.graphs.segments import ranges
from textgraph.text.document import Document
from textgraph.text.layout.passages import Passage, Tokeniser, Tokens
from textgraph.text.own_graph import OwnGraph, own_graph
from textgraph.text.quoting import counted, quote, quote_all
from textgraph.text.rules import TextRules
from textgraph.text.tokens import Knows

# No edge joins two passages, so a model with edges reads far longer ones.
PASSAGE_CHARACTERS = 500_000
_MOST_DEVIATIONS = 100

log = logging.getLogger("textgraph")


@dataclass(frozen=True)
class Schema:
    """What a model needs of each document: edges of these types, and features.

    Features are standardised by their ``means`` and ``deviations`` in the training data.
    """

    edge_types: tuple[str, ...] = ()
    means: tuple[float, ...] = ()
    deviations: tuple[float, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.edge_types or self.means)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**{name: tuple(values) for name, values in saved.items()})

    @classmethod
    def of(cls, documents: Iterable[Document], earlier: "Schema | None" = None) -> Self:
        """Of training documents. What an ``earlier`` model's weights mean stays as it is."""
        earlier = earlier or cls()
        graphs = [own_graph(document) for document in documents if document.has_graph]
        found = sorted({kind for graph in graphs for _, _, kind in graph.edges})
        types = tuple(dict.fromkeys([*earlier.edge_types, *found])) if found else ()
        tables = [graph.features for graph in graphs if graph.features.size]
        if not tables:
            return cls(types)
        if earlier.means:
            return cls(types, earlier.means, earlier.deviations)
        rows = np.concatenate([t for t in tables if t.shape[1] == tables[0].shape[1]], dtype=float)
        deviations = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
        return cls(types, tuple(rows.mean(axis=0).tolist()), tuple(deviations.tolist()))

    @property
    def kinds(self) -> list[str]:
        """The names of the arcs. Each edge gives two: one along it, and one back."""
        return [f"{name}{way}" for name in self.edge_types for way in ("", " reversed")]

    def __str__(self) -> str:
        edges = [f"edges of {counted(len(self.edge_types), 'type')}"] * bool(self.edge_types)
        features = [f"{counted(len(self.means), 'feature')} a token"] * bool(self.means)
        return " and ".join(edges + features)


@dataclass(frozen=True)
class Given:
    """The ``features`` ``[N, F]`` of N nodes, and the E arcs into them, in the nodes' order.

    ``degree`` ``[N]`` counts each node's arcs. An arc has a ``kind``, and its sender lies ``step``
    nodes from its receiver, so that passages can be put together in any order.
    """

    features: np.ndarray
    degree: np.ndarray
    step: np.ndarray
    kind: np.ndarray

    @staticmethod
    def joined(parts: Sequence["Given"]) -> "Given":
        arrays = zip(*((p.features, p.degree, p.step, p.kind) for p in parts), strict=True)
        return Given(*map(np.concatenate, arrays))

    @cached_property
    def _firsts(self) -> np.ndarray:
        return self.degree.cumsum() - self.degree

    def of_passages(self, nodes: np.ndarray) -> "Given":
        """Of ``nodes`` that make up whole passages."""
        arcs = ranges(self._firsts[nodes], self.degree[nodes])
        return Given(self.features[nodes], self.degree[nodes], self.step[arcs], self.kind[arcs])

    def only(self, nodes: np.ndarray) -> "Given":
        """Of ascending ``nodes`` that include all with an arc."""
        target = np.arange(len(self.degree)).repeat(self.degree)
        step = nodes.searchsorted(target + self.step) - nodes.searchsorted(target)
        return Given(self.features[nodes], self.degree[nodes], step, self.kind)

    def without(self, arc: int) -> "Given":
        """With one arc cut, if it has such an arc."""
        kept = np.arange(len(self.step)) != arc
        target = np.arange(len(self.degree)).repeat(self.degree)[kept]
        degree = np.bincount(target, minlength=len(self.degree))
        return Given(self.features, degree, self.step[kept], self.kind[kept])

    def arrays(self) -> dict[str, np.ndarray]:
        """The network's inputs. An arc's ``share`` ``[E, 1]`` makes its receiver's sum a mean."""
        target = np.arange(len(self.degree)).repeat(self.degree)
        return {
            "features": self.features,
            "source": target + self.step,
            "target": target,
            "kind": self.kind,
            "share": 1 / self.degree[target, None].astype("f4"),
        }


class GraphTokeniser(Tokeniser):
    """Fills in ``Tokens.given`` with what ``schema`` asks of each document."""

    def __init__(self, rules: TextRules, knows: Knows | None, schema: Schema) -> None:
        super().__init__(rules, knows)
        self.schema = schema
        self._kinds = {name: 2 * index for index, name in enumerate(schema.edge_types)}
        self._warned = False

    def batches(
        self, documents: Iterable[Document], characters: int = 100_000
    ) -> Iterator[tuple[list[Passage], Tokens]]:
        documents = list(documents)
        for passages, tokens in super().batches(documents, characters):
            parts, end = [], 0
            sized = zip(passages, tokens.sizes.tolist(), strict=True)
            for index, own in groupby(sized, lambda pair: pair[0].document):
                graph = self._graph(documents[index])
                for passage, size in own:
                    nodes, end = slice(end, end + size), end + size
                    parts.append(self._on_nodes(graph, tokens.starts[nodes], tokens.ends[nodes]))
                    if passage.offset and self._kinds:
                        self._warn(
                            f"A text is cut at character {passage.offset:,}, and the edges that "
                            "cross the cut are left out."
                        )
            yield passages, tokens._replace(given=Given.joined(parts))

    def _graph(self, document: Document) -> OwnGraph:
        graph, width = own_graph(document), len(self.schema.means)
        lacks = ""
        if self._kinds and document.edges is None:
            lacks = "no edges. Give it edges, which may be an empty list"
        elif width and graph.features.shape[1] != width:
            lacks = f"{counted(graph.features.shape[1], 'feature')} a token"
        if lacks and len(graph.tokens):
            raise TextgraphError(
                f"This model needs {self.schema}, and {quote(document.text)} has {lacks}."
            )
        if self._kinds and (unknown := {kind for *_, kind in graph.edges} - {*self._kinds}):
            self._warn(
                f"Edge types not seen in training are left out: {quote_all(sorted(unknown))}."
            )
        return graph

    def _warn(self, message: str) -> None:
        if not self._warned:
            self._warned = True
            log.warning("%s", message)

    def _on_nodes(self, graph: OwnGraph, starts: np.ndarray, ends: np.ndarray) -> Given:
        """A token stands for all the nodes that it touches, and sends from the first."""
        first = ends.searchsorted(graph.tokens[:, 0], "right")
        counts = (starts.searchsorted(graph.tokens[:, 1]) - first).clip(0)
        features = np.zeros((len(starts), len(self.schema.means)), "f4")
        if features.size and counts.any():
            scaled = (graph.features - self.schema.means) / self.schema.deviations
            scaled = scaled.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
            features[ranges(first, counts)] = scaled.repeat(counts, axis=0)
        known = [(a, b, self._kinds[kind]) for a, b, kind in graph.edges if kind in self._kinds]
        edges = np.array(known, np.int64).reshape(-1, 3)
        arcs = np.concatenate([edges, edges[:, [1, 0, 2]] + (0, 0, 1)])
        sender, receiver, kind = arcs[counts[arcs[:, 0]] > 0].T
        times = counts[receiver]
        target = ranges(first[receiver], times)
        order = target.argsort(kind="stable")
        step = first[sender].repeat(times) - target
        degree = np.bincount(target, minlength=len(starts))
        return Given(features, degree, step[order], kind.repeat(times)[order])
