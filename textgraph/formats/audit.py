"""What is worth knowing about labelled data before training on it."""

from collections import Counter
from dataclasses import dataclass

from textgraph.formats.corpus import Corpus, fingerprint
from textgraph.formats.notes import Notes, Place
from textgraph.text.document import Document
from textgraph.text.layout.sentences import split_sentences
from textgraph.text.quoting import quote
from textgraph.text.reach import Reach, reach_of
from textgraph.text.rules import RULES

EXAMPLES = 5


@dataclass
class Audit:
    """``reach`` is how many spans a model could find. A conflict is one text labelled two ways."""

    sentences: int
    tokens: int
    longest: int
    reach: Reach
    duplicates: int
    conflicts: int
    findings: list[str]


def audit(corpus: Corpus) -> Audit:
    notes, reach = Notes(), reach_of(corpus.documents)
    _note_unreachable(corpus, reach, notes)
    counts: Counter[str] = Counter()
    longest = 0
    seen: dict[str, dict[frozenset, int]] = {}
    for index, (place, document) in enumerate(zip(corpus.places, corpus.documents, strict=True)):
        sentences = document.sentences
        sentences = split_sentences(document.text) if sentences is None else sentences
        tokens = sum(map(len, sentences))
        counts.update(sentences=len(sentences), tokens=tokens)
        longest = max(longest, tokens)
        labellings = seen.setdefault(fingerprint(document), {})
        labelling = _labelling(document)
        if labelling in labellings:
            counts["duplicates"] += 1
            notes.count("duplicate", "of an earlier document, kept", place)
        elif labellings:
            counts["conflicts"] += 1
            notes.count("conflict", "with the same text labelled another way", place)
            if counts["conflicts"] <= EXAMPLES:
                other = next(iter(labellings.values()))
                notes.remark(
                    place,
                    f"{quote(document.text)} is labelled in two ways: {_shown(document)} here, "
                    f"{_shown(corpus.documents[other])} at {corpus.places[other]}",
                )
        labellings.setdefault(labelling, index)
    return Audit(
        sentences=counts["sentences"],
        tokens=counts["tokens"],
        longest=longest,
        reach=reach,
        duplicates=counts["duplicates"],
        conflicts=counts["conflicts"],
        findings=notes.lines(),
    )


def _note_unreachable(corpus: Corpus, reach: Reach, notes: Notes) -> None:
    if reach.rules != RULES:
        message = "spans end inside words, so a model trained on this cuts text more finely"
        notes.remark(Place(corpus.name), message)
    located = zip(corpus.places, corpus.documents, strict=True)
    spans = [(place, d.text, entity) for place, d in located for entity in d.entities]
    for number, (place, text, entity) in enumerate(map(spans.__getitem__, reach.unreachable)):
        notes.count("span", "out of reach, still counted in scores", place)
        if number < EXAMPLES:
            around = text[max(entity.start - 15, 0) : entity.end + 15]
            notes.remark(place, f"{quote(entity.text)} cuts a token in {quote(around)}")


def _labelling(document: Document) -> frozenset:
    """The labels, in a form that white space does not change."""
    mentions = Counter(("".join(e.text.split()), e.label) for e in document.entities)
    return frozenset([*document.labels, *mentions.items()])


def _shown(document: Document) -> str:
    return quote(document.labels or [(entity.text, entity.label) for entity in document.entities])
