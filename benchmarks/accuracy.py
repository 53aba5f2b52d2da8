"""Train on each public data set and score its test split, as the commands would.

    python -m benchmarks.accuracy --data-dir DIR [NAME...]

A name is a data set's folder, alone or with settings: conll2003,preset=fast,seed=1
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.peers.cache import CACHE, beside, run_training

CROSSNER = ("ai", "literature", "music", "politics", "science")
RUNS = [
    *(f"conll2003,seed={seed}" for seed in range(3)),
    "conll2003,preset=fast",
    "conll2003,lexicon=none",
    "conll2003,encoder=fixed-point",
    "conll2003,same_word=false",
    "conll2003,directed=false,same_word=false",
    "conll2003,transformer=bert-base-cased",
    *("wnut17", "uner_en_ewt", "ncbi_disease", "resume_zh", "uner_da_ddt", "uner_zh_gsdsimp"),
    *(f"crossner_{name}{start}" for name in CROSSNER for start in ("", ",start_from=english")),
    *("ag_news", "r8", "ohsumed", "mr", "trec", "thucnews", "goemotions"),
    *("r8,encoder=fixed-point", "mr,preset=accurate", "trec,preset=accurate"),
]
SHOWN = ("f1", "accuracy", "network_accuracy", "linear_accuracy", "calibration_error", "auroc")


def measure(name: str, data: Path) -> str:
    """Train with one thread, using the dev file where there is one."""
    corpus, *settings = name.split(",")
    (folder,) = data.glob(f"*/{corpus}")
    (train,), (test,) = folder.glob("train.*"), folder.glob("test.*")
    model, textgraph = CACHE / "accuracy" / name, [sys.executable, "-m", "textgraph"]
    task = "ner" if folder.parent.name == "ner" else "topic"
    options = [word for setting in settings for word in ("--set", setting)]
    if not corpus.startswith("crossner"):  # whose dev files are larger than its training files
        options += [word for dev in folder.glob("dev.*") for word in ("--dev", str(dev))]
    run_training([*textgraph, "train", task, train, "--out", model, "--overwrite", *options], model)
    printed = subprocess.run(
        [*textgraph, "evaluate", model, test, "--json"], capture_output=True, check=True
    )
    scores = json.loads(printed.stdout)
    cost = json.loads(beside(model, "training.json").read_text())
    size = sum(path.stat().st_size for path in model.rglob("*")) / 1e6
    figures = " ".join(f"{key} {100 * scores[key]:.2f}" for key in SHOWN if key in scores)
    return (
        f"{name}: {figures}; {cost['cpu_s']:.0f} s, {cost['peak_mb']:.0f} MB, model {size:.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="holds ner/ and topics/")
    parser.add_argument("names", nargs="*", default=RUNS)
    arguments = parser.parse_args()
    for run in arguments.names:
        print(measure(run, arguments.data_dir.resolve()), flush=True)
