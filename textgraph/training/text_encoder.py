"""A saved base or model as torch modules again, for its node states and graph vectors."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from textgraph.features.transformer.record import torch_device
from textgraph.nn.encoder import Encoder
from textgraph.runtime.loading import read_model
from textgraph.runtime.pipeline import Nodes, Pipeline
from textgraph.runtime.saved import NETWORK, Saved
from textgraph.text.document import Document, Span
from textgraph.text.layout.passages import Tokens
from textgraph.training.choosing import Plan, check_encoder
from textgraph.training.feature_sources import open_features
from textgraph.training.learner import Learner
from textgraph.training.saving.export import in_torch, torch_networks
from textgraph.training.warm_start import copy_weights


def learner_of(saved: Saved, device: str, make_module: Any = None) -> tuple[Learner, Any]:
    """The modules with their saved weights, ready to predict, and any transformer."""
    check_encoder(saved.settings, make_module)
    place = torch_device(device)
    settings, lexicon, transformer = open_features(Plan(saved.settings, saved, True), place)
    with torch.random.fork_rng([]):
        width = lexicon.width if lexicon else 0
        learner = Learner(settings, [saved.task], 1, width, transformer, saved.schema, make_module)
    copy_weights(saved, learner)
    return learner.to(place).eval(), transformer


class Encoded(NamedTuple):
    """A text's ``words`` with their ``offsets`` and ``states`` ``[N, width]``, and its ``vector``.

    That is a classifier's readout, or else the mean of the states.
    """

    words: list[str]
    offsets: list[Span]
    states: np.ndarray
    vector: np.ndarray


class _States(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        encoding = self.encoder(inputs, needed=inputs["batch"] >= 0)
        if encoding.graphs is not None:
            return encoding.nodes, encoding.graphs
        sums = encoding.nodes.new_zeros(len(inputs["sizes"]), self.encoder.width)
        sums.index_add_(0, inputs["batch"], encoding.nodes)
        return encoding.nodes, sums / inputs["sizes"].clamp(min=1)[:, None]


class TextEncoder(Pipeline):
    """The encoder of a base or a model, without its head. It needs torch."""

    def states(self, tokens: Tokens, nodes: Nodes) -> list[np.ndarray]:
        """Of a batch's nodes, and of its passages."""
        return self._network(self.inputs(tokens, nodes))

    def __call__(self, text: str | Document) -> Encoded:
        """A long text's vector is the mean of its passages', weighted by their length."""
        words: list[str] = []
        offsets: list[Span] = []
        parts = []
        document = Document(text) if isinstance(text, str) else text
        for _, tokens in self.tokeniser.batches([document], self.batch_characters):
            parts.append((*self.states(tokens, self.nodes(tokens)), tokens.sizes))
            words += tokens.words
            offsets += zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)
        states, vectors, sizes = map(np.concatenate, zip(*parts, strict=True))
        vector = np.average(vectors, axis=0, weights=sizes.clip(1)).astype("f4")
        return Encoded(words, offsets, states, vector)


def load_encoder(
    name: str | PathLike[str] = "english-base", device: str = "cpu", encoder: Any = None
) -> TextEncoder:
    """Open the encoder of a base or a model, named as for ``load``.

    ``encoder`` is the function that built a custom one.
    """
    saved = Saved(read_model(name))
    learner, transformer = learner_of(saved, device, encoder)
    networks = torch_networks(learner) | {NETWORK: in_torch(_States(learner.encoder))}
    encoder = TextEncoder(saved.bundle, device=device, networks=networks)
    encoder.transformer = transformer
    return encoder
