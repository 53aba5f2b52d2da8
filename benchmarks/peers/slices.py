"""The text that is timed: disjoint slices, so that no turn meets a cached result."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.peers.corpora import read_topics

TURNS = 5
SLICE_WORDS = 24_000
SINGLE_CALLS = 50
SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{2}[.!?])\s+(?=[A-Z])|\s*\n\s*")

Slice = dict[str, list[str]]  # "sentences" and "documents" are piped; "single" is one text a call


def count_words(texts: Iterable[str]) -> int:
    """Words are what whitespace separates, whatever a system's own tokeniser makes of them."""
    return sum(len(text.split()) for text in texts)


def split_sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text) if sentence]


def take_words(texts: Iterable[str], words: int) -> list[str]:
    """The leading texts, the last of them cut so that they hold this many words."""
    taken: list[str] = []
    for text in texts:
        ends = [word.end() for word in re.finditer(r"\S+", text)]
        if len(ends) >= words:
            return [*taken, text[: ends[words - 1]]]
        taken.append(text)
        words -= len(ends)
    raise ValueError(f"the text ran out with {words} words still to take")


def wikipedia_slices(path: Path) -> Iterator[Slice]:
    """A warm-up slice, then one for each turn. No article is used twice."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        articles = (json.loads(line)["text"] for line in lines)

        def sentences() -> Iterator[str]:
            # Headings and list items are lines too, but have no full stop.
            return (s for text in articles for s in split_sentences(text) if s.endswith("."))

        for _ in range(1 + TURNS):
            typical = (s for s in sentences() if 18 <= count_words([s]) <= 22)
            yield {
                "sentences": take_words(sentences(), SLICE_WORDS),
                "documents": take_words(articles, SLICE_WORDS),
                "single": [next(typical) for _ in range(SINGLE_CALLS)],
            }


def topic_slices(path: Path) -> Iterator[Slice]:
    """A warm-up slice, then one for each turn, dealt from a test split."""
    texts, _ = read_topics(path)
    for turn in range(1 + TURNS):
        share = texts[turn :: 1 + TURNS]
        yield {"documents": share[SINGLE_CALLS:], "single": share[:SINGLE_CALLS]}
