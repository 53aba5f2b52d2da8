import json

import pytest

from textgraph.formats import ReadOptions, read


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes, or a list of records as JSON Lines, and gives the path."""

    def save(content, name="data"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def load(save):
    def load(content, name="data", task=None, **options):
        return read(save(content, name), task, ReadOptions(**options))

    return load


@pytest.fixture
def mentions():
    """Each document's (text, label) entities, after checking their offsets."""

    def mentions(corpus):
        for document in corpus.documents:
            assert all(document.text[e.start : e.end] == e.text for e in document.entities)
        return [[(e.text, e.label) for e in d.entities] for d in corpus.documents]

    return mentions


@pytest.fixture
def rows():
    return lambda corpus: [(document.text, *document.labels) for document in corpus.documents]
