"""Gather the text that the topic base learns from.

    python recipes/topic_texts.py DATA_DIR /usr/share/wordnet DATA_DIR/topic-texts.jsonl
    textgraph pretrain recipes/topic-base.toml --data-dir DATA_DIR --out topic-base

The second argument holds WordNet 3.0, as Debian's ``wordnet-base`` installs it.

Open text has few short requests, and those are about travel and dinner. So besides real text there
are made-up requests: real ones with some words replaced, and frames filled with WordNet's words.
The teacher has a vector for anything. Text that a set under ``KEPT_OUT`` has, or that shares ten
words in a row with one, is left out.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, pairwise
from pathlib import Path

from textgraph import Document
from textgraph.formats import read, read_texts
from textgraph.tasks.spans.rearranging import sentence_documents
from textgraph.text.layout.sentences import sentence_breaks
from textgraph.training.data.unseen import Unseen
from textgraph.training.lexicons import choose_lexicon

REQUESTS, WEB = "ner/sgd/train.*", "ner/uner_en_ewt/train.*"
# The most words to take from each source.
WORDS = {
    REQUESTS: 170_000,
    WEB: 200_000,
    "ner/btc/[abegh].*": 100_000,
    "ner/wnut17/train.*": 60_000,
    "ner/fewnerd/partial.*": 700_000,
    "ner/ncbi_disease/train.*": 80_000,
    "text/wikinews_en/*": 200_000,
    "text/wikipedia_en/part[012].*": 600_000,
    "text/contracts_en/*": 70_000,
    "text/speeches_en/*": 140_000,
    "text/science_en/*": 70_000,
    "text/biomedical_en/*": 40_000,
}
KEPT_OUT = ["topics/[!t]*/*", "topics/trec/*", "ner/snips/*"]
DEFINED, ALTERED, FRAMED, LONE_WORDS = 40_000, 50_000, 90_000, 60_000
GRAMMAR = 150  # about so many of the commonest words are not replaced
PERSONAL = re.compile(r"\?|\b(?:I|[Mm]y|me|[Pp]lease)\b")
CONTACT = re.compile(r"\S*(?:@|https?:|www\.)\S*")

# A request is an opening and a rest. N, V and A stand for a noun, a verb and an adjective.
OPENINGS = {
    "how do I|how can I|can I|can you|could you|please||I want to|I need to|I'd like to|help me"
    "|I can't|why can't I|when should I|where can I|is it possible to|how long does it take to"
    "|how much does it cost to|don't|do I have to|I forgot to|I tried to|let's|what if I"
    "|do you|did you|will they|who can|I am unable to|is there a way to|we no longer": (
        "V my N|V a N|V the N|V N|V my N N|V the A N|V my N to N|V a N for my N|V N from the N"
        "|V it|V this N with N|V and V the N|V my N in N|V more N|V your N|V a new N"
    ),
    "what is|what's|where is|when is|tell me|show me|I need|give me|I lost|I never got|I love"
    "|I hate|there is a problem with|what happened to|do you know|how much is|thanks for|"
    "|I have a question about|I am still waiting for|something is wrong with|who has|how about": (
        "my N|the N|a N|my N N|the A N|the N of N|the N for my N|a A N|your N|N and N|the N on my N"
    ),
    "my|the|this|our|why is my|is the|is my|I think my|it says the|how many|which|what kind of": (
        "N is A|N A|N is not A|N won't V|N doesn't V|N was too A|N did not V the N|N N is very A"
        "|N has no N|N can I V|N do you V|N isn't A yet|N seems A and A|N should V"
    ),
}


def texts_of(path: Path, draws: random.Random) -> Iterator[str]:
    """A corpus's sentences, or runs of one to four sentences of running text."""
    if path.parent.parent.name != "text":
        for document in read(path, "ner").documents:
            parts = sentence_documents(document) if document.sentences else [document]
            yield from (part.text for part in parts)
        return
    for document in read_texts(path):
        ends, cuts = [*sentence_breaks(document.text), len(document.text)], [0]
        while ends:
            taken = draws.choice((1, 1, 2, 2, 3, 4))
            cuts.append(ends[:taken][-1])
            del ends[:taken]
        yield from (document.text[start:end] for start, end in pairwise(cuts))


def sample(data: Path, pattern: str, draws: random.Random) -> list[str]:
    found = (text for path in sorted(data.glob(pattern)) for text in texts_of(path, draws))
    distinct = dict.fromkeys(" ".join(CONTACT.sub("", text).split()) for text in found)
    texts = [text for text in distinct if 1 <= text.count(" ") < 120]
    draws.shuffle(texts)
    totals = accumulate(text.count(" ") + 1 for text in texts)
    return [text for text, total in zip(texts, totals, strict=True) if total <= WORDS[pattern]]


def drawing(odds: Mapping[str, float], draws: random.Random) -> Callable[[], str]:
    words, totals = list(odds), list(accumulate(odds.values()))
    return lambda: draws.choices(words, cum_weights=totals)[0]


def altered(frames: list[str], words: list[str], draws: random.Random) -> Iterator[str]:
    """Short requests in which most content words are others, the common ones more often."""
    frames = [text for text in frames if 2 <= text.count(" ") < 14 and PERSONAL.search(text)]
    grammar = {*words[:GRAMMAR], "i", "please"}
    other = drawing({x: 1 / (k + 600) for k, x in enumerate(words[GRAMMAR:20_000])}, draws)

    def replaced(match: re.Match[str]) -> str:
        return match[0] if match[0].lower() in grammar or draws.random() < 0.35 else other()

    for frame in draws.choices(frames, k=ALTERED):
        yield re.sub(r"(?<![\w'’])[A-Za-z]{3,}(?![\w'’])", replaced, frame)


def wordnet(folder: Path, words: list[str], draws: random.Random) -> Iterator[str]:
    """WordNet's examples, its definitions of common words, and requests made of its words."""
    ranks = {word: rank for rank, word in enumerate(words)}
    senses: dict[str, Counter[str]] = {kind: Counter() for kind in "NVA"}
    definitions = []
    for kind, name in zip("NVA", ("noun", "verb", "adj"), strict=True):
        for line in (folder / f"data.{name}").read_text("utf-8").splitlines():
            if not line.startswith(" "):
                fields, gloss = line.split(" ", 4), line.partition(" | ")[2]
                lemmas = fields[4].replace("(", " (").split()[: 2 * int(fields[3], 16) : 2]
                senses[kind].update(x.replace("_", " ") for x in lemmas if x.islower())
                yield from re.findall(r'"([^"]+)"', gloss)
                lemma = lemmas[0].replace("_", " ")
                rank = max(ranks.get(word, len(words)) for word in lemma.lower().split())
                definitions.append((rank, f"{lemma}: {gloss.partition(';')[0].strip()}"))
    yield from (text for _, text in sorted(definitions)[:DEFINED])

    def odds(lemma: str, kind: str) -> float:
        rank = max(ranks.get(word, len(words)) for word in lemma.split())
        share = senses[kind][lemma] / sum(counts[lemma] for counts in senses.values())
        return (60 < rank < 25_000) * share / (rank + 400) * (0.2 if " " in lemma else 1)

    word = {kind: drawing({x: odds(x, kind) for x in senses[kind]}, draws) for kind in senses}
    for parts in draws.choices(list(OPENINGS.items()), (3, 2, 1), k=FRAMED):
        frame = " ".join(draws.choice(part.split("|")) for part in parts).strip()
        text = re.sub(r"\b[NVA]\b", lambda match: word[match[0]](), frame)
        text = draws.choice((text.lower(), text[0].upper() + text[1:]))
        yield text + draws.choice(("", "", ".", "?"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds ner/, text/ and topics/")
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    data, draws = arguments.data, random.Random(0)
    real = {pattern: sample(data, pattern, draws) for pattern in WORDS}
    common = choose_lexicon("english", True, "cpu").commonest(3 * LONE_WORDS)
    words = list(dict.fromkeys(word.lower() for word in common if word.isalpha()))
    texts = [text for part in real.values() for text in part] + words[:LONE_WORDS]
    texts += altered(real[REQUESTS] + 3 * real[WEB], words, draws)
    texts += wordnet(arguments.wordnet, words, draws)
    paths = [path for pattern in KEPT_OUT for path in sorted(data.glob(pattern))]
    kept_out = [document for path in paths for document in read_texts(path)]

    def plain(text: str) -> str:
        return " ".join(re.findall(r"\w+", text.lower()))

    same = {plain(document.text) for document in kept_out}
    fresh = [Document(text) for text in dict.fromkeys(texts) if plain(text) not in same]
    documents = Unseen(kept_out)(fresh)
    draws.shuffle(documents)
    lines = (json.dumps({"text": document.text}) + "\n" for document in documents)
    arguments.out.write_text("".join(lines), "utf-8")
    print(f"{len(documents):,} texts, {sum(d.text.count(' ') + 1 for d in documents):,} words")


if __name__ == "__main__":
    main()
