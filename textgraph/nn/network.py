"""An encoder on the word graph, with the head of either task."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgraph.nn.dropout import Dropout
from textgraph.nn.fixed_point import FixedPointGNN
from textgraph.nn.gin import GIN
from textgraph.nn.readout import Readout
from textgraph.nn.relations import Hubs, Relation, Slot, gather


class Adjacent(NamedTuple):
    """Both neighbours of a word as one undirected relation, by gather."""

    previous: Tensor
    next: Tensor
    aggregation: str

    def __call__(self, x: Tensor) -> Tensor:
        if self.aggregation == "sum":
            return gather(x, self.previous) + gather(x, self.next)
        # A lone neighbour stands in for the missing one, which leaves a mean or a maximum as it is.
        none = x.shape[0]
        left = gather(x, torch.where(self.previous == none, self.next, self.previous))
        right = gather(x, torch.where(self.next == none, self.previous, self.next))
        return (left + right) / 2 if self.aggregation == "mean" else torch.maximum(left, right)


class Output(NamedTuple):
    """``scores`` are ``[N, tags]`` log-probabilities or ``[G, labels]`` logits.

    ``residual`` ``[G]`` and ``penalty`` are the fixed-point solver's, and zero for a GIN.
    """

    scores: Tensor
    residual: Tensor
    penalty: Tensor


class Network(nn.Module):
    """From node vectors and the fields of ``GraphArrays`` to scores for nodes or for graphs.

    ``undirected`` is the aggregation over plain adjacency, or ``None`` for typed edges.
    ``readout`` is for a GIN that labels graphs; a fixed-point GNN has its special node.
    """

    def __init__(
        self,
        encoder: GIN | FixedPointGNN,
        width: int,
        classes: int,
        *,
        readout: Readout | None,
        undirected: str | None,
        same_word: bool,
        context_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.encoder, self.readout = encoder, readout
        self.undirected, self.same_word = undirected, same_word
        self.dropout = Dropout(dropout)
        self.from_context = None
        if context_width:
            self.from_context = nn.Sequential(
                nn.LayerNorm(context_width), self.dropout, nn.Linear(context_width, width)
            )
        if readout and isinstance(encoder, GIN):
            width *= 1 + len(encoder.layers)
        self.norm = nn.Identity() if readout else nn.LayerNorm(width)
        self.head = nn.Linear(width, classes)

    def forward(
        self,
        vectors: Tensor,
        context: Tensor,
        previous: Tensor,
        next: Tensor,
        members: Tensor,
        hub: Tensor,
        hub_sizes: Tensor,
        place: Tensor,
        batch: Tensor,
        sizes: Tensor,
    ) -> Output:
        x = self.dropout(vectors)
        if self.from_context:
            x = x + self.from_context(context)
        relations: list[Relation] = [Slot(previous), Slot(next)]
        if self.undirected:
            relations = [Adjacent(previous, next, self.undirected)]
        if self.same_word:
            relations.append(Hubs(members, hub, hub_sizes, place))
        if isinstance(self.encoder, GIN):
            states = self.encoder.propagate(x, relations)
            nodes, residual, penalty = states[-1], sizes * 0, x.new_zeros(())
            graphs = self.readout(states, batch, sizes) if self.readout else None
        else:
            nodes, graphs, residual, _, penalty = self.encoder.propagate(x, relations, batch, sizes)
        scores = self.head(self.dropout(self.norm(nodes if graphs is None else graphs)))
        return Output(scores.log_softmax(dim=1) if graphs is None else scores, residual, penalty)
