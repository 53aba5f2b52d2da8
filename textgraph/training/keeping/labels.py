"""What a run learns from the model that it starts from, beside the new data."""

import copy
import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from scipy import sparse

from textgraph.matching.overrides import overlay
from textgraph.runtime.loading import MODELS, read_model
from textgraph.runtime.model import Model
from textgraph.runtime.saved import Saved
from textgraph.scoring.evaluation import marked_for
from textgraph.storage.folder import Bundle
from textgraph.tasks.task import Task
from textgraph.text.document import Document
from textgraph.text.layout.passages import Passage, Tokeniser, Tokens
from textgraph.text.quoting import quote_all
from textgraph.training.choosing import Plan, schedule
from textgraph.training.data.examples import Examples, Source, WordTypes, examples_of, gold_examples
from textgraph.training.data.splits import Data
from textgraph.training.keeping.rehearsal import VOCABULARY, made_up_texts
from textgraph.training.lexicons import choose_lexicon
from textgraph.training.teaching.teacher import pruned

EPOCHS = 5  # much text seen a few times keeps more than a little seen often
_REHEARSED_TOKENS = 30_000
_NEW_SHARE = 0.25

log = logging.getLogger("textgraph")


def earlier_task(given: Mapping[str, Any]) -> Task | None:
    """The task of the model whose labels the user's settings keep."""
    name = given.get("start_from", "auto")
    if name in ("auto", "none") or not given.get("keep_labels", True):
        return None
    start = Saved(read_model(name))
    return None if start.is_base else start.task


class Keeper:
    """Keeps the labels of ``start`` that the data never uses.

    Those that it ``learned`` are rehearsed, and those that it ``matched`` are carried over.
    """

    def __init__(self, data: Data, plan: Plan, start: Saved) -> None:
        self._data, self._plan, self._start, task = data, plan, start, data.task
        self.used = {label for document in data.train for label in task.labels_of(document)}
        places = zip(task.labels, task.places_in(start.task), strict=True)
        self._renamed = {start.task.labels[place]: label for label, place in places if place >= 0}
        self.learned = [label for label in self._renamed.values() if label not in self.used]
        taught = {label.casefold() for label in self.used}
        matchers = start.bundle.config.get("matchers", ())
        self.matched = [label for label in matchers if label.casefold() not in taught]
        if self.learned or self.matched:
            log.info(
                "Keeping the labels that the data never uses (keep_labels=false drops them): %s.",
                quote_all([*self.learned, *self.matched]),
            )

    def dev(self) -> list[Document]:
        """The dev documents, which say nothing of a kept label unless some of them use it."""
        task, dev = self._data.task, self._data.dev
        used = self.used.union(*map(task.labels_of, dev))
        return marked_for(dev, used, [*self.learned, *self.matched])

    def carried(self) -> dict[str, Any]:
        """What the new model's config takes over. Dev data may still tune the decoding."""
        config, carried = self._start.bundle.config, dict[str, Any]()
        if self.learned and config["task"] == self._data.task.name:
            carried["decoding"] = dict(config["decoding"])
        if self.matched:
            firm = {*config.get("over_matchers", ()), *self.used - {*self._renamed.values()}}
            carried |= {"matchers": self.matched, "over_matchers": sorted(firm)}
        return carried

    @cached_property
    def _model(self) -> Model:
        """The network alone, with the labels spelled as the new task spells them."""
        config, files = self._start.bundle
        labels = [self._renamed.get(label, label) for label in config["labels"]]
        bundle = Bundle(config | {"labels": labels, "matchers": []}, files)
        return MODELS[config["kind"]](bundle, device=self._plan.settings.device)

    def source(self, tokeniser: Tokeniser, types: WordTypes) -> Source:
        """The data with the kept labels filled in, and the rehearsal."""
        task, documents = self._data.task, self._data.train
        guesses = self._model.pipe(replace(d, entities=[]) for d in documents)
        own = gold_examples(task, [*map(self._completed, documents, guesses)], tokeniser, types)
        # The data is shown at least as often in all as it would be alone.
        settings, tokens = self._plan.settings, max(1, len(own.types))
        alone = replace(settings, optimiser=replace(settings.optimiser, epochs=None))
        times = math.ceil((schedule(alone, tokens, task).optimiser.epochs or 1) / EPOCHS)
        if self._plan.schema:
            log.warning("No text with its own graph can be made up, so kept labels may get worse.")
            return Source.of(task, [(own, times)])
        rehearsal = self._rehearsal(max(_REHEARSED_TOKENS, times * tokens // 2), tokeniser, types)
        times = max(times, round(_NEW_SHARE * len(rehearsal.types) / tokens))
        times = 1 if settings.optimiser.frozen else times  # there, a repeat is a weight
        source = Source.of(task, [(own, times), (rehearsal, 1)])
        return replace(source, rehearsed=len(rehearsal.sizes))

    def _completed(self, document: Document, guess: Document) -> Document:
        if self._data.task.is_complete(document):
            return document
        open_ = {*self.learned}.difference(document.marked or ())
        entities = overlay(document.entities, [e for e in guess.entities if e.label in open_])
        labels = document.labels + [label for label in guess.labels if label in open_]
        return replace(document, entities=entities, labels=labels)

    def _rehearsal(self, tokens: int, tokeniser: Tokeniser, types: WordTypes) -> Examples:
        """Made-up texts with the start's probabilities. They say nothing of the new labels."""
        task, model, plan = self._data.task, self._model, self._plan
        lexicon: Any = self._start.lexicon or choose_lexicon("auto", plan.english, "cpu")
        words = lexicon.commonest(VOCABULARY)
        texts = made_up_texts(model, words, self._data.train, tokens, plan.settings.seed)
        teacher = copy.copy(model)
        teacher.decoding = {**model.decoding, **model.objective.unbiased}

        def targets(passages: Sequence[Passage], tokens: Tokens) -> sparse.csr_array:
            probabilities = teacher.probabilities(passages, tokens)
            return pruned(task.from_teacher(model.objective, probabilities, tokens))

        examples = examples_of(task, [*map(Document, texts)], tokeniser, types, targets)
        examples.marked[:] = [label in model.labels for label in task.labels]
        return examples
