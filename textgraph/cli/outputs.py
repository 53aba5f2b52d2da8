"""Choosing an output's format, and the files that it must not replace."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from textgraph.errors import TextgraphError


def output_format(args: argparse.Namespace, formats: Sequence[str]) -> str | None:
    """What ``--to`` or the extension of ``--output`` asks for."""
    from textgraph.formats.writers import format_for

    return args.to or (format_for(args.output, formats) if args.output else None)


def model_folders(name: str | None) -> list[Path]:
    """Where the files of a loaded model lie. It may use the package's own."""
    from textgraph.runtime.loading import folder_of
    from textgraph.storage.shipped import DATA

    with suppress(TextgraphError):
        if name and (folder := folder_of(name, fetch=False)).is_dir():
            return [DATA, folder]
    return [DATA]
