"""Rebuild the English taggers that ship in the package. Each takes a few minutes on one core.

    python recipes/english_tagger.py DATA_DIR english
    python recipes/english_tagger.py DATA_DIR english-fine

DATA_DIR holds the sets under ner/ that are named below, and taught/english.jsonl from
recipes/label_text.py. It needs Faker.
"""

import argparse
import logging
import random
import tempfile
from pathlib import Path
from typing import Any

import safetensors.numpy
from english_data import (
    NAMES,
    Taught,
    annotated,
    few_nerd,
    with_other_labels,
    without_defined_terms,
)
from english_forms import Forms

import textgraph
from textgraph import Document, Tagger
from textgraph.formats import read
from textgraph.runtime.loading import SHIPPED
from textgraph.runtime.saved import WORDS
from textgraph.storage.folder import Bundle
from textgraph.storage.shipped import ship
from textgraph.tasks.spans.rearranging import sentence_documents

LONG_RUN = {"averaged": 0.0, "retype": 0.6}
MATCHERS = ["DATE", "TIME", "MONEY", "PERCENT", "EMAIL", "URL", "PHONE"]
FORMS = 12_000
LICENCE = """
It is shared under [CC BY-SA 4.0](https://creativecommons.org/licenses/by-sa/4.0/), and
`recipes/english_tagger.py` rebuilds it. [Its scores](../../../docs/english.md) are in the manual.
"""
ENGLISH_CARD = """
## Sources

| Source | Use | Licence |
|---|---|---|
| Universal NER English EWT (Mayhew et al. 2024) | Train and dev splits | CC BY-SA 4.0 |
| Few-NERD (Ding et al. 2021) | Fully marked sentences, by their coarse types | CC BY-SA 4.0 |
| WNUT-17 (Derczynski et al. 2017) | Train split; groups and corporations as ORG | CC BY 4.0 |
| Broad Twitter Corpus (Derczynski, Bontcheva and Roberts 2016) | All but section F | CC BY 4.0 |
| The English base, and the model-labelled text on [its card](../base/README.md) | | CC BY-SA 4.0 |
| Faker, by Daniele Faraglia and contributors | Names in made-up forms and letters | MIT |
"""
FINE_CARD = """
## Sources

The 66 types are those of Few-NERD (Ding et al. 2021, CC BY-SA 4.0), which it was trained on.
The [English base](../base/README.md) credits the rest.
"""


def english_documents(data: Path) -> tuple[list[Document], list[Document]]:
    """Training and dev documents. Section F of the Broad Twitter Corpus is its test set."""
    ner, taught = data / "ner", Taught(data / "taught" / "english.jsonl")
    web = with_other_labels(annotated(ner / "uner_en_ewt", "train"), taught["uner_en_ewt"])
    tweets = annotated(ner / "wnut17", "train", [*NAMES, "PRODUCT", "WORK"])
    tweets += [d for path in sorted(ner.glob("btc/[abegh].*")) for d in annotated(path)]
    news, wikipedia = taught["wikinews_en"], taught["wikipedia_en"]
    nationalities = taught.nationalities()
    encyclopedia, dev = (few_nerd(ner / "fewnerd", x, nationalities) for x in ("train", "dev"))
    sentences = [s for d in web for s in sentence_documents(d) if 20 < len(s.text) < 120]
    forms = Forms(wikipedia + news + encyclopedia, sentences)
    train = [
        *web * 2,
        *tweets * 2,
        *news * 2,
        *wikipedia,
        *encyclopedia,
        *without_defined_terms(taught["contracts_en"], wikipedia),
        *(d for source in ("speeches_en", "science_en", "biomedical_en") for d in taught[source]),
        *(forms() for _ in range(FORMS)),
    ]
    random.Random(0).shuffle(train)
    return train, annotated(ner / "uner_en_ewt", "dev") + dev


def english(data: Path) -> Bundle:
    train, dev = english_documents(data)
    settings = {"epochs": 3, "batch_tokens": 3_000, "dropout": 0.1, "recase": 0.06}
    tagger = textgraph.train("ner", train, dev=dev, **settings, **LONG_RUN)
    return finished(tagger, ENGLISH_CARD, 50_000, matchers=MATCHERS)


def english_fine(data: Path) -> Bundle:
    folder = data / "ner" / "fewnerd"
    whole, partial, dev = (
        read(next(folder.glob(f"{split}.*")), "ner").documents
        for split in ("train", "partial", "dev")
    )
    settings = {"epochs": 1, "batch_tokens": 3_000, "dropout": 0.05, "learning_rate": 1e-3}
    train = whole * 3 + partial
    tagger = textgraph.train("ner", train, dev=dev, recase=0.03, **settings, **LONG_RUN)
    return finished(tagger, FINE_CARD, 5_000)


def finished(tagger: Tagger, credit: str, folded: int, **more: Any) -> Bundle:
    """With its credits, and with only ``folded`` words' vectors, to keep the package small."""
    config, files = tagger.bundle
    words = {
        name: array if name.startswith("spelling") else array[:folded]
        for name, array in tagger.saved.words.items()
    }
    about = config["about"] | {"credit": credit + LICENCE}
    config = config | {"about": about, "trim_names": True, **more}
    return Bundle(config, files | {WORDS: safetensors.numpy.save(words)})


if __name__ == "__main__":
    recipes = {"english": english, "english-fine": english_fine}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=recipes)
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with tempfile.TemporaryDirectory() as folder:
        Tagger(recipes[args.name](args.data)).save(folder)
        ship(Path(folder), SHIPPED[args.name].name)
