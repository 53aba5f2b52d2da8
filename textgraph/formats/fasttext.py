"""fastText's format: a document a line, with ``__label__x`` anywhere in it."""

import re
from collections.abc import Iterator

from textgraph.formats.fields import topic_labels
from textgraph.formats.lines import Line
from textgraph.formats.notes import Place
from textgraph.formats.reading import Located, Reading
from textgraph.text.document import Document

LABEL = re.compile(r"(?<!\S)__label__(\S*)\s*")


def read_fasttext(lines: Iterator[Line], name: str, reading: Reading) -> Located:
    reading.found("fastText", "topic", Place(name))
    for number, line in lines:
        place = Place(name, "line", number)
        labels, text = LABEL.findall(line), LABEL.sub("", line).strip(" \t\r\n")
        if not reading.gold:
            yield place, Document(text, meta={"labels": labels} if labels else {})
        elif labels:
            yield place, Document(text, labels=topic_labels(labels, reading, place))
        elif text:
            raise place.error("no __label__ on this line; add one or remove the line")
