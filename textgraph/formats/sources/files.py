"""Opens a file, and hands it to the reader of its format."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from textgraph.formats.lines import Line, decode, name_of, open_bytes
from textgraph.formats.notes import Place
from textgraph.formats.reading import Contents, Reading
from textgraph.formats.tools.unsupported import refuse_bytes

Detector = Callable[[Iterator[Line], Path, Reading], tuple[str, Iterator[Line]]]

# Each format's module and function. A run imports the one that it needs.
OF_LINES = {
    "conll": "columns.conll:read_columns",
    "webanno": "columns.webanno:read_webanno",
    "json": "tools.recognition:read_json",
    "jsonl": "tools.recognition:read_json",
    "csv": "tables.delimited:read_csv",
    "tsv": "tables.delimited:read_tsv",
    "fasttext": "tools.fasttext:read_fasttext",
    "pubtator": "tools.pubtator:read_pubtator",
    "rasa": "tools.rasa:read_rasa",
    "lines": "sources.plain:read_lines",
    "text": "sources.plain:read_text",
}
OF_BYTES = {
    "xlsx": "tables.workbook:read_workbook",
    "parquet": "sources.datasets:read_parquet",
    "spacy": "tools.docbin:read_docbin",
}
SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet", b"\x78\x9c": "spacy"}


@contextmanager
def open_file(path: Path, detect: Detector, reading: Reading) -> Iterator[Contents]:
    """``detect`` names the format of a file of text, unless the options do."""
    name, format = name_of(path), reading.options.format
    with open_bytes(path) as stream:
        if format is None:
            start = stream.peek(32)
            refuse_bytes(start, Place(name))
            format = next((f for sign, f in SIGNATURES.items() if start.startswith(sign)), None)
        if format in OF_BYTES:
            # These are read from their end, which a pipe or gzip cannot do cheaply.
            direct = isinstance(stream, io.BufferedReader) and stream.seekable()
            source = stream if direct else io.BytesIO(stream.read())
            yield _reader(OF_BYTES[format])(source, name, reading)
            return
        lines = decode(stream, name, reading.options.encoding)
        if format is None:
            format, lines = detect(lines, path, reading)
        yield _reader(OF_LINES[format])(lines, name, reading)


def _reader(path: str) -> Any:
    return resolve_name(f"textgraph.formats.{path}")
