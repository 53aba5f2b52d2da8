"""The settings of a run and of a saved model, as in ``docs/settings.md``.

They are grouped here, and flat for users: every name is unique.
"""

import math
import os
import typing
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from textgraph.errors import TextgraphError

CUSTOM = "custom"  # the encoder that a function of the user's builds


@dataclass(frozen=True)
class FeatureSettings:
    """What a node is told about its word."""

    lexicon: str = "auto"
    affixes: bool = True
    spelling_width: int = 48
    word_width: int = 256
    transformer: str = "none"
    transformer_depth: int | None = None
    fine_tune: bool = False


@dataclass(frozen=True)
class NetworkSettings:
    """The graph's edges and the encoder on it. ``None`` is chosen from the data."""

    directed: bool = True
    skip_edges: bool = True
    sentence_mean: bool = True
    same_word: bool = True
    layout: bool = True
    encoder: Literal["gin", "fixed-point", "custom"] = "gin"
    width: int = 96
    message_width: int = 0
    layers: int = 4
    long_range_layers: int = 2
    gate: bool | None = None
    aggregation: Literal["sum", "mean", "max"] = "sum"
    mlp: bool = True
    learn_eps: bool = False
    sage: bool = False
    state_width: int = 48
    free_transition: bool = False
    tolerance: float = 0.01
    readout: Literal["scaled", "sum", "context"] = "scaled"
    vector_width: int = 0
    linear_term: bool = True
    wl_rounds: int = 0
    pair_weight: float = 0.5
    boundaries: bool = False

    @property
    def sentence_vectors(self) -> bool:
        """Whether the readout is a sentence encoder's vector, or has learned to be."""
        return bool(self.vector_width) or self.readout == "context"


@dataclass(frozen=True)
class OptimiserSettings:
    """How the weights are fitted. ``None`` is chosen from the data."""

    frozen: bool = False
    epochs: int | None = None
    epoch_factor: float = 1.0
    batch_tokens: int | None = None
    learning_rate: float = 4e-3
    averaged: float = 0.0
    head_boost: float = 1.0
    fine_tune_rate: float = 3e-5
    weight_decay: float = 0.1
    dropout: float = 0.2
    word_dropout: float = 0.12
    spelling_dropout: float = 0.5
    recase: float = 0.08
    retype: float = 0.6
    crf: float = 0.9
    reconstruction: float = 0.0
    gold_share: float = 0.2
    quantise: bool = True


@dataclass(frozen=True)
class Settings:
    """Every setting of a run."""

    preset: Literal["fast", "default", "accurate"] = "default"
    start_from: str = "auto"
    keep_labels: bool = True
    multi_label: bool | None = None
    seed: int = 0
    device: str = "auto"
    features: FeatureSettings = FeatureSettings()
    network: NetworkSettings = NetworkSettings()
    optimiser: OptimiserSettings = OptimiserSettings()

    @classmethod
    def of(cls, flat: Mapping[str, Any]) -> "Settings":
        """The defaults, with values that have been ``checked`` over them."""

        def own(kind: Any) -> dict[str, Any]:
            return {field.name: flat[field.name] for field in fields(kind) if field.name in flat}

        return cls(**own(cls), **{name: kind(**own(kind)) for name, kind in _GROUPS.items()})

    def flat(self) -> dict[str, Any]:
        """The inverse of ``of``."""
        parts = (self, *(getattr(self, name) for name in _GROUPS))
        return {key: value for part in parts for key, value in vars(part).items() if key in KINDS}


_GROUPS = {"features": FeatureSettings, "network": NetworkSettings, "optimiser": OptimiserSettings}
KINDS: dict[str, Any] = {
    field.name: field.type
    for kind in (Settings, *_GROUPS.values())
    for field in fields(kind)
    if field.name not in _GROUPS
}
_SHARES = {"dropout", "word_dropout", "spelling_dropout", "recase", "retype", "crf", "gold_share"}
_SHARES |= {"averaged"}
_MAY_BE_ZERO = _SHARES | {"layers", "long_range_layers", "wl_rounds", "weight_decay", "seed"}
_MAY_BE_ZERO |= {"reconstruction", "message_width", "vector_width"}


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Users' flat settings without those that are ``None``. Unknown keys are refused."""
    given = {}
    for key, value in settings.items():
        if key not in KINDS:
            import difflib

            close = difflib.get_close_matches(key, KINDS, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(KINDS)}."
            raise TextgraphError(f"There is no setting {key!r}. {hint}")
        if value is not None:
            given[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
            if not (key == "encoder" and callable(value)):
                _check(key, given[key], KINDS[key])
    return given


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
