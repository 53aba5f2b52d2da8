"""Tells a file's format from its content, and hands it to that format's reader."""

import io
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from textgraph.formats.brat import partner, read_brat
from textgraph.formats.column_layout import SAMPLE_LINES, find_layout, split_fields
from textgraph.formats.columns import COMMENT, RECORD_KEY, read_columns
from textgraph.formats.datasets import read_parquet
from textgraph.formats.delimited import SEPARATORS, read_delimited, sample_rows
from textgraph.formats.fasttext import LABEL, read_fasttext
from textgraph.formats.header import MAX_TITLE_ROWS, known_names
from textgraph.formats.json_values import is_json, json_records
from textgraph.formats.lines import STDIN, Line, decode, name_of, open_bytes, peek, suffix_of
from textgraph.formats.notes import Place
from textgraph.formats.options import DEFAULTS, ReadOptions
from textgraph.formats.reading import Located, Reading
from textgraph.formats.records import read_records
from textgraph.formats.workbook import read_workbook
from textgraph.text.document import Document
from textgraph.text.schemes import is_tag

log = logging.getLogger("textgraph")

SUFFIXES = {
    **dict.fromkeys([".conll", ".conllu", ".iob", ".iob2", ".bio", ".bioes", ".bmes"], "conll"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **{".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".ann": "brat"},
    **{".xlsx": "xlsx", ".parquet": "parquet"},
}
SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet", b"\xd0\xcf\x11\xe0": "xls"}
JSON_START = re.compile(r'\s*(\[\s*)*(\{\s*("|\}|$)|\[\s*("|\]|$))')


def read_file(path: Path, reading: Reading) -> Located:
    name, format = name_of(path), reading.options.format
    hint = SUFFIXES.get(suffix_of(path))
    paired = reading.gold and suffix_of(path) == ".txt" and partner(path, ".ann")
    if format == "brat" or (format is None and (hint == "brat" or paired)):
        yield from read_brat([path], reading)
        return
    with open_bytes(path) as stream:
        start = stream.peek(8)
        format = format or next(
            (f for sign, f in SIGNATURES.items() if start.startswith(sign)), None
        )
        if format == "xls":
            raise Place(name).error("an old or encrypted Excel file; save it as .xlsx or CSV")
        if format in ("xlsx", "parquet"):
            # Both are read from their end, which a pipe or gzip cannot do cheaply.
            direct = isinstance(stream, io.BufferedReader) and stream.seekable()
            reader = read_workbook if format == "xlsx" else read_parquet
            yield from reader(stream if direct else io.BytesIO(stream.read()), name, reading)
            return
        lines = decode(stream, name, reading.options.encoding)
        if format is None and not reading.gold and hint is None:
            format, lines = _format_of_texts(lines, path, reading.options)
        if format is None:
            head, lines = peek(lines, SAMPLE_LINES)
            format = _format_of(head, hint, name, reading)
        yield from _read_lines(lines, name, format, reading)


def _read_lines(lines: Iterator[Line], name: str, format: str, reading: Reading) -> Located:
    if format == "conll":
        return read_columns(lines, name, reading)
    if format in ("json", "jsonl"):
        first, records = peek(json_records(lines, name), 1)
        container = "JSON" if first and first[0][0].unit == "record" else "JSONL"
        return read_records(records, container, reading)
    if format in ("csv", "tsv"):
        return read_delimited(lines, name, format, reading)
    if format == "fasttext":
        return read_fasttext(lines, name, reading)
    if reading.gold:
        raise Place(name).error(f"--format {format} is plain text, which holds no labels")
    if format == "text":
        return iter([(Place(name), Document("".join(line for _, line in lines)))])
    return ((Place(name, "line", n), Document(line.rstrip("\r\n"))) for n, line in lines)


def _format_of(head: list[Line], hint: str | None, name: str, reading: Reading) -> str:
    lines = [line.lstrip(" ")[:10_000] for _, line in head if line.strip()]
    lines = [line for line in lines if not line.isspace()]
    if not lines:
        return "json"
    if lines[0].count("\0") > len(lines[0]) // 3:
        raise Place(name, "line", 1).error(
            "NUL bytes: this is a binary file, or text that needs --encoding utf-16-le"
        )
    if lines[0].startswith(("-DOCSTART-", f"# {RECORD_KEY}")):
        return "conll"
    first = split_fields(lines[0])
    is_row = len(first) < 12 and is_tag(first[-1]) and not is_json(lines[0])  # a token such as "[]"
    if JSON_START.match(lines[0]) and not is_row:
        return "json"
    if not (is_row and len(first) == 2) and 2 * sum(
        bool(LABEL.search(line)) for line in lines
    ) >= len(lines):
        return "fasttext"
    is_table = _has_header(lines, reading.options)
    if _is_columns(lines, hint, name) and not (is_table and reading.task == "topic"):
        return "conll"
    if is_table or hint in ("csv", "tsv"):
        return "tsv" if hint == "tsv" else "csv"
    if hint in ("conll", "json"):
        return hint
    if any(LABEL.search(line) for line in lines):
        return "fasttext"
    if reading.task == "ner" and any(len(split_fields(line)) > 1 for line in lines):
        return "conll"
    if any(all(separator in line for line in lines[:20]) for separator in SEPARATORS):
        return "csv"
    raise Place(name, "line", 1).error(
        "no labels found: this is not CoNLL columns, JSON, a table or fastText; "
        "if it is one of them, name it with --format"
    )


def _has_header(lines: list[str], options: ReadOptions) -> bool:
    top = lines[:MAX_TITLE_ROWS]
    rows = (row for separator in SEPARATORS for row in sample_rows(top, separator))
    return any(len(row) > 1 and known_names(row, options) == 2 for row in rows)


def _is_columns(lines: list[str], hint: str | None, name: str) -> bool:
    lines = [line for line in lines if "\t" in line or not COMMENT.match(line)]
    layout = find_layout(lines, DEFAULTS, Place(name))
    if layout is None:
        return False
    rows = [fields for line in lines if len(fields := split_fields(line)) == layout.width]
    # A table of sentences with the class O or I-1 is not a column of tokens.
    phrases = sum(fields[layout.token].count(" ") > 1 for fields in rows)
    body = sum(not line.startswith("#") for line in lines)
    return hint == "conll" or (2 * len(rows) >= body and 2 * phrases < len(rows))


def _format_of_texts(
    lines: Iterator[Line], path: Path, options: ReadOptions
) -> tuple[str | None, Iterator[Line]]:
    """Plain text, unless the first line can be nothing else. A pipe must not wait for more."""
    head, lines = peek(lines, 1)
    first = head[0][1] if head else ""
    if first.startswith(("-DOCSTART-", f"# {RECORD_KEY}", "# newdoc", "# sent_id =")):
        return "conll", lines
    if first.startswith("__label__"):
        return "fasttext", lines
    has_text = f'"{options.text_column or "text"}"' in first or '"tokens"' in first
    if has_text and JSON_START.match(first) and is_json(first):
        return "json", lines
    if options.text_column is not None:
        return "csv", lines
    if re.fullmatch(r"(\w+[,;\t])+text([,;\t]\w+)*\s*|text([,;\t]\w+)+\s*", first[:1000], re.I):
        name = "standard input" if path == STDIN else "this file"
        log.warning("reading %s as a document a line; if it is a table, add --format csv", name)
    return "lines", lines
