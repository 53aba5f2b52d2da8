"""Documents to spaCy's ``.spacy`` format."""

import re
from itertools import pairwise
from typing import Any, TextIO

from textgraph.formats.json_values import json_line
from textgraph.formats.notes import Place
from textgraph.formats.reading import Located
from textgraph.formats.tools.docbin import FIELDS_KEY, SPANS_KEY, import_spacy
from textgraph.formats.writers.rows import as_text
from textgraph.formats.writers.writing import Writing, binary, marked_field
from textgraph.text.document import Document
from textgraph.text.layout.sentences import split_sentences
from textgraph.text.nesting import first_overlap


def write_docbin(located: Located, stream: TextIO, writing: Writing) -> None:
    output, spacy = binary(stream, "A .spacy file"), import_spacy(Place("the output"))
    documents = [document for _, document in located]
    labels = sorted({label for document in documents for label in document.labels})
    vocab, docs = spacy.vocab.Vocab(), spacy.tokens.DocBin(store_user_data=True)
    nested = any(first_overlap(document.entities) for document in documents)
    if nested:
        what = f"doc.ents cannot hold nested spans, so all are in doc.spans[{SPANS_KEY!r}]"
        writing.notes.remark(Place("the output"), what)
    for document in documents:
        doc = _tokenised(spacy, vocab, document)
        spans = [doc.char_span(e.start, e.end, e.label) for e in document.entities]
        if nested:
            doc.spans[SPANS_KEY] = spans
        elif writing.annotations.have_offsets:
            doc.ents = spans
        else:  # a class that is left out is one that nobody looked for
            looked_for = labels if document.marked is None else sorted(document.marked)
            doc.cats = {label: float(label in document.labels) for label in looked_for}
        if fields := document.meta | marked_field(document):
            doc.user_data[FIELDS_KEY] = json_line(fields)
        docs.add(doc)
    output.write(docs.to_bytes())


def _tokenised(spacy: Any, vocab: Any, document: Document) -> Any:
    """A Doc's tokens spell its text: white space other than one space is a token of its own."""
    text = as_text(document.text)
    sentences = split_sentences(text) if document.sentences is None else document.sentences
    edges = {0, len(text), *(edge for tokens in sentences for token in tokens for edge in token)}
    starts, ends = {e.start for e in document.entities}, {e.end for e in document.entities}
    edges |= starts | ends | {found.end() for found in re.finditer(r"(?<=\S) (?=\s)", text)}
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted(edges)):
        is_gap = text[start:end] == " " and start not in starts and end not in ends
        if is_gap and words and not spaces[-1]:
            spaces[-1] = True
        else:
            words.append(text[start:end])
            spaces.append(False)
    return spacy.tokens.Doc(vocab, words=words, spaces=spaces)
