"""A sentence encoder as a teacher: its vectors for plain text are a topic base's targets."""

import io
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import huggingface_hub
import numpy as np
import onnxruntime
from scipy import sparse
from tokenizers import Tokenizer

from textgraph.cores import usable_cores
from textgraph.errors import TextgraphError
from textgraph.progress import bar
from textgraph.storage.atomic import write_atomically
from textgraph.storage.cache import cache_folder
from textgraph.tasks.topics.sentence_vectors import SentenceVectors
from textgraph.text.document import Document
from textgraph.text.layout.passages import Passage, Tokeniser, Tokens
from textgraph.training.data.examples import Examples, WordTypes, examples_of

_TEXTS_AT_ONCE, _PIECES_AT_ONCE, _MOST_PIECES = 10_000, 512, 256
_TOKENIZER = "tokenizer.json"


def _files(name: str) -> tuple[Path, Path]:
    """An ONNX file, and the tokenizer that lies beside it or a folder above."""
    if name.startswith("hf://"):
        owner, model, path = name.removeprefix("hf://").split("/", 2)
        files = (huggingface_hub.hf_hub_download(f"{owner}/{model}", x) for x in (path, _TOKENIZER))
        return Path(next(files)), Path(next(files))
    beside = Path(name).with_name(_TOKENIZER)
    return Path(name), beside if beside.exists() else beside.parent.with_name(_TOKENIZER)


class SentenceEncoder:
    """A text's vector is the mean of its pieces' states, at unit length.

    ``name`` is the encoder's ONNX export: a file, or ``hf://owner/model/path.onnx``.
    """

    def __init__(self, name: str, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
        try:
            network, pieces = (file.read_bytes() for file in _files(name))
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_buffer(pieces)
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MOST_PIECES)
            self.width: int = self._states(np.array([self._tokenizer.encode("a").ids])).shape[2]
        except Exception as error:  # these libraries' errors have no common base
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise TextgraphError(
                f"Cannot open the sentence encoder {name!r}: {cause}. "
                f"Give its ONNX file, with {_TOKENIZER} beside it, or hf://owner/model/path.onnx."
            ) from error
        self.task = SentenceVectors([])
        self._cache = cache_folder("teachers", "sentences", sha256(network + pieces).hexdigest())

    def examples(
        self, documents: Sequence[Document], tokeniser: Tokeniser, types: WordTypes
    ) -> Examples:
        """Plain documents as examples, each passage with its document's vector."""
        vectors = self([document.text for document in documents])

        def targets(passages: Sequence[Passage], tokens: Tokens) -> sparse.csr_array:
            return sparse.csr_array(vectors[[p.document for p in passages]].astype("f4"))

        return examples_of(self.task, documents, tokeniser, types, targets)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """``[texts, width]``. They are cached as they come."""
        parts = []
        for at in bar("Encoding", iterable=range(0, len(texts), _TEXTS_AT_ONCE)):
            part = list(texts[at : at + _TEXTS_AT_ONCE])
            path = self._cache / f"{sha256(ascii(part).encode()).hexdigest()[:32]}.npy"
            if not path.exists():
                file = io.BytesIO()
                np.save(file, self._encoded(part))
                write_atomically(path, file.getvalue())
            parts.append(np.load(path))
        return np.concatenate(parts)

    def _encoded(self, texts: list[str]) -> np.ndarray:
        """Texts of one length go together, so nothing is padded."""
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        lengths = np.array([len(pieces) for pieces in ids])
        vectors = np.zeros((len(texts), self.width), "f2")
        for length in np.unique(lengths[lengths > 0]):
            alike = (lengths == length).nonzero()[0]
            for batch in np.array_split(alike, -(-len(alike) * length // _PIECES_AT_ONCE)):
                sums = self._states(np.array([ids[index] for index in batch])).sum(axis=1)
                vectors[batch] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors

    def _states(self, ids: np.ndarray) -> np.ndarray:
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {value.name: given[value.name] for value in self._session.get_inputs()}
        return self._session.run(None, inputs)[0]
