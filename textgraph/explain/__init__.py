"""The words and edges behind a prediction."""

from textgraph.explain.api import explain
from textgraph.explain.explanation import Edge, Explanation, Reason

__all__ = ["Edge", "Explanation", "Reason", "explain"]
