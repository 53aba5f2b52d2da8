"""A word type's node vector, from its spelling and its lexicon vector."""

from torch import Tensor, nn

from textgraph.nn.dropout import Dropout


class WordEmbedding(nn.Module):
    """``[U, slots]`` spelling rows and ``[U, lexicon_width]`` vectors to ``[U, width]``.

    It depends on nothing but the word, so at prediction it is a table and its depth is free.
    """

    def __init__(
        self, features: int, spelling_width: int, lexicon_width: int, width: int, dropout: float
    ) -> None:
        super().__init__()
        self.spelling = nn.EmbeddingBag(features, spelling_width, mode="sum", padding_idx=0)
        nn.init.normal_(self.spelling.weight[1:], std=0.05)
        self.from_spelling = nn.Linear(spelling_width, width)
        self.from_lexicon = nn.Linear(lexicon_width, width) if lexicon_width else None
        self.dropout = Dropout(dropout)
        self.deep = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, spelling: Tensor, lexicon: Tensor) -> Tensor:
        return self.project(self.spelling(spelling), lexicon)

    def project(self, spelling: Tensor, lexicon: Tensor) -> Tensor:
        """The same, from the sum of a word's spelling vectors."""
        x = self.from_spelling(self.dropout(spelling))
        if self.from_lexicon:
            x = x + self.from_lexicon(self.dropout(lexicon))
        return self.norm(x + self.dropout(self.deep(x)))
