"""Opening a model: the shipped tagger, a folder, or a repository on the Hugging Face Hub."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from textgraph.errors import TextgraphError
from textgraph.matching.overrides import MatchOptions
from textgraph.runtime.classifier import Classifier
from textgraph.runtime.model import check_min_score
from textgraph.runtime.saved import BASE
from textgraph.runtime.tagger import Tagger
from textgraph.storage.folder import Bundle, read_bundle
from textgraph.storage.shipped import DATA, read_shipped

SHIPPED = {
    "english": DATA / "tagger",
    "english-fine": DATA / "fine-tagger",
    "english-base": DATA / "base",
    "multilingual-base": DATA / "multilingual-base",
    "topic-base": DATA / "topic-base",
}
MODELS: dict[str, type[Tagger] | type[Classifier]] = {"ner": Tagger, "topic": Classifier}
_KINDS = [*MODELS, BASE]


def read_model(name: str | PathLike[str] | None, revision: str | None = None) -> Bundle:
    """The files of a model or a base, named as for ``load``, in the current format."""
    name = "english" if name is None else name
    if revision and not str(name).startswith("hf://"):
        raise TextgraphError(f"A revision is for hf:// models, and {name} is not one.")
    if isinstance(name, str) and name in SHIPPED:
        bundle = read_shipped(SHIPPED[name], _KINDS)
    else:
        bundle = read_bundle(folder_of(name, revision), _KINDS)
    if bundle.config["format_version"] == 1:
        from textgraph.runtime.format1 import converted

        return converted(bundle)
    return bundle


def folder_of(name: str | PathLike[str], revision: str | None = None, fetch: bool = True) -> Path:
    """Where a model lies. Without ``fetch``, one from the Hub must be in the cache."""
    if not str(name).startswith("hf://"):
        return Path(name).expanduser()
    from huggingface_hub import snapshot_download

    repository, _, pinned = str(name).removeprefix("hf://").partition("@")
    try:
        revision = revision or pinned or None
        folder = snapshot_download(repository, revision=revision, local_files_only=not fetch)
    except Exception as error:  # the hub's errors have no common base
        reason = str(error).strip().partition("\n")[0]
        raise TextgraphError(f"Could not fetch {name}: {reason}") from error
    return Path(folder)


def load(
    name: str | PathLike[str] | None = None,
    *,
    revision: str | None = None,
    threads: int | None = None,
    device: str = "auto",
    min_score: float | None = None,
    labels: Sequence[str] | str | None = None,
    names: Mapping[str, str] | str | PathLike[str] | None = None,
    patterns: Mapping[str, Any] | str | PathLike[str] | None = None,
    ignore_case: bool = False,
) -> Tagger | Classifier:
    """Open a model as a ``Tagger`` or a ``Classifier``.

    Args:
        name: A folder or ``hf://owner/name``. By default, the English tagger in the package.
        revision: The branch, tag or commit of an ``hf://`` model.
        threads: How many threads ``pipe`` uses. By default one a core, up to four.
        device: Where the model's transformer runs, if it has one.
        min_score: Leave out entities or labels that score less than this.
        labels: The labels that a tagger keeps. They may name any built-in matcher, such as IBAN.
        names: Known names and their labels, or a file of them. The label ``O`` removes an entity.
        patterns: Labels, each with a regular expression or a list of them; or a file of them.
        ignore_case: Match known names in any letter case.
    """
    check_min_score(min_score)
    bundle = read_model(name, revision)
    if bundle.config["kind"] not in MODELS:
        raise TextgraphError(f"{name} is a base, which predicts nothing. Give it to --start-from.")
    kind = MODELS[bundle.config["kind"]]
    if issubclass(kind, Tagger):
        matching = MatchOptions.of(names, patterns, ignore_case, labels)
        return kind(bundle, threads, device, min_score, matching)
    if names or patterns or labels:
        raise TextgraphError(
            f"Known names, patterns and labels are for a tagger, and {name} classifies topics."
        )
    return kind(bundle, threads, device, min_score)
