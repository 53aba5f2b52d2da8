"""Training settings and their presets."""

import difflib
import math
import os
import typing
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from textgraph.errors import TextgraphError
from textgraph.formats.options import Task

# The transformer that "auto" stands for, by whether the text is English.
ENCODERS = {True: "google-bert/bert-base-cased", False: "FacebookAI/xlm-roberta-base"}


@dataclass(frozen=True)
class Config:
    """Every setting of a run, as in ``docs/settings.md``. ``None`` is chosen from the data."""

    task: Task = "ner"
    preset: Literal["fast", "default", "accurate"] = "default"
    start_from: str | None = None

    lexicon: str = "auto"
    affixes: bool = True
    spelling_width: int = 48
    word_width: int = 192
    transformer: str = "none"
    transformer_depth: int | None = None
    fine_tune: bool = False

    directed: bool = True
    same_word: bool = True
    encoder: Literal["gin", "fixed-point"] = "gin"
    width: int = 80
    layers: int = 3
    long_range_layers: int = 1
    aggregation: Literal["sum", "mean", "max"] = "sum"
    mlp: bool = True
    learn_eps: bool = False
    sage: bool = False
    state_width: int = 48
    free_transition: bool = False
    tolerance: float = 0.01
    readout: Literal["scaled", "sum"] = "scaled"
    linear_term: bool = True
    wl_rounds: int = 0

    epochs: int | None = None
    batch_tokens: int | None = None
    learning_rate: float = 4e-3
    fine_tune_rate: float = 3e-5
    weight_decay: float = 0.1
    dropout: float = 0.2
    word_dropout: float = 0.12
    spelling_dropout: float = 0.5
    recase: float = 0.08
    crf: float = 0.9
    gold_share: float = 0.2
    quantise: bool = True
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        for name, kind in _KINDS.items():
            _check(name, getattr(self, name), kind)
        if self.fine_tune and self.transformer == "none":
            raise TextgraphError("fine_tune needs a transformer: give --transformer NAME.")


_KINDS = typing.get_type_hints(Config)
_SHARES = {"dropout", "word_dropout", "spelling_dropout", "recase", "crf", "gold_share"}
_MAY_BE_ZERO = _SHARES | {"layers", "long_range_layers", "wl_rounds", "weight_decay", "seed"}

_SPELLING_ALONE = {"task": "ner", "preset": "default", "lexicon": "none", "transformer": "none"}
_CHARACTER_TOPICS = {"task": "topic", "nodes": "characters"}
# Later entries win. An entry applies where all of its conditions hold.
_PRESETS: list[tuple[dict[str, str], dict[str, Any]]] = [
    ({"preset": "accurate"}, {"transformer": "auto", "transformer_depth": 8}),
    # With no knowledge of words, a tagger must lean on case, context and repetitions.
    (_SPELLING_ALONE, {"width": 128, "long_range_layers": 2, "spelling_width": 64}),
    (_SPELLING_ALONE, {"word_dropout": 0.25, "recase": 0.0}),
    ({"task": "ner", "preset": "fast"}, {"width": 64, "layers": 2, "word_width": 96}),
    ({"task": "ner", "encoder": "fixed-point"}, {"layers": 2}),
    ({"task": "topic"}, {"same_word": False, "affixes": False, "spelling_width": 24}),
    ({"task": "topic"}, {"width": 64, "layers": 1, "word_width": 96}),
    ({"task": "topic"}, {"dropout": 0.3, "word_dropout": 0.15, "recase": 0.0}),
    # Nodes that are single characters say little alone, and there are too few kinds to overfit.
    (_CHARACTER_TOPICS, {"width": 96, "layers": 2, "dropout": 0.15, "word_dropout": 0.05}),
    ({"task": "topic", "preset": "fast"}, {"lexicon": "none"}),
    ({"task": "topic", "preset": "fast"}, {"width": 16, "layers": 0, "word_width": 16}),
]
# Beside a transformer's cost, a wider network is free.
_WITH_TRANSFORMER: dict[str, dict[str, Any]] = {
    "ner": {"width": 192, "layers": 2, "long_range_layers": 2, "learning_rate": 2e-3, "crf": 0.0},
    "topic": {"width": 128, "learning_rate": 2e-3},
}


def _check(name: str, value: Any, kind: Any) -> None:
    options = typing.get_args(kind) or (kind,)
    if typing.get_origin(kind) is Literal:
        if value not in options:
            raise TextgraphError(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    elif type(value) not in options and not (type(value) is int and float in options):
        wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        raise TextgraphError(f"{name} must be {wanted[options[0]]}, not {value!r}.")
    elif type(value) in (int, float):
        if not (0 < value < math.inf or (value == 0 and name in _MAY_BE_ZERO)):
            least = "0 or more" if name in _MAY_BE_ZERO else "more than 0"
            raise TextgraphError(f"{name} must be {least}, not {value}.")
        if name in _SHARES and value > 0.95:
            raise TextgraphError(f"{name} is a share from 0 to 0.95, not {value}.")


def make_config(settings: Mapping[str, Any], characters: bool = False) -> Config:
    """A preset's config with ``settings`` over it. Unknown keys are refused.

    ``characters`` says that the text is in a script whose tokens are single characters.
    """
    given = {}
    for key, value in settings.items():
        if key not in _KINDS:
            close = difflib.get_close_matches(key, _KINDS, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(_KINDS)}."
            raise TextgraphError(f"There is no setting {key!r}. {hint}")
        if value is not None:
            given[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    facts = asdict(Config()) | given | {"nodes": "characters" if characters else "words"}
    preset: dict[str, Any] = {}
    for conditions, values in _PRESETS:
        if all(facts[key] == is_ for key, is_ in conditions.items()):
            preset |= values
    config = Config(**preset | given)
    if config.transformer == "none":
        return config
    return Config(**preset | _WITH_TRANSFORMER[config.task] | given)


def schedule(config: Config, tokens: int) -> tuple[int, int]:
    """The epochs and the tokens a step for an epoch of ``tokens``: small sets get more passes."""
    passes = 310 if config.task == "ner" else 180
    if config.transformer != "none":
        passes = passes * (3 if config.fine_tune else 6) // 10
    epochs = max(2, min(60, round(passes / tokens**0.25)))
    batch_tokens = round(min(16_000, max(200, 3 * tokens**0.5)))
    return config.epochs or epochs, config.batch_tokens or batch_tokens
