"""PyG modules for any graph, and the networks that textgraph builds from them."""

from textgraph.nn.fixed_point.gnn import FixedPointGNN
from textgraph.nn.gin import GIN

__all__ = ["GIN", "FixedPointGNN"]
