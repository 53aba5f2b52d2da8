"""``train``: from annotated data to a model."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, overload

from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions
from textgraph.runtime.classifier import Classifier
from textgraph.runtime.loading import MODELS
from textgraph.runtime.tagger import Tagger
from textgraph.tasks import tasks_of
from textgraph.tasks.task import Task
from textgraph.text.layout.passages import Tokeniser
from textgraph.training.choosing import Plan, choose, split_settings
from textgraph.training.data.examples import Source, WordTypes, gold_examples
from textgraph.training.data.splits import Data, read_data
from textgraph.training.destination import Destination
from textgraph.training.keeping.labels import EPOCHS, Keeper, earlier_task

if TYPE_CHECKING:
    from textgraph.training.fitting import Run

Folder = str | PathLike[str] | None


@overload
def train(task: Literal["ner"], data: Any, out: Folder = None, **options: Any) -> Tagger: ...
@overload
def train(task: Literal["topic"], data: Any, out: Folder = None, **options: Any) -> Classifier: ...
@overload
def train(task: str, data: Any, out: Folder = None, **options: Any) -> Tagger | Classifier: ...
def train(
    task: str,
    data: Any,
    out: Folder = None,
    *,
    dev: Any = None,
    overwrite: bool = False,
    resume: bool = False,
    **settings: Any,
) -> Tagger | Classifier:
    """Train a model for ``task`` (``"ner"`` or ``"topic"``) and return it.

    Args:
        data, dev: A file, a folder, ``hf://datasets/owner/name``, a ``Dataset``, ``DatasetDict``
            or ``DataFrame``, or a list of ``Document``s or of (text, label) pairs. Without
            ``dev``, the source's own validation split is used, or a tenth of enough data.
        out: The folder to save it as. Without one, call ``save`` on the result.
        overwrite: Replace a model that ``out`` already holds.
        resume: Continue an interrupted run with the same data and settings.
        settings: Fields of ``Settings``, such as ``preset`` and ``epochs``, and of ``ReadOptions``.
            ``encoder`` may be a function that builds a PyG module, given the nodes' width.
    """
    tasks_of(task)
    given, options = training_settings(settings)
    destination = Destination(out, overwrite, resume)
    earlier = earlier_task(given)
    splits = read_data(task, data, dev, options, given, earlier)
    plan = plan_for(splits, given, earlier)
    named = [column for column in options.text_columns if isinstance(column, str)]
    bundle = destination.fit(lambda: run_on(splits, plan, named if len(named) > 1 else ()))
    return MODELS[task](bundle, device=plan.settings.device)


def training_settings(settings: Mapping[str, Any]) -> tuple[dict[str, Any], ReadOptions]:
    """``split_settings``, for a run with no teacher."""
    given, options = split_settings(settings)
    if "gold_share" in given:
        raise TextgraphError("gold_share would do nothing: it needs a teacher, as in distill.")
    return given, options


def plan_for(splits: Data, given: dict[str, Any], earlier: Task | None) -> Plan:
    """The plan for annotated data, with the task's own defaults if it keeps ``earlier`` labels."""
    task = splits.task
    places = zip(task.labels, task.places_in(earlier), strict=True)
    keeps = any(place >= 0 and not task.examples[label] for label, place in places)
    return choose(
        given, type(task), splits.train, {"epochs": EPOCHS, **task.keeping} if keeps else {}
    )


def run_on(splits: Data, plan: Plan, columns: Sequence[str] = ()) -> "Run":
    """The run that learns annotated data, whose text was joined from ``columns``."""
    from textgraph.training.fitting import Run

    start, keeper = plan.start, None
    about: dict[str, Any] = {"data": f"It was trained on {len(splits.train):,} documents."}
    about["examples"] = dict(sorted(splits.task.examples.items()))
    if start and not start.is_base and plan.settings.keep_labels:
        keeper = Keeper(splits, plan, start)
        splits = splits._replace(dev=keeper.dev())

    def sources(tokeniser: Tokeniser, types: WordTypes) -> list[Source]:
        if keeper and keeper.learned:
            return [keeper.source(tokeniser, types)]
        examples = gold_examples(splits.task, splits.train, tokeniser, types)
        return [Source.of(splits.task, [(examples, 1)])]

    run = Run(plan, splits, sources, about)
    run.carried = (keeper.carried() if keeper else {}) | {"text_columns": columns}
    return run
