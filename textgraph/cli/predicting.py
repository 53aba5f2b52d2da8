"""What ``tag`` and ``classify`` share: opening a model, reading texts and writing results."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import textgraph
from textgraph.cli.reading import add_reading_options, reading_options
from textgraph.errors import TextgraphError

_COMMAND_FOR = {"ner": "tag", "topic": "classify"}


def add_prediction_options(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    add = parser.add_argument
    add("texts", metavar="TEXT", nargs="*", help="without any, --input or standard input is read")
    add("--input", metavar="FILE", help="text with a document a line, JSONL or CSV; - is stdin")
    add("--output", metavar="FILE", help="default: standard output")
    add("--to", choices=formats, help="default: by --output's extension, else pretty or jsonl")
    add("--min-score", type=float, metavar="P", help="leave out results that score less than this")
    add("--threads", type=int, metavar="N", help="default: one a core, up to four")
    add("--device", default="auto", help="where the model's transformer runs")
    add_reading_options(parser)
    parser.set_defaults(formats=formats)


def _format(args: argparse.Namespace) -> str:
    """Files and pipes of many texts get JSONL, and a person at a terminal the readable form."""
    if args.output:
        extension = Path(args.output.lower().removesuffix(".gz")).suffix[1:]
        return extension if extension in args.formats else "jsonl"
    return "pretty" if args.texts or sys.stdout.isatty() else "jsonl"


def predict(args: argparse.Namespace, task: str, **loading: Any) -> None:
    from textgraph.formats import open_output, read_texts, write

    if args.texts and args.input:
        raise TextgraphError("Give texts or --input, not both.")
    model = textgraph.load(
        args.model, threads=args.threads, device=args.device, min_score=args.min_score, **loading
    )
    if model.task != task:
        raise TextgraphError(
            f"{args.model} is a {model.task} model. Use `textgraph {_COMMAND_FOR[model.task]}`."
        )
    source = args.input or "-"
    texts = args.texts or read_texts(source, reading_options(args))
    typed = source == "-" and not args.texts and sys.stdin.isatty()
    results = map(model, texts) if typed else model.pipe(texts)
    to = args.to or _format(args)
    with open_output(args.output, inputs=[] if args.texts else [source]) as stream:
        if to == "pretty":
            from textgraph.report.terminal import write_pretty

            write_pretty(results, stream, task)
        elif to == "html":
            from textgraph.report.documents import write_html

            write_html(results, stream, task)
        else:
            write(results, stream, to, model.task)
