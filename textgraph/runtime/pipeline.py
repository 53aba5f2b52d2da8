"""From documents to a network's outputs: cut into tokens, look up features, make the graph, run."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from textgraph.graphs.segments import packed
from textgraph.graphs.word_graph import graph_arrays
from textgraph.runtime.saved import EMBEDDING, NETWORK, Saved, tokeniser_of
from textgraph.runtime.session import Run, Session
from textgraph.runtime.word_table import WordTable
from textgraph.storage.folder import Bundle
from textgraph.text.document import Document
from textgraph.text.layout.passages import Passage, Tokens

RUN_NUMBERS = 500_000  # nodes times their width

log = logging.getLogger("textgraph")


class Nodes(NamedTuple):
    """N tokens as the network sees them: ``keys``, ``context``, and their ``rows`` of ``table``."""

    keys: np.ndarray
    context: np.ndarray
    rows: np.ndarray
    table: np.ndarray

    @property
    def vectors(self) -> np.ndarray:
        """A new array of the word vectors, ``[N, width]``."""
        return self.table.take(self.rows, axis=0)

    def at(self, chosen: np.ndarray | slice) -> "Nodes":
        return Nodes(self.keys[chosen], self.context[chosen], self.rows[chosen], self.table)


class Pipeline:
    """Runs a bundle's exported networks, or the ``networks`` that stand in for them by name."""

    batch_characters = 128_000

    def __init__(
        self,
        bundle: Bundle,
        threads: int | None = None,
        device: str = "auto",
        networks: Mapping[str, Run] | None = None,
    ) -> None:
        self.bundle, self.threads, self.device = bundle, threads, device
        self.saved = saved = Saved(bundle)
        self.settings = saved.settings
        self.tokeniser = tokeniser_of(saved.rules, saved.lexicon, saved.schema)
        networks = networks or {name: Session(bundle.files[name]) for name in (EMBEDDING, NETWORK)}
        self.table = WordTable(saved, self.tokeniser.normal_form, networks[EMBEDDING])
        self._network = networks[NETWORK]

    @cached_property
    def transformer(self) -> Any:
        """The encoder of contextual features, or ``None``."""
        if not (record := self.bundle.config["transformer"]):
            return None
        from textgraph.features.transformer.record import open_transformer

        return open_transformer(record, self.bundle.under("transformer"), self.device, self.threads)

    def nodes(self, tokens: Tokens) -> Nodes:
        """Look up the features of tokens."""
        keys, rows, table = self.table(tokens.words)
        if self.transformer is None:
            return Nodes(keys, np.empty((len(keys), 0), np.float32), rows, table)
        blocks = self.tokeniser.blocks(tokens.words, tokens.sizes)
        return Nodes(keys, self.transformer.encode(blocks), rows, table)

    def inputs(self, tokens: Tokens, nodes: Nodes) -> dict[str, np.ndarray]:
        """The network's inputs: ``vectors``, ``context`` and the graph's arrays."""
        network = self.settings.network
        graph = graph_arrays(nodes.keys, tokens.gaps, tokens.sizes, network)
        arrays = graph.named(network, tokens.given)
        return {"vectors": nodes.vectors, "context": nodes.context, **arrays}

    def run(self, inputs: dict[str, np.ndarray]) -> np.ndarray:
        """The network's output, with a row for each node or for each graph."""
        output, residual = self._network(inputs)
        if not residual.max() <= self.settings.network.tolerance:
            log.warning("The fixed point was not reached: the residual is %.2g.", residual.max())
        return output

    def outputs(
        self, documents: Iterable[Document]
    ) -> Iterator[tuple[list[Passage], Tokens, Nodes, np.ndarray]]:
        """Run the network over documents of any length, a bounded batch of passages at a time."""
        for passages, tokens in self.tokeniser.batches(documents, self.batch_characters):
            nodes = self.nodes(tokens)
            outputs = [self.run(self.inputs(*part)) for part in self._runs(tokens, nodes)]
            yield passages, tokens, nodes, np.concatenate(outputs)

    def _runs(self, tokens: Tokens, nodes: Nodes) -> Iterator[tuple[Tokens, Nodes]]:
        """A batch in runs of whole passages, whose states fit in a core's cache."""
        most = RUN_NUMBERS // self.settings.network.width
        if len(nodes.keys) <= most:
            yield tokens, nodes
            return
        _, sizes, gaps, starts, ends, given = tokens
        bounds = [0, *sizes.cumsum().tolist()]
        for run in packed(np.arange(len(sizes)), sizes, most):
            own = slice(bounds[run[0]], bounds[run[-1] + 1])
            graph = given and given.of_passages(np.arange(own.start, own.stop))
            part = Tokens((), sizes[run], gaps[own], starts[own], ends[own], graph)
            yield part, nodes.at(own)
