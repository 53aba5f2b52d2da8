"""The word graph: tokens are nodes, joined to their neighbours and to their repetitions."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from textgraph.graphs.edge_list import edge_list
from textgraph.graphs.given import Given
from textgraph.settings import CUSTOM, NetworkSettings
from textgraph.text.document import Document
from textgraph.text.hashing import MIX
from textgraph.text.layout.gaps import BREAK, EDGE, KINDS
from textgraph.text.layout.passages import Tokeniser

PREVIOUS, NEXT, SAME_WORD = 0, 1, 2


def word_keys(forms: Sequence[str]) -> np.ndarray:
    """A 64-bit key for each normal form, the same in any letter case and in every process.

    A key is odd where the word has a letter. Only such words get same-word edges.
    """
    digests, new_hash = bytearray(), blake2b(digest_size=8).copy
    for form in forms:
        (own := new_hash()).update(form.lower().encode())
        digests += own.digest()
    lettered = [form.isalpha() or any(map(str.isalpha, form)) for form in forms]
    return np.frombuffer(digests, "<u8") << np.uint64(1) | np.array(lettered, np.uint64)


FULL_STOPS = word_keys([".", "!", "?", "。"])


class GraphArrays(NamedTuple):
    """G word graphs with N nodes in all, as the networks take them.

    ``previous`` and ``next`` ``[N]`` hold each node's neighbour, or N for none. ``members``,
    ``hub``, ``hub_sizes`` and ``place`` hold the same-word cliques as ``nn.relations.Hubs`` does.
    ``batch`` ``[N]`` is each node's graph and ``sizes`` ``[G]`` each graph's node count, and
    ``sentence`` and ``sentence_sizes`` are the same for guessed sentences. ``layout`` ``[N]``
    numbers the pair of gaps round each node.
    """

    previous: np.ndarray
    next: np.ndarray
    members: np.ndarray
    hub: np.ndarray
    hub_sizes: np.ndarray
    place: np.ndarray
    batch: np.ndarray
    sizes: np.ndarray
    sentence: np.ndarray
    sentence_sizes: np.ndarray
    layout: np.ndarray

    def named(self, network: NetworkSettings, given: Given | None) -> dict[str, np.ndarray]:
        """The arrays by name, with those of a ``given`` graph, and an edge list for own layers."""
        arrays = self._asdict() | given.arrays() if given else self._asdict()
        return arrays | edge_list(arrays) if network.encoder == CUSTOM else arrays


def graph_arrays(
    keys: np.ndarray,
    gaps: np.ndarray,
    sizes: np.ndarray,
    network: NetworkSettings,
    scope: np.ndarray | None = None,
) -> GraphArrays:
    """Build the graphs of passages from their tokens' ``word_keys`` and the gaps before them.

    Arrays that the ``network`` does not read are empty.
    Same-word edges join nodes of one ``scope`` ``[N]``, which by default is their passage.
    """
    count, opens = len(keys), gaps == EDGE
    previous, following = np.arange(-1, count - 1), np.arange(1, count + 1)
    previous[opens] = count
    following[:-1][opens[1:]] = count
    batch = np.arange(len(sizes)).repeat(sizes)
    members = hub = hub_sizes = sentence = layout = batch[:0]
    if network.same_word:
        words = (keys & np.uint64(1)).nonzero()[0]
        scoped = keys[words] + (batch if scope is None else scope)[words].view(np.uint64) * MIX
        # Stable, so that a hub adds up its members in the same order in any batch.
        order = scoped.argsort(kind="stable")
        scoped = scoped[order]
        repeats = np.zeros(len(words) + 1, bool)
        repeats[1:-1] = scoped[1:] == scoped[:-1]
        linked = (repeats[1:] | repeats[:-1]).nonzero()[0]
        members = words[order[linked]]
        hub = np.arange(len(linked)) - repeats[linked].cumsum()
        hub_sizes = np.bincount(hub)
    place = np.empty_like(batch)
    place.fill(len(members))
    place[members] = np.arange(len(members))
    if network.sentence_mean:
        begins = gaps >= BREAK
        begins[1:] |= np.logical_or.reduce(keys[:-1] == FULL_STOPS[:, None])
        sentence = begins.cumsum() - 1
    if network.layout:
        layout = gaps * np.int64(KINDS)
        layout[:-1] += gaps[1:]
        layout[-1:] += EDGE
    return GraphArrays(
        *(previous, following, members, hub, hub_sizes.astype("f4"), place),
        *(batch, sizes.astype("f4"), sentence, np.bincount(sentence).astype("f4"), layout),
    )


@dataclass(frozen=True)
class WordGraph:
    """The graph of one text. ``starts`` and ``ends`` are its words' offsets."""

    words: list[str]
    starts: np.ndarray
    ends: np.ndarray
    arrays: GraphArrays
    directed: bool = True

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """``edge_index`` ``[2, E]`` (source, target) and ``edge_type`` ``[E]``.

        Type 0 comes from the previous word, type 1 from the next, and type 2 from each other
        occurrence of the word. In an undirected graph all adjacency has type 0.
        """
        arrays = self.arrays
        right = (arrays.previous < len(self.words)).nonzero()[0]
        parts = [
            (right - 1, right, PREVIOUS),
            (right, right - 1, NEXT if self.directed else PREVIOUS),
        ]
        for clique in np.split(arrays.members, arrays.hub_sizes.astype(int).cumsum()[:-1]):
            source, target = (~np.eye(len(clique), dtype=bool)).nonzero()
            parts.append((clique[source], clique[target], SAME_WORD))
        index = np.concatenate([np.stack([source, target]) for source, target, _ in parts], axis=1)
        return index, np.concatenate([np.full(len(source), kind) for source, _, kind in parts])

    def to_pyg(self) -> Any:
        """A ``torch_geometric.data.Data`` with ``edge_index``, ``edge_type`` and ``words``."""
        import torch
        from torch_geometric.data import Data

        edge_index, edge_type = map(torch.from_numpy, self.edges())
        return Data(
            edge_index=edge_index, edge_type=edge_type, words=self.words, num_nodes=len(self.words)
        )


def word_graph(text: str, *, directed: bool = True, same_word: bool | None = None) -> WordGraph:
    """The word graph of a text.

    ``directed=False`` gives plain adjacency, with no same-word edges unless they are asked for.
    """
    tokeniser = Tokeniser()
    tokens = tokeniser.tokens(list(tokeniser.passages([Document(text)])))
    keys = word_keys([tokeniser.normal_form(word) for word in tokens.words])
    linked = directed if same_word is None else same_word
    arrays = graph_arrays(keys, tokens.gaps, tokens.sizes, NetworkSettings(same_word=linked))
    return WordGraph(list(tokens.words), tokens.starts, tokens.ends, arrays, directed)
