"""Contextual word vectors from a Hugging Face encoder."""

from os import PathLike
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional

from textgraph.errors import TextgraphError
from textgraph.features.checkpoint import Checkpoint, download_size, quiet
from textgraph.features.windows import Batch, Blocks, batch_windows

__all__ = ["Transformer", "download_size"]

DEFAULT_LAYERS = 7


class Transformer(torch.nn.Module):
    """A word's vector is the mean of its pieces' hidden states over `layers`.

    `layers` is an inclusive range in which 0 is the embeddings; the default is the top seven.
    Layers above it are not loaded. A block is the words of a document, or of a part of one.
    """

    def __init__(
        self,
        name_or_folder: str | PathLike[str],
        *,
        revision: str | None = None,
        layers: tuple[int, int] | None = None,
        device: str | torch.device = "cpu",
    ) -> None:
        super().__init__()
        self._checkpoint = checkpoint = Checkpoint(str(name_or_folder), revision)
        self.name, self.revision = checkpoint.name, checkpoint.revision
        self.pieces, self.tokenizer = checkpoint.pieces, checkpoint.pieces.tokenizer
        config = checkpoint.config
        depth = config.num_hidden_layers
        low, high = layers or (max(1, depth - DEFAULT_LAYERS + 1), depth)
        if not 0 <= low <= high <= depth:
            raise TextgraphError(
                f"{self.name} has no layers {low} to {high}: choose a range within 0 to {depth}."
            )
        self.layers = (low, high)
        self.width: int = config.hidden_size
        config.num_hidden_layers = max(1, high)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]
        self.model = checkpoint.load(transformers.AutoModel)
        if getattr(self.model, "pooler", None) is not None:
            self.model.pooler = None
        self.to(device).eval()

    def piece_embeddings(self) -> np.ndarray:
        """The input embedding of every piece: [pieces, width]."""
        weight = self.model.get_input_embeddings().weight
        return weight[: self.tokenizer.get_vocab_size()].numpy(force=True).copy()

    def forward(self, blocks: Blocks) -> Tensor:
        """Differentiable vectors, [total words, width], with dropout when training."""
        device = self.model.device
        vectors = torch.zeros(sum(map(len, blocks)), self.width, device=device)
        for batch in batch_windows(
            blocks, self.pieces, self._checkpoint.window, batch_size(device)
        ):
            vectors[torch.from_numpy(batch.words).to(device)] = self._pool(batch)
        return vectors

    def encode(self, blocks: Blocks) -> np.ndarray:
        """Frozen vectors, [total words, width] in float32, without dropout or gradients."""
        device = self.model.device
        vectors = np.empty((sum(map(len, blocks)), self.width), np.float32)
        training = self.training
        self.eval()
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, device.type == "cuda"):
            for batch in batch_windows(
                blocks, self.pieces, self._checkpoint.window, batch_size(device)
            ):
                vectors[batch.words] = self._pool(batch).cpu().numpy()
        self.train(training)
        return vectors

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the weights and tokenizer, for `Transformer(folder, layers=self.layers)`."""
        with quiet():
            self.model.save_pretrained(folder)
            self._checkpoint.tokenizer.save_pretrained(folder)

    def _pool(self, batch: Batch) -> Tensor:
        output, mask = run_padded(self.model, batch, output_hidden_states=True)
        low, high = self.layers
        states = torch.stack(output.hidden_states[low : high + 1]).float().mean(0)[mask]
        positions, starts = (
            torch.from_numpy(a).to(mask.device) for a in (batch.positions, batch.starts)
        )
        return functional.embedding_bag(positions, states, starts, mode="mean")


def batch_size(device: torch.device) -> int:
    return 1024 if device.type == "cpu" else 32768


def run_padded(model: Any, batch: Batch, **options: bool) -> tuple[Any, Tensor]:
    mask = np.arange(batch.lengths[0]) < batch.lengths[:, None]
    ids = np.full(mask.shape, model.config.pad_token_id or 0)
    ids[mask] = batch.ids
    real = torch.from_numpy(mask).to(model.device)
    return model(torch.from_numpy(ids).to(model.device), attention_mask=real, **options), real
