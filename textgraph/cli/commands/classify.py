"""Give texts their topics."""

import argparse

from textgraph.cli.predicting import FORMATS, add_prediction_options, open_model, write_results


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="DIR")
    add_prediction_options(parser, FORMATS)


def run(args: argparse.Namespace) -> None:
    classifier = open_model(args, "topic", min_score=args.min_score)
    write_results(args, classifier, classifier.pipe)
