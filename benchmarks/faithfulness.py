"""Does deleting the words that ``explain`` ranks highest hurt more than deleting random ones?

python benchmarks/faithfulness.py MODEL DATA [--texts N] [--seed N]
"""

import argparse
import json
import random
from collections.abc import Sequence
from statistics import fmean

import textgraph
from textgraph.explain import Explanation, explain
from textgraph.formats import read

DELETED = 3
RANDOM_DRAWS = 10  # for each text, since one draw is a noisy baseline


def without(explanation: Explanation, words: Sequence[int]) -> str:
    """The explained text with these words deleted."""
    text = explanation.document.text
    for start, end in sorted((explanation.offsets[word] for word in words), reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return text


def faithfulness(model: textgraph.Classifier, texts: Sequence[str], seed: int) -> dict[str, float]:
    """The mean fall in the predicted label's probability, measured by predicting again."""
    generator = random.Random(seed)
    ranked, chance = [], []
    for text in texts:
        explanation = explain(model, text)
        reason, count = explanation.reasons[0], len(explanation.words)
        if count <= DELETED:
            continue
        choices = [reason.top_words(DELETED)]
        choices += [generator.sample(range(count), DELETED) for _ in range(RANDOM_DRAWS)]
        results = model.pipe(without(explanation, words) for words in choices)
        before = explanation.document.scores[reason.label]
        falls = [before - result.scores[reason.label] for result in results]
        ranked.append(falls[0])
        chance += falls[1:]
    return {
        "texts": len(ranked),
        "top_words_fall": fmean(ranked),
        "random_words_fall": fmean(chance),
        "ratio": fmean(ranked) / fmean(chance),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model", metavar="MODEL", help="a topic classifier's folder")
    parser.add_argument("data", metavar="DATA")
    parser.add_argument("--texts", type=int, default=500, help="how many to sample")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    texts = [document.text for document in read(args.data, "topic").documents]
    sample = random.Random(args.seed).sample(texts, min(args.texts, len(texts)))
    print(json.dumps(faithfulness(textgraph.load(args.model), sample, args.seed), indent=1))


if __name__ == "__main__":
    main()
