"""Tagging or classifying many files on Dask, one task a file."""

import json
import logging
import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any

from textgraph.cores import usable_cores
from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions, open_output, read_texts, write
from textgraph.formats.folders import walk
from textgraph.progress import bar
from textgraph.runtime.loading import load
from textgraph.storage.atomic import keep_access, scratch_in, write_atomically
from textgraph.storage.cache import stamp_of

PathName = str | os.PathLike[str]
_JOB = ".textgraph-job"

log = logging.getLogger("textgraph")


@lru_cache(maxsize=1)
def _open(model: str | None, checksum: int) -> Any:
    opened = load(model, threads=1)
    if opened.bundle.config["checksum"] != checksum:
        raise TextgraphError(f"A worker finds another model in {model} than the job began with.")
    return opened


def _predict_file(
    source: Path, target: Path, scratch: Path, model: tuple[Any, ...], options: ReadOptions
) -> str | None:
    """Write one file's results, or return why that was not possible."""
    opened = _open(*model)
    draft = Path(tempfile.mkdtemp(dir=scratch), target.name)
    try:
        with open_output(draft) as stream:
            texts = read_texts(source, opened.reading(options))
            write(opened.pipe(texts), stream, "jsonl", opened.task)
    except TextgraphError as error:
        return str(error)
    target.parent.mkdir(parents=True, exist_ok=True)
    keep_access(target, draft)
    draft.replace(target)
    return None


def _targets(inputs: Iterable[PathName], out: Path) -> dict[Path, Path]:
    """The input file of each output file."""
    sources: dict[Path, Path] = {}
    for given in (Path(name).expanduser().absolute() for name in inputs):
        if not given.exists():
            raise TextgraphError(f"{given}: there is no such file or folder.")
        if given.resolve().is_relative_to(out):
            raise TextgraphError(f"The input {given} lies in the output folder. Choose another.")
        for source in walk([given]):
            if source.resolve().is_relative_to(out):
                continue
            target = out / f"{source.relative_to(given if given.is_dir() else given.parent)}.jsonl"
            if sources.setdefault(target, source) != source:
                raise TextgraphError(
                    f"{sources[target]} and {source} would both be written to {target}. "
                    "Give the folder that holds both."
                )
    if not sources:
        raise TextgraphError("There are no input files.")
    return sources


def _claim(out: Path, job: dict[str, Any], sources: dict[Path, Path]) -> set[str]:
    """Record whose results ``out`` holds, so that a rerun never takes others for its own.

    That is the record's first line. The others, which are returned, are finished files' receipts.
    """
    record = out / _JOB
    origins = {str(target.relative_to(out)): str(source) for target, source in sources.items()}
    earlier: dict[str, Any] = {"job": job, "origins": {}}
    receipts: list[str] = []
    if record.exists():
        first, *receipts = record.read_text("ascii").splitlines()
        earlier = json.loads(first)
    if earlier["job"] != job:
        raise TextgraphError(f"{out} holds results of another model or options. Choose another.")
    for name, source in origins.items():
        if (out / name).exists() and earlier["origins"].get(name) != source:
            raise TextgraphError(f"{out / name} exists and is not from {source}. Move it away.")
    first = json.dumps({"job": job, "origins": earlier["origins"] | origins})
    write_atomically(record, "".join(f"{line}\n" for line in (first, *receipts)).encode())
    return set(receipts)


def local_cluster(workers: int | None = None) -> Any:
    """Single-threaded worker processes that listen on 127.0.0.1 only."""
    from distributed import LocalCluster

    try:
        return LocalCluster(
            n_workers=workers or usable_cores(),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address="127.0.0.1:0",
            silence_logs=logging.ERROR,
        )
    except RuntimeError as error:
        raise TextgraphError(
            "The worker processes did not start. Each imports the script that started it, so "
            'a script must do its work under `if __name__ == "__main__":`.'
        ) from error


def predict_files(
    inputs: Iterable[PathName],
    out: PathName,
    model: PathName | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> list[Path]:
    """Write ``out/NAME.jsonl`` for each file NAME in ``inputs``, and return those paths.

    An output appears whole, and is skipped by a rerun unless its input has changed. Without a
    ``scheduler`` address, a local cluster of ``workers`` runs. Workers must see the same paths.
    """
    from distributed import Client, KilledWorker, as_completed

    folder, options = Path(out).expanduser().resolve(), ReadOptions(**reading)
    sources = _targets([inputs] if isinstance(inputs, str | os.PathLike) else inputs, folder)
    name = model and str(Path(model).resolve() if Path(model).is_dir() else model)
    checksum = load(name).bundle.config["checksum"]
    finished = _claim(folder, {"model": checksum, "reading": repr(options)}, sources)
    receipts = {path: json.dumps([str(path), *stamp_of(path)]) for path in sources.values()}
    left = [
        (source, target)
        for target, source in sources.items()
        if not target.exists() or receipts[source] not in finished
    ]
    log.info("%d of %d files are already done.", len(sources) - len(left), len(sources))
    if not left:
        return list(sources)
    left.sort(key=lambda pair: -pair[0].stat().st_size)  # so that no large file comes last
    failures = []
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_in(folder))
        record = stack.enter_context((folder / _JOB).open("a", buffering=1, encoding="ascii"))
        client = stack.enter_context(
            Client(scheduler or stack.enter_context(local_cluster(workers)))
        )
        shared = scratch, (name, checksum), options
        futures = {client.submit(_predict_file, *pair, *shared, pure=False): pair for pair in left}
        for future in bar(
            "Files", iterable=as_completed(futures), total=len(futures), disable=None
        ):
            source, _ = futures[future]
            try:
                failure = future.result()
            except KilledWorker:
                failure = f"{source}: every worker that tried it died"
            if failure:
                failures.append(failure)
            else:
                print(receipts[source], file=record)
    if failed := sorted(failures):
        for failure in failed[1:]:
            log.warning("%s", failure)
        raise TextgraphError(f"{failed[0]}\n{len(failed)} failed; the other files are done.")
    return list(sources)
