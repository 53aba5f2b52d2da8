"""The entity tagger."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.matching.overrides import MatchOptions, Overrides, overlay
from textgraph.matching.trimming import trimmed
from textgraph.runtime.model import Doubt, Model
from textgraph.runtime.session import Run
from textgraph.storage.folder import Bundle
from textgraph.tasks.spans.decoding import Spans, annotated_spans, places
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.spans.pairs import uncrossed
from textgraph.text.document import Document, Entity, Span
from textgraph.text.layout.passages import Passage, Tokens
from textgraph.text.nesting import outermost
from textgraph.text.schemes import to_iob2

_LEAST_DOUBT, _MOST_DOUBTS = 0.05, 60
_NEIGHBOURS_SHARE = 0.5
_UNTHINNED = 50_000  # characters
_TEXT_COST = 1  # what opening a text costs an annotator, in tokens


class Tagger(Model):
    """Finds entities. Each has a score: the probability that its span and label are both right.

    Entities that score under ``min_score`` are left out. ``labels`` are all that it can give: those
    that it learned, which are ``objective.labels``, and those that it matches.
    """

    objective: FlatSpans

    def __init__(
        self,
        bundle: Bundle,
        threads: int | None = None,
        device: str = "auto",
        min_score: float | None = None,
        matching: MatchOptions | None = None,
        *,
        networks: Mapping[str, Run] | None = None,
    ) -> None:
        super().__init__(bundle, threads, device, min_score, networks=networks)
        self.matching = matching or MatchOptions()
        matched, firm = (bundle.config.get(key, ()) for key in ("matchers", "over_matchers"))
        self.overrides = Overrides(self.labels, matched, self.matching, firm)
        self.labels, self._trims = self.overrides.labels, bundle.config.get("trim_names", False)
        self._decode = self.objective.decoder(self.decoding["outside_bias"])
        self._calibration = np.array(self.decoding["calibration"])[:, None]

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.bundle, self.threads, self.device, self.min_score, self.matching)

    def scores(self, log_probabilities: np.ndarray, spans: Spans) -> np.ndarray:
        """The calibrated probability that each span is right."""
        evidence = self.objective.evidence(log_probabilities, spans)
        return 1 / (1 + np.exp(-np.add.reduce(self._calibration * evidence)))

    def probabilities(self, passages: Sequence[Passage], tokens: Tokens) -> np.ndarray:
        scores = self.run(self.inputs(tokens, self.nodes(tokens)))
        return self.objective.probabilities(scores, tokens.opens, self.decoding)

    def _annotated(self, documents: list[Document]) -> list[Document]:
        found: list[list[Entity]] = [[] for _ in documents]
        for passages, tokens, _, log_probabilities in self.outputs(documents):
            spans = self._decode(log_probabilities, tokens.opens)
            scores = self.scores(log_probabilities, spans)
            located = places(passages, tokens, spans, self.objective.labels)
            _add(found, documents, located, scores, self.min_score)
        for result, entities in zip(documents, found, strict=True):
            entities = self.overrides(result, trimmed(entities) if self._trims else entities)
            if result.sentences is not None:
                entities = on_tokens(result, entities, self.objective.nests)
            result.entities = overlay(result.entities, entities)
        return documents

    def suspects(
        self, documents: Iterable[Document], labels: Sequence[str], least: float
    ) -> Iterator[list[Entity]]:
        """For each document, the tokens that are at ``least`` so likely to have one of ``labels``.

        Each has the likeliest of those learned labels. Tokens of one predicted entity are joined.
        """
        columns = [self.objective.labels.index(label) for label in labels]

        def in_batch(batch: list[Document]) -> list[list[Entity]]:
            found: list[list[Entity]] = [[] for _ in batch]
            for passages, tokens, _, log_probabilities in self.outputs(batch) if columns else ():
                chances = self.objective.chances(log_probabilities)[:, columns]
                total = chances.sum(axis=1, dtype=float)
                spans = _runs(total >= least, self._decode(log_probabilities, tokens.opens))
                spans = spans._replace(label=chances[spans.first].argmax(axis=1))
                located = places(passages, tokens, spans, labels)
                _add(found, batch, located, total[spans.first].clip(max=1), 0)
            return found

        return self._batched(in_batch, documents)

    def rated(self, documents: Sequence[Document]) -> list[Document]:
        scores: dict[tuple[int, Entity], float] = {}
        for passages, tokens, _, log_probabilities in self.outputs(documents):
            keys, spans = annotated_spans(documents, passages, tokens, self.objective.labels)
            scores.update(zip(keys, self.scores(log_probabilities, spans).tolist(), strict=True))
        return [
            replace(d, entities=[e._replace(score=scores.get((at, e), 0.0)) for e in d.entities])
            for at, d in enumerate(documents)
        ]

    def doubts(self, documents: Sequence[Document]) -> list[Doubt]:
        """A point is a token with its neighbours, whether or not it lies in a predicted entity."""
        parts, costs = [], np.full(len(documents), _TEXT_COST)
        # A very long text is thinned as it is read, so that its points are never all held.
        thin = np.array([1 + len(document.text) // _UNTHINNED for document in documents])
        for passages, tokens, nodes, log_probabilities in self.outputs(documents):
            owners = np.repeat([passage.document for passage in passages], tokens.sizes)
            costs += np.bincount(owners, minlength=len(documents))
            weights = self.objective.doubt(log_probabilities)
            unsure = (weights > _LEAST_DOUBT).nonzero()[0]
            unsure = unsure[unsure % thin[owners[unsure]] == 0]
            linked = _NEIGHBOURS_SHARE * np.append(~tokens.opens, False).astype("f4")[:, None]
            last = len(weights) - 1
            before, word, after = (nodes.at((unsure + x).clip(0, last)).vectors for x in (-1, 0, 1))
            vectors = np.hstack([word, before * linked[unsure], after * linked[unsure + 1]])
            parts.append((owners[unsure], weights[unsure], vectors))
        owners, weights, vectors = map(np.concatenate, zip(*parts, strict=True))
        doubts = []
        bounds = owners.searchsorted(np.arange(len(documents) + 1))
        for (start, end), cost in zip(
            pairwise(bounds.tolist()), (costs / thin).tolist(), strict=True
        ):
            step = max(1, -(-(end - start) // _MOST_DOUBTS))  # a long text is judged by a sample
            own = slice(start, end, step)
            doubts.append(Doubt(weights[own].copy(), vectors[own].copy(), cost / step))
        return doubts

    def tag_tokens(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """IOB2 tags for the tokenised sentences of one document. They show no inner span."""
        if not isinstance(sentences, Collection) or not all(
            isinstance(sentence, Collection)
            and not isinstance(sentence, str)
            and all(isinstance(token, str) for token in sentence)
            for sentence in sentences
        ):
            raise TextgraphError('tag_tokens takes lists of strings, as in [["Ada", "wrote"]].')
        from textgraph.text.joining import join

        text, tokens = join([token or " " for sentence in sentences for token in sentence])
        offsets = iter(tokens)
        given = [[next(offsets) for _ in sentence] for sentence in sentences]
        entities = outermost(self(Document(text, sentences=given)).entities)
        tags = iter(to_iob2(_token_spans(entities, tokens), len(tokens)))
        return [[next(tags) for _ in sentence] for sentence in sentences]


def _add(
    found: list[list[Entity]],
    documents: Sequence[Document],
    located: Iterable[tuple[int, int, int, str]],
    scores: np.ndarray,
    least: float,
) -> None:
    for (index, start, end, label), score in zip(located, scores.round(4).tolist(), strict=True):
        if score >= least:
            fields = documents[index].text[start:end], start, end, label, score
            found[index].append(tuple.__new__(Entity, fields))  # twice as fast as Entity(...)


def _runs(chosen: np.ndarray, entities: Spans) -> Spans:
    """The ``chosen`` tokens as spans: each alone, unless neighbours are in one of ``entities``."""
    steps = np.zeros(len(chosen), np.int64)
    np.add.at(steps, entities.first, 1)
    np.add.at(steps, entities.last, -1)
    goes_on = (steps.cumsum() > 0) & chosen & np.roll(chosen, -1)
    first = (chosen & ~np.roll(goes_on, 1)).nonzero()[0]
    return Spans(first, (chosen & ~goes_on).nonzero()[0], np.zeros_like(first))


def _token_spans(
    entities: Sequence[Entity], tokens: Sequence[Span]
) -> Iterator[tuple[int, int, str]]:
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    for entity in entities:
        yield bisect_right(ends, entity.start), bisect_left(starts, entity.end), entity.label


def on_tokens(document: Document, entities: Sequence[Entity], nests: bool = False) -> list[Entity]:
    """Entities widened to their document's own tokens. Where two then clash, the surer stays."""
    tokens = [token for sentence in document.sentences or () for token in sentence]
    kept: list[Entity] = []
    spans = _token_spans(entities, tokens)
    for entity, (first, last, label) in zip(entities, spans, strict=True):
        if first >= last:
            continue
        start, end = tokens[first][0], tokens[last - 1][1]
        if kept and kept[-1].end > start and not nests:
            if kept[-1].score >= entity.score:
                continue
            kept.pop()
        kept.append(Entity(document.text[start:end], start, end, label, entity.score))
    return _well_nested(kept) if nests else kept


def _well_nested(entities: list[Entity]) -> list[Entity]:
    """Without the less sure of two that are the same, or that cross."""
    by_score = sorted(entities, key=lambda entity: entity.score)
    distinct = [*{entity[1:4]: entity for entity in by_score}.values()]
    first, last = np.array([(e.start, e.end - 1) for e in distinct], np.int64).reshape(-1, 2).T
    kept = uncrossed(Spans(first, last, first), np.array([e.score for e in distinct]))
    return [distinct[index] for index in kept.tolist()]
