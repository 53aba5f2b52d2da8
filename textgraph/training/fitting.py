"""One training run, from documents to the bundle of a model or a base."""

import logging
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from textgraph.errors import TextgraphError
from textgraph.features.spelling import BITS
from textgraph.features.transformer.record import record_transformer
from textgraph.graphs.given import PASSAGE_CHARACTERS
from textgraph.graphs.segments import packed, ranges
from textgraph.graphs.word_graph import word_keys
from textgraph.nn.own_layers import OwnLayers
from textgraph.progress import bar
from textgraph.runtime.model import Model
from textgraph.runtime.saved import BASE, WEIGHTS, WORDS, tokeniser_of
from textgraph.runtime.session import Session
from textgraph.scoring.evaluation import Evaluation
from textgraph.storage.folder import Bundle
from textgraph.tasks.task import Evidence
from textgraph.text.layout.passages import Tokeniser
from textgraph.text.rules import RULES
from textgraph.training.choosing import Plan, schedule, without_paths
from textgraph.training.data.batches import Batcher
from textgraph.training.data.examples import Examples, Source, WordTypes, examples_of
from textgraph.training.data.splits import Data
from textgraph.training.feature_sources import open_features
from textgraph.training.graph_vectors import graph_vectors
from textgraph.training.learner import Learner
from textgraph.training.optimising.checkpoint import Checkpoint
from textgraph.training.optimising.loop import Loop, Watch
from textgraph.training.optimising.processes import Processes
from textgraph.training.saving.export import SPELLING_WEIGHT, weights_file
from textgraph.training.saving.finishing import Finisher, Remembered
from textgraph.training.warm_start import copy_weights

Sources = Callable[[Tokeniser, WordTypes], list[Source]]
"""Makes what each head learns from. The first head is the one that is scored and saved."""

# A gate pays only where most nodes are plain, and costs a point if it has few others to learn from.
_GATE_EXAMPLES, _GATE_BACKGROUND = 20_000, 0.75
_CHECKED_DOCUMENTS = 200

log = logging.getLogger("textgraph")


class Run:
    """The data and features of a run, ready to train.

    ``data`` gives the rules for text and the dev documents, and ``sources`` the examples.
    ``about`` goes on the card. A ``base`` is saved as weights alone.
    """

    def __init__(
        self, plan: Plan, data: Data, sources: Sources, about: dict[str, Any], base: bool = False
    ) -> None:
        self.start, self.schema, self.about, self.base = plan.start, plan.schema, about, base
        self.carried: dict[str, Any] = {}
        """What the model's config takes over from its start's, and from how its data was read."""
        self._make_module = plan.make_module
        self.processes = Processes(plan.settings.device)
        self.data, task, self._types = data, data.task, WordTypes()
        if 0 < (answers := sum(len(task.answers(d)) for d in data.dev)) < task.fewest_scored:
            log.warning(
                "Dev has only %d %s, too few to score or choose by.", answers, task.answer_name
            )
            self.data = data._replace(dev=[])
        with self.processes.main_first():
            settings, self.lexicon, self.transformer = open_features(plan, self.processes.device)
            # A start keeps its tokens, but no sentence is guessed for a new model.
            kept = {key: getattr(RULES, key) for key in ("sentence_end", "passage_ends", "walls")}
            rules = replace(self.start.rules, **kept) if self.start else RULES
            rules = task.text_rules(data.train, rules) if task else rules
            if self.schema.edge_types:
                rules = replace(rules, passage_characters=PASSAGE_CHARACTERS)
            self.tokeniser = tokeniser_of(rules, self.lexicon, self.schema)
            self.sources = sources(self.tokeniser, self._types)
        if not all(source.tokens for source in self.sources):
            raise TextgraphError("The training texts are all empty.")
        tokens, network = sum(source.tokens for source in self.sources), settings.network
        if network.gate is None:
            network = replace(network, gate=self._gate_pays(network.encoder, tokens))
        self.settings = schedule(replace(settings, network=network), tokens, task)
        self.batcher = Batcher(
            self.settings,
            *(self.sources, self._types, self.tokeniser, self.lexicon, self.start),
            self.processes.device,
        )
        self.digest = self._digest()

    def _gate_pays(self, encoder: str, tokens: int) -> bool:
        if self.base or self.transformer or encoder != "gin":
            return False
        sample = self.sources[0].examples.targets[:: 1 + tokens // 20_000].toarray()
        plain = float(self.data.task.background(sample).mean())
        return plain >= _GATE_BACKGROUND and (1 - plain) * tokens >= _GATE_EXAMPLES

    def _digest(self) -> str:
        """Identifies the run: the same digest gives the same model."""
        tasks = [source.task and (source.task.name, source.task.labels) for source in self.sources]
        dev = [(d.text, d.entities, d.labels, d.sentences) for d in self.data.dev]
        marked = [d.marked and sorted(d.marked) for d in self.data.dev]
        facts = (self.settings, self.tokeniser.rules, self.processes.count, self.about, self.base)
        digest = sha256(ascii((facts, tasks, self.batcher.words, dev, marked)).encode())
        for source in self.sources:
            examples, targets = source.examples, source.examples.targets
            for array in (
                *(source.passages, examples.types, examples.gaps, examples.sizes, examples.marked),
                *(examples.respaced, targets.indptr, targets.indices, targets.data),
                *(examples.given.arrays().values() if examples.given else ()),
            ):
                digest.update(array.tobytes())
        files = self.start.bundle.files if self.start else self._lexicon_files()
        for content in files.values():
            digest.update(content)
        if self.transformer:
            digest.update(ascii((self.transformer.revision, self.transformer.layers)).encode())
            for weight in () if self.transformer.revision else self.transformer.parameters():
                digest.update(weight.numpy(force=True).tobytes())
        return digest.hexdigest()

    def _lexicon_files(self) -> dict[str, bytes]:
        files = self.lexicon.files if self.lexicon else {}
        return {f"lexicon/{name}": content for name, content in files.items()}

    def _encode(self, examples: Examples, folder: Path | None) -> None:
        """Give ``examples`` a frozen transformer's vectors, in a file that vanishes with them."""
        shape = (len(examples.types), self.transformer.width)
        with tempfile.TemporaryFile(dir=folder) as file:
            runs = packed(np.arange(len(examples.sizes)), examples.sizes, 10_000)
            for run in bar("Encoding", iterable=runs):
                sizes = examples.sizes[run]
                types = examples.types[ranges(examples.firsts[run], sizes)]
                file.write(self.transformer.encode(self.batcher.blocks(types, sizes)).astype("f2"))
            file.flush()
            examples.context = np.memmap(file, "f2", "r", shape=shape)

    def _first_weights(self) -> set[str]:
        """Make the ``learner``, and return the names of the weights that it inherits."""
        settings, vocabulary = self.settings, self.batcher.vocabulary
        with torch.random.fork_rng([]):
            torch.manual_seed(settings.seed)
            tasks, width = [s.task for s in self.sources], self.lexicon.width if self.lexicon else 0
            self.learner = Learner(
                settings,
                tasks,
                len(vocabulary.trained),
                width,
                self.transformer,
                self.schema,
                self._make_module,
            )
            if isinstance(gnn := self.learner.encoder.gnn, OwnLayers):
                gnn.check_export(Session)
        if not self.start:
            return set()
        self.learner.words.spelling.weight.data[:] = torch.tensor(vocabulary.starting_vectors())
        return copy_weights(self.start, self.learner) | {SPELLING_WEIGHT}

    def learn(self, checkpoint: Path | None, watch: Watch | None = None) -> None:
        """Train, keeping the state in ``checkpoint``."""
        settings, transformer, inherited = self.settings, self.transformer, self._first_weights()
        if transformer and not settings.features.fine_tune:
            for source in self.sources:
                self._encode(source.examples, checkpoint.parent if checkpoint else None)
            transformer = Remembered(transformer)
        self.history: list[dict[str, float]] = []
        self._finisher = Finisher(self.learner, self._draft, transformer, self.data.dev)
        dev_score = self._finisher.dev_score if self.data.dev else None
        loop = Loop(settings, self.learner, self.batcher, self.sources, dev_score, inherited)
        state = Checkpoint(checkpoint, self.digest) if checkpoint else None
        source, task = self.sources[0], self.data.task
        head: Any = self.learner.to(self.processes.device).eval().heads[0]
        frozen, pretrained = settings.optimiser.frozen, not self.start or self.start.is_base
        of_vectors = not self.base and settings.network.sentence_vectors
        if frozen and not self.start:
            head.start_from({}, [-1] * len(task.labels))
        if of_vectors and (frozen or pretrained):
            task.fit_head(head, *graph_vectors(self.learner, self.batcher, source))
        if not frozen:
            self.history = loop.run(self.processes, state, watch)
        self._skill = 0.0
        if of_vectors:
            real = graph_vectors(self.learner, self.batcher, source, True)
            self._skill = task.settle_head(head, *real)

    def _draft(self) -> Bundle:
        """The learner as it stands, with no network."""
        task = self.data.task
        config = {
            "kind": task.kind if task else BASE,
            "task": task and task.name,
            "labels": task.labels if task else [],
            "settings": without_paths(self.settings.flat()),
            "text_rules": asdict(self.tokeniser.rules),
            "schema": asdict(self.schema),
            "spelling_bits": BITS,
            "transformer": None,
            "decoding": task.first_decoding(self.settings) if task else {},
            "history": self.history,
            "about": self.about,
            "run": self.digest,
        }
        spelling = self.learner.words.spelling.weight.numpy(force=True)
        words = safetensors.numpy.save(self.batcher.vocabulary.arrays(spelling))
        return Bundle(config | self.carried, {WORDS: words} | self._lexicon_files())

    def bundle(self) -> Bundle:
        """What was learned: a base's weights, or a model that is exported and tuned on dev."""
        files = {WEIGHTS: weights_file(self.learner)}
        if self.base:
            config, own = self._draft()
            return Bundle(config | {"kind": BASE}, own | files)
        source, data = self.sources[0], self.data
        order = np.random.default_rng(self.settings.seed).permutation(source.passages)
        with torch.no_grad():
            runs = packed(order, source.examples.sizes, 1000)[:16]
            inputs = [self.learner.inputs(self.batcher(source, run)) for run in runs]
        samples = [{name: tensor.cpu() for name, tensor in one.items()} for one in inputs]
        files |= self._fitted_files(source.examples)
        checked = data.train[:: 1 + len(data.train) // _CHECKED_DOCUMENTS]
        bundle, result = self._finisher.finish(files, samples, checked)
        return self._described(self._refitted(bundle), result)

    def model(self) -> Model:
        """The same model for a trial. It runs in torch, and cannot be saved."""
        bundle = self._finisher.tuned(self._fitted_files(self.sources[0].examples))
        return self._finisher.in_torch(self._refitted(bundle))

    def _refitted(self, bundle: Bundle) -> Bundle:
        source, data = self.sources[0], self.data
        if data.held_out and data.task.refits:
            dev = examples_of(data.task, data.dev, self.tokeniser, self._types)
            bundle.files.update(self._fitted_files(Examples.joined([source.examples, dev])))
        return bundle

    def _fitted_files(self, examples: Examples) -> dict[str, bytes]:
        keys = word_keys(list(map(self.tokeniser.normal_form, self._types)))[examples.types]
        task, start = self.data.task, self.start
        earlier = start.bundle.files if start else {}, task.places_in(start.task if start else None)
        evidence = Evidence(
            keys, examples.gaps, examples.sizes, examples.targets, examples.marked, *earlier
        )
        return task.fitted_files(evidence._replace(skill=self._skill), self.settings)

    def _described(self, bundle: Bundle, result: Evaluation | None) -> Bundle:
        """With its transformer and its scores."""
        config, files = bundle
        if result:
            log.info("Dev %s: %.4f", *result.headline)
            config["about"] = self.about | {"dev": result.metrics}
        if self.transformer:
            inside = bool(self.start and self.start.bundle.under("transformer"))
            tuned = self.settings.features.fine_tune or inside
            config["transformer"], weights = record_transformer(self.transformer, tuned)
            files |= {f"transformer/{name}": content for name, content in weights.items()}
        return Bundle(config, files)
