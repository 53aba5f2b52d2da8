"""A model's or a base's bundle, as typed parts."""

from textgraph.features.lexicon.table import Lexicon
from textgraph.features.spelling import Spelling
from textgraph.graphs.given import GraphTokeniser, Schema
from textgraph.settings import Settings
from textgraph.storage.arrays import arrays_in
from textgraph.storage.folder import Bundle
from textgraph.tasks import TASKS
from textgraph.text.layout.passages import Tokeniser
from textgraph.text.rules import TextRules

BASE = "base"
NETWORK, EMBEDDING = "network.onnx", "words.onnx"
WORDS, WEIGHTS = "words.safetensors", "weights.safetensors"


def tokeniser_of(rules: TextRules, lexicon: Lexicon | None, schema: Schema) -> Tokeniser:
    knows = lexicon.knows if lexicon else None
    return GraphTokeniser(rules, knows, schema) if schema else Tokeniser(rules, knows)


class Saved:
    """``words`` holds the arrays of ``WORDS``. A base may have no ``task``."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, config = bundle, bundle.config
        self.is_base = config["kind"] == BASE
        self.settings = Settings.of(config["settings"])
        self.rules = TextRules.from_json(config["text_rules"])
        self.schema = Schema.from_json(config.get("schema", {}))
        self.task = config["task"] and TASKS[config["task"]](config["labels"])
        self.lexicon = Lexicon(files) if (files := bundle.under("lexicon")) else None
        self.words = arrays_in(bundle.files[WORDS])
        affixes = self.settings.features.affixes
        self.spelling = Spelling(self.words["spelling_keys"], affixes, config["spelling_bits"])
