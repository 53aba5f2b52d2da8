"""Contextual word vectors from a Hugging Face encoder."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from os import PathLike
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional

from textgraph.errors import TextgraphError
from textgraph.features.transformer.packed_bert import PackedBert, is_bert
from textgraph.features.transformer.padded import batch_pieces, pad, run_padded
from textgraph.features.transformer.pretrained import Pretrained, quiet
from textgraph.features.transformer.record import limit_threads_if_forked
from textgraph.features.transformer.windows import Blocks, WindowBatch, batch_windows

DEFAULT_LAYERS = 7
LAYERS_TO_A_DEPTH = 5


class Transformer(torch.nn.Module):
    """A word's vector is the mean of its pieces' hidden states over `layers`.

    `layers` is an inclusive range in which 0 is the embeddings; the default is the top seven.
    `depth` asks for the five that end there, and `most_depth` does so too but makes do with a
    shallower encoder's last. `count` asks for another number. Layers above them are not loaded.

    A block is the words of a document, or of a part of one.
    """

    def __init__(
        self,
        name_or_folder: str | PathLike[str],
        *,
        revision: str | None = None,
        layers: tuple[int, int] | None = None,
        depth: int | None = None,
        most_depth: int | None = None,
        count: int | None = None,
        device: str | torch.device = "cpu",
    ) -> None:
        super().__init__()
        self._checkpoint = checkpoint = Pretrained(str(name_or_folder), revision)
        self.name, self.revision = checkpoint.name, checkpoint.revision
        self.pieces, self.tokenizer = checkpoint.pieces, checkpoint.pieces.tokenizer
        config = checkpoint.config
        top = config.num_hidden_layers
        depth = depth or (most_depth and min(most_depth, top))
        high, count = depth or top, count or (LAYERS_TO_A_DEPTH if depth else DEFAULT_LAYERS)
        low, high = layers or (max(1, high - count + 1), high)
        if not 0 <= low <= high <= top:
            raise TextgraphError(
                f"{self.name} has no layers {low} to {high}: choose a range within 0 to {top}."
            )
        self.layers = (low, high)
        self.width: int = config.hidden_size
        config.num_hidden_layers = max(1, high)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]
        self.model = checkpoint.load(transformers.AutoModel)
        if getattr(self.model, "pooler", None) is not None:
            self.model.pooler = None
        self._lock = threading.Lock()
        self._packed: PackedBert | None = None
        self.to(device).eval()

    def piece_embeddings(self) -> np.ndarray:
        """The input embedding of every piece: [pieces, width]."""
        weight = self.model.get_input_embeddings().weight
        return weight[: self.tokenizer.get_vocab_size()].numpy(force=True).copy()

    def forward(self, blocks: Blocks) -> Tensor:
        """Differentiable vectors, [total words, width], with dropout when training."""
        device = self.model.device
        vectors = torch.zeros(sum(map(len, blocks)), self.width, device=device)
        for batch in self._batches(blocks):
            vectors[torch.from_numpy(batch.words).to(device)] = _pool(self._states(batch), batch)
        return vectors

    def encode(self, blocks: Blocks) -> np.ndarray:
        """Frozen vectors, [total words, width] in float32, without dropout or gradients.

        Beside the result, memory holds the pieces' ids and one batch. Threads may share the model.
        """
        limit_threads_if_forked()
        vectors = np.empty((sum(map(len, blocks)), self.width), np.float32)
        packed = self.model.device.type == "cpu" and is_bert(self.model.config)
        states = self._packed_states if packed else self._frozen_states
        for batch in self._batches(blocks):
            vectors[batch.words] = _pool(states(batch), batch).cpu().numpy()
        return vectors

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the weights and tokenizer, for `Transformer(folder, layers=self.layers)`."""
        with quiet():
            self.model.save_pretrained(folder)
            self._checkpoint.tokenizer.save_pretrained(folder)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_lock": None, "_packed": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({**state, "_lock": threading.Lock()})

    def _batches(self, blocks: Blocks) -> Iterator[WindowBatch]:
        budget = batch_pieces(self.model.device)
        return batch_windows(blocks, self.pieces, self._checkpoint.window, budget)

    def _states(self, batch: WindowBatch) -> Tensor:
        output, mask = run_padded(self.model, batch, output_hidden_states=True)
        low, high = self.layers
        states = [*output.hidden_states[:-1], output.last_hidden_state][low : high + 1]
        if norm := getattr(self.model, "final_norm", None):
            # ModernBERT normalises only its last state, so the others would swamp the mean.
            last = output.last_hidden_state
            states = [state if state is last else norm(state.float()) for state in states]
        return reduce(torch.add, (state.float() for state in states))[mask] / len(states)

    def _frozen_states(self, batch: WindowBatch) -> Tensor:
        with self._frozen():
            return self._states(batch)

    def _packed_states(self, batch: WindowBatch) -> Tensor:
        ids, mask = pad(self.model, batch)
        with self._frozen():
            if self._packed is None or not self._packed.matches(self.model):
                self._packed = PackedBert(self.model, self.layers)
            packed, embeddings = self._packed, self.model.embeddings(input_ids=ids)[mask]
        return torch.from_numpy(packed(embeddings.numpy(), batch.lengths))

    @contextmanager
    def _frozen(self) -> Iterator[None]:
        with (
            self._lock,
            torch.no_grad(),
            torch.autocast("cpu", enabled=False),
            ExitStack() as stack,
        ):
            if self.training:
                stack.callback(self.train)
                self.eval()
            yield


def _pool(states: Tensor, batch: WindowBatch) -> Tensor:
    """The mean of each word's pieces: [pieces, width] to [words, width]."""
    positions = torch.from_numpy(batch.positions).to(states.device)
    starts = torch.from_numpy(batch.starts).to(states.device)
    return functional.embedding_bag(positions, states, starts, mode="mean")
