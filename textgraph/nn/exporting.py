"""Export of a torch module to ONNX, by way of ``torch.export``."""

import io
import logging
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr
from typing import Any

import onnx
import torch
from onnxscript import INT64, opset18
from onnxscript.function_libs.torch_lib.tensor_typing import TTensor
from torch import Tensor, nn

from textgraph.garbage import no_collection
from textgraph.nn.fixed_point.repeat import roll_loops


def to_onnx(module: nn.Module, inputs: Mapping[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    """Export ``module(*inputs.values())``, or ``module(inputs)`` if it has ``named_inputs``.

    The first axis of every input is dynamic, and inputs that the module does not use are dropped.
    A fixed-point solve becomes a ``Loop``. A part with ``before_export`` has that called first.
    """
    for part in module.eval().modules():
        if prepare := getattr(part, "before_export", None):
            prepare()
    # Only shapes are read, and an axis of length 0 or 1 would be taken for a constant.
    blank = {name: x.new_zeros(2 * len(x) + 2, *x.shape[1:]) for name, x in inputs.items()}
    arguments = (blank,) if getattr(module, "named_inputs", False) else tuple(blank.values())
    shapes: Any = torch.export.ShapesCollection()
    for x in blank.values():
        shapes[x] = {0: torch.export.Dim.DYNAMIC}
    with _quiet(), _plain_pyg(), no_collection(), torch.no_grad():
        program = torch.export.export(module, arguments, dynamic_shapes=shapes, strict=False)
        exported = torch.onnx.export(
            program,
            input_names=list(inputs),
            output_names=outputs,
            opset_version=18,
            verbose=False,
            custom_translation_table={torch.ops.aten.index_select.default: _gather},
        )
    model = exported.model_proto  # type: ignore[union-attr]
    # The exporter notes each node's Python stack, with the paths of this machine.
    for part in (model.graph, *model.graph.node, *model.graph.initializer, *model.graph.input):
        del part.metadata_props[:]
    roll_loops(model)
    return pruned(model, model.graph.node, outputs)


def _gather(x: TTensor, dim: int, index: INT64) -> TTensor:
    """The usual translation reshapes each index first, which a short text would pay for."""
    return opset18.Gather(x, index, axis=dim)  # type: ignore[type-var]


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter's libraries log and print, about nothing that a user can mend."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)


@contextmanager
def _plain_pyg() -> Iterator[None]:
    """``RGCNConv`` would choose its kernel by the data, which no exported graph can."""
    backend = vars(module) if (module := sys.modules.get("torch_geometric.backend")) else {}
    before, backend["use_segment_matmul"] = backend.get("use_segment_matmul"), False
    try:
        yield
    finally:
        backend["use_segment_matmul"] = before


def pruned(
    model: onnx.ModelProto, nodes: Sequence[onnx.NodeProto], outputs: Collection[str]
) -> onnx.ModelProto:
    """A model of those ``nodes``, and of those inputs and weights, that ``outputs`` need."""
    needed, kept = {*outputs}, []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            kept.append(node)
            needed.update(_reads(node))
    old = model.graph
    graph = onnx.helper.make_graph(
        kept[::-1],
        old.name,
        [value for value in old.input if value.name in needed],
        [onnx.ValueInfoProto(name=v.name, type=v.type) for v in old.output if v.name in outputs],
        [weight for weight in old.initializer if weight.name in needed],
    )
    return onnx.helper.make_model(
        graph, opset_imports=model.opset_import, ir_version=model.ir_version
    )


def _reads(node: onnx.NodeProto) -> Iterable[str]:
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _reads(inner)
