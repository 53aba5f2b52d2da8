"""Where trained systems are kept, and what each cost to train."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / "benchmarks" / ".cache"
PEER_PYTHON = CACHE / "peers" / "bin" / "python"
PEER_MODELS = CACHE / "peer-models"
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1"
)


def beside(model: Path, kind: str) -> Path:
    """The record of one kind that is kept next to a model's folder."""
    return model.with_name(f"{model.name}.{kind}")


def run_training(command: list[Any], model: Path, cpu_limit: int | None = None) -> None:
    """Run a training command on one thread and record its cost beside the model."""

    def limit_cpu() -> None:
        if cpu_limit:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (cpu_limit, cpu_limit + 10))

    model.parent.mkdir(parents=True, exist_ok=True)
    log = beside(model, "log")
    started = time.perf_counter()
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=ROOT,
            env=os.environ | ONE_THREAD | {"PYTHONUNBUFFERED": "1"},
            stdout=output,
            stderr=output,
            preexec_fn=limit_cpu,
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    capped = process.returncode == -signal.SIGXCPU
    if process.returncode and not capped:
        raise SystemExit(f"Training {model.name} failed; see {log}")
    cost = {
        "wall_s": time.perf_counter() - started,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss * 1024 / 1e6,
        "capped": capped,
    }
    beside(model, "training.json").write_text(json.dumps(cost))
