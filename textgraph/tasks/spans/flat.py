"""Entities that do not overlap, as one BIOES tag a token."""

from __future__ import annotations

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from textgraph.tasks.spans import decoding
from textgraph.tasks.spans.decoding import Decode, Decoder, Spans, places
from textgraph.tasks.spans.pairs import uncrossed
from textgraph.tasks.task import Answer, Presets, Targets, Task, fit_near, log_loss
from textgraph.text.document import Document, Entity
from textgraph.text.nesting import inner, outermost

if TYPE_CHECKING:
    from scipy import sparse
    from torch import Tensor, nn

    from textgraph.nn.encoder import Encoding
    from textgraph.text.layout.passages import Passage, Tokens
    from textgraph.text.rules import TextRules

# The weights of a span's ``evidence`` that give its probability on most corpora.
_USUAL_CALIBRATION = [0.53, 0.05, 0.9, -0.15]
_SPELLING_ALONE = {"preset": "default", "lexicon": "none", "transformer": "none"}

log = logging.getLogger("textgraph")


class FlatSpans(Task):
    name, kind, answer_name, pooled = "flat spans", "ner", "entities", False
    title, hub_tag = "entity tagger", "token-classification"
    fewest_for_dev, fewest_scored = 3_000, 50
    bases: ClassVar = {"english": "english-base", "multilingual": "multilingual-base"}
    unused: ClassVar[Sequence[str]] = (
        *("readout", "linear_term", "wl_rounds", "multi_label"),
        *("frozen", "message_width", "vector_width", "pair_weight", "boundaries"),
    )
    untuned: ClassVar[Mapping[str, Any]] = {
        "outside_bias": 0.0,
        "calibration": _USUAL_CALIBRATION,
        "min_score": 0.2,
    }
    keeping: ClassVar = {"weight_decay": 0.0, "learning_rate": 3e-4, "head_boost": 20.0}
    unbiased: ClassVar = {"outside_bias": 0.0}
    biases: ClassVar[Sequence[float]] = (0.0, -0.5, -1.0, -1.5, -2.0, -3.0)
    thresholds: ClassVar[Sequence[float]] = (0.0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
    """The biases against O, and the least scores, that dev may choose from."""
    nests: ClassVar[bool] = False
    """Whether one of its entities may lie inside another."""
    presets: ClassVar[Presets] = (
        # With no knowledge of words, a tagger must lean on case, context and repetitions.
        (_SPELLING_ALONE, {"width": 128, "spelling_width": 64}),
        (_SPELLING_ALONE, {"word_dropout": 0.25, "recase": 0.0}),
        ({"preset": "fast"}, {"layers": 2, "long_range_layers": 1}),
        ({"encoder": "fixed-point"}, {"layers": 2, "long_range_layers": 1}),
        ({"pretrained": True}, {"learning_rate": 2.5e-3, "head_boost": 3.0}),
        ({"pretrained": True}, {"averaged": 0.6, "retype": 0.8}),
        # A character says less than a word, so more is left to learn from the data.
        ({"pretrained": True, "characters": True}, {"epoch_factor": 2.4}),
        ({"contextual": True}, {"learning_rate": 2e-3, "crf": 0.0}),
    )

    @staticmethod
    def answers(document: Document) -> dict[Answer, float]:
        return {entity[1:4]: entity.score for entity in document.entities}

    def subsets(self, document: Document) -> dict[str, list[Answer]]:
        return {"inner": [entity[1:4] for entity in inner(document.entities)]}

    def text_rules(self, documents: Sequence[Document], rules: TextRules) -> TextRules:
        from textgraph.text.reach import reach_of

        reach = reach_of(documents, rules)
        if reach.rules != rules:
            log.info("Spans end inside words, so this model cuts text more finely than usual.")
        if reach.unreachable:
            log.warning("%s.", reach)
        return reach.rules

    def parts(self, documents: Sequence[Document]) -> list[Document]:
        from textgraph.tasks.spans.rearranging import sentence_documents

        return [part for document in documents for part in sentence_documents(document)]

    def made_up(self, documents: Sequence[Document]) -> list[Document]:
        from textgraph.tasks.spans.rearranging import lists_of_names

        return lists_of_names(documents)

    def targets(
        self, documents: Sequence[Document], passages: Sequence[Passage], tokens: Tokens
    ) -> sparse.csr_array:
        owners = {passage.document for passage in passages}
        entities = {index: outermost(documents[index].entities) for index in owners}
        return self._tagged(len(tokens.words), [self._token_spans(entities, passages, tokens)])

    def _tagged(self, count: int, layers: Sequence[Iterable[Any]]) -> sparse.csr_array:
        """The tags of ``count`` tokens in each layer of (first, last, label), side by side."""
        from scipy import sparse

        spans = (np.array([*layer], np.int64).reshape(-1, 3).T for layer in layers)
        tags = np.stack([decoding.tags_of(count, *own) for own in spans], axis=1)
        columns = (tags + self.class_count * np.arange(len(layers))).ravel()
        rows, shape = len(layers) * np.arange(count + 1), (count, len(layers) * self.class_count)
        return sparse.csr_array((np.ones(len(columns), "f4"), columns, rows), shape)

    def _token_spans(
        self, layer: Mapping[int, Sequence[Entity]], passages: Sequence[Passage], tokens: Tokens
    ) -> Iterator[tuple[int, int, int]]:
        """The first token, last token and label of each entity, and of each part between walls.

        ``layer`` holds entities that do not overlap, by the number of their document.
        """
        number = {label: index for index, label in enumerate(self.labels)}
        starts, ends, opens = tokens.starts.tolist(), tokens.ends.tolist(), tokens.opens.tolist()
        free = high = 0
        for passage, size in zip(passages, tokens.sizes.tolist(), strict=True):
            entities, low, high = layer[passage.document], high, high + size
            begin = bisect_right(entities, passage.offset, key=lambda entity: entity.end)
            for index in range(begin, len(entities)):
                _, start, end, label, _ = entities[index]
                if start >= passage.offset + len(passage.text):
                    break
                # A span that cuts a token is widened to it, unless the last span took that token.
                first = max(bisect_right(ends, start, low, high), free)
                after = bisect_left(starts, end, low, high)
                for token in range(first + 1, after + 1 if label in number else 0):
                    if token == after or opens[token]:
                        yield first, token - 1, number[label]
                        first = free = token

    def for_student(self, labels: Sequence[str]) -> Task:
        if extra := sorted({*self.labels} - {*labels}):
            log.info("Leaving out what the gold data does not mark: %s.", ", ".join(extra))
        return type(self)(labels)

    def from_teacher(self, teacher: Task, probabilities: np.ndarray, tokens: Tokens) -> np.ndarray:
        """The teacher's other entity types, and its inner spans, count as none."""
        import torch

        from textgraph.tasks.spans.validity import MOST_TAGS, valid_marginals

        count = self.class_count
        targets = self._relabelled(teacher, probabilities)[:, 0]
        if count > MOST_TAGS or not tokens.words:
            return targets
        # A student's CRF loss has no minimum for tags that no valid sequence could give.
        tensors = map(torch.from_numpy, (targets, tokens.opens))
        return valid_marginals(*tensors).numpy()

    def _relabelled(self, teacher: Task, probabilities: np.ndarray) -> np.ndarray:
        """``[N, layers, tags]``, in this task's labels."""
        own = {label: index for index, label in enumerate(self.labels)}
        columns = decoding.tags_for([own.get(label, -1) for label in teacher.labels])
        shape = len(probabilities), probabilities.shape[1] // len(columns), len(columns)
        layers = probabilities.reshape(shape).transpose(1, 0, 2)
        return (layers @ np.eye(self.class_count, dtype="f4")[columns]).transpose(1, 0, 2)

    @property
    def class_count(self) -> int:
        return decoding.tag_count(len(self.labels))

    def annotate(
        self,
        results: Sequence[Document],
        passages: Sequence[Passage],
        tokens: Tokens,
        logits: np.ndarray,
    ) -> None:
        from scipy.special import expit, log_softmax

        layers = logits if logits.ndim == 3 else logits[:, None]
        spans, odds = self._in_tags(log_softmax(layers, axis=2), tokens.opens)
        located = places(passages, tokens, spans, self.labels)
        for (index, start, end, label), score in zip(located, expit(odds).tolist(), strict=True):
            text = results[index].text[start:end]
            results[index].entities.append(Entity(text, start, end, label, round(score, 4)))

    def _in_tags(self, scores: np.ndarray, opens: np.ndarray) -> tuple[Spans, np.ndarray]:
        """The spans in log-probabilities ``[N, layers, tags]``, with their tags' log-odds."""
        decode, layers = Decoder(len(self.labels)), scores.transpose(1, 0, 2)
        found = [decode(layer, opens) for layer in layers]
        odds = np.concatenate([own[0] for own in map(decoding.evidence, layers, found)])
        best = odds.argsort(kind="stable")[::-1]
        distinct, firsts = np.unique(np.hstack(found)[:, best], return_index=True, axis=1)
        spans, odds = Spans(*distinct), odds[best[firsts]]
        kept = uncrossed(spans, odds)
        return spans.at(kept), odds[kept]

    def background(self, probabilities: Any) -> Any:
        return probabilities[:, 0] > 0.95

    def head(self, width: int) -> nn.Module:
        from textgraph.tasks.spans.head import TagHead

        return TagHead(width, len(self.labels))

    def loss(self, scores: Tensor, encoding: Encoding, targets: Targets, crf: float) -> Tensor:
        import torch

        from textgraph.tasks.spans.validity import MOST_TAGS, log_validity

        wanted, marked, opens = targets
        inside = 1 - wanted[:, 0]
        if marked is not None:
            # Where only some labels were looked for, O stands for O or any other label.
            unmarked = ~marked.repeat_interleave(decoding.ROLES, dim=1)
            hidden = (scores[:, 1:].exp() * unmarked).sum(dim=1, keepdim=True)
            outside = (scores[:, :1].exp() + hidden + 1e-12).log()
            scores = torch.cat([outside, scores[:, 1:].masked_fill(unmarked, -30)], dim=1)
            inside = inside.maximum(hidden.detach()[:, 0])
        total = -(scores * wanted).sum()
        if crf and scores.shape[1] <= MOST_TAGS:
            total = total + crf * log_validity(scores, opens)
        if encoding.gate is not None:
            gate_loss = torch.nn.functional.binary_cross_entropy_with_logits
            total = total + 0.5 * gate_loss(encoding.gate, inside.clamp(0, 1), reduction="sum")
        return total / len(scores)

    def decoder(self, outside_bias: float = 0.0) -> Decode:
        """Finds the spans in ``[N, tags]`` log-probabilities."""
        return Decoder(len(self.labels), outside_bias)

    def probabilities(
        self, scores: np.ndarray, opens: np.ndarray, decoding: Mapping[str, Any]
    ) -> np.ndarray:
        """What a model teaches, from its log-probabilities."""
        odds = np.exp(scores)
        odds[:, 0] *= np.exp(decoding["outside_bias"])
        return odds / odds.sum(axis=1, keepdims=True)

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """``[N, labels]``: how likely each token is to lie in an entity of each label."""
        shape = len(scores), len(self.labels), decoding.ROLES
        return np.exp(scores[:, 1:]).reshape(shape).sum(axis=2)

    def doubt(self, scores: np.ndarray) -> np.ndarray:
        """``[N]``: the chance that a token's likeliest tag is wrong."""
        return 1 - np.exp(scores.max(axis=1))

    def evidence(self, scores: np.ndarray, spans: Spans) -> np.ndarray:
        """What the spans' calibrated probabilities rest on, ``[features, spans]``."""
        return decoding.evidence(scores, spans)

    def tune(self, model: Any, dev: Sequence[Document]) -> dict[str, Any]:
        """The bias against O and the least score that give the best F1, and the calibration."""
        gold = {(index, *answer) for index, d in enumerate(dev) for answer in self.answers(d)}
        marked = self.marked(dev)
        outputs = [(group, tokens, scores) for group, tokens, _, scores in model.outputs(dev)]
        choices, usual, prior = [], self.untuned["outside_bias"], self.untuned["calibration"]
        for bias in self.biases:
            decode, features, hits = self.decoder(bias), [], []
            for passages, tokens, scores in outputs:
                spans = decode(scores, tokens.opens)
                found = list(places(passages, tokens, spans, self.labels))
                counted = marked[[place[0] for place in found], spans.label]
                features.append(self.evidence(scores, spans)[:, counted])
                hits.append(np.array([place in gold for place in found], bool)[counted])
            x, right = np.concatenate(features, axis=1), np.concatenate(hits)
            weights = fit_near(lambda w, x=x, y=right: log_loss(w @ x, y), prior)  # type: ignore[misc]
            for least in self.thresholds:
                kept = 1 / (1 + np.exp(-(weights @ x))) >= least
                f1 = 2 * right[kept].sum() / max(1, kept.sum() + len(gold))
                # For calibrated scores, half the F1 is the best threshold; dev must earn another.
                penalty = (abs(bias - usual) + 4 * abs(least - 0.45 * f1)) / (1 + len(gold))
                choice = {"outside_bias": bias, "calibration": weights, "min_score": least}
                choices.append((f1 - penalty, choice))
        return max(choices, key=lambda scored: scored[0])[1]
