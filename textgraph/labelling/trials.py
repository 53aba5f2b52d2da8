"""Many short training runs under one progress bar, with their messages said once."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from textgraph.progress import bar
from textgraph.runtime.model import Model
from textgraph.tasks.task import Task
from textgraph.text.document import Document
from textgraph.training.api import plan_for, run_on
from textgraph.training.data.splits import with_own_dev

_COST_POWER = 0.75  # small sets get more epochs

log = logging.getLogger("textgraph")


@contextmanager
def new_warnings_only() -> Iterator[None]:
    """Keeps each of many runs from saying the same."""
    said: set[object] = set()

    def is_news(record: logging.LogRecord) -> bool:
        fresh = record.levelno >= logging.WARNING and record.msg not in said
        said.add(record.msg)
        return fresh

    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)


def _advance(progress: Any, start: float, cost: float, done: float) -> None:
    progress.update(start + done * cost - progress.n)


def trial_models(
    task: Task, given: dict[str, Any], earlier: Task | None, sets: Sequence[Sequence[Document]]
) -> Iterator[Model]:
    """The model that ``train`` would make of each set in turn."""
    costs = [sum(len(d.text) + 1 for d in documents) ** _COST_POWER for documents in sets]
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with bar(f"Training {len(sets)} models", total=sum(costs) + 1e-6, bar_format=layout) as shown:
        for documents, cost in zip(sets, costs, strict=True):
            own = type(task)(task.labels).counting(documents)
            data = with_own_dev(own, documents, given.get("seed", 0))
            run = run_on(data, plan_for(data, given, earlier))
            advance = partial(_advance, shown, shown.n, cost)
            run.learn(None, advance)
            advance(1)  # a frozen encoder takes no steps
            yield run.model()
