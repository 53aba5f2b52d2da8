"""Documents to CoNLL: a token, a tab and an IOB2 tag on each line."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise
from typing import TextIO

from textgraph.formats.columns.conll import PIECES_KEY, RECORD_KEY
from textgraph.formats.json_values import json_line
from textgraph.formats.notes import Notes, Place
from textgraph.formats.reading import Located
from textgraph.formats.writers.jsonl import words_of
from textgraph.formats.writers.writing import Writing, marked_field
from textgraph.text.document import Document, Span
from textgraph.text.joining import join
from textgraph.text.nesting import outermost
from textgraph.text.quoting import quote
from textgraph.text.schemes import to_iob2

MARKER = "-DOCSTART-"
# The longest stretches that fit in a column and are not taken for the marker
WRITABLE = re.compile(r"\ufeff*-(?=DOCSTART-)|[^ \t\r\n](?:[^\t\r\n]*[^ \t\r\n])?")


def write_conll(located: Located, stream: TextIO, writing: Writing) -> None:
    """For annotations, a comment keeps any raw text and fields that the columns cannot hold.

    Predictions have no comments, and a marker starts the output for every input.
    """
    notes, lossless, marked = writing.notes, not writing.predicted, writing.predicted
    for place, document in located:
        sentences, words, tags = _tagged_tokens(document, notes, place)
        marked |= len(sentences) > 1
        lines = [f"{MARKER}\tO\n\n"] if marked else []
        if lossless:
            record = dict(document.meta)
            plain = "\n".join(join(words[start:end])[0] for start, end in sentences)
            if record.get("tokens") == words:
                del record["tokens"]
                spans = (span for sentence in document.sentences or [] for span in sentence)
                record[PIECES_KEY] = [document.text[start:end] for start, end in spans]
            if plain != document.text or not plain or plain[0] == "\ufeff":
                record["text"] = document.text
            record.update(marked_field(document))
            if record:
                lines.append(f"# {RECORD_KEY} = {json_line(record)}" + "\n" * (not sentences))
        elif document.marked is not None:
            notes.count("document", "marked for some labels only, which CoNLL cannot say", place)
        for start, end in sentences:
            lines += [f"{words[index]}\t{tags[index]}\n" for index in range(start, end)]
            lines.append("\n")
        written = "".join(lines)
        encodable = written.encode(errors="backslashreplace").decode()
        if encodable != written:
            notes.count("document", "with half a surrogate pair written as an escape", place)
        stream.write(encodable)


def _tagged_tokens(
    document: Document, notes: Notes, place: Place
) -> tuple[list[Span], list[str], list[str]]:
    """Each sentence's range among the words, the words, and their tags."""
    from textgraph.text.layout.sentences import split_sentences

    text = document.text
    given = split_sentences(text) if document.sentences is None else document.sentences
    entities = outermost(document.entities)
    for _ in document.entities[len(entities) :]:
        notes.count("inner span", "left out: CoNLL cannot hold it, and --to jsonl can", place)
    edges = sorted({edge for entity in entities for edge in (entity.start, entity.end)})
    cuts: set[int] = set()
    sentences: list[list[Span]] = []
    for sentence in given:
        sentences.append([])
        for start, end in sentence:
            inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            cuts.update(inside)
            for left, right in pairwise([start, *inside, end]):
                sentences[-1] += [piece.span() for piece in WRITABLE.finditer(text, left, right)]
    tokens = [token for sentence in sentences for token in sentence]
    unchanged = sentences == document.sentences
    if not unchanged and not cuts and document.sentences is not None:
        notes.count("document", "with tokens split, as a CoNLL line cannot hold them", place)
    words = words_of(document) if unchanged else []
    if not words or not all(WRITABLE.fullmatch(word) and MARKER not in word for word in words):
        words = [text[start:end] for start, end in tokens]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    spans = []
    for entity in entities:
        if re.search(r"[\t\r\n]", entity.label):
            raise place.error(f"CoNLL cannot hold the label {quote(entity.label)}; use --to jsonl")
        first, last = bisect_left(starts, entity.start), bisect_right(ends, entity.end)
        if first >= last:
            notes.count("span", "left out: CoNLL cannot hold a span without a token", place)
            continue
        if (starts[first], ends[last - 1]) != (entity.start, entity.end):
            notes.count("span", "narrowed: CoNLL cannot hold its invisible ends", place)
        elif cuts & {entity.start, entity.end}:
            notes.count("span", "cutting a token: CoNLL cannot hold that, so it is split", place)
        spans.append((first, last, entity.label))
    tags = to_iob2(spans, len(tokens))
    # A sentence may not end inside an entity.
    breaks = sorted({0, *accumulate(map(len, sentences))})
    breaks = [at for at in breaks if at == len(tags) or not tags[at].startswith("I-")]
    return list(pairwise(breaks)), words, tags
