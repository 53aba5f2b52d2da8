"""The table of writers, and the format that a file's name asks for."""

import logging
from collections.abc import Collection, Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import TextIO

from textgraph.errors import TextgraphError
from textgraph.formats.lines import suffix_of
from textgraph.formats.notes import Place
from textgraph.formats.options import TaskName
from textgraph.formats.reading import InputColumns, Located
from textgraph.formats.writers.writing import Writing
from textgraph.text.document import Document

log = logging.getLogger("textgraph")

# Each format's module and function. A run imports the one that it needs.
WRITERS = {
    "jsonl": "jsonl:write_jsonl",
    "json": "jsonl:write_json",
    "conll": "conll:write_conll",
    "csv": "delimited:write_csv",
    "tsv": "delimited:write_tsv",
    "xlsx": "workbook:write_workbook",
    "parquet": "parquet:write_parquet",
    "spacy": "docbin:write_docbin",
    "doccano": "tools:write_doccano",
    "label-studio": "tools:write_label_studio",
}
EXTENSIONS = {
    **{name: name for name in ("jsonl", "json", "csv", "tsv", "xlsx", "parquet", "spacy", "html")},
    **dict.fromkeys(["conll", "iob", "iob2", "bio"], "conll"),
    **{"ndjson": "jsonl", "tab": "tsv", "htm": "html", "pq": "parquet"},
}
NOT_WRITTEN = {
    *("xls", "xlsm", "xlsb", "ods", "numbers", "doc", "docx", "odt", "rtf", "pdf", "xml", "xmi"),
    *("yml", "yaml", "toml", "ann", "conllu", "bioes", "bmes", "feather", "arrow", "orc", "avro"),
    *("pkl", "pickle", "db", "sqlite", "h5", "npy", "npz", "zip", "tar", "7z", "bz2", "xz", "zst"),
}


def format_for(path: str, formats: Collection[str]) -> str | None:
    """The one of ``formats`` that a file's extension asks for, if it asks for any format."""
    extension = suffix_of(Path(path))[1:]
    format = EXTENSIONS.get(extension)
    if format not in formats and (format or extension in NOT_WRITTEN):
        known = ", ".join(f".{name}" for name in formats if name in EXTENSIONS)
        raise Place(path).error(f"this command cannot write .{extension}; choose one of {known}")
    return format


def write(
    documents: Iterable[Document],
    stream: TextIO,
    to: str,
    task: TaskName,
    columns: InputColumns | None = None,
) -> None:
    """Write a model's results. What the format cannot hold is logged as a warning.

    ``columns`` are those that ``read_texts`` found. A binary format goes to ``stream.buffer``.
    """
    writing = Writing(task, True, columns=columns or InputColumns())
    located = ((Place("input", "document", n), d) for n, d in enumerate(documents, 1))
    write_located(located, stream, to, writing)
    for note in writing.notes.lines():
        log.warning("%s", note)


def _noting_graphs(located: Located, to: str, writing: Writing) -> Located:
    what = f"with edges or features left out: {to} cannot hold them, and --to jsonl can"
    for place, document in located:
        if document.has_graph:
            writing.notes.count("document", what, place)
        yield place, document


def write_located(located: Located, stream: TextIO, to: str, writing: Writing) -> None:
    if to not in WRITERS or (to == "conll" and not writing.annotations.have_offsets):
        raise TextgraphError(f"{writing.task} data cannot be written as {to}; use --to jsonl")
    located = located if to in ("jsonl", "json") else _noting_graphs(located, to, writing)
    resolve_name(f"textgraph.formats.writers.{WRITERS[to]}")(located, stream, writing)
