"""The Weisfeiler-Lehman test and subtree kernel, for PyG graphs and for texts.

Each round hashes a node's label together with the multiset of labels that it receives. The hash is
BLAKE2, so labels need no shared table and are the same in every process.
"""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from textgraph.text.tokens import tokenize

Graph = Any
"""A text, read as an undirected chain of its tokens, or a ``torch_geometric.data.Data``.

A ``Data``'s nodes start from their rows of ``x``, else from ``words``, else all alike. Its edges
are directed, and ``edge_type`` counts if it is there.
"""


class WLResult(NamedTuple):
    """``distinguished_at`` is the first round whose multisets of labels differ, if any does."""

    distinguished_at: int | None

    @property
    def verdict(self) -> str:
        """The test can prove that graphs differ, but never that they are the same."""
        return "not distinguished" if self.distinguished_at is None else "not isomorphic"


def wl_labels(graph: Graph, rounds: int) -> list[list[str]]:
    """For each round from 0 to ``rounds``, each node's label."""
    return list(itertools.islice(_refine(graph), rounds + 1))


def wl_test(first: Graph, second: Graph) -> WLResult:
    """Refine both graphs until their labels differ, or until no class of nodes splits any more.

    A round takes time linear in the edges. There can be as many rounds as nodes.
    """
    classes = 0
    for number, (left, right) in enumerate(zip(_refine(first), _refine(second), strict=True)):
        counts = Counter(left)
        if counts != Counter(right):
            return WLResult(number)
        if len(counts) == classes:
            break
        classes = len(counts)
    return WLResult(None)


def subtree_kernel(graphs: Sequence[Graph], rounds: int) -> np.ndarray:
    """``[G, G]``: two graphs' pairs of nodes with equal labels, in rounds 0 to ``rounds``."""
    from scipy.sparse import csr_array  # slow to import, and prediction never needs it

    columns: dict[str, int] = {}
    entries = [
        (row, columns.setdefault(label, len(columns)))
        for row, graph in enumerate(graphs)
        for labels in wl_labels(graph, rounds)
        for label in labels
    ]
    places = np.array(entries, np.int64).reshape(-1, 2).T
    counts = csr_array((np.ones_like(places[0]), tuple(places)), (len(graphs), len(columns)))
    return (counts @ counts.T).toarray()


def readable_labels(texts: Sequence[str], rounds: int) -> list[list[list[str]]]:
    """For each round and text, each token's label as the words within that many edges of it.

    The chain is undirected, so a phrase and its reverse are one label, spelt as it is first met.
    """
    spellings: dict[str, str] = {}
    readable: list[list[list[str]]] = [[] for _ in range(rounds + 1)]
    for text in texts:
        spans = tokenize(text)
        for reach, labels in enumerate(wl_labels(text, rounds)):
            for node, label in enumerate(labels):
                first, last = spans[max(node - reach, 0)], spans[min(node + reach, len(spans) - 1)]
                spellings.setdefault(label, " ".join(text[first[0] : last[1]].split()))
            readable[reach].append([spellings[label] for label in labels])
    return readable


def _refine(graph: Graph) -> Iterator[list[str]]:
    features, edges = _chain(graph) if isinstance(graph, str) else _pyg(graph)
    senders: list[list[tuple[int, int]]] = [[] for _ in features]
    for source, target, kind in edges:
        senders[target].append((kind, source))
    labels = [_hash(feature) for feature in features]
    while True:
        yield labels
        labels = [
            _hash((own, sorted((kind, labels[source]) for kind, source in received)))
            for own, received in zip(labels, senders, strict=True)
        ]


def _chain(text: str) -> tuple[list[Any], list[tuple[int, int, int]]]:
    words = [unicodedata.normalize("NFC", text[start:end]) for start, end in tokenize(text)]
    pairs = itertools.pairwise(range(len(words)))
    return words, [edge for a, b in pairs for edge in ((a, b, 0), (b, a, 0))]


def _pyg(graph: Any) -> tuple[list[Any], list[tuple[int, int, int]]]:
    if graph.x is not None:
        features = (graph.x.double() + 0.0).tolist()  # 1 equals 1.0, and -0.0 equals 0.0
    else:
        features = graph.words if "words" in graph else [None] * graph.num_nodes
    source, target = ([], []) if graph.edge_index is None else graph.edge_index.tolist()
    kinds = graph.edge_type.tolist() if "edge_type" in graph else [0] * len(source)
    return features, list(zip(source, target, kinds, strict=True))


def _hash(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=16).hexdigest()
