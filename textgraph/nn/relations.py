"""The AGGREGATE step: what each node receives along the edges of one type.

A relation maps node states ``[N, D]`` to messages ``[N, D]``, zero for a node with no neighbour.
``Edges`` serves any graph. ``Slot`` and ``Hubs`` give the same values faster where they apply, and
export to ONNX.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor


@functools.cache
def _aggregation(name: str) -> torch.nn.Module:
    # PyG takes seconds to import, and word graphs need only the gather path.
    from torch_geometric.nn.resolver import aggregation_resolver

    return aggregation_resolver(name)


class Relation(Protocol):
    def __call__(self, x: Tensor, /) -> Tensor: ...


def segment_sum(x: Tensor, segment: Tensor, like: Tensor) -> Tensor:
    """Sum the rows of ``x`` ``[N, D]`` by ``segment`` ``[N]``, into ``len(like)`` rows.

    In an exported network, ``segment`` must be sorted.
    """
    if not torch.onnx.is_in_onnx_export():
        return x.new_zeros(like.shape[0], x.shape[1]).index_add_(0, segment, x)
    if (segment[1:] < segment[:-1]).any():
        raise ValueError("segment_sum exports only for sorted segments")
    # ONNX Runtime's ScatterND loses updates when it runs on several threads, and ScatterElements
    # is slow on wide rows. Differences of a running total are safe, and in float64 exact enough.
    counts = segment.new_zeros(like.shape[0]).scatter_add(0, segment, torch.ones_like(segment))
    ends = counts.cumsum(0)
    running = torch.cat([x.new_zeros(1, int(x.shape[1])), x]).double().cumsum(0)
    return (running.index_select(0, ends) - running.index_select(0, ends - counts)).to(x.dtype)


def gather(x: Tensor, index: Tensor) -> Tensor:
    """The rows of ``x`` at ``index``, where ``len(x)`` stands for a row of zeros."""
    return torch.cat([x, x.new_zeros(1, int(x.shape[1]))]).index_select(0, index)


class Edges(NamedTuple):
    """Any edges, reduced by one of PyG's aggregations (``sum``, ``mean`` or ``max``)."""

    source: Tensor
    target: Tensor
    aggregation: str = "sum"

    def __call__(self, x: Tensor) -> Tensor:
        reduce = _aggregation(self.aggregation)
        return reduce(x.index_select(0, self.source), self.target, dim_size=x.shape[0])


class Slot(NamedTuple):
    """At most one neighbour a node: ``neighbour`` ``[N]`` is its index, or N for none."""

    neighbour: Tensor

    def __call__(self, x: Tensor) -> Tensor:
        return gather(x, self.neighbour)


class Hubs(NamedTuple):
    """The mean over the other members of a node's clique, in linear time.

    ``members`` ``[M]`` are the nodes in cliques of two or more, ``hub`` ``[M]`` their cliques
    (sorted), ``sizes`` ``[H]`` the cliques' sizes as floats, and ``place`` ``[N]`` each node's
    index in ``members``, or M for none.
    """

    members: Tensor
    hub: Tensor
    sizes: Tensor
    place: Tensor

    def __call__(self, x: Tensor) -> Tensor:
        own = x.index_select(0, self.members)
        others = segment_sum(own, self.hub, self.sizes).index_select(0, self.hub) - own
        count = (self.sizes - 1).index_select(0, self.hub).unsqueeze(1)
        return gather(others / count.to(x.dtype), self.place)


def relations_of(
    edge_index: Tensor, edge_type: Tensor | None, nodes: int, aggregations: Sequence[str]
) -> list[Relation]:
    """One relation for each edge type of a PyG graph, by gather wherever that is possible."""
    if edge_type is None and len(aggregations) > 1:
        raise ValueError(f"a network with {len(aggregations)} edge types needs edge_type")
    if edge_type is not None:
        unknown = edge_type[(edge_type < 0) | (edge_type >= len(aggregations))]
        if len(unknown):
            raise ValueError(f"edge type {int(unknown[0])} is outside 0 to {len(aggregations) - 1}")
    relations: list[Relation] = []
    for kind, aggregation in enumerate(aggregations):
        source, target = edge_index if edge_type is None else edge_index[:, edge_type == kind]
        if target.unique().numel() == target.numel():
            relations.append(Slot(target.new_full((nodes,), nodes).index_put((target,), source)))
        else:
            relations.append(Edges(source, target, aggregation))
    return relations
