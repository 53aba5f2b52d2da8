"""The nested tagger against a flat one that learned the longest spans, both scored on all spans.

python -m benchmarks.nested --data-dir DATA genia litbank
"""

import argparse
import time
from pathlib import Path
from statistics import mean

import textgraph
from textgraph.formats import read
from textgraph.training.recipes.files import locate


def speeds(taggers: list[textgraph.Tagger], texts: list[str]) -> list[float]:
    """Sentences a CPU second on one thread: the best of seven passes, taken in turn."""
    taggers = [textgraph.Tagger(tagger.bundle, threads=1) for tagger in taggers]
    best = [0.0] * len(taggers)
    for _ in range(7):
        for index, tagger in enumerate(taggers):
            start = time.process_time()
            count = sum(1 for _ in tagger.pipe(texts))
            best[index] = max(best[index], count / (time.process_time() - start))
    return best


def spread(shares: list[float]) -> str:
    return f"{100 * mean(shares):.1f} ({100 * min(shares):.1f} to {100 * max(shares):.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print("| Corpus | Spans | F1 | Inner recall | CPU seconds to train | Sentences a second |")
    for corpus in args.corpora:
        train, test = (locate(f"nested/{corpus}/{x}", args.data_dir) for x in ("train", "test"))
        dev = next(train.parent.glob("dev.*"), None)
        taggers, rows = [], []
        for overlaps in ("longest", "nested"):
            start, seeds = time.process_time(), range(args.seeds)
            own = [textgraph.train("ner", train, dev=dev, overlaps=overlaps, seed=n) for n in seeds]
            seconds = (time.process_time() - start) / len(own)
            results = [textgraph.evaluate(tagger, test) for tagger in own]
            scores = " | ".join(
                spread([result[name] for result in results]) for name in ("f1", "inner_recall")
            )
            taggers.append(own[0])
            rows.append(f"| {corpus} | {overlaps} | {scores} | {seconds:.0f} |")
        texts = [document.text for document in read(test).documents]
        for row, speed in zip(rows, speeds(taggers, texts), strict=True):
            print(f"{row} {speed:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
