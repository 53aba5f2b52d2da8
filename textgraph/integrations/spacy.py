"""``nlp.add_pipe("textgraph")``: a tagger fills ``doc.ents``, and a classifier ``doc.cats``.

spaCy imports this module for every pipeline, so it leaves the runtime until a component is made.
"""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

import textgraph
from textgraph.text.document import Document


class Component:
    """Entities are widened to spaCy's tokens, and give way to those that are already set."""

    def __init__(self, model: str | Path | None, min_score: float | None) -> None:
        self.model = textgraph.load(model, min_score=min_score)
        if not Span.has_extension("score"):
            Span.set_extension("score", default=None)

    def __call__(self, doc: Doc) -> Doc:
        return self._annotated(doc, self.model(doc.text))

    def pipe(self, docs: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        docs, ahead = tee(docs)
        return map(self._annotated, docs, self.model.pipe(doc.text for doc in ahead))

    def _annotated(self, doc: Doc, result: Document) -> Doc:
        doc.cats.update(result.scores)
        spans = []
        for entity in result.entities:
            span = doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
            if span and not any(token.ent_type for token in span):
                span._.score = entity.score
                spans.append(span)
        if self.model.task == "ner":
            doc.ents = [*doc.ents, *filter_spans(spans)]
        return doc


@Language.factory("textgraph", default_config={"model": None, "min_score": None})
def make_component(
    nlp: Language, name: str, model: str | None, min_score: float | None
) -> Component:
    return Component(model, min_score)
