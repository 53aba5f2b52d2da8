"""The gold data, read without textgraph so that the peers' environment can read it too."""

import csv
import gzip
import json
from pathlib import Path

Sentences = list[list[str]]


def split_file(corpus: Path, split: str) -> Path:
    for path in corpus.glob(f"{split}.*.gz"):
        return path
    raise SystemExit(f"No {split}.*.gz in {corpus}; check --data-dir.")


def read_conll(path: Path) -> tuple[list[Sentences], Sentences]:
    """An IOB1 file as each document's tokenised sentences, and every sentence's IOB2 tags."""
    documents: list[Sentences] = []
    tags: Sentences = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        rows = [line.split(" ") for line in block.split("\n")]
        if rows[0][0] == "-DOCSTART-":
            documents.append([])
            continue
        documents[-1].append([row[0] for row in rows])
        iob1 = [row[-1] for row in rows]
        tags.append(
            [
                f"B-{tag[2:]}" if tag != "O" and tag[2:] != before[2:] else tag
                for before, tag in zip(["O", *iob1], iob1, strict=False)
            ]
        )
    return documents, tags


def read_topics(path: Path) -> tuple[list[str], list[list[str]]]:
    """The texts of a CSV or JSONL file, and the labels of each."""
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        if ".csv" in path.suffixes:
            rows = [(row["text"], [row["label"]]) for row in csv.DictReader(lines)]
        else:
            rows = [(row["text"], row["labels"]) for row in map(json.loads, lines)]
    return [text for text, _ in rows], [labels for _, labels in rows]
