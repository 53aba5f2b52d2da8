"""Finds a table's header under any title rows, or its columns when it has no header."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from textgraph.formats.fields import LABEL_NAMES, TEXT_NAMES, matching, only
from textgraph.formats.notes import Place, quote_all
from textgraph.formats.options import ReadOptions
from textgraph.formats.reading import Reading

Row = tuple[int, list[str]]
MAX_TITLE_ROWS = 30


class Header(NamedTuple):
    """``line`` is the header's own, or 0 if there is none. ``label`` is None for bare texts."""

    line: int
    names: list[str]
    text: int
    label: int | None


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def known_names(cells: Sequence[str], options: ReadOptions) -> int:
    """How many of the text and the label column this row names."""
    names = tuple(cell[:200] for cell in cells)
    roles = (options.text_column, TEXT_NAMES), (options.label_column, LABEL_NAMES)
    return sum(
        bool(matching(names, None if _number(given) else given, ranks)) for given, ranks in roles
    )


def find_header(rows: Sequence[Row], reading: Reading, place: Place) -> Header:
    """``rows`` are the first rows that are not empty, and ``place`` has their unit."""
    options = reading.options
    # A title is narrower than the table, unless it names both columns.
    width = Counter(filled(cells) for _, cells in rows[-20:]).most_common(1)[0][0]
    top = rows[:MAX_TITLE_ROWS]
    wide = [row for row in top if filled(row[1]) >= min(width, 2)] or top
    named = [row for row in top if known_names(row[1], options) == 2]
    first_names = [row for row in wide[: 1 if reading.gold else 5] if known_names(row[1], options)]
    line, cells = (named or first_names or wide)[0]
    place = place._replace(number=line)
    names = [cell.strip() for cell in cells]
    used = [i for i in range(len(names)) if any(filled(row[i : i + 1]) for _, row in rows)]
    text = _find(names, options.text_column, TEXT_NAMES)
    label = _find(names, options.label_column, LABEL_NAMES)
    if not known_names(cells, options):
        body = [cells for number, cells in rows if number >= line and len(cells) == len(names)]
        if not text and not label and options.text_column is options.label_column is None:
            text, label = _guess_columns(body, used, reading, place)
        if all(
            _number(given) or given is None for given in (options.text_column, options.label_column)
        ):
            reading.notes.remark(place, "no header row: the data starts here")
            names, line = [f"column {i + 1}" for i in range(len(names))], line - 1
    if len(used) == 2 and len(text) + len(label) == 1:
        other = [index for index in used if index not in (*text, *label)]
        text = text or (other if options.text_column is None else [])
        label = label or (other if options.label_column is None else [])
    text_at = only(text, names, "text", place)
    label_at = only(label, names, "label", place) if reading.gold else None
    if text_at == label_at:
        raise place.error("the text and the label are the same column; choose two")
    return Header(line, names, text_at, label_at)


def _number(given: str | int | None) -> int:
    return int(str(given)) if str(given).isdecimal() and len(str(given)) < 6 else 0


def _find(names: list[str], given: str | int | None, ranks: tuple) -> list[int]:
    if number := _number(given):
        return [number - 1] if number <= len(names) else []
    return list(matching(tuple(name[:200] for name in names), given, ranks))


def _guess_columns(
    rows: list[list[str]], used: list[int], reading: Reading, place: Place
) -> tuple[list[int], list[int]]:
    """Of two unnamed columns the longer is the text, if the first row is plainly not a header."""
    if len(used) == 1 and not reading.gold:
        return used, []
    if len(used) == 2:
        sizes = {index: sum(len(row[index]) for row in rows) for index in used}
        label, text = sorted(used, key=sizes.__getitem__)
        counts = Counter(row[label].strip() for row in rows)
        recurs = counts[rows[0][label].strip()] > 1
        too_few_to_recur = len(rows) < 2 * len(counts) and len(rows) <= 20
        is_data = recurs or (too_few_to_recur and len(rows[0][text].split()) > 2)
        if is_data and sizes[text] > 1.5 * sizes[label]:
            return [text], [label]
    options = "--text-column and --label-column" if reading.gold else "--text-column"
    raise place.error(
        f"no header names a text column among {quote_all(rows[0])}; give {options}: "
        "names, or numbers from 1 if there is no header row"
    )
