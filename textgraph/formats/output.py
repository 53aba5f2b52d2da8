"""Where results go: standard output, or a file that appears whole or not at all."""

import gzip
import io
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from textgraph.formats.brat import partner
from textgraph.formats.folders import walk
from textgraph.formats.lines import suffix_of
from textgraph.formats.notes import Place

PathName = str | os.PathLike[str]


@contextmanager
def open_output(path: PathName | None, inputs: Iterable[PathName | None] = ()) -> Iterator[TextIO]:
    """A UTF-8 stream to ``path``, gzipped if it ends in .gz, or to standard output.

    It refuses to write over any of ``inputs`` or a file in them, under any name.
    """
    inputs = [source for source in inputs if source]
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            with suppress(io.UnsupportedOperation):
                _refuse_inputs(sys.stdout.fileno(), Place("standard output"), inputs)
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        yield sys.stdout
        sys.stdout.flush()
        return
    place, given = Place(str(path)), Path(os.path.expanduser(path))
    _refuse_inputs(given, place, inputs)
    # A pipe or a device such as /dev/null must be written to, and never replaced.
    in_place = os.path.exists(given) and not os.path.isfile(given)
    target = given if in_place else Path(os.path.realpath(given))
    partial = target if in_place else target.with_name(f".textgraph-{uuid.uuid4().hex}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            raw: Any = stack.enter_context(partial.open("wb"))
            if given.suffix.lower() == ".gz":
                raw = stack.enter_context(gzip.GzipFile("", "wb", 6, raw, mtime=0))
            yield stack.enter_context(io.TextIOWrapper(raw, "utf-8", "backslashreplace", ""))
        if not in_place:
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise place.error(f"cannot be written: {error.strerror or error}") from None
    finally:
        if not in_place:
            with suppress(OSError):
                partial.unlink()


def _refuse_inputs(output: Path | int, place: Place, inputs: list[PathName]) -> None:
    for source in inputs:
        path = Path(os.path.expanduser(source))
        files: list[Any] = [0] if str(source) == "-" else [path]
        if os.path.isdir(path):
            files = list(walk([path]))
        elif other := {".ann": ".txt", ".txt": ".ann"}.get(suffix_of(path)):
            files.append(partner(path, other) or path)
        for file in files if os.path.isfile(output) else []:
            if os.path.isfile(file) and os.path.samestat(os.stat(file), os.stat(output)):
                raise place.error(
                    "this is also the input, which is never overwritten; choose another"
                )
