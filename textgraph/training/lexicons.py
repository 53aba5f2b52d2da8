"""Lexicons by name: building, saving and caching them, and choosing one for a training text."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.features.lexicon.table import SHIPPED, Lexicon
from textgraph.features.lexicon.word_vectors import read_word_vectors
from textgraph.features.transformer.record import torch_device
from textgraph.storage.cache import cache_folder
from textgraph.storage.folder import Bundle, read_bundle
from textgraph.storage.writing import check_destination, write_bundle
from textgraph.text.normal import normal_form

_COMMON_WORDS = 20_000

log = logging.getLogger("textgraph")


def open_lexicon(folder: Path) -> Lexicon:
    return Lexicon(read_bundle(folder, ["lexicon"]).files)


def make_lexicon(
    encoders: Sequence[str],
    texts: Iterable[str],
    out: str | PathLike[str],
    *,
    words: int = 60_000,
    contexts: int = 0,
    width: int = 256,
    bits: int = 4,
    device: str = "auto",
    overwrite: bool = False,
    credit: str = "",
) -> Lexicon:
    """Distil Hugging Face ``encoders`` over ``texts`` and save the lexicon as the folder ``out``.

    Each of the ``words`` commonest words is encoded alone and in ``contexts`` of its sentences or
    more. ``credit`` is added to the folder's card.
    """
    if min(words, contexts, width - 1) < 0 or bits not in (2, 4, 8):
        raise TextgraphError(
            "words and contexts must be 0 or more, width 1 or more, bits 2, 4 or 8."
        )
    check_destination(Path(out), overwrite)
    from textgraph.features.lexicon.building import build_lexicon
    from textgraph.features.transformer.contextual import Transformer

    opened = [Transformer(name, device=torch_device(device)) for name in encoders]
    lexicon = build_lexicon(opened, texts, words, contexts, width, bits)
    save_lexicon(lexicon, Path(out), overwrite, credit)
    return lexicon


def save_lexicon(lexicon: Lexicon, out: Path, overwrite: bool, credit: str) -> None:
    about = lexicon.about
    rows = f"{about['words']:,} words" if about["words"] else "Word pieces"
    card = (
        f"# A textgraph lexicon\n\n{rows}, each with {about['width']} numbers of "
        f"{about['bits']} bits. Distilled from:\n\n"
        + "".join(f"- `{source}`\n" for source in about["sources"])
        + f"\n{credit}"
    )
    write_bundle(Bundle({"kind": "lexicon"}, dict(lexicon.files)), card, out, overwrite)


def is_english(words: Sequence[str], counts: np.ndarray) -> bool:
    """Whether half of the words are common English, or nearly all the long ones are known.

    The second is the mark of names and jargon. Case counts for nothing, nor do short words in ASCII
    letters: the English lexicon has the commonest words of many languages.
    """
    tally: Counter[str] = Counter()
    for index in np.argsort(-counts, kind="stable")[:50_000].tolist():
        word = normal_form(words[index]).lower()
        if (word.isalpha() and len(word) > 3) or (word[:1].isalpha() and not word.isascii()):
            tally[word] += int(counts[index])
    english = open_lexicon(SHIPPED["english"])
    common = tally.keys() & map(str.lower, english.commonest(_COMMON_WORDS))
    if sum(tally[word] for word in common) >= 0.5 * tally.total():
        return True
    long = [word for word in tally if len(word) > 6 or not word.isascii()]
    uses = np.array([tally[word] for word in long])
    return bool(uses[english.find(long) >= 0].sum() > 0.75 * (uses.sum() + 1))


def announce_download(encoder: str, reason: str) -> None:
    from textgraph.features.transformer.pretrained import download_size

    size = download_size(encoder)
    if size != 0:
        amount = "size unknown" if size is None else f"{size / 1e6:,.0f} MB"
        log.warning("%s Downloading %s (%s) from Hugging Face, once.", reason, encoder, amount)


def _cached_lexicon(encoder: str, device: str) -> Lexicon:
    folder = cache_folder("lexicons", encoder)
    if folder.exists():
        return open_lexicon(folder)
    announce_download(encoder, "The lexicon needs it.")
    log.info("Building a lexicon from %s in %s", encoder, folder)
    try:
        return make_lexicon([encoder], [], folder, words=0, device=device, overwrite=True)
    except TextgraphError as error:
        cause = str(error).splitlines()[0]
        raise TextgraphError(
            f"{cause}\nTo train without a lexicon, pass --lexicon none."
        ) from error


def choose_lexicon(name: str, english: bool, device: str) -> Lexicon | None:
    """The lexicon that the ``lexicon`` setting names."""
    path = Path(name).expanduser()
    if name == "none":
        return None
    if name == "auto":
        name = "english" if english else "multilingual"
    if name in SHIPPED:
        return open_lexicon(SHIPPED[name])
    if path.is_file():
        return read_word_vectors(path)
    if (path / "about.json").exists() or (path / "vectors.safetensors").exists():
        return open_lexicon(path)
    return _cached_lexicon(str(path) if path.is_dir() else name, device)
