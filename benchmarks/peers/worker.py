"""One system in its own process: worker LIBRARY FOLDER. Requests and replies are JSON lines."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.peers.predictors import LOADERS


def timed(call: Callable[[Any], Any], argument: Any) -> dict[str, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    call(argument)
    return {"cpu_s": time.process_time() - cpu, "wall_s": time.perf_counter() - wall}


def peak_megabytes() -> float:
    # Not ru_maxrss, which starts from the size of the process that launched this one.
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def serve(library: str, folder: str) -> None:
    # Whatever a library prints goes to standard error, away from the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    one, many, score, prepare = LOADERS[library](Path(folder))
    answers: dict[str, Callable[..., Any]] = {
        "first": lambda text: {"found": len(one(prepare(text))), "cpu_s": time.process_time()},
        "single": lambda texts: [timed(one, prepare(text)) for text in texts],
        "pipe": lambda texts: timed(many, [prepare(text) for text in texts]),
        "score": lambda path: score(Path(path)),
        "peak": peak_megabytes,
    }
    for request, *arguments in map(json.loads, sys.stdin):
        print(json.dumps(answers[request](*arguments)), file=replies, flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
