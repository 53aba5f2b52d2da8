"""``pretrain``: a base, from a recipe of annotated corpora and plain text."""

from dataclasses import dataclass, field, replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions, read_texts
from textgraph.runtime.loading import MODELS
from textgraph.runtime.saved import Saved
from textgraph.scoring.evaluation import annotated, read_split
from textgraph.tasks import task_for, tasks_of
from textgraph.text.document import Document
from textgraph.text.layout.passages import Tokeniser
from textgraph.training.choosing import choose, split_settings
from textgraph.training.data.examples import Source, WordTypes, examples_of, gold_examples
from textgraph.training.data.splits import Data
from textgraph.training.data.unseen import Unseen
from textgraph.training.destination import Destination
from textgraph.training.recipes.files import from_table, locate, read_toml

_DEFAULTS: dict[str, Any] = {"reconstruction": 0.5, "dropout": 0.1, "crf": 0.0, "gate": False}
_DEFAULTS["frozen"] = False


@dataclass(frozen=True)
class Corpus:
    """Files that share a head. One that is named twice is shown twice in an epoch."""

    train: list
    dev: str = ""
    task: str = "ner"


@dataclass(frozen=True)
class BaseRecipe:
    """The keys of a base's recipe. The first ``corpus`` is the one that ``dev`` scores.

    ``texts`` are plain, and ``most_texts`` keeps the first of each. Documents that share a run of
    words with the files of ``keep_out`` are left out. ``credit`` goes on the card. With a
    ``sentence_encoder``, the base is for topics, and learns to give its vectors for the texts.
    """

    corpus: list = field(default_factory=list)
    texts: list = field(default_factory=list)
    most_texts: int = 0
    keep_out: list = field(default_factory=list)
    credit: str = ""
    sentence_encoder: str = ""
    settings: dict = field(default_factory=dict)


def _read(
    corpus: Corpus, folder: Path, options: ReadOptions, unseen: Unseen
) -> tuple[Data, list[tuple]]:
    """A corpus's task and splits, and each file's documents with the times that it is named."""
    files = {
        name: unseen(read_split(locate(name, folder), corpus.task, options, "train"))
        for name in dict.fromkeys(map(str, corpus.train))
    }
    task = task_for(corpus.task, [document for part in files.values() for document in part])
    parts = [
        (annotated(task, part, name), corpus.train.count(name)) for name, part in files.items()
    ]
    dev = read_split(locate(corpus.dev, folder), corpus.task, options, "dev") if corpus.dev else []
    train = [document for part, _ in parts for document in part]
    return Data(task, train, annotated(task, dev, "Dev"), False), parts


def _own_teacher(start: Saved, device: str) -> Any:
    """A start's own answers, which keep plain text from wearing away what it knows."""
    from textgraph.training.saving.export import torch_networks
    from textgraph.training.teaching.teacher import Teacher
    from textgraph.training.text_encoder import learner_of

    networks = torch_networks(learner_of(start, device)[0])
    return Teacher(MODELS[start.task.kind](start.bundle, networks=networks), device)


def pretrain(
    recipe: str | PathLike[str],
    out: str | PathLike[str],
    *,
    data_dir: str | PathLike[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    **settings: Any,
) -> Path:
    """Make the base that a TOML ``recipe`` describes, and return its folder, for ``start_from``.

    Args:
        data_dir: The folder of the recipe's files. By default, the recipe's own.
        overwrite, resume, settings: As for ``train``. The settings go over the recipe's.
    """
    path = Path(recipe)
    wanted = from_table(BaseRecipe, read_toml(path), path)
    corpora = [from_table(Corpus, table, path) for table in wanted.corpus]
    if any(corpus.dev for corpus in corpora[1:]):
        raise TextgraphError(f"{path}: only the first corpus is scored, so only it takes a dev.")
    given, options = split_settings(wanted.settings | settings)
    if given.get("transformer", "none") != "none" or given.get("preset") == "accurate":
        raise TextgraphError("A base has no transformer. Add one when you train from it.")
    destination, folder = Destination(out, overwrite, resume), Path(data_dir or path.parent)
    unseen = Unseen(d for name in wanted.keep_out for d in read_texts(locate(str(name), folder)))
    read = [_read(corpus, folder, options, unseen) for corpus in corpora]
    readers = [read_texts(locate(str(name), folder), options) for name in wanted.texts]
    texts = unseen([d for reader in readers for d in islice(reader, wanted.most_texts or None)])
    if not read and not texts:
        raise TextgraphError(f"{path}: the recipe has neither a [[corpus]] nor texts.")
    documents: list[Document] = [*texts, *(d for data, _ in read for d in data.train)]
    kind, defaults = type(read[0][0].task) if read else tasks_of("ner")[0], _DEFAULTS
    teacher: Any = None
    if wanted.sentence_encoder:
        if read:
            raise TextgraphError(f"{path}: a sentence_encoder teaches from texts, not a corpus.")
        from textgraph.training.teaching.sentence_encoder import SentenceEncoder

        teacher = SentenceEncoder(wanted.sentence_encoder)
        kind, defaults = type(teacher.task), {"vector_width": teacher.width}
    plan = choose(given, kind, documents, defaults)
    if teacher and plan.settings.network.vector_width != teacher.width:
        raise TextgraphError(f"vector_width must be the sentence encoder's, {teacher.width}.")
    if plan.start and plan.start.bundle.config["transformer"]:
        raise TextgraphError("A base has no transformer, so it cannot start from a model with one.")
    if plan.settings.features.lexicon == "none":
        optimiser = replace(plan.settings.optimiser, reconstruction=0.0)
        plan = plan._replace(settings=replace(plan.settings, optimiser=optimiser))
    if not read and not teacher and plan.start and plan.start.task:
        if not plan.start.task.labels:
            raise TextgraphError(f"{path}: a topic base learns further from a sentence_encoder.")
        teacher = _own_teacher(plan.start, plan.settings.device)
    elif texts and not teacher and not plan.settings.optimiser.reconstruction:
        raise TextgraphError("Plain text teaches nothing without a lexicon and reconstruction.")
    first = read[0][0] if read else Data(teacher and teacher.task, [], [], False)
    from textgraph.training.fitting import Run

    def sources(tokeniser: Tokeniser, types: WordTypes) -> list[Source]:
        made = [
            Source.of(
                data.task, [(gold_examples(data.task, p, tokeniser, types), n) for p, n in parts]
            )
            for data, parts in read
        ]
        if teacher:
            return [Source.of(teacher.task, [(teacher.examples(texts, tokeniser, types), 1)])]
        if texts:
            made.append(Source.of(None, [(examples_of(None, texts, tokeniser, types), 1)]))
        return made

    data = f"It was pretrained on {len(documents) - len(texts):,} labelled documents"
    about = {"data": f"{data} and {len(texts):,} plain texts.", "credit": wanted.credit}
    destination.fit(lambda: Run(plan, first, sources, about, base=True))
    return Path(out).expanduser()
