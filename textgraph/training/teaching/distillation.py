"""``distill``: training a fast model on a teacher's probabilities for unlabelled text."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from typing import Any

from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions, read_texts
from textgraph.runtime.classifier import Classifier
from textgraph.runtime.loading import MODELS
from textgraph.runtime.model import Model
from textgraph.runtime.tagger import Tagger
from textgraph.scoring.evaluation import annotated, read_split
from textgraph.text.document import Document
from textgraph.text.layout.passages import Tokeniser
from textgraph.training.choosing import choose, split_settings
from textgraph.training.data.examples import Source, WordTypes, gold_examples
from textgraph.training.data.splits import Data, hold_out, read_data
from textgraph.training.destination import Destination
from textgraph.training.teaching.teacher import Teacher

_MOST_GOLD_REPEATS = 10

log = logging.getLogger("textgraph")


def _documents(texts: Any, options: ReadOptions) -> Iterator[Document]:
    if isinstance(texts, str | PathLike):
        yield from read_texts(texts, options)
        return
    for text in texts:
        if isinstance(text, PathLike):
            yield from read_texts(text, options)
        elif isinstance(text, str | Document):
            yield Document(text) if isinstance(text, str) else text
        else:
            raise TextgraphError(
                f"An unlabelled text is a string, a Document or a Path: {text!r:.60}"
            )


def distill(
    teacher: Model | str | PathLike[str],
    texts: str | PathLike[str] | Iterable[str | Document | PathLike[str]],
    out: str | PathLike[str] | None = None,
    *,
    gold: Any = None,
    dev: Any = None,
    overwrite: bool = False,
    resume: bool = False,
    **settings: Any,
) -> Tagger | Classifier:
    """Train a model on what ``teacher`` says of ``texts``, and return it.

    Args:
        teacher: A textgraph model or its folder, or a Hugging Face token classifier.
        texts: A file or folder, or an iterable of strings, ``Document``s and ``Path``s.
        gold: Annotated data to train on as well.
        dev: Annotated data that chooses the checkpoint. Without it, some of ``gold`` is held
            out or, failing that, some of ``texts`` with the teacher's labels.
        out, overwrite, resume, settings: As for ``train``.
    """
    given, options = split_settings(settings)
    destination = Destination(out, overwrite, resume)
    source = Teacher(teacher, given.get("device", "auto"))
    kind = source.task.kind
    # The format named is the gold data's, where there is any.
    text_options = options if gold is None and dev is None else replace(options, format=None)
    plain = (replace(d, edges=None, features=None) for d in _documents(texts, text_options))
    unlabelled = [document for document in plain if document.text.strip()]
    if not unlabelled:
        raise TextgraphError("There are no texts for the teacher to label.")
    if gold is not None:
        data = read_data(kind, gold, dev, options, given)
        source.keep_to(data.task.labels)
        data = data._replace(task=source.task)
    elif dev is not None:
        held = annotated(source.task, read_split(dev, kind, options, "dev"), "Dev")
        data = Data(source.task, [], held, False)
    else:
        unlabelled, held = hold_out(unlabelled, source.task, given.get("seed", 0))
        data = Data(source.task, [], source.annotated(held), False)
        log.info("Dev: %d of the texts, model-labelled by the teacher.", len(data.dev))
    dev_texts = {document.text for document in data.dev}
    unlabelled = [d for d in unlabelled if d.text not in dev_texts] or unlabelled
    plan = choose(given, type(data.task), unlabelled)
    from textgraph.training.fitting import Run

    def sources(tokeniser: Tokeniser, types: WordTypes) -> list[Source]:
        """Gold passages repeat until they are ``gold_share`` of an epoch's tokens."""
        parts = [(source.examples(unlabelled, tokeniser, types), 1)]
        if data.train:
            own = gold_examples(data.task, data.train, tokeniser, types)
            share = plan.settings.optimiser.gold_share
            wanted = share / (1 - share) * len(parts[0][0].types) / max(1, len(own.types))
            parts.insert(0, (own, max(1, min(_MOST_GOLD_REPEATS, round(wanted)))))
        return [Source.of(data.task, parts)]

    about = {
        "data": f"It was trained on {len(data.train):,} annotated documents, and on "
        f"{len(unlabelled):,} texts that were model-labelled by a teacher."
    }
    bundle = destination.fit(lambda: Run(plan, data, sources, about))
    return MODELS[kind](bundle, device=plan.settings.device)
