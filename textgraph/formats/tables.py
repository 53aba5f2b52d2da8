"""Rows of cells, from CSV, TSV or a workbook, to documents."""

import re
from collections.abc import Iterator

from textgraph.formats.fields import plain_name, topic_labels
from textgraph.formats.header import Row, filled, find_header
from textgraph.formats.lines import peek
from textgraph.formats.notes import Place, counted
from textgraph.formats.reading import Located, Reading
from textgraph.text.document import Document

SAMPLE_ROWS = 200


def read_table(rows: Iterator[Row], format: str, source: Place, reading: Reading) -> Located:
    """``source.unit`` is what the rows' numbers count: lines or rows."""
    reading.found(format, "topic", Place(source.source))
    head, rows = peek(rows, SAMPLE_ROWS)
    while head and not any(filled(cells) for _, cells in head):
        for _ in head:
            next(rows)
        head, rows = peek(rows, SAMPLE_ROWS)
    if not head:
        return
    sample = [row for row in head if filled(row[1])]
    header = find_header(sample, reading, source)
    names = _distinct(header.names)
    body = [cells for number, cells in sample if number > header.line]
    # Only a separator at the end of every row is harmless: in one row it may be a shifted cell.
    width = max(len(names), min(map(len, body), default=0))
    needed = max(header.text, header.label or 0) + 1
    others = [i for i in range(len(names)) if i not in (header.text, header.label)]
    listed = header.label is not None and plain_name(names[header.label]) == "labels"
    for number, cells in rows:
        place = source._replace(number=number)
        if not filled(cells):
            if number > header.line and not reading.gold and len(cells) == len(names):
                yield place, Document("", meta={names[i]: "" for i in others if header.names[i]})
            elif cells and number > header.line:
                reading.notes.count("empty row", "skipped", place)
            continue
        if number <= header.line:
            if [cell.strip() for cell in cells] != header.names:
                reading.notes.count("title row", "above the table skipped", place)
            continue
        if not needed <= len(cells) <= width or filled(cells[len(names) :]):
            raise place.error(
                f"{counted(len(cells), 'field')}, header has {len(names)}; give each row every "
                "field, and put quotes round a text that holds a separator or a line break"
            )
        meta = {
            names[i]: cells[i] for i in others if i < len(cells) and (header.names[i] or cells[i])
        }
        document = Document(cells[header.text], meta=meta)
        if header.label is None:
            yield place, document
        elif all(cells[i].strip("\ufeff ") == header.names[i] for i in (header.text, header.label)):
            reading.notes.count("repeated header", "skipped", place)
        elif not document.text.strip():
            reading.notes.count("row", "left out for having no text", place)
        else:
            document.labels = _labels(cells[header.label], listed, reading, place)
            yield place, document


def _labels(cell: str, listed: bool, reading: Reading, place: Place) -> list[str]:
    """Under the heading ``labels``, a cell with a separator in it is a list."""
    separator = re.search("[|;,]", cell) if listed else None
    if separator and not reading.options.label_separator and cell.lstrip()[0] != "[":
        what = f"split into several labels at {separator[0]!r}; --label-separator overrides"
        reading.notes.count("cell", what, place)
        return topic_labels(list(filter(str.strip, cell.split(separator[0]))), reading, place)
    return topic_labels(cell, reading, place)


def _distinct(names: list[str]) -> list[str]:
    """Names for ``meta``, where an unnamed or repeated column must not hide another."""
    seen: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name or f"column {number}"
        while name in seen:
            name = f"{name} {number}"
        seen[name] = None
    return list(seen)
