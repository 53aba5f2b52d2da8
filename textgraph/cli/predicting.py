"""What the predicting commands share: opening a model, reading texts and writing results."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import textgraph
from textgraph.cli.outputs import model_folders, output_format
from textgraph.cli.reading import add_reading_options, reading_options
from textgraph.errors import TextgraphError
from textgraph.formats.options import ReadOptions
from textgraph.progress import tracked
from textgraph.text.document import Document

FORMATS = ("pretty", "jsonl", "json", "csv", "tsv", "xlsx", "parquet", "label-studio", "html")
_COMMAND_FOR = {"ner": "tag", "topic": "classify"}

Pipe = Callable[[Iterable[Any]], Iterator[Document]]


def add_prediction_options(
    parser: argparse.ArgumentParser,
    formats: Sequence[str],
    min_score: str = "leave out results that score less than this",
) -> None:
    add = parser.add_argument
    add("texts", metavar="TEXT", nargs="*", help="without any, --input or standard input is read")
    add("--input", metavar="FILE", help="a document a line, JSONL or a table; - is stdin")
    add("--output", metavar="FILE", help="default: standard output")
    add("--to", choices=formats, help="default: by --output's extension, else pretty or jsonl")
    add("--min-score", type=float, metavar="P", help=min_score)
    add("--threads", type=int, metavar="N", help="default: one a core, up to four")
    add("--device", default="auto", help="where the model's transformer runs")
    add_reading_options(parser)
    parser.set_defaults(formats=formats)


def open_model(args: argparse.Namespace, task: str, **loading: Any) -> Any:
    model = textgraph.load(args.model, threads=args.threads, device=args.device, **loading)
    if model.task != task:
        raise TextgraphError(
            f"{args.model} is a {model.task} model. Use `textgraph {_COMMAND_FOR[model.task]}`."
        )
    return model


def write_results(
    args: argparse.Namespace,
    model: Any,
    pipe: Pipe,
    also_read: Sequence[str | None] = (),
    columns: Any = None,
    streaming: bool = True,
) -> None:
    """Write what ``pipe`` makes of the texts. ``streaming`` answers piped input as it comes.

    ``also_read`` are further files that the command reads, which it must not write over.
    ``columns`` is an ``InputColumns`` to fill in.
    """
    from textgraph.formats import InputColumns, open_output

    if args.texts and args.input:
        raise TextgraphError("Give texts or --input, not both.")
    # Files and pipes of many texts get JSONL, and a person at a terminal the readable form.
    for_person = not args.output and (args.texts or sys.stdout.isatty())
    to = output_format(args, args.formats) or ("pretty" if for_person else "jsonl")
    source, columns = None if args.texts else args.input or "-", columns or InputColumns()
    with open_output(args.output, [source, *also_read, *model_folders(args.model)]) as stream:
        if source is None:
            results = pipe(args.texts)
        else:
            options = model.reading(reading_options(args))
            results = _results(pipe, source, options, columns, stream.flush if streaming else None)
        if args.input and args.input != "-" and not stream.isatty():
            results = tracked(results, "Predicting")
        write_documents(results, stream, to, model.task, columns)


def _results(
    pipe: Pipe,
    source: str,
    options: ReadOptions,
    columns: Any,
    flush: Callable[[], None] | None,
) -> Iterator[Document]:
    from textgraph.formats import read_texts
    from textgraph.formats.lines import is_pipe

    texts = read_texts(source, options, columns)
    if not (flush and is_pipe(Path(source))):
        return pipe(texts)
    from textgraph.cli.streaming import as_they_arrive

    return as_they_arrive(texts, pipe, flush)


def write_documents(
    results: Iterator[Document], stream: TextIO, to: str, task: Any, columns: Any
) -> None:
    if to == "text":
        from textgraph.report.characters import visible

        for result in results:
            text = visible(result.text) if stream.isatty() else result.text
            stream.write(text if text.endswith("\n") else f"{text}\n")
    elif to == "pretty":
        from textgraph.report.terminal import write_pretty

        write_pretty(results, stream, task)
    elif to == "html":
        from textgraph.report.documents import write_html

        write_html(results, stream, task)
    else:
        from textgraph.formats import write

        write(results, stream, to, task, columns)
