"""The reasons for a classifier's labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from textgraph.explain.explanation import Edge, Reason
from textgraph.explain.occlusion import Occlusion
from textgraph.graphs.wl_features import BOUNDARIES, FeatureCounts, wl_feature_counts
from textgraph.runtime.classifier import Classifier
from textgraph.tasks.topics.linear_term import LinearTerm, chains
from textgraph.tasks.topics.topics import Parts
from textgraph.text.document import Document
from textgraph.text.layout.passages import Tokens, in_batches


def topic_reasons(
    model: Classifier, document: Document, tokens: Tokens, labels: Sequence[str]
) -> tuple[list[Edge], list[Reason]]:
    """The graph's edges, and a reason for each of ``labels``.

    Words are deleted from the text. A document's own graph would then no longer fit, so the network
    reads that with the word blanked.
    """
    text, occlusion = document.text, Occlusion(model, tokens)
    parts = model.parts([document])
    [intact], network, linear = model.scores(parts), parts[:3], parts[3:]

    def scores(networks: Iterable[Any], linears: Iterable[Any]) -> np.ndarray:
        """Of each of the network's parts with each of the linear term's."""
        rows = [model.scores(Parts(*a, *b)) for a, b in product(networks, linears)]
        return np.concatenate([intact[None][:0], *rows])

    def outputs(batches: Iterable[np.ndarray]) -> list[Any]:
        rows = [batch[:, 0] for batch in batches]
        return [model.network_parts(np.concatenate(rows))] if rows else []

    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    if tokens.given:
        left = scores(outputs(occlusion.blanked()), _without_words(model, tokens))
    else:
        shorter = (f"{text[:start]} {text[end:]}" for start, end in zip(starts, ends, strict=True))
        batches = in_batches(map(Document, shorter), model.batch_characters)
        left = np.concatenate([intact[None][:0], *(model.scores(model.parts(b)) for b in batches)])
    word_effects = intact - left

    edges, without = occlusion.edges, [scores(outputs(occlusion.cut()), [linear])]
    if model.linear:
        edges = edges + [Edge("pair", (word - 1,), word) for word in range(1, len(starts))]
        without.append(scores([network], _without_pairs(model, model.linear, tokens)))
    edge_effects = intact - np.concatenate(without)

    return edges, [
        Reason(model.labels[at], float(intact[at]), None, word_effects[:, at], edge_effects[:, at])
        for at in map(model.labels.index, labels)
    ]


def _chain(model: Classifier, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """The keys that the linear term reads, and the places of the words among them."""
    keys, *_ = model.table(tokens.words)
    keys, _ = chains(keys, tokens.gaps, tokens.sizes, model.settings.network)
    return keys, np.isin(keys, BOUNDARIES, invert=True).nonzero()[0]


def _without_words(model: Classifier, tokens: Tokens) -> Iterator[Any]:
    """The linear term's parts, with a row for each word that is left out."""
    keys, places = _chain(model, tokens)
    if len(places):
        rest = np.concatenate([np.delete(keys, place) for place in places])
        yield model.linear_parts(rest, np.full(len(places), len(keys) - 1))


def _without_pairs(model: Classifier, term: LinearTerm, tokens: Tokens) -> Iterator[Any]:
    """The linear term's parts without each pair of words in turn."""
    keys, places = _chain(model, tokens)
    for cut in places[1:]:
        sizes = np.array([cut, len(keys) - cut])
        halves = wl_feature_counts(keys, sizes, model.settings.network.wl_rounds)
        bucket, count = np.unique(halves.bucket.repeat(halves.times), return_counts=True)
        yield term.margins(FeatureCounts(np.zeros_like(bucket), bucket, count), 1)
