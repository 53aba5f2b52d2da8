"""A run's settings and what it starts from, given the user's own, the task and the text."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions
from textgraph.graphs.given import Schema
from textgraph.runtime.loading import read_model
from textgraph.runtime.saved import Saved
from textgraph.settings import CUSTOM, NetworkSettings, OptimiserSettings, Settings, checked
from textgraph.tasks.task import Task
from textgraph.text.document import Document
from textgraph.text.joining import UNSPACED
from textgraph.text.tokens import Words
from textgraph.training.lexicons import is_english

# The settings that give a base's weights their shapes and meaning.
_FIXED_BY_BASE = (
    *("lexicon", "affixes", "spelling_width", "word_width", "width", "directed", "skip_edges"),
    *("sentence_mean", "layout", "aggregation", "mlp", "learn_eps", "sage", "message_width"),
)
_DEPTH = ("layers", "long_range_layers", "same_word")
_FIXED_BY_READOUT = (*_FIXED_BY_BASE, *_DEPTH, "encoder", "readout", "vector_width")
_FIXED_BY_MODEL = (
    *_FIXED_BY_READOUT,
    *("preset", "transformer", "transformer_depth", "gate", "state_width", "free_transition"),
    "boundaries",
)
# Whoever gives one of these wants the encoder trained, however few the examples.
_OF_TRAINING = {"fine_tune", *(field.name for field in fields(OptimiserSettings))}
_OF_TRAINING -= {"frozen", "quantise"}
_OF_NETWORK = {field.name for field in fields(NetworkSettings)}
_OF_NETWORK -= {"readout", "linear_term", "wl_rounds", "pair_weight", "boundaries"}
_SOURCES = ("lexicon", "transformer", "start_from")
_BUILT_IN = "layers long_range_layers directed skip_edges sentence_mean"
_SOLVER = "state_width free_transition tolerance"

# Settings, what they need in order to do anything, and whether they have it.
_NEEDS: list[tuple[str, str, Callable[[dict[str, Any]], Any]]] = [
    ("aggregation", "directed=false", lambda s: not s["directed"]),
    ("aggregation sage mlp learn_eps gate", "the GIN", lambda s: s["encoder"] == "gin"),
    ("readout", "the GIN", lambda s: s["encoder"] != "fixed-point"),
    (_BUILT_IN, "one of textgraph's encoders", lambda s: s["encoder"] != CUSTOM),
    (_SOLVER, "the fixed point", lambda s: s["encoder"] == "fixed-point"),
    ("long_range_layers", "same_word=true", lambda s: s["same_word"]),
    ("skip_edges", "two directed layers", lambda s: s["directed"] and s["layers"] > 1),
    ("sentence_mean", "three layers", lambda s: s["layers"] > 2),
    ("transformer_depth fine_tune", "--transformer NAME", lambda s: s["transformer"] != "none"),
    ("fine_tune_rate", "fine_tune=true", lambda s: s["fine_tune"]),
    ("spelling_dropout reconstruction", "a lexicon", lambda s: s["lexicon"] != "none"),
    ("reconstruction", "gate=false", lambda s: not s["gate"]),
    ("message_width vector_width", "the GIN", lambda s: s["encoder"] == "gin"),
    ("message_width", "a greater width", lambda s: s["message_width"] <= s["width"]),
    ("readout", "a transformer", lambda s: s["readout"] != "context" or s["transformer"] != "none"),
    (" ".join(_OF_TRAINING), "frozen=false", lambda s: not s["frozen"]),
    ("wl_rounds pair_weight boundaries", "linear_term=true", lambda s: s["linear_term"]),
    ("keep_labels", "--start-from MODEL", lambda s: s["start_from"] != "none"),
    ("epoch_factor", "epochs to be left out", lambda s: not s["epochs"]),
    ("retype", "layout=true", lambda s: s["layout"]),
]

log = logging.getLogger("textgraph")


class Plan(NamedTuple):
    """``settings``, the base or model to ``start`` from, and whether the text is ``english``.

    ``schema`` tells which of the documents' own edges and features are read, and ``make_module``
    builds a custom encoder.
    """

    settings: Settings
    start: Saved | None
    english: bool
    schema: Schema = Schema()
    make_module: Any = None


def split_settings(settings: Mapping[str, Any]) -> tuple[dict[str, Any], ReadOptions]:
    """Keyword arguments as checked training settings, and reading options."""
    reading = {field.name for field in fields(ReadOptions)}
    given = checked({key: value for key, value in settings.items() if key not in reading})
    return given, ReadOptions(**{key: settings[key] for key in reading & {*settings}})


def without_paths(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as a model records them: of a local file or folder, only its name."""
    paths = {key: Path(flat[key]).expanduser() for key in _SOURCES if key in flat}
    local = {key: path for key, path in paths.items() if path.is_absolute() or path.exists()}
    return {**flat, **{key: path.resolve().name for key, path in local.items()}}


def choose(
    given: dict[str, Any],
    task: type[Task],
    documents: Sequence[Document],
    defaults: Mapping[str, Any] = {},
) -> Plan:
    """The task's presets, then ``defaults``, what the start fixes, and the ``given`` settings."""
    make_module = given["encoder"] if callable(given.get("encoder")) else None
    given = given | {"encoder": CUSTOM} if make_module else given
    sample = "\n".join(d.text[:20_000] for d in documents[:: 1 + len(documents) // 2000])
    sample = sample if len(sample) < 400_000 else "\n".join(sample.split("\n")[::8])[:400_000]
    counts = Counter(Words(sample))
    english = is_english(list(counts), np.array([*counts.values()], np.int64))
    facts = {"characters": len(UNSPACED.findall(sample)) > len(sample) / 3, "pretrained": False}
    asked = given.keys() & (_OF_TRAINING | _OF_NETWORK) or any(d.has_graph for d in documents)
    facts["few"] = given.get("frozen", not asked and task.is_few(documents))
    afresh = _presets(task, facts, given) | given
    name, start = _start(given, task, afresh, "english" if english else "multilingual")
    usual = _presets(task, facts, given) | dict(defaults)
    if start:
        saved = start.settings.flat()
        fixed = {key: saved[key] for key in _fixed_by(start)}
        facts["few"] &= start.is_base or saved["frozen"]
        usual = _presets(task, facts | {"pretrained": True}, given | fixed)
        usual = {key: saved[key] for key in (*_DEPTH, "wl_rounds")} | usual | dict(defaults) | fixed
    settings = Settings.of(usual | given | {"start_from": name})
    _refuse_idle(given, Settings.of(usual).flat(), settings.flat(), task)
    check_encoder(settings, make_module)
    if schema := Schema.of(documents, start.schema if start else None):
        log.info("Reading the documents' own %s. The model will need them too.", schema)
    return Plan(settings, start, english, schema, make_module)


def check_encoder(settings: Settings, make_module: Any) -> None:
    """A custom encoder needs its function, since a model holds only its weights."""
    if settings.network.encoder == CUSTOM and not make_module:
        raise TextgraphError(
            "A custom encoder's code is not saved. In Python, pass the function that builds it, "
            "as encoder=make_module."
        )


def _fixed_by(start: Saved) -> Sequence[str]:
    if not start.is_base:
        return _FIXED_BY_MODEL
    return _FIXED_BY_READOUT if start.settings.network.vector_width else _FIXED_BY_BASE


def _presets(task: type[Task], facts: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    chosen: dict[str, Any] = {"transformer": "auto"} if given.get("preset") == "accurate" else {}
    facts = Settings().flat() | chosen | given | facts
    facts["contextual"] = facts["transformer"] != "none"
    facts["sentence_vectors"] = Settings.of(facts).network.sentence_vectors
    for conditions, values in task.presets:
        if all(facts[key] == value for key, value in conditions.items()):
            chosen |= values
    return chosen


def _start(
    given: dict[str, Any], task: type[Task], afresh: dict[str, Any], language: str
) -> tuple[str, Saved | None]:
    """The name of what the run starts from, and that."""
    name, lexicon = given.get("start_from", "auto"), afresh.get("lexicon", "auto")
    automatic = name == "auto"
    if automatic:
        name = task.bases.get(language if lexicon == "auto" else lexicon, "none")
        if name == "none" and task.bases and "lexicon" in given:
            log.info("Starting afresh, since no base in the package has lexicon=%s.", lexicon)
    if name == "none":
        return name, None
    start = Saved(read_model(name))
    if _fixed_by(start) != _FIXED_BY_BASE and start.task.kind != task.kind:
        raise TextgraphError(f"{name} is for the task {start.task.kind}, not {task.kind}.")
    saved, wanted = without_paths(start.settings.flat()), without_paths(given)
    for key in _fixed_by(start):
        if wanted.get(key, "auto") not in ("auto", saved[key]):
            if not automatic:
                raise TextgraphError(
                    f"What training starts from has {key}={saved[key]}, which cannot change to "
                    f"{given[key]}. Leave out one of the two settings."
                )
            log.info("Starting afresh, since the base has %s=%s.", key, saved[key])
            return "none", None
    return name, start


def _refuse_idle(
    given: dict[str, Any], usual: dict[str, Any], final: dict[str, Any], task: type[Task]
) -> None:
    changed = [key for key, value in given.items() if value != usual[key]]
    for key in changed:
        needs = [need for keys, need, has in _NEEDS if key in keys.split() and not has(final)]
        if key in task.unused or needs:
            reason = f"it needs {needs[0]}" if needs else f"the task {task.kind} does not use it"
            raise TextgraphError(f"{key}={given[key]} would do nothing: {reason}.")


def schedule(settings: Settings, tokens: int, task: Task | None) -> Settings:
    """With epochs and a batch size for an epoch of ``tokens``: small sets get more passes."""
    pooled, optimiser = bool(task and task.pooled), settings.optimiser
    passes, batch = 180.0 if pooled else 310.0, 3
    if settings.start_from != "none":
        passes, batch = 100 if pooled else 132, 4
    passes *= optimiser.epoch_factor
    if settings.features.transformer != "none":
        passes = min(passes, 90 if settings.features.fine_tune else 180)
    batch_tokens = optimiser.batch_tokens or round(min(16_000, max(200, batch * tokens**0.5)))
    epochs = optimiser.epochs or max(2, min(80, round(passes / tokens**0.25)))
    return replace(settings, optimiser=replace(optimiser, epochs=epochs, batch_tokens=batch_tokens))
