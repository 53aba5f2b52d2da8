"""Find the entities in texts."""

import argparse
from pathlib import Path
from typing import Any

from textgraph.cli.predicting import FORMATS, add_prediction_options, open_model, write_results
from textgraph.errors import TextgraphError


def add_tagger_options(parser: argparse.ArgumentParser, labels: str) -> None:
    add = parser.add_argument
    add("--model", metavar="DIR", help="english (the default), english-fine, a folder or hf://...")
    add("--labels", metavar="A,B,...", help=labels)
    add("--names", metavar="FILE", help="a text,label table that overrides the model")
    add("--ignore-case", action="store_true", help="match --names in any letter case")
    add(
        "--patterns",
        metavar="FILE",
        help="regular expressions: TOML or JSON from label to pattern, or a pattern,label table",
    )


def matching_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {"labels": args.labels, "ignore_case": args.ignore_case}
    if args.names or args.patterns:
        from textgraph.matching.files import read_names, read_patterns

        for key, read in ("names", read_names), ("patterns", read_patterns):
            if path := getattr(args, key):
                options[key] = read(path, _encoding(Path(path).expanduser(), args.encoding))
    return options


def _encoding(path: Path, given: str | None) -> str:
    """``--encoding`` is the texts' too, and the two files need not have been saved alike."""
    try:
        if path.is_file() and path.suffix.lower() not in (".xlsx", ".parquet", ".gz"):
            return "utf-8" if "\0" not in path.read_text("utf-8") else given or "utf-8"
    except UnicodeDecodeError:
        if given is None:
            raise TextgraphError(
                f"{path} is not UTF-8. Save it as UTF-8, or give --encoding (such as cp1252) if "
                "any --input has that encoding too."
            ) from None
    return given or "utf-8"


def configure(parser: argparse.ArgumentParser) -> None:
    add_tagger_options(parser, labels="keep only these labels")
    add_prediction_options(parser, [*FORMATS, "conll"])


def run(args: argparse.Namespace) -> None:
    tagger = open_model(args, "ner", min_score=args.min_score, **matching_options(args))
    write_results(args, tagger, tagger.pipe, [args.names, args.patterns])
