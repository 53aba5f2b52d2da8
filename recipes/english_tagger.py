"""Rebuild the English tagger that ships in the package. It takes about 30 minutes on one core.

    python recipes/english_tagger.py DATA_DIR textgraph/data/tagger

DATA_DIR holds ner/uner_en_ewt, ner/wnut17, ner/btc, text/wikipedia_en and, for scores only,
ner/wikigold and ner/conll2003.
"""

import argparse
import logging
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import textgraph
from textgraph import Document
from textgraph.formats import read, read_texts
from textgraph.text.sentences import sentence_breaks

LABELS = {"PER": "PER", "ORG": "ORG", "LOC": "LOC", "person": "PER", "location": "LOC"}
LABELS |= {"corporation": "ORG", "group": "ORG"}
TEACHER = "dslim/bert-base-NER"
OPENING_CHARACTERS = 1000
CARD = """
## Sources

| Source | Use | Licence |
|---|---|---|
| Universal NER English EWT (Mayhew et al. 2024) | Train and dev splits | CC BY-SA 4.0 |
| WNUT-17 (Derczynski et al. 2017) | Train split; groups and corporations as ORG | CC BY 4.0 |
| Broad Twitter Corpus (Derczynski, Bontcheva and Roberts 2016) | All but section F | CC BY 4.0 |
| English Wikipedia, by its contributors | Parts of articles, model-labelled | CC BY-SA |
| `dslim/bert-base-NER` | The teacher that labelled them | MIT |
| The English lexicon | See `../lexicon/README.md` | CC BY-SA 4.0 |

The model is shared under CC BY-SA 4.0. `recipes/english_tagger.py` rebuilds it.

## Scores on text that it was not trained on

| Text | F1 over PER, ORG and LOC |
|---|---|
{scores}
The teacher and the lexicon's encoder were fine-tuned on CoNLL-2003's training split. That set marks
a sports team named by its city as ORG, which this model mostly does not. Mistakes on WikiGold and
on CoNLL-2003's dev split were read while the recipe was chosen.

## Weaknesses

It knows English, and only people, organisations and places. It misses many names in lower-case
text, and takes capitalised words in headlines and titles of works for names. It confuses teams and
governments with their places. It sees three words to each side, so it may cut a long name short.
"""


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


def openings(wikipedia: Path) -> list[Document]:
    """The first sentences of each article, which name more different things than the rest."""
    texts = [article.text[:OPENING_CHARACTERS] for article in read_texts(wikipedia)]
    return [Document(text[: max(sentence_breaks(text), default=None)]) for text in texts]


def rich_in_names(wikipedia: Path) -> list[Document]:
    """From the rest of each article, a few sentences in which many words have a capital."""
    documents = []
    for article in read_texts(wikipedia):
        text = article.text
        sentences = [text[start:end].strip() for start, end in pairwise(sentence_breaks(text))][8:]
        rich = [s for s in sentences if 60 < len(s) < 200 and 0.2 < _capitals(s) < 0.55]
        documents.append(Document(" ".join(rich[:: len(rich) // 3 + 1])))
    return documents


def _capitals(sentence: str) -> float:
    words = sentence.split()[1:]
    return sum(word[0].isupper() for word in words) / max(1, len(words))


def gold(ner: Path) -> tuple[list[Document], list[Document]]:
    """Training and dev documents. Section F of the Broad Twitter Corpus is its test set."""
    train = annotated(ner / "uner_en_ewt", "train") + annotated(ner / "wnut17", "train")
    train += [d for path in sorted(ner.glob("btc/[abegh].*")) for d in annotated(path)]
    return train, annotated(ner / "uner_en_ewt", "dev")


def add_to_card(out: Path, ner: Path) -> None:
    held_out = {
        "Web text: Universal NER English EWT, test": annotated(ner / "uner_en_ewt", "test"),
        "Encyclopedia: WikiGold (Balasuriya et al. 2009)": annotated(ner / "wikigold"),
        "News: CoNLL-2003, test": annotated(ner / "conll2003", "test"),
        "Tweets: Broad Twitter Corpus, section F": annotated(next(ner.glob("btc/f.*"))),
    }
    scores = "".join(
        f"| {name} | {100 * textgraph.evaluate(out, documents)['f1']:.1f} |\n"
        for name, documents in held_out.items()
    )
    with (out / "README.md").open("a", encoding="utf-8") as card:
        card.write(CARD.format(scores=scores))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    train, dev = gold(args.data / "ner")
    wikipedia = args.data / "text" / "wikipedia_en"
    texts = openings(wikipedia) + rich_in_names(wikipedia)
    textgraph.distill(TEACHER, texts, args.out, gold=train, dev=dev, overwrite=True)
    add_to_card(args.out, args.data / "ner")
