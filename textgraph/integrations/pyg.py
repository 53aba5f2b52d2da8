"""Any corpus as a PyG data set, and the way back from a model's logits to documents and scores."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from os import PathLike
from typing import Any, Literal

import numpy as np
import torch
from torch_geometric.data import Data, InMemoryDataset

from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions
from textgraph.graphs.edge_list import EDGE_TYPES, edge_list
from textgraph.graphs.given import Schema
from textgraph.graphs.word_graph import graph_arrays
from textgraph.runtime.model import blank
from textgraph.runtime.saved import tokeniser_of
from textgraph.scoring.evaluation import Evaluation, annotated, read_split, score_results
from textgraph.settings import NetworkSettings
from textgraph.tasks import task_for
from textgraph.tasks.task import Task
from textgraph.text.document import MAX_DOCUMENT_CHARACTERS, Document
from textgraph.text.layout.passages import Passage, Tokeniser, Tokens
from textgraph.training.text_encoder import TextEncoder, load_encoder

_BATCH_CHARACTERS = 40_000


class WordGraphDataset(InMemoryDataset):
    """A ``Data`` for each document, with ``x``, ``edge_index``, ``edge_type``, ``y`` and ``words``.

    ``edge_types`` names the types, and ``num_classes`` counts the logits that ``decode`` takes.

    Args:
        data: Annotated data, as for ``train``. ``options`` are those for reading it.
        like: The training set, whose task, labels, tokens, features and edge types this one shares.
        base: The base or model that gives ``x``. A document's own features follow its columns.
        layer: The base's last ``states``, which have seen the context, or its vectors of ``words``.
    """

    task: Task
    edge_types: list[str]
    _encoder: TextEncoder
    _layer: str
    _tokeniser: Tokeniser

    def __init__(
        self,
        data: Any,
        task: Literal["ner", "topic"] = "ner",
        *,
        like: "WordGraphDataset | None" = None,
        base: str | PathLike[str] = "english-base",
        layer: Literal["states", "words"] = "states",
        **options: Any,
    ) -> None:
        super().__init__()
        if layer not in ("states", "words"):
            raise TextgraphError(f"layer is states or words, not {layer!r}.")
        kind, role = (like.task.kind, "test") if like is not None else (task, "train")
        documents = read_split(data, kind, ReadOptions(**options), role)
        if like is not None:
            self.task, self._encoder, self._layer = like.task, like._encoder, like._layer
            self._tokeniser, self.edge_types = like._tokeniser, like.edge_types
        else:
            self.task, self._encoder = task_for(kind, documents), load_encoder(base)
            saved, self._layer = self._encoder.saved, layer
            schema = saved.schema or Schema.of(documents)
            rules = self.task.text_rules(documents, saved.rules)
            whole = replace(rules, passage_characters=MAX_DOCUMENT_CHARACTERS)
            self._tokeniser = tokeniser_of(whole, saved.lexicon, schema)
            self.edge_types = [*EDGE_TYPES, *schema.kinds]
        self._documents = annotated(self.task, documents, "The data")
        batches = self._tokeniser.batches(self._documents, _BATCH_CHARACTERS)
        self.data, self.slices = self.collate(
            [g for batch in batches for g in self._graphs(*batch)]
        )

    @property
    def labels(self) -> list[str]:
        return self.task.labels

    @property
    def num_classes(self) -> int:
        return self.task.class_count

    @property
    def documents(self) -> list[Document]:
        """The gold documents, in the order of the graphs."""
        return [self._documents[index] for index in self.indices()]

    def _graphs(self, passages: list[Passage], tokens: Tokens) -> Iterator[Data]:
        nodes, given, network = self._encoder.nodes(tokens), tokens.given, NetworkSettings()
        x = nodes.vectors if self._layer == "words" else self._encoder.states(tokens, nodes)[0]
        x = np.hstack([x, given.features]) if given else x
        y = self.task.classes(self.task.targets(self._documents, passages, tokens).toarray())
        graph = graph_arrays(nodes.keys, tokens.gaps, tokens.sizes, network)
        edges = np.stack([*edge_list(graph.named(network, given)).values()])
        edges = edges[:, edges[1].argsort(kind="stable")]
        words, bounds = list(tokens.words), [0, *tokens.sizes.cumsum().tolist()]
        for index, (start, end) in enumerate(pairwise(bounds)):
            own = edges[:, slice(*edges[1].searchsorted([start, end]))]
            yield Data(
                x=torch.tensor(x[start:end]),
                edge_index=torch.tensor(own[:2] - start),
                edge_type=torch.tensor(own[2]),
                y=torch.tensor(y[index : index + 1] if self.task.pooled else y[start:end]),
                words=words[start:end],
            )

    def decode(self, logits: Any) -> list[Document]:
        """A result for each graph, from ``logits`` that have a row for each row of their ``y``.

        They lie in the data set's order, as a ``DataLoader`` that does not shuffle gives them.
        """
        logits = torch.as_tensor(logits).float().numpy(force=True)
        results = [blank(replace(document, entities=[])) for document in self.documents]
        batches = list(self._tokeniser.batches(results, _BATCH_CHARACTERS))
        rows = [len(p) if self.task.pooled else len(tokens.words) for p, tokens in batches]
        wanted = (sum(rows), self.num_classes)
        layered = logits.ndim == 3 and not self.task.pooled
        if (logits.shape[::2] if layered else logits.shape) != wanted:
            raise TextgraphError(f"logits must have the shape {wanted}, not {logits.shape}.")
        if np.isnan(logits).any():
            raise TextgraphError("Some logits are NaN, so the model has probably diverged.")
        for (passages, tokens), own in zip(
            batches, np.split(logits, np.cumsum(rows)), strict=False
        ):
            self.task.annotate(results, passages, tokens, own)
        return results

    def evaluate(self, logits: Any) -> Evaluation:
        """The scores of ``decode(logits)``, as ``textgraph.evaluate`` gives them."""
        return score_results(self.task, self.documents, self.decode(logits))
