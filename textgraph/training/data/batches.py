"""Examples as batches of tensors: packed with no padding, and with noise when training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from textgraph.features.lexicon.table import Lexicon
from textgraph.features.spelling import SHAPE
from textgraph.graphs.segments import ranges
from textgraph.graphs.word_graph import graph_arrays, word_keys
from textgraph.runtime.saved import Saved
from textgraph.settings import Settings
from textgraph.tasks.task import Targets
from textgraph.text.layout.gaps import EDGE
from textgraph.text.layout.passages import Tokeniser
from textgraph.training.data.examples import Source, WordTypes
from textgraph.training.data.typist import Typist
from textgraph.training.data.vocabulary import Vocabulary

# The share of passages whose same-word edges stay inside sentences, as they do for a user who
# tags one sentence at a time, and of short ones whose edges reach each other, as in a document.
_SENTENCES_ALONE, _SENTENCES_TOGETHER, _SHORT = 0.3, 0.3, 60
# The share of plain nodes that pass the gate, so that a lower threshold meets nothing new.
_LET_THROUGH = 0.03
_RECONSTRUCTED = 0.15  # of the words that were not dropped


class Batch(NamedTuple):
    """``spelling`` and ``lexicon`` have a row a word type, and ``types`` a row a node.

    ``needed`` marks the nodes that must pass a gate. ``asked`` are the nodes whose ``hidden``
    lexicon vectors are to be reconstructed.
    """

    spelling: Tensor
    lexicon: Tensor
    types: Tensor
    context: Tensor
    blocks: list[list[str]]
    graph: dict[str, Tensor]
    targets: Targets
    needed: Tensor | None
    asked: Tensor
    hidden: Tensor


class Batcher:
    """Holds the features of every word type, and makes batches from them."""

    def __init__(
        self,
        settings: Settings,
        sources: Sequence[Source],
        types: WordTypes,
        tokeniser: Tokeniser,
        lexicon: Lexicon | None,
        start: Saved | None,
        device: torch.device,
    ) -> None:
        self.settings, self.device, self._tokeniser = settings, device, tokeniser
        counts = np.bincount(np.concatenate([source.examples.types for source in sources]))
        known = list(types) if settings.optimiser.recase else []
        self._lower = np.array([types[word.lower()] for word in known])
        self._upper = np.array([types[word.upper()] for word in known])
        self.words = list(types)
        forms = list(map(tokeniser.normal_form, self.words))
        self.keys = word_keys(forms)
        self.vocabulary = Vocabulary(forms, counts, settings.features, start)
        self._typist = Typist(forms, settings.optimiser.retype) if settings.network.layout else None
        vectors = np.zeros((len(forms), lexicon.width if lexicon else 0), np.float16)
        for at in range(0, len(forms), 5_000):
            vectors[at : at + 5_000] = lexicon(forms[at : at + 5_000]) if lexicon else 0
        self._has_vector = np.asarray(vectors.view(np.uint16).any(axis=1))
        self._lexicon = torch.from_numpy(vectors).to(device)

    def blocks(self, types: np.ndarray, sizes: np.ndarray) -> list[list[str]]:
        """The words of passages, as a transformer takes them."""
        return self._tokeniser.blocks([self.words[number] for number in types.tolist()], sizes)

    def __call__(
        self, source: Source, passages: np.ndarray, noise: np.random.Generator | None = None
    ) -> Batch:
        settings, task, examples = self.settings, source.task, source.examples
        pooled = bool(task and task.pooled)
        sizes = examples.sizes[passages]
        tokens = ranges(examples.firsts[passages], sizes)
        owners = np.arange(len(sizes)).repeat(sizes)
        types, gaps, scope = examples.types[tokens], examples.gaps[tokens], owners
        wanted = examples.targets[passages if pooled else tokens].toarray()
        plain = task.background(wanted) if task and not pooled else np.ones(len(tokens), bool)
        given = examples.given and examples.given.of_passages(tokens)
        if noise:
            types = self._recased(types, sizes, noise)
            draw = noise.random(len(sizes))
            together = (draw > 1 - _SENTENCES_TOGETHER) & (sizes < _SHORT) & (not pooled)
            scopes = [len(sizes) + (gaps == EDGE).cumsum(), -1]
            scope = np.select([(draw < _SENTENCES_ALONE)[owners], together[owners]], scopes, owners)
        if noise and self._typist:
            respaced = examples.respaced[passages]
            spare = None if pooled else plain & (given.degree == 0) if given else plain
            kept, gaps = self._typist(types, gaps, sizes, respaced, spare, noise)
            given = given and given.only(kept)
            tokens, owners, types, scope, plain = (
                array[kept] for array in (tokens, owners, types, scope, plain)
            )
            sizes, wanted = np.bincount(owners), wanted if pooled else wanted[kept]
        graph = graph_arrays(self.keys[types], gaps, sizes, settings.network, scope)
        distinct, numbers = np.unique(types, return_inverse=True)
        spelling = self.vocabulary.rows[distinct]
        lexicon = whole = self._lexicon.index_select(0, self._tensor(distinct)).float()
        needed, asked = None, numbers[:0]
        if noise:
            # Words that keep only their shape teach the network to read context, and words that
            # keep only their vector teach it to treat unseen words as it treats known ones.
            optimiser, draw = settings.optimiser, noise.random(len(distinct))
            unspelled = optimiser.spelling_dropout * self._has_vector[distinct]
            spelling[draw < optimiser.word_dropout + unspelled, SHAPE + 1 :] = 0
            dropped, luck = draw < optimiser.word_dropout, noise.random(len(types))
            lexicon = whole * self._tensor(~dropped)[:, None]
            needed = self._tensor(~plain | (luck < _LET_THROUGH))
            if optimiser.reconstruction:
                asked = (dropped[numbers] | (luck < _RECONSTRUCTED)).nonzero()[0]
        marked = examples.marked[passages]
        targets = Targets(
            self._tensor(wanted),
            None if marked.all() else self._tensor(marked if pooled else marked[owners]),
            self._tensor(gaps == EDGE),
        )
        context = examples.context
        return Batch(
            self._tensor(spelling),
            lexicon,
            self._tensor(numbers),
            self._tensor(np.zeros((len(tokens), 0), "f4") if context is None else context[tokens]),
            self.blocks(types, sizes) if settings.features.fine_tune else [],
            {
                name: self._tensor(array)
                for name, array in graph.named(settings.network, given).items()
            },
            targets,
            needed,
            self._tensor(asked),
            whole.index_select(0, self._tensor(numbers[asked])),
        )

    def _recased(
        self, types: np.ndarray, sizes: np.ndarray, noise: np.random.Generator
    ) -> np.ndarray:
        if not (share := self.settings.optimiser.recase):
            return types
        draw = noise.random(len(sizes)).repeat(sizes) / share
        return np.select([draw < 0.25, draw < 1], [self._upper[types], self._lower[types]], types)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)
