"""What can be learned. A task knows its targets, head, loss, decoding and score."""

from collections.abc import Sequence

from textgraph.errors import TextgraphError
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.spans.nested import NestedSpans
from textgraph.tasks.task import Task
from textgraph.tasks.topics.one_topic import OneTopic
from textgraph.tasks.topics.sentence_vectors import SentenceVectors
from textgraph.tasks.topics.several_topics import SeveralTopics
from textgraph.text.document import Document

# Of the tasks of one kind, the first that suits the data is chosen.
TASKS: dict[str, type[Task]] = {
    task.name: task for task in (NestedSpans, FlatSpans, SentenceVectors, SeveralTopics, OneTopic)
}


def tasks_of(kind: str) -> list[type[Task]]:
    """The tasks that users call ``kind``."""
    if not (tasks := [task for task in TASKS.values() if task.kind == kind]):
        kinds = ", ".join(dict.fromkeys(task.kind for task in TASKS.values()))
        raise TextgraphError(f"task must be one of {kinds}, not {kind!r}.")
    return tasks


def task_for(
    kind: str,
    documents: Sequence[Document],
    multi_label: bool | None = None,
    earlier: Task | None = None,
) -> Task:
    """The task of this ``kind`` that annotated ``documents`` pose.

    It keeps those labels of an ``earlier`` task that they never use, and can still give them.
    """
    tasks = tasks_of(kind)
    task = next(t for t in tasks if t.suits(documents, multi_label))
    if earlier is None or earlier.kind != kind:
        return task.of(documents)
    used = {label.casefold() for document in documents for label in task.labels_of(document)}
    kept = [label for label in earlier.labels if label.casefold() not in used]
    if kept and multi_label is None:
        task = min(task, type(earlier), key=tasks.index)
    return task.of(documents, kept)
