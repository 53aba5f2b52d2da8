"""Entities that may lie inside each other. Each span is scored on its own, as in ``pairs``.

Targets are BIOES tags for each of ``LAYERS`` layers, side by side, from the outermost in.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from textgraph.tasks.spans import decoding
from textgraph.tasks.spans.decoding import Decode, Spans
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.spans.pairs import Columns, candidates, rivals, uncrossed
from textgraph.tasks.task import Targets, Task
from textgraph.text.document import Document, Entity
from textgraph.text.nesting import first_overlap, in_order, layers

if TYPE_CHECKING:
    from scipy import sparse
    from torch import Tensor, nn

    from textgraph.nn.encoder import Encoding
    from textgraph.text.layout.passages import Passage, Tokens

LAYERS = 8
_LEAST = -4.0  # the logit under which a token or a span is passed over
_BOUNDS_WEIGHT = 0.5
_INSIDE_WEIGHT = 0.5
_INNER_WEIGHT = 2.0  # inner spans are few, and look like the parts of a flat one
_USUAL_CALIBRATION = [0.65, 1.0, 0.6, 0.0, -0.45]


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


class NestedSpans(FlatSpans):
    name, nests = "nested spans", True
    presets = (
        *FlatSpans.presets,
        ({"pretrained": True}, {"dropout": 0.35, "word_dropout": 0.2, "recase": 0.03}),
        ({"pretrained": True}, {"epoch_factor": 2.0}),  # its head inherits nothing from a base
    )
    unused = (*FlatSpans.unused, "crf")
    untuned: ClassVar = {"outside_bias": 0.0, "calibration": _USUAL_CALIBRATION, "min_score": 0.3}
    # A higher threshold gains next to nothing in F1, and what it drops is mostly inner spans.
    biases, thresholds = (0.0,), (0.2, 0.25, 0.3)

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__(labels)
        self._columns = Columns(len(labels))

    @classmethod
    def suits(cls, documents: Sequence[Document], multi_label: bool | None) -> bool:
        return any(first_overlap(in_order(document.entities)) for document in documents)

    def targets(
        self, documents: Sequence[Document], passages: Sequence[Passage], tokens: Tokens
    ) -> sparse.csr_array:
        owners = {passage.document for passage in passages}
        layered = {index: [*layers(documents[index].entities), *[[]] * LAYERS] for index in owners}
        by_depth = (
            {index: own[depth] for index, own in layered.items()} for depth in range(LAYERS)
        )
        spans = [self._token_spans(entities, passages, tokens) for entities in by_depth]
        return self._tagged(len(tokens.words), spans)

    def _as_targets(self, spans: Spans, count: int) -> np.ndarray:
        rows = np.transpose(spans).tolist()
        found = layers(Entity("", first, last + 1, label) for first, last, label in rows)
        layered = [[(e.start, e.end - 1, e.label) for e in layer] for layer in found]
        return self._tagged(count, [*layered, *[[]] * LAYERS][:LAYERS]).toarray()

    def from_teacher(self, teacher: Task, probabilities: np.ndarray, tokens: Tokens) -> np.ndarray:
        """The teacher's best spans, of the labels that this task has."""
        scores = np.log(self._relabelled(teacher, probabilities) + 1e-6)
        return self._as_targets(self._in_tags(scores, tokens.opens)[0], len(scores))

    def classes(self, targets: np.ndarray) -> np.ndarray:
        return targets.reshape(len(targets), LAYERS, self.class_count).argmax(axis=2)

    def head(self, width: int) -> nn.Module:
        from textgraph.tasks.spans.nested_head import NestedHead

        return NestedHead(width, len(self.labels))

    def loss(self, scores: Tensor, encoding: Encoding, targets: Targets, crf: float) -> Tensor:
        import torch

        def error(logits: Tensor, right: np.ndarray, counted: np.ndarray) -> Tensor:
            wanted, weight = (logits.new_tensor(array) for array in (right, counted))
            loss = torch.nn.functional.binary_cross_entropy_with_logits
            return loss(logits, wanted, weight, reduction="sum")

        columns, (count, labels) = self._columns, (len(scores), len(self.labels))
        terms, opens = scores.numpy(force=True), targets.opens.numpy(force=True)
        marked = np.ones((count, labels), bool)
        if targets.marked is not None:
            marked = targets.marked.numpy(force=True)
        gold, inner, within = self._gold(targets.probabilities.numpy(force=True))
        bounds = np.zeros((count, 2), bool)
        bounds[gold.first, 0] = bounds[gold.last, 1] = True
        # The pairs that prediction would weigh, a few more, and those that it should weigh.
        likely = terms[:, columns.inside].max(axis=1) > _LEAST - 1
        inside = likely | within.any(axis=1)
        first, last = candidates(inside, bounds | (terms[:, columns.bounds] > _LEAST - 1), opens)
        keys = np.append(gold.first * count + gold.last, first * count + last)
        keys, place = np.unique(keys, return_inverse=True)
        right = np.zeros((len(keys), labels), bool)
        own = place[: len(gold.label)], gold.label
        right[own] = True
        first, last = np.divmod(keys, count)
        a, b = (torch.from_numpy(end).to(scores.device) for end in (first, last))
        weights = marked[first].astype("f4")
        weights[own] *= np.where(inner, _INNER_WEIGHT, 1)
        total = error(columns.logits(scores, a, b, scores.dtype), right, weights)
        # Where some labels were not looked for, an entity may begin or end anywhere.
        settled = bounds | (inside & marked.all(axis=1))[:, None]
        total = total + _BOUNDS_WEIGHT * error(scores[:, columns.bounds], bounds, settled)
        total = total + _INSIDE_WEIGHT * error(scores[:, columns.inside], within, marked)
        if encoding.gate is not None:
            wanted = within.any(axis=1) | (likely & ~marked.all(axis=1))
            total = total + 0.5 * error(encoding.gate, wanted, np.ones(count))
        return total / count

    def _gold(self, targets: np.ndarray) -> tuple[Spans, np.ndarray, np.ndarray]:
        """Targets' spans, which are inner, and ``[N, labels]``: the tokens in each label's."""
        tags = self.classes(targets).T
        layer, token = tags.nonzero()
        label, role = np.divmod(tags[layer, token] - 1, decoding.ROLES)
        begins = (role == decoding.BEGIN) | (role == decoding.SINGLE)
        ends = (role == decoding.END) | (role == decoding.SINGLE)
        within = np.zeros((len(targets), len(self.labels)), bool)
        within[token, label] = True
        return Spans(token[begins], token[ends], label[begins]), layer[begins] > 0, within

    def decoder(self, outside_bias: float = 0.0) -> Decode:
        """Finds every span that is at all likely, unless a likelier one crosses it."""
        return self._decode

    def _decode(self, scores: np.ndarray, opens: np.ndarray) -> Spans:
        spans, logits = self._likely(scores, opens)
        return spans.at(uncrossed(spans, logits))

    def _likely(self, scores: np.ndarray, opens: np.ndarray) -> tuple[Spans, np.ndarray]:
        inside = scores[:, self._columns.inside].max(axis=1) > _LEAST
        first, last = candidates(inside, scores[:, self._columns.bounds] > _LEAST, opens)
        logits = self._logits(scores, first, last)
        pair, label = (logits > _LEAST).nonzero()
        return Spans(first[pair], last[pair], label), logits[pair, label]

    def _logits(self, scores: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Only tokens in some span are summed, in 64 bits, so that a batch changes no result."""
        steps = np.bincount(first, minlength=len(scores) + 1)
        steps[1:] -= np.bincount(last, minlength=len(scores))
        covered = steps[:-1].cumsum() > 0
        place = covered.cumsum() - 1
        return self._columns.logits(scores[covered], place[first], place[last], np.float64)

    def evidence(self, scores: np.ndarray, spans: Spans) -> np.ndarray:
        """A span's logit, the chances of its ``rivals``, its log-length and a constant."""
        first, last, label = spans
        own = self._logits(scores, first, last)[np.arange(len(label)), label]
        others, logits = self._likely(scores, np.zeros(len(scores), bool))
        against = -rivals(spans, others, _sigmoid(0.65 * logits - 0.5))
        return np.array([own.clip(-14, 14), *against, np.log(last - first + 1), np.ones(len(own))])

    def probabilities(
        self, scores: np.ndarray, opens: np.ndarray, decoding: Mapping[str, Any]
    ) -> np.ndarray:
        spans = self._decode(scores, opens)
        sure = _sigmoid(decoding["calibration"] @ self.evidence(scores, spans))
        return self._as_targets(spans.at(sure >= decoding["min_score"]), len(scores))

    def chances(self, scores: np.ndarray) -> np.ndarray:
        return _sigmoid(scores[:, self._columns.inside])

    def doubt(self, scores: np.ndarray) -> np.ndarray:
        """A token may have several labels, so each is a question of its own."""
        return _sigmoid(-0.6 * np.abs(scores[:, self._columns.inside]).min(axis=1))
