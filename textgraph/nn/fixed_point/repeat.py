"""A while loop that survives tracing, so that a solver is written once for torch and for ONNX.

A trace would unroll a Python loop. During export ``repeat`` therefore runs its body once, between
two marker nodes, and ``roll_loops`` turns what lies between them into an ONNX ``Loop``.
"""

from collections.abc import Callable
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor

MARKER_DOMAIN = "textgraph"
_TYPES = {
    torch.float32: TensorProto.FLOAT,
    torch.int64: TensorProto.INT64,
    torch.bool: TensorProto.BOOL,
}


def repeat(
    body: Callable[..., tuple[Tensor, ...]], carried: tuple[Tensor, ...], limit: int
) -> tuple[Tensor, ...]:
    """Run ``again, *carried = body(*carried)`` while ``again`` holds, at most ``limit`` times."""
    if torch.compiler.is_exporting():
        results = body(*_marked("LoopStart", limit, carried))
        return _marked("LoopEnd", limit, results)[1:]
    for _ in range(limit):
        results = body(*carried)
        carried = results[1:]
        if not results[0]:
            break
    return carried


def _marked(name: str, limit: int, values: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """The identity, exported as a node of its own."""
    dtypes, shapes = [value.dtype for value in values], [value.shape for value in values]
    attributes: dict[str, Any] = {"limit": limit, "types": [_TYPES[dtype] for dtype in dtypes]}
    return tuple(
        torch.onnx.ops.symbolic_multi_out(
            f"{MARKER_DOMAIN}::{name}", values, attributes, dtypes=dtypes, shapes=shapes, version=1
        )
    )


def roll_loops(model: onnx.ModelProto) -> None:
    """Replace each pair of markers by a ``Loop``, in place.

    Only nodes that depend on a carried value move into the body; the rest run once, before it.
    """
    kept: list[onnx.NodeProto] = []
    body: list[onnx.NodeProto] = []
    varying: set[str] = set()
    for node in model.graph.node:
        if node.op_type == "LoopStart":
            start, body, varying = node, [], set(node.output)
        elif node.op_type == "LoopEnd":
            kept += _loop(start, body, node)
            varying = set()
        elif varying.intersection(node.input):
            body.append(node)
            varying.update(node.output)
        else:
            kept.append(node)
    opsets = [opset for opset in model.opset_import if opset.domain != MARKER_DOMAIN]
    del model.graph.node[:], model.graph.value_info[:], model.opset_import[:]
    model.graph.node.extend(kept)
    model.opset_import.extend(opsets)


def _loop(
    start: onnx.NodeProto, body: list[onnx.NodeProto], end: onnx.NodeProto
) -> list[onnx.NodeProto]:
    def declare(names: list[str], marker: onnx.NodeProto) -> list[onnx.ValueInfoProto]:
        types = helper.get_node_attr_value(marker, "types")
        return [helper.make_tensor_value_info(*v, None) for v in zip(names, types, strict=True)]

    def scalar(name: str, kind: int, value: int) -> onnx.NodeProto:
        return helper.make_node(
            "Constant", [], [name], value=helper.make_tensor("", kind, [], [value])
        )

    limit, enter, count, again = (f"{end.name}/{n}" for n in ("limit", "enter", "count", "again"))
    inputs = [
        helper.make_tensor_value_info(count, TensorProto.INT64, []),
        helper.make_tensor_value_info(again, TensorProto.BOOL, []),
        *declare(list(start.output), start),
    ]
    graph = helper.make_graph(body, f"{end.name}/body", inputs, declare(list(end.input), end))
    return [
        scalar(limit, TensorProto.INT64, helper.get_node_attr_value(end, "limit")),
        scalar(enter, TensorProto.BOOL, True),
        helper.make_node(
            "Loop", [limit, enter, *start.input], end.output[1:], end.name, body=graph
        ),
    ]
