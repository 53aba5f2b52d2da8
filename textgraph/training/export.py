"""A trained learner as the files of a model folder."""

import json
import logging
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy
import safetensors.torch
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from textgraph.features.lexicon import Lexicon
from textgraph.features.spelling import SLOTS, Spelling
from textgraph.features.words import word_features
from textgraph.nn.embedding import WordEmbedding
from textgraph.nn.exporting import to_onnx
from textgraph.training.learner import Learner

FOLDED_WORDS = 30_000
SPELLING_WEIGHT = "words.spelling.weight"


class _FromRows(nn.Module):
    """The embedding, given each word's spelling vectors, so that their table is saved only once."""

    def __init__(self, embedding: WordEmbedding) -> None:
        super().__init__()
        self.embedding = embedding

    def forward(self, spelling: Tensor, lexicon: Tensor) -> Tensor:
        return self.embedding.project(spelling.float().sum(dim=1), lexicon)


@torch.no_grad()
def word_files(
    learner: Learner, spelling: Spelling, lexicon: Lexicon | None, words: Sequence[str]
) -> dict[str, bytes]:
    """The weights and all that a ``WordTable`` reads, with ``words`` folded into its table."""
    table = learner.words.spelling.weight.half()
    keys, rows, known = word_features(words, spelling, lexicon)
    vectors = learner.words(torch.from_numpy(rows), torch.from_numpy(known)).numpy()
    scales = np.abs(vectors).max(axis=1, keepdims=True) / 127 + 1e-12
    folded = {"keys": keys, "vectors": (vectors / scales).round().astype("i1"), "scales": scales}
    example = {
        "spelling": table[:1].expand(2, SLOTS, -1),
        "lexicon": torch.zeros(2, known.shape[1]),
    }
    weights = {
        name: weight
        for name, weight in learner.state_dict().items()
        if name != SPELLING_WEIGHT and not name.startswith("transformer.")
    }
    vocabulary = {"words": list(words), "spelling": spelling.rows}
    return {
        "weights.safetensors": safetensors.torch.save(weights),
        "words.safetensors": safetensors.numpy.save(folded | {"spelling": table.numpy()}),
        "words.onnx": to_onnx(_FromRows(learner.words), example, ["vectors"]).SerializeToString(),
        "vocabulary.json": json.dumps(vocabulary, separators=(",", ":")).encode(),
        **{
            f"lexicon/{name}": content
            for name, content in (lexicon.files if lexicon else {}).items()
        },
    }


def network_graph(learner: Learner, inputs: dict[str, Tensor]) -> onnx.ModelProto:
    """The network in fp32, traced on ``inputs``."""
    graph = to_onnx(learner.network, inputs, ["scores", "residual", "penalty"])
    graph.graph.output.pop()
    return graph


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterator[dict[str, np.ndarray]]) -> None:
        self._batches = batches

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._batches, None)


def quantised(graph: onnx.ModelProto, samples: Sequence[dict[str, Tensor]]) -> bytes | None:
    """The network with its encoder's products in 8 bits, or ``None`` if it has none.

    The scales are fixed from ``samples``, so a result does not depend on its batch. Weights use
    7 bits, since 8 can overflow on processors without VNNI.
    """
    products = [n.name for n in graph.graph.node if n.op_type == "Gemm" and "/head/" not in n.name]
    products = [name for name in products if "/readout/" not in name]
    if not products:
        return None
    names = [value.name for value in graph.graph.input]
    batches = ({name: sample[name].numpy() for name in names} for sample in samples)
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)  # the quantiser's advice goes to the root logger
    try:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
            onnx.save(graph, source)
            quantization.quantize_static(
                source,
                target,
                _Calibration(batches),
                quant_format=quantization.QuantFormat.QOperator,
                op_types_to_quantize=["Gemm", "Relu"],
                nodes_to_quantize=products
                + [n.name for n in graph.graph.node if n.op_type == "Relu"],
                per_channel=True,
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
            )
            return target.read_bytes()
    finally:
        logging.disable(disabled)
