"""Rebuild the English tagger that ships in the package. A GPU takes minutes; a CPU, a day.

    python recipes/english_tagger.py DATA_DIR models/english

DATA_DIR holds ner/uner_en_ewt, ner/wnut17, ner/btc, ner/wikigold and text/wikipedia_en.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from textgraph import Document
from textgraph.formats import read

LABELS = {"PER": "PER", "ORG": "ORG", "LOC": "LOC", "person": "PER", "location": "LOC"}
LABELS |= {"corporation": "ORG", "group": "ORG"}
TEACHER: dict[str, Any] = {}
STUDENT: dict[str, Any] = {}


def annotated(source: Path, split: str | None = None) -> list[Document]:
    """A data set with only PER, ORG and LOC. Twitter handles go: the sets disagree about them."""
    return [
        replace(
            document,
            entities=[
                entity._replace(label=LABELS[entity.label])
                for entity in document.entities
                if entity.label in LABELS and "@" not in document.text[: entity.start + 1][-3:]
            ],
        )
        for document in read(source, "ner", split=split).documents
    ]


def gold(ner: Path) -> tuple[list[Document], list[Document]]:
    """Training and dev documents. Section F of the Broad Twitter Corpus is its test set."""
    train = annotated(ner / "uner_en_ewt", "train") + annotated(ner / "wnut17", "train")
    train += [d for path in sorted(ner.glob("btc/[abegh].*")) for d in annotated(path)]
    return train, annotated(ner / "uner_en_ewt", "dev")
