"""A word type's node vector, from its spelling and its lexicon vector."""

import torch
from torch import Tensor, nn

from textgraph.nn.dropout import Dropout


class WordEmbedding(nn.Module):
    """``[U, slots]`` spelling rows and ``[U, lexicon_width]`` vectors to ``[U, width]``.

    It depends on nothing but the word, so at prediction it is a table, and its ``hidden`` layer
    costs nothing for a known word.
    """

    def __init__(
        self,
        features: int,
        spelling_width: int,
        lexicon_width: int,
        hidden: int,
        width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.spelling = nn.EmbeddingBag(features, spelling_width, mode="sum", padding_idx=0)
        nn.init.normal_(self.spelling.weight[1:], std=0.05)
        self.dropout = Dropout(dropout)
        self.direct = nn.Linear(spelling_width + lexicon_width, width)
        self.deep = nn.Sequential(
            nn.Linear(spelling_width + lexicon_width, hidden),
            nn.ReLU(),
            self.dropout,
            nn.Linear(hidden, width),
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, spelling: Tensor, lexicon: Tensor) -> Tensor:
        return self.project(self.spelling(spelling), lexicon)

    def project(self, spelling: Tensor, lexicon: Tensor) -> Tensor:
        """The same, from the sum of a word's spelling vectors."""
        x = self.dropout(torch.cat([3 * spelling, lexicon], dim=1))
        return self.norm(self.direct(x) + self.deep(x))
