"""Annotated documents made from others, with their entities kept."""

import random
from collections.abc import Sequence

from textgraph.text.document import Document, Entity
from textgraph.text.layout.sentences import split_sentences

_FEWEST_NAMES = 300
_LISTED_SHARE = 0.08
_SEPARATORS = ("\n", "\n", "\t", "\n\n")


def sentence_documents(document: Document) -> list[Document]:
    """A document's sentences as documents. Two stay together where an entity spans them."""
    if document.has_graph:
        return [document]
    parts: list[Document] = []
    entities = document.entities[::-1]
    start = reach = 0
    for sentence in filter(None, document.sentences or split_sentences(document.text)):
        if sentence[0][0] >= reach:
            start = sentence[0][0]
            parts.append(
                Document("", sentences=[] if document.sentences else None, marked=document.marked)
            )
        part, end = parts[-1], sentence[-1][1]
        while entities and entities[-1].start < end:
            entity = entities.pop()
            part.entities.append(
                entity._replace(start=entity.start - start, end=entity.end - start)
            )
            reach = max(reach, entity.end)
        part.text = document.text[start : max(end, reach)]
        if part.sentences is not None:
            part.sentences.append([(a - start, b - start) for a, b in sentence])
    return parts


def lists_of_names(documents: Sequence[Document]) -> list[Document]:
    """Some of the entities alone on their lines or in cells, which corpora of prose never show."""
    names: list[list[Entity]] = []  # each with those that it holds
    for document in documents:
        end = 0
        for entity in document.entities:
            if entity.start >= end:
                names.append([])
                end = entity.end
            names[-1].append(entity)
    if len(names) < _FEWEST_NAMES:
        return []
    draws = random.Random(0)
    names = draws.sample(names, round(_LISTED_SHARE * len(names)))
    lists = []
    while names:
        listed, separator = Document(""), draws.choice(_SEPARATORS)
        for _ in range(min(draws.randint(1, 5), len(names))):
            name = names.pop()
            shift = len(listed.text) - name[0].start
            listed.entities += [
                Entity(e.text, e.start + shift, e.end + shift, e.label) for e in name
            ]
            listed.text += name[0].text + separator
        lists.append(listed)
    return lists
