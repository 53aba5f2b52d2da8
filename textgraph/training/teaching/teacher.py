"""A teacher: a model whose probabilities on unlabelled text are a student's targets."""

import io
from collections.abc import Sequence
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from textgraph.errors import TextgraphError
from textgraph.features.transformer.record import torch_device
from textgraph.progress import bar as progress_bar
from textgraph.runtime.loading import SHIPPED, load
from textgraph.runtime.model import Model
from textgraph.storage.atomic import write_atomically
from textgraph.storage.cache import cache_folder
from textgraph.storage.folder import is_model
from textgraph.tasks.spans.decoding import places
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.task import Task
from textgraph.text.document import Document, Entity
from textgraph.text.layout.passages import Passage, Tokeniser, Tokens
from textgraph.training.data.examples import Examples, WordTypes, examples_of

_LEAST_PROBABILITY = 0.002  # smaller ones are dropped, which leaves one or two a token


def pruned(probabilities: np.ndarray) -> sparse.csr_array:
    least = np.minimum(_LEAST_PROBABILITY, probabilities.max(axis=1, keepdims=True))
    return sparse.csr_array((probabilities * (probabilities >= least)).astype("f2").astype("f4"))


class Teacher:
    """A textgraph model, or a Hugging Face token classifier.

    ``task`` has the labels that it teaches: at first its own, and after ``keep_to`` the student's.
    """

    def __init__(self, source: Model | str | PathLike[str], device: str) -> None:
        self._model: Any = source
        if not isinstance(source, Model) and (
            source in SHIPPED or str(source).startswith("hf://") or is_model(Path(source))
        ):
            self._model = load(source, device=device)
        if isinstance(self._model, Model):
            if schema := self._model.saved.schema:
                raise TextgraphError(f"A teacher reads plain text, and this one needs {schema}.")
            self._own: Task = self._model.objective
            identity = sha256(ascii(self._model.decoding).encode())
            for content in self._model.bundle.files.values():
                identity.update(content)
            self._cache = cache_folder("teachers", "textgraph", identity.hexdigest())
        else:
            from textgraph.training.teaching.hf_teacher import TokenClassifierTeacher

            self._model = TokenClassifierTeacher(str(source), torch_device(device))
            self._own = FlatSpans(self._model.labels)
            self._cache = cache_folder("teachers", str(source))
        self.task = self._own

    def keep_to(self, labels: list[str]) -> None:
        """Teach beside gold data that has these labels."""
        own = self._own.labels
        if missing := sorted({*labels} - {*own}):
            raise TextgraphError(
                f"The gold data has labels that the teacher lacks ({', '.join(missing)}; it has "
                f"{', '.join(own)}). Train a teacher on the gold data with --preset accurate."
            )
        self.task = self._own.for_student(labels)

    def _probabilities(self, passages: Sequence[Passage], tokens: Tokens) -> np.ndarray:
        if isinstance(self._model, Model):
            return self._model.probabilities(passages, tokens)
        return self._model.probabilities(Tokeniser().blocks(tokens.words, tokens.sizes))

    def _targets(self, passages: Sequence[Passage], tokens: Tokens) -> sparse.csr_array:
        """The probabilities for a batch, which are cached as they come."""
        digest = sha256(
            ascii((list(tokens.words), tokens.sizes.tolist())).encode() + tokens.gaps.tobytes()
        )
        path = self._cache / f"{digest.hexdigest()[:32]}.npz"
        if not path.exists():
            file = io.BytesIO()
            sparse.save_npz(file, pruned(self._probabilities(passages, tokens)))
            write_atomically(path, file.getvalue())
        return pruned(self.task.from_teacher(self._own, sparse.load_npz(path).toarray(), tokens))

    def examples(
        self, documents: Sequence[Document], tokeniser: Tokeniser, types: WordTypes
    ) -> Examples:
        """Unlabelled documents as examples with soft targets."""
        with progress_bar("Labelling", unit=" words", unit_scale=True) as bar:

            def targets(passages: Sequence[Passage], tokens: Tokens) -> sparse.csr_array:
                bar.update(len(tokens.words))
                return self._targets(passages, tokens)

            return examples_of(self.task, documents, tokeniser, types, targets)

    def annotated(self, documents: Sequence[Document]) -> list[Document]:
        """Documents with the teacher's best answers, to stand in for a dev set."""
        if isinstance(self._model, Model):
            results = list(self._model.pipe(document.text for document in documents))
            for result in results:  # what a teacher matches, it does not teach
                result.entities = [e for e in result.entities if e.label in self._own.labels]
            return results
        results, task = [Document(d.text) for d in documents], FlatSpans(self.task.labels)
        for passages, tokens in Tokeniser().batches(results, 40_000):
            scores = np.log(self._targets(passages, tokens).toarray() + 1e-6)
            spans = task.decoder()(scores, tokens.opens)
            for index, start, end, label in places(passages, tokens, spans, task.labels):
                result = results[index]
                result.entities.append(Entity(result.text[start:end], start, end, label))
        return results
