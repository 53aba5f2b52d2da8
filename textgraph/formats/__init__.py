"""Readers and writers: files and data sets to and from ``Document``."""

from textgraph.formats.corpus import Corpus, convert, overlap, read, read_texts
from textgraph.formats.options import ReadOptions
from textgraph.formats.output import open_output
from textgraph.formats.sources import has_split
from textgraph.formats.writers import write

__all__ = [
    "Corpus",
    "ReadOptions",
    "convert",
    "has_split",
    "open_output",
    "overlap",
    "read",
    "read_texts",
    "write",
]
