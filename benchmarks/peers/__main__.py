"""Measure textgraph beside its peers. Whatever is not in benchmarks/.cache is trained first."""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.peers.cache import CACHE, ROOT
from benchmarks.peers.measure import Figures, measure
from benchmarks.peers.systems import GOEMOTIONS, SYSTEMS, make_ready
from benchmarks.peers.tables import CORPORA, markdown


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="holds ner/, topics/, text/")
    parser.add_argument("--models", type=Path, default=CACHE / "models", help="textgraph's models")
    names = [*(system.name for system in SYSTEMS), *(Path(corpus).name for corpus in CORPORA)]
    parser.add_argument(
        "--only",
        nargs="+",
        choices=names,
        metavar="NAME",
        help=f"systems or corpora, from: {', '.join(names)}. By default, all but goemotions",
    )
    arguments = parser.parse_args()
    data, models, only = arguments.data_dir.resolve(), arguments.models.resolve(), arguments.only
    if only:
        chosen = [s for s in SYSTEMS if s.name in only or Path(s.corpus).name in only]
    else:
        chosen = [s for s in SYSTEMS if s.corpus != GOEMOTIONS]
    ready = [system for system in chosen if make_ready(system, data, models)]
    if not ready:
        raise SystemExit("There is nothing to measure.")
    results: dict[str, Figures] = {}
    for corpus in CORPORA:
        if systems := [system for system in ready if system.corpus == corpus]:
            results |= measure(systems, data, models)

    # Imported late, because a training command's peak memory counts this process's too.
    from benchmarks.peers.plot import plot

    # A partial run replaces neither the full results nor the published plot.
    stem = CACHE / ("partial" if only else "results")
    picture = stem.with_suffix(".svg") if only else ROOT / "docs" / "accuracy-speed.svg"
    print(markdown(results))
    stem.with_suffix(".md").write_text(markdown(results))
    stem.with_suffix(".json").write_text(json.dumps(results, indent=1))
    plot(results, picture)
    print(f"Wrote {stem}.md, {stem}.json and {picture}", file=sys.stderr)


if __name__ == "__main__":
    main()
