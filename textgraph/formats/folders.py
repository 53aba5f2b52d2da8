"""Folders: of splits, of brat pairs, of one folder a class, or of data files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from textgraph.formats.brat import partner, read_brat
from textgraph.formats.files import SUFFIXES, read_file
from textgraph.formats.lines import read_whole, suffix_of
from textgraph.formats.notes import Place
from textgraph.formats.reading import Located, Reading
from textgraph.text.document import Document

ROLES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation", "testa"], "dev"),
    **dict.fromkeys(["test", "testing", "testb"], "test"),
}
SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r"}
ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e|citation)(\..*)?|.*\.(conf|py|md)", re.I)


def entries(folder: Path) -> list[Path]:
    """What a file manager shows, in a fixed order."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise Place(str(folder)).error(f"cannot be read: {error.strerror}") from None
    hidden = (".", "~$")
    return [
        p for p in paths if not p.name.startswith(hidden) and p.name.lower() not in SYSTEM_FILES
    ]


def walk(paths: list[Path], above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """The files at or under these paths. A link back to a folder above is not followed."""
    for path in paths:
        if not path.is_dir():
            if path.is_file() or not path.exists():  # a broken link is reported on opening
                yield path
        elif (real := os.path.realpath(path)) not in above:
            yield from walk(entries(path), above | {real})


def splits_in(folder: Path) -> dict[str, list[Path]]:
    """The files or folders named for a split, such as ``train.csv`` or ``en-ud-dev.conllu``."""
    splits: dict[str, list[Path]] = {}
    for path in entries(folder):
        words = [path.name.lower()] if path.is_dir() else re.split(r"[\W_]+", path.name.lower())
        if role := next((ROLES[word] for word in reversed(words) if word in ROLES), None):
            splits.setdefault(role, []).append(path)
    files = [path for paths in splits.values() for path in paths if path.is_file()]
    if any(suffix_of(path) == ".ann" for path in files):
        return {}
    data = [path for path in entries(folder) if not ABOUT_THE_DATA.fullmatch(path.name)]
    if len(splits) == 1 and "train" not in splits and len(data) > sum(map(len, splits.values())):
        return {}
    # A class may be called "train" or "test"; a split has classes or annotations inside it.
    for path in (path for paths in splits.values() for path in paths if path.is_dir()):
        if not any(inner.is_dir() or suffix_of(inner) in SUFFIXES for inner in entries(path)):
            return {}
    return splits


def read_folder(folder: Path, reading: Reading) -> Located:
    inside = entries(folder)
    files = list(walk([folder]))
    if not reading.gold:
        return _texts(folder, files, reading)
    if any(suffix_of(path) == ".ann" for path in files):
        return _brat(files, reading)
    nested = [path for path in files if path.parent != folder]
    if nested and not reading.options.format and not all(suffix_of(p) in SUFFIXES for p in nested):
        return _classes(inside, reading)
    return read_files(files, reading)


def read_files(files: list[Path], reading: Reading) -> Located:
    for path in files:
        if ABOUT_THE_DATA.fullmatch(path.name):
            reading.notes.count("file", "skipped as not data", Place(str(path)))
        else:
            yield from read_file(path, reading)


def _brat(files: list[Path], reading: Reading) -> Located:
    for path in files:
        if suffix_of(path) == ".txt" and not partner(path, ".ann"):
            reading.notes.count("text", "left out for having no .ann file", Place(str(path)))
    return read_brat([path for path in files if suffix_of(path) == ".ann"], reading)


def _classes(inside: list[Path], reading: Reading) -> Located:
    for folder in inside:
        if not folder.is_dir():
            reading.notes.count("file", "left out for being in no class", Place(str(folder)))
            continue
        reading.found("class folders", "topic", Place(str(folder.parent)))
        files = list(walk([folder]))
        if not files:
            reading.notes.count("class folder", "without documents", Place(str(folder)))
        for path in files:
            place = Place(str(path))
            text = read_whole(path, reading.options.encoding)
            meta = {"id": path.relative_to(folder.parent).as_posix()}
            yield place, Document(text, labels=[reading.label(folder.name, place)], meta=meta)


def _texts(folder: Path, files: list[Path], reading: Reading) -> Located:
    """A plain file in a folder is one document."""
    for path in files:
        if suffix_of(path) == ".ann" or path.suffix == ".conf":
            continue
        name = path.relative_to(folder).as_posix()
        if reading.options.format in (None, "text") and suffix_of(path) not in SUFFIXES:
            text = read_whole(path, reading.options.encoding)
            yield Place(str(path)), Document(text, meta={"id": name})
            continue
        for place, document in read_file(path, reading):
            document.meta.setdefault("file", name)
            yield place, document
