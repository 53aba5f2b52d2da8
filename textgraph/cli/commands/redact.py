"""Hide people, addresses and numbers in texts."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from textgraph.cli.commands.tag import add_tagger_options, matching_options
from textgraph.cli.predicting import FORMATS, add_prediction_options, open_model, write_results
from textgraph.text.document import Document

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".log", ".eml")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_tagger_options(parser, "what to hide (default: people, EMAIL, PHONE, CARD, IBAN and IP)")
    add(
        "--style",
        choices=["label", "mask", "numbered"],
        default="label",
        help="write [PER] (default), a star for each character, or [PER_1]",
    )
    add("--columns", metavar="A,B,...", help="further columns or fields to redact")
    add_prediction_options(
        parser, ["text", *FORMATS], min_score="hide the words that are at least this likely (0.05)"
    )


def run(args: argparse.Namespace) -> None:
    from textgraph.formats import InputColumns
    from textgraph.formats.lines import peek, suffix_of
    from textgraph.redaction.redactor import Redactor

    others = [name.strip() for name in args.columns.split(",")] if args.columns else []
    options = {"style": args.style, "min_score": args.min_score, "columns": others}
    tagger = open_model(args, "ner")
    redactor = Redactor(tagger, **options, **matching_options(args))
    if args.output and args.output != "-":
        as_text = suffix_of(Path(args.output)) in _TEXT_SUFFIXES
    else:
        as_text = args.texts or sys.stdout.isatty()
    args.to = args.to or ("text" if as_text else None)
    typed = args.input in (None, "-") and not args.texts and sys.stdin.isatty()
    apart, columns = bool(args.texts or args.format or typed), InputColumns()
    is_text_file = args.input and suffix_of(Path(args.input)) in _TEXT_SUFFIXES
    if args.to == "text" and is_text_file and not args.text_column:
        args.format = args.format or "lines"  # all of it comes back, whatever it looks like

    def pipe(texts: Iterable[Any]) -> Iterator[Document]:
        head, texts = peek(iter(texts), 1)
        for name in others:
            columns.types.pop(name, None)  # a column of numbers will hold text
        if apart or others or columns.names or any(d.meta or d.sentences for d in head):
            return redactor.pipe(texts)
        return redactor.lines(document.text for document in texts)

    write_results(args, tagger, pipe, [args.names, args.patterns], columns, streaming=apart)
    if args.to != "text":
        redactor.other_fields.report()
