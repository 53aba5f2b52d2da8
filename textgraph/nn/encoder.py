"""The encoder of a word graph: all of a network that does not depend on its labels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from textgraph.graphs.edge_list import EDGE_TYPES
from textgraph.graphs.given import Schema
from textgraph.nn.dropout import Dropout
from textgraph.nn.fixed_point.gnn import FixedPointGNN
from textgraph.nn.gate import Gate
from textgraph.nn.gin import GIN
from textgraph.nn.given import GivenGraph
from textgraph.nn.own_layers import MakeModule, OwnLayers
from textgraph.nn.readout import Readout
from textgraph.nn.relations import Adjacent, Groups, Hubs, Slot
from textgraph.settings import NetworkSettings
from textgraph.text.layout.gaps import KINDS

# How far each layer's neighbours lie, in turn, as in a dilated convolution.
_DISTANCES = (1, 2, 4, 1)
_SENTENCE_LAYER = 2


class Encoding(NamedTuple):
    """The states of M ``nodes`` ``[M, width]``, and ``graphs`` ``[G, width']`` if they are pooled.

    With a gate, ``gate`` ``[N]`` are its logits and ``passed`` ``[M]`` the nodes that it let by.
    ``residual`` ``[G]`` and ``penalty`` are the fixed-point solver's, and zero for a GIN.
    """

    nodes: Tensor
    graphs: Any
    gate: Any
    passed: Tensor | None
    residual: Tensor
    penalty: Tensor


def _edge_types(settings: NetworkSettings, schema: Schema) -> tuple[list[str], list[list[str]]]:
    """The names of the word graph's own edge types, and of those that each layer sees."""

    def neighbours(distance: int) -> list[str]:
        return [f"previous {distance}", f"next {distance}"] if settings.directed else ["adjacent"]

    # Last, so that the weights of a base keep their places.
    layers, given = [], ["given"] * bool(schema.edge_types)
    for k in range(settings.layers):
        seen = neighbours(_DISTANCES[k % len(_DISTANCES)] if settings.skip_edges else 1)
        seen += ["sentence"] * (settings.sentence_mean and k == _SENTENCE_LAYER)
        last = k >= settings.layers - settings.long_range_layers
        layers.append(seen + ["same word"] * (settings.same_word and last) + given)
    return neighbours(1) + ["same word"] * settings.same_word + given, layers


class Encoder(nn.Module):
    """From ``vectors``, ``context`` and the named ``GraphArrays`` to an ``Encoding``.

    A ``pooled`` GIN has a readout, and a pooled fixed-point GNN its special node. ``width`` is that
    of what a head gets: graph vectors if it is pooled, and else node states. ``make_module``
    builds the user's own layers.
    """

    def __init__(
        self,
        settings: NetworkSettings,
        schema: Schema,
        *,
        pooled: bool,
        context_width: int,
        dropout: float,
        make_module: MakeModule | None = None,
    ) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.dropout = Dropout(dropout)
        self.layout = nn.Embedding(2 * KINDS, width) if settings.layout else None
        if self.layout:
            nn.init.zeros_(self.layout.weight)
        self.from_context = None
        if context_width:
            self.from_context = nn.Sequential(
                nn.LayerNorm(context_width), self.dropout, nn.Linear(context_width, width)
            )
        self.gate = Gate(width) if settings.gate else None
        self.given = GivenGraph(schema, width, max(width, settings.state_width)) if schema else None
        own, layers = _edge_types(settings, schema)
        self.edge_types = list(dict.fromkeys([*own, *(name for seen in layers for name in seen)]))
        shared: dict[str, Any] = {
            "edge_types": len(own) if len(self.edge_types) > 1 else None,
            "layer_types": [list(map(self.edge_types.index, seen)) for seen in layers],
            "dropout": dropout,
        }
        inner = settings.message_width or width
        self.gnn: GIN | FixedPointGNN | OwnLayers
        if make_module:
            self.gnn = OwnLayers(make_module, width, len(EDGE_TYPES) + len(schema.kinds))
        elif settings.encoder == "gin":
            shared |= {"mlp": settings.mlp, "learn_eps": settings.learn_eps, "sage": settings.sage}
            self.gnn = GIN(inner, inner, settings.layers, residual=True, **shared)
        else:
            shared |= {"state": settings.state_width, "free": settings.free_transition}
            shared |= {"special_node": pooled, "tolerance": settings.tolerance}
            self.gnn = FixedPointGNN(width, width, settings.layers, **shared)
        self.readout = None
        if pooled and not isinstance(self.gnn, FixedPointGNN):
            widths = [width, *[inner] * (1 if make_module else settings.layers)]
            self.readout = Readout(settings, widths, context_width)
        self.width = self.readout.width if self.readout else width
        self.norm = nn.Identity() if self.readout else nn.LayerNorm(width)

    def forward(self, inputs: Mapping[str, Tensor], needed: Tensor | None = None) -> Encoding:
        """``needed`` ``[N]`` marks nodes that pass the gate whatever it says."""
        x, batch, sizes = self.dropout(inputs["vectors"]), inputs["batch"], inputs["sizes"]
        if self.layout:
            before, after = self.layout.weight.split(KINDS)
            x = x + (before[:, None] + after).flatten(0, 1).index_select(0, inputs["layout"])
        if self.from_context:
            x = x + self.from_context(inputs["context"])
        if self.given:
            x = self.given(x, inputs)
        gate = passed = None
        if self.gate:
            gate = self.gate(x, inputs["previous"], inputs["next"])
            passed = self.gate.passed(gate, needed)
        relations = (self._relation(name, inputs) for name in self.edge_types)
        if isinstance(self.gnn, FixedPointGNN):
            nodes, graphs, residual, _, penalty = self.gnn.propagate(x, [*relations], batch, sizes)
        else:
            inner = self.settings.message_width
            if isinstance(self.gnn, GIN):
                states = self.gnn.propagate(x[:, :inner] if inner else x, [*relations], passed)
            else:
                states = [x, self.gnn({**inputs, "x": x})]
            nodes = torch.cat([states[-1], x[:, inner:]], dim=1) if inner else states[-1]
            residual, penalty = sizes * 0, x.new_zeros(())
            graphs = self.readout([x, *states[1:]], inputs) if self.readout else None
        if graphs is None:
            nodes = self.dropout(self.norm(nodes))
        else:
            graphs = self.dropout(self.norm(graphs))
        return Encoding(nodes, graphs, gate, passed, residual, penalty)

    def _relation(self, name: str, inputs: Mapping[str, Tensor]) -> Any:
        if name == "given" and self.given:
            return self.given.relation(inputs)
        if name == "same word":
            return Hubs(*(inputs[field] for field in ("members", "hub", "hub_sizes", "place")))
        if name == "sentence":
            return Groups(inputs["sentence"], inputs["sentence_sizes"], inputs["sentence"])
        if name == "adjacent":
            # A contraction needs a mean, where a sum would grow with the degree.
            aggregation = self.settings.aggregation if isinstance(self.gnn, GIN) else "mean"
            return Adjacent(inputs["previous"], inputs["next"], aggregation)
        direction, distance = name.split()
        slot = Slot(inputs[direction])
        for _ in range(int(distance).bit_length() - 1):
            slot = slot.twice()
        return slot
