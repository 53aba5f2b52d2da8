"""Convert labelled data to JSONL or CoNLL."""

import argparse
import logging

from textgraph.cli.reading import add_data_arguments, add_reading_options, reading_options
from textgraph.formats import convert, open_output


def configure(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--to", choices=["jsonl", "conll"], required=True, help="the format to write"
    )
    parser.add_argument(
        "--output", metavar="FILE", help="where to write (default: standard output)"
    )
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    options = reading_options(args)
    with open_output(args.output, inputs=[args.data]) as output:
        notes = convert(args.data, output, args.to, args.task, options)
    for note in notes:
        logging.getLogger("textgraph").warning("%s", note)
