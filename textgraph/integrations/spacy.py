"""``nlp.add_pipe("textgraph")``: a tagger fills ``doc.ents``, and a classifier ``doc.cats``.

spaCy imports this module for every pipeline, so it leaves the runtime until a component is made.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans

import textgraph
from textgraph.errors import TextgraphError
from textgraph.text.document import Document, Entity

_SPANS = "sc"  # the span group that spancat uses


def document_of(doc: Doc, features: bool = False) -> Document:
    """A ``Doc``'s text, tokens and entities, with an edge from each token's head if it is parsed.

    With ``features``, ``doc.tensor`` gives each token's.
    """
    sentences = doc.sents if doc.has_annotation("SENT_START") else [doc]
    tokens = [
        [(t.idx, t.idx + len(t)) for t in sentence] for sentence in sentences if len(sentence)
    ]
    entities = [Entity(e.text, e.start_char, e.end_char, e.label_) for e in doc.ents]
    document = Document(doc.text, entities, sentences=tokens)
    if doc.has_annotation("DEP"):
        document.edges = [(t.head.i, t.i, t.dep_) for t in doc if t.head.i != t.i]
    if features and doc.tensor.size:
        document.features = doc.tensor
    return document


class _NoModelError(TextgraphError, AttributeError):
    """A tok2vec component probes the others for a ``model``, even before ``from_disk``."""


class Component:
    """Entities are widened to spaCy's tokens, and give way to those that are already set.

    A nested tagger puts its outermost spans there, and all of them in ``doc.spans["sc"]``.

    A saved pipeline holds the model itself. ``options`` are those of ``textgraph.load``.
    """

    def __init__(self, source: str | None, **options: Any) -> None:
        self._source, self._options = source, options
        if not Span.has_extension("score"):
            Span.set_extension("score", default=None)
        # spacy.load calls this with the model's first place, which may be gone, before from_disk.
        if not str(source).startswith("hf://"):
            with suppress(TextgraphError):
                self.model = textgraph.load(source, **options)

    @cached_property
    def model(self) -> Any:
        try:
            return textgraph.load(self._source, **self._options)
        except TextgraphError as error:
            raise _NoModelError(*error.args) from None

    @property
    def labels(self) -> tuple[str, ...]:
        """Empty until the model is open, since spacy.load also asks for them before from_disk."""
        return tuple(self.model.labels) if "model" in vars(self) else ()

    def __call__(self, doc: Doc) -> Doc:
        return self._annotated(doc, self.model(self._input(doc)))

    def pipe(self, docs: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        docs, ahead = tee(docs)
        return map(self._annotated, docs, self.model.pipe(map(self._input, ahead)))

    def _input(self, doc: Doc) -> str | Document:
        """A model that was trained with edges gets the parse, and one with features ``tensor``."""
        schema = self.model.saved.schema
        if not schema:
            return doc.text
        if schema.edge_types and len(doc) and not doc.has_annotation("DEP"):
            raise TextgraphError("This model needs edges. Put a parser before it in the pipeline.")
        return replace(document_of(doc, features=bool(schema.means)), entities=[])

    def _annotated(self, doc: Doc, result: Document) -> Doc:
        doc.cats.update(result.scores)
        spans = []
        for entity in result.entities:
            span = doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
            if span:
                spans.append((span, entity.score))
        if self.model.task == "ner":
            free = [(s, score) for s, score in spans if not any(token.ent_type for token in s)]
            doc.ents = [*doc.ents, *filter_spans(span for span, _ in free)]
            if self.model.objective.nests:
                doc.spans[_SPANS], free = [span for span, _ in spans], spans
            for span, score in free:
                span._.score = score
        return doc

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """What ``nlp.evaluate`` reports: the scores of spaCy's own ``ner`` or ``textcat``."""
        if self.model.task == "ner":
            examples = list(examples)
            scores = get_ner_prf(examples)
            if self.model.objective.nests:
                group = {"getter": lambda doc, _: doc.spans.get(_SPANS, ()), "allow_overlap": True}
                scores |= Scorer.score_spans(examples, f"spans_{_SPANS}", **group)
            return scores
        several = not self.model.objective.exclusive
        threshold = self.model.min_score if several else None
        return Scorer.score_cats(
            examples, "cats", labels=self.model.labels, multi_label=several, threshold=threshold
        )

    def to_disk(self, path: str | Path, **_: Any) -> None:
        self.model.save(path, overwrite=True)

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        if Path(path).exists():  # if not, the pipeline only names its model
            self.model = textgraph.load(Path(path), **self._options)
        return self

    def to_bytes(self, **_: Any) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            paths = sorted(filter(Path.is_file, Path(folder).rglob("*")))
            files = [(path.relative_to(folder).parts, path.read_bytes()) for path in paths]
        return srsly.msgpack_dumps(files)

    def from_bytes(self, saved: bytes, **_: Any) -> Self:
        with tempfile.TemporaryDirectory() as folder:
            for parts, content in srsly.msgpack_loads(saved):
                path = Path(folder, *parts).resolve()
                if not path.is_relative_to(Path(folder).resolve()):
                    raise TextgraphError("These bytes are not those of a textgraph component.")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            return self.from_disk(folder)


@Language.factory(
    "textgraph",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "doc.cats", "doc.spans"],
    default_config={"model": None, "min_score": None, "threads": None, "device": "auto"},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    min_score: float | None,
    threads: int | None,
    device: str,
) -> Component:
    return Component(model, min_score=min_score, threads=threads, device=device)
