"""Train spaCy's `ner` on CoNLL-2003 with its own commands and defaults."""

import gzip
import subprocess
import tempfile
from pathlib import Path

from benchmarks.peers.cache import PEER_MODELS, PEER_PYTHON, run_training

# The accuracy config is stopped here and keeps its best model on dev so far.
ACCURACY_CPU_SECONDS = 1400


def train_spacy(optimize: str, corpus: Path) -> None:
    """Only `spacy train` is timed: converting the corpus is not held against spaCy."""
    spacy = [str(PEER_PYTHON), "-m", "spacy"]
    model = PEER_MODELS / f"spacy-{optimize}"
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for split in ("train", "dev"):
            plain = Path(folder, f"{split}.conll")
            plain.write_bytes(gzip.decompress((corpus / f"{split}.conll.gz").read_bytes()))
            # The converter keeps the corpus's -DOCSTART- documents.
            subprocess.run([*spacy, "convert", plain, folder, "-c", "ner"], check=True)
            paths += [f"--paths.{split}", plain.with_suffix(".spacy")]
        config = Path(folder, "config.cfg")
        options = ["--lang", "en", "--pipeline", "ner", "--optimize", optimize]
        subprocess.run([*spacy, "init", "config", config, *options], check=True)
        limit = ACCURACY_CPU_SECONDS if optimize == "accuracy" else None
        run_training([*spacy, "train", config, "--output", model, *paths], model, limit)
