"""The options of every command that reads data."""

import argparse
from dataclasses import fields

from textgraph.formats.options import CHOICES, ReadOptions


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading options").add_argument
    add(
        "--format",
        choices=CHOICES["format"],
        type=str.lower,
        metavar="NAME",
        help="%(choices)s (default: told from the content); "
        "'lines' is a document a line, and 'text' a whole file as one",
    )
    add("--encoding", metavar="NAME", help="such as cp1252, latin-1 or utf-16 (default: utf-8)")
    add("--text-column", metavar="NAME", help="the column or field of the text: a name or a number")
    add("--label-column", metavar="NAME", help="the column or field of the labels, spans or tags")
    add("--label-names", metavar="A,B,...", help="names for integer labels or tags, from 0")
    add("--label-separator", metavar="TEXT", help="what separates several labels in one cell")
    add(
        "--offsets",
        choices=CHOICES["offsets"],
        help="what span offsets count (default: settled from the spans)",
    )
    add(
        "--overlaps",
        choices=CHOICES["overlaps"],
        help="refuse overlapping spans (default), or keep the longest",
    )
    add(
        "--annotator", metavar="WHO", help="in Label Studio exports: first, last, an id or an email"
    )
    add("--sheet", metavar="NAME", help="the sheet of an Excel workbook")
    add("--split", metavar="NAME", help="the split of a data set, or of a folder of splits")
    add("--config", metavar="NAME", help="the configuration of an hf://datasets/ data set")
    add("--revision", metavar="REF", help="the branch, tag or commit of an hf://datasets/ data set")


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    """DATA and ``--task``, for the commands that have no model or task of their own."""
    parser.add_argument(
        "data", metavar="DATA", help="a file, a folder, - or hf://datasets/OWNER/NAME"
    )
    parser.add_argument(
        "--task", choices=["ner", "topic"], help="which to read if the data has both kinds of label"
    )


def reading_options(args: argparse.Namespace) -> ReadOptions:
    given = {field.name: getattr(args, field.name) for field in fields(ReadOptions)}
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})
