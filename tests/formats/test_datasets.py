import datasets
import numpy as np
import pandas as pd
import pytest

from textgraph.errors import TextgraphError
from textgraph.formats import ReadOptions, has_split, overlap, read
from textgraph.text.document import Document, Entity


@pytest.fixture
def topics():
    features = {"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["z", "NA"])}
    columns = {"text": ["a", "b", "c"], "label": [1, 0, -1]}
    return datasets.Dataset.from_dict(columns, datasets.Features(features))


@pytest.fixture
def tagged():
    tags = datasets.List(datasets.ClassLabel(names=["O", "B-PER"]))
    other = datasets.List(datasets.ClassLabel(names=["B-NP", "O"]))
    words = datasets.List(datasets.Value("string"))
    features = datasets.Features({"tokens": words, "chunk_tags": other, "ner_tags": tags})
    columns = {"tokens": [["Hi", "Al"]], "chunk_tags": [[0, 1]], "ner_tags": [[0, 1]]}
    return datasets.Dataset.from_dict(columns, features)


def forms(dataset, folder):
    dataset.to_parquet(folder / "table")
    datasets.DatasetDict(train=dataset).save_to_disk(folder / "saved")
    streamed = dataset.to_iterable_dataset()
    return dataset, dataset.with_format("numpy"), streamed, folder / "table", folder / "saved"


def test_class_names_are_kept(topics, tmp_path, rows):
    for source in forms(topics, tmp_path):
        corpus = read(source)
        assert (rows(corpus), corpus.label_names) == ([("a", "NA"), ("b", "z")], ["z", "NA"])
        assert "1 row left out as unlabelled" in corpus.notes[0]


def test_tag_names_are_kept(tagged, tmp_path, mentions):
    for source in forms(tagged, tmp_path):
        assert mentions(read(source)) == [[("Al", "PER")]]


def test_only_an_explicit_address_reaches_the_hub(topics, monkeypatch, rows):
    calls = []

    def load_dataset(name, config, revision):
        calls.append((name, config, revision))
        return datasets.DatasetDict(train=topics.select([0]), validation=topics.select([1]))

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    for mistake in "owner/name", "trian.csv", "hf://owner/name", "https://example.invalid/a.csv":
        with pytest.raises(TextgraphError):
            read(mistake)
    assert calls == []
    address, options = "hf://datasets/owner/name", ReadOptions(config="en", revision="v2")
    assert has_split(address, "dev", options)
    assert rows(read(address, "topic", options, "train")) == [("a", "NA")]
    assert rows(read(address, "topic", options, "dev")) == [("b", "z")]
    assert "read the split 'validation'" in read(address, "topic", options, "test").notes[0]
    assert calls == [("owner/name", "en", "v2")]


def test_a_missing_split_lists_those_there_are(topics):
    with pytest.raises(TextgraphError, match="no split 'tset'; choose among 'train'"):
        read(datasets.DatasetDict(train=topics), options=ReadOptions(split="tset"))


def test_data_frames(rows):
    frame = pd.DataFrame({"Text": ["a", "b"], "labels": [np.array(["x", "y"]), ["x"]]})
    assert rows(read(frame)) == [("a", "x", "y"), ("b", "x")]
    assert rows(read(pd.DataFrame({"text": ["a"], "label": [7], "w": [0.5]}))) == [("a", "7")]
    with pytest.raises(TextgraphError, match="row 2: empty label"):
        read(pd.DataFrame({"text": ["a", "b"], "label": ["x", None]}))


def test_pairs(rows, mentions):
    pairs = [("a", "x"), ("b", np.int64(7)), ("c", ["x", "y"])]
    assert rows(read(iter(pairs))) == [("a", "x"), ("b", "7"), ("c", "x", "y")]
    for pair in ("Al", {"entities": [(0, 2, "P")]}), ("Al", [(0, 2, "P")]), (["Al"], ["B-P"]):
        assert mentions(read([pair])) == [[("Al", "P")]]


def test_documents_are_checked_and_not_changed():
    documents = [
        Document("🙂 no"),
        Document("🙂 Al", [Entity("Al", 2, 4, "P")], sentences=[[(0, 1), (2, 4)]], meta={"id": 1}),
    ]
    assert read(documents).documents == documents
    with pytest.raises(TextgraphError, match="item 1: span 0-9 is past"):
        read([Document("Al", [Entity("Al", 0, 9, "P")])])
    with pytest.raises(TextgraphError, match="entities are needed"):
        read([Document("a", labels=["x"])], "ner")


def test_overlap_counts_dev_documents_whatever_their_spacing():
    dev = [Document("a  b."), Document("c"), Document("a b .")]
    assert overlap([Document("a b.")], dev) == 2
