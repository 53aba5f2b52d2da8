"""The edges and features that a document brings, checked against its tokens."""

from numbers import Integral
from typing import NamedTuple

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.text.document import Document
from textgraph.text.layout.passages import Tokeniser
from textgraph.text.quoting import counted, quote


class OwnGraph(NamedTuple):
    """``tokens`` ``[T, 2]`` are offsets, and ``features`` ``[T, F]`` may have no columns."""

    tokens: np.ndarray
    edges: list[tuple[int, int, str]]
    features: np.ndarray


def own_graph(document: Document) -> OwnGraph:
    """Edges and features that do not fit the tokens are refused."""
    tokens = _tokens(document)
    try:
        edges = [_edge(edge, len(tokens)) for edge in _listed(document.edges)]
        return OwnGraph(tokens, edges, _features(document.features, len(tokens)))
    except ValueError as error:
        raise TextgraphError(f"{quote(document.text)} has {error}.") from None


def _tokens(document: Document) -> np.ndarray:
    if document.sentences is not None:
        spans = [span for sentence in document.sentences for span in sentence]
        return np.array(spans, np.int64).reshape(-1, 2)
    batches = Tokeniser().batches([document])
    return np.concatenate([np.stack([t.starts, t.ends], axis=1) for _, t in batches])


def _listed(edges: object) -> list:
    try:
        return [] if edges is None else list(edges)  # type: ignore[call-overload]
    except TypeError:
        raise ValueError(f"the edges {quote(edges)}, which are not a list") from None


def _edge(edge: object, count: int) -> tuple[int, int, str]:
    match edge.tolist() if isinstance(edge, np.ndarray) else edge:
        case (Integral() as source, Integral() as target, str() | Integral() as kind):
            if 0 <= int(source) < count and 0 <= int(target) < count:
                return int(source), int(target), str(kind)
            raise ValueError(
                f"{counted(count, 'token')}, numbered from 0, so the edge {quote(edge)} "
                "lies outside it"
            )
    raise ValueError(f"the edge {quote(edge)}, which is not (source token, target token, type)")


def _features(given: object, count: int) -> np.ndarray:
    if given is None:
        return np.zeros((count, 0), "f4")
    try:
        with np.errstate(over="ignore"):
            features = np.asarray(given, "f4")
    except (TypeError, ValueError, OverflowError):
        raise ValueError("features that are not rows of numbers, all of one length") from None
    features = features[:, None] if features.ndim == 1 else features
    if features.ndim != 2 or len(features) != count:
        raise ValueError(
            f"{counted(count, 'token')}, but features of the shape {features.shape}; "
            "give a row for each token"
        )
    if not np.isfinite(features).all():
        raise ValueError("a feature that is missing, infinite or too large")
    return features
