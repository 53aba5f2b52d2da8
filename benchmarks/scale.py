"""Speed and memory away from the headline: odd inputs, threads, workers and large training sets.

    python -m benchmarks.scale --data-dir DIR [CHECK...]

It uses the models that ``benchmarks.peers`` trains. Run it on a quiet machine.
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil

import textgraph
from benchmarks.peers.cache import CACHE, ONE_THREAD
from textgraph.formats import read_texts

MODELS = CACHE / "models"
TEXTGRAPH = [sys.executable, "-m", "textgraph"]
WARM_UP = 50  # articles
# A small parent starts each command, because a child's peak memory counts its parent's.
_MEASURING = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def cost(*command: Any) -> tuple[float, float]:
    """The wall seconds and peak megabytes of a command."""
    started = time.perf_counter()
    launch = [sys.executable, "-c", _MEASURING, *map(str, command)]
    done = subprocess.run(launch, env=os.environ | ONE_THREAD, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started, int(done.stdout) / 1024


def odd_inputs(data: Path) -> dict[str, list[str]]:
    articles = "\n\n".join(d.text for d in read_texts(data / "text/wikipedia_en"))
    words, draw = articles.split(), random.Random(0)
    titles = [d.text for d in read_texts(data / "topics/thucnews/train.csv.gz")]
    new = ("".join(draw.choices("bdgklmnprstaeiou", k=9)) for _ in range(100_000))
    return {
        "one sentence": ["Ada Lovelace was born in London."],
        "one 10 MB document": [" ".join(articles[:9_900_000].split())],
        "a million lines": [" ".join(words[at : at + 4]) for at in range(0, 4_000_000, 4)],
        "33,590 Chinese titles": titles,
        "100,000 new words": [" ".join(line) for line in zip(*[new] * 10, strict=True)],
    }


def features(scratch: Path) -> dict[str, tuple[str, dict[str, Any]]]:
    """Each feature's command, and its options as Python takes them."""
    names, patterns = scratch / "names.csv", scratch / "patterns.json"
    names.write_text("text,label\n" + "".join(f"Firm {n:x} Ltd,ORG\n" for n in range(10_000)))
    patterns.write_text(json.dumps({"ID": r"INV-\d+", "CODE": r"\b[A-Z]{2}\d{3,}\b"}))
    return {
        "ner-default": ("tag", {"model": MODELS / "ner-default"}),
        "english": ("tag", {}),
        "english-fine": ("tag", {"model": "english-fine"}),
        "names and patterns": ("tag", {"names": names, "patterns": patterns}),
        "redact": ("redact", {}),
        "topic-default": ("classify", {"model": MODELS / "topic-default"}),
        "suggest": ("suggest", {"model": MODELS / "ner-default"}),
    }


def inputs(data: Path, scratch: Path) -> Iterator[str]:
    """Each feature on one thread: as a whole command, and in Python from loading on."""
    path = scratch / "in.txt"
    for name, lines in odd_inputs(data).items():
        path.write_text("\n".join(lines), "utf-8")
        for feature, (command, options) in features(scratch).items():
            source = [path] if command == "suggest" else ["--input", path, "--threads", 1]
            flags = [f"--{key}={value}" for key, value in options.items()]
            seconds, peak = cost(*TEXTGRAPH, command, *source, "--format=lines", *flags)
            started = time.perf_counter()
            model = textgraph.load(options.pop("model", None), threads=1, **options)
            if command == "suggest":
                textgraph.suggest(model, lines)
            else:
                work = partial(textgraph.redact, model=model) if command == "redact" else model.pipe
                sum(1 for _ in work(lines))
            direct = time.perf_counter() - started
            yield f"{name}, {feature}: {seconds:.1f} s, {peak:.0f} MB; Python {direct:.2f} s"
    yield f"--help: {cost(*TEXTGRAPH, '--help')[0]:.2f} s"


def _piping(name: str, texts: list[str], threads: int) -> float:
    model = textgraph.load(MODELS / name, threads=threads)
    list(model.pipe(texts[:WARM_UP]))
    started = time.perf_counter()
    sum(1 for _ in model.pipe(texts[WARM_UP:]))
    return time.perf_counter() - started


def threads(data: Path, scratch: Path) -> Iterator[str]:
    """``pipe`` on two threads against one. Two processes show what the machine can give."""
    texts = [d.text for d in read_texts(data / "text/wikipedia_en/part3.jsonl.gz")]
    for name in ("ner-default", "topic-default"):
        piping, rows = partial(_piping, name, texts), []
        with ProcessPoolExecutor(2) as pool:
            for _ in range(11):
                one = piping(1)
                rows.append((one / piping(2), sum(one / own for own in pool.map(piping, [1, 1]))))
        ours, most = map(median, zip(*rows, strict=True))
        yield f"{name}: two threads are {ours:.2f} times one, and two processes {most:.2f} times"


def workers(data: Path, scratch: Path) -> Iterator[str]:
    """``bulk`` on the Wikipedia text, as whole commands."""
    command = [*TEXTGRAPH, "bulk", data / "text/wikipedia_en", "--model", MODELS / "ner-default"]
    one, two = (cost(*command, "--workers", n, "--out", scratch / f"bulk{n}")[0] for n in (1, 2))
    yield f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times"


def serving(data: Path, scratch: Path) -> Iterator[str]:
    """A million calls with ever-new words on 8 threads. One in 50 is repeated on one thread."""
    shared, memory = textgraph.load(MODELS / "ner-default"), []

    def serve(thread: int) -> list[textgraph.Document]:
        kept = []
        for call in range(125_000):
            result = shared(f"Mr Ka{thread}l{call:x}son left")
            if call % 50 == 0:
                kept.append(result)
            if thread == 0 and call % 25_000 == 24_999:
                memory.append(round(psutil.Process().memory_info().rss / 2**20))
        return kept

    with ThreadPoolExecutor(8) as pool:
        results = [result for kept in pool.map(serve, range(8)) for result in kept]
    alone = textgraph.load(MODELS / "ner-default", threads=1).pipe(r.text for r in results)
    differing = sum(a != b for a, b in zip(results, alone, strict=True))
    yield f"{differing} of {len(results)} results differ; MB after each fifth: {memory}"


def _train(conll: Path, data: Path, out: Path) -> list[Any]:
    return ["train", "ner", data, "--dev", conll / "dev.conll.gz", "--out", out, "--device", "cpu"]


def training(data: Path, scratch: Path) -> Iterator[str]:
    """An epoch's time, as the difference between whole commands of one epoch and of more."""
    conll = data / "ner/conll2003"
    for copies, more in ((1, 6), (10, 2)):
        path = scratch / "train.conll"
        path.write_bytes(gzip.decompress((conll / "train.conll.gz").read_bytes()) * copies)
        command = [*TEXTGRAPH, *_train(conll, path, scratch / "model"), "--overwrite", "--epochs"]
        (short, _), (long, peak) = cost(*command, 1), cost(*command, more)
        yield f"{copies} x CoNLL-2003: {(long - short) / (more - 1):.1f} s an epoch, {peak:.0f} MB"


def processes(data: Path, scratch: Path) -> Iterator[str]:
    """Training in two processes, against ``ner-default``."""
    conll, train = data / "ner/conll2003", data / "ner/conll2003/train.conll.gz"
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    launch += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    cost(
        *launch,
        "--local-addr",
        "127.0.0.1",
        "-m",
        "textgraph",
        *_train(conll, train, scratch / "two"),
    )
    for model in (MODELS / "ner-default", scratch / "two"):
        scores = textgraph.evaluate(model, conll / "dev.conll.gz")
        yield f"dev F1 of {model.name}: {100 * scores['f1']:.2f}"


def resuming(data: Path, scratch: Path) -> Iterator[str]:
    """Training that is killed at random moments until it ends, against ``ner-default``."""
    conll = data / "ner/conll2003"
    command = [*TEXTGRAPH, *_train(conll, conll / "train.conll.gz", scratch / "killed"), "--resume"]
    kills = 0
    while not (scratch / "killed").exists():
        try:
            seconds, env = random.uniform(25, 70), os.environ | ONE_THREAD
            subprocess.run(command, env=env, capture_output=True, timeout=seconds, check=True)
        except subprocess.TimeoutExpired:
            kills += 1
    resumed, unbroken = (
        json.loads((model / "config.json").read_text())["files"]
        for model in (scratch / "killed", MODELS / "ner-default")
    )
    yield f"killed {kills} times; the same files as an unbroken run: {resumed == unbroken}"


if __name__ == "__main__":
    checks = {
        c.__name__: c for c in (inputs, threads, workers, serving, training, processes, resuming)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="holds ner/, topics/, text/")
    parser.add_argument("checks", nargs="*", default=list(checks), help=", ".join(checks))
    arguments = parser.parse_args()
    for check in arguments.checks:
        with tempfile.TemporaryDirectory() as folder:
            for line in checks[check](arguments.data_dir.resolve(), Path(folder)):
                print(f"{check}: {line}", flush=True)
