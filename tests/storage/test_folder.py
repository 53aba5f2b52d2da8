import errno
import json
import os
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import huggingface_hub
import pytest

import textgraph
from textgraph import TextgraphError
from textgraph.storage import atomic
from textgraph.storage.cache import cache_folder
from textgraph.storage.folder import Bundle, read_bundle
from textgraph.storage.writing import write_bundle


@pytest.fixture
def copy(tagger_folder, tmp_path):
    return shutil.copytree(tagger_folder, tmp_path / "model")


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_damage_to_any_file_is_reported(copy):
    for path, content in contents(copy).items():
        if path.name != "README.md":
            path.write_bytes(content[:-3])
            with pytest.raises(TextgraphError, match=f"damaged.*{path.name}"):
                textgraph.load(copy)
            path.unlink()
            with pytest.raises(TextgraphError, match="damaged"):
                textgraph.load(copy)
            path.write_bytes(content)


def test_a_newer_format_says_so(copy):
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(TextgraphError, match=r"version 99.*Upgrade"):
        textgraph.load(copy)


def test_replacing_needs_overwrite_and_keeps_the_owners_files(copy, classifier):
    (copy / "notes").mkdir()
    (copy / "notes" / "mine.txt").write_text("mine")
    with pytest.raises(TextgraphError, match="--overwrite"):
        write_bundle(classifier.bundle, "", copy, overwrite=False)
    write_bundle(classifier.bundle, "", copy, overwrite=True)
    assert textgraph.load(copy).task == "topic"
    assert (copy / "notes" / "mine.txt").read_text() == "mine"
    assert list(copy.parent.iterdir()) == [copy]


def test_another_folder_is_never_replaced(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(TextgraphError, match="not a textgraph model"):
        write_bundle(Bundle({}, {}), "", tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["config.json"]


def test_a_full_disk_leaves_what_was_there(copy, classifier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(copy.parent)
    monkeypatch.setattr(atomic.os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_bundle(classifier.bundle, "", copy, overwrite=True)
    with pytest.raises(OSError, match="No space"):
        atomic.write_atomically(copy / "config.json", b"")
    assert contents(copy.parent) == before


def test_hub_addresses_ask_for_their_revision(tagger_folder, tagger, monkeypatch):
    asked = []

    def download(name, revision, local_files_only):
        asked.append((name, revision))
        return tagger_folder

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert textgraph.load("hf://owner/name@v1").labels == tagger.labels
    textgraph.load("hf://owner/name", revision="v2")
    with pytest.raises(TextgraphError, match="not a folder"):
        textgraph.load("owner/name")
    assert asked == [("owner/name", "v1"), ("owner/name", "v2")]


def test_the_card_is_one_that_the_hub_reads(tagger_folder):
    card = huggingface_hub.ModelCard.load(tagger_folder / "README.md")
    assert card.data.pipeline_tag == "token-classification"


def bundle(content):
    return Bundle({"kind": "ner"}, {"a": content, "sub/b": content})


@pytest.mark.parametrize("holds_a_model", [False, True])
def test_a_folder_keeps_its_permissions(holds_a_model, tmp_path):
    out = tmp_path / "model"
    out.mkdir()
    modes = {out: 0o700}
    if holds_a_model:
        write_bundle(bundle(b"old"), "", out, overwrite=False)
        (out / "mine").mkdir()
        modes |= {out / "sub": 0o750, out / "a": 0o600, out / "mine": 0o700}
    for path, mode in modes.items():
        path.chmod(mode)
    write_bundle(bundle(b"new"), "", out, overwrite=holds_a_model)
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes


def test_the_owners_edits_are_merged_into_each_new_card(tmp_path):
    out, card = tmp_path / "model", "---\nlibrary: x\n---\n# A tagger\nGeneric.\nF1 {}\n{}"
    write_bundle(bundle(b"1"), card.format(1, "| PER |\n"), out, overwrite=False)
    write_bundle(bundle(b"2"), card.format(2, "| PER |\n"), out, overwrite=True)
    assert (out / "README.md").read_text() == card.format(2, "| PER |\n")
    edited = "---\nlibrary: x\nlicense: mit\n---\n# Ships\nF1 {}\n{}\nMy notes, café.\n"
    (out / "README.md").write_text(edited.format(2, "| PER |\n"), "utf-8", newline="\r\n")
    for score, rows in [(3, "| LOC |\n| SHIP |\n"), (4, "| SHIP |\n")]:
        write_bundle(bundle(b"3"), card.format(score, rows), out, overwrite=True)
        assert (out / "README.md").read_text("utf-8") == edited.format(score, rows)


def test_a_card_with_no_record_of_its_original_is_kept_whole(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "runtime/saved/1/tagger", tmp_path / "model")
    (out / "README.md").write_text("My notes")
    write_bundle(bundle(b"new"), "New", out, overwrite=True)
    assert {path.read_text() for path in out.glob("README*")} == {"My notes", "New"}


def test_a_model_that_is_replaced_in_mid_read_opens_whole(tmp_path, monkeypatch):
    out, read = tmp_path / "model", Path.read_bytes
    write_bundle(bundle(b"old"), "", out, overwrite=False)

    def interrupted(path):
        if path.name == "b":
            monkeypatch.undo()
            write_bundle(bundle(b"new"), "", out, overwrite=True)
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", interrupted)
    assert read_bundle(out, ["ner"]).files == bundle(b"new").files


def test_a_model_opens_between_the_two_renames_that_replace_it(tmp_path, monkeypatch):
    out, rename, reads = tmp_path / "model", Path.rename, []
    write_bundle(bundle(b"old"), "", out, overwrite=False)

    def slow(path, target):
        if target == out:
            reads.append(pool.submit(read_bundle, out, ["ner"]))
            time.sleep(0.05)
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", slow)
    with ThreadPoolExecutor(1) as pool:
        write_bundle(bundle(b"new"), "", out, overwrite=True)
    assert reads[0].result().files == bundle(b"new").files


@pytest.mark.parametrize("overwrite", [False, True])
def test_of_two_runs_with_one_folder_the_later_needs_overwrite(overwrite, tmp_path, monkeypatch):
    out = tmp_path / "model"

    def overtaken(_):
        monkeypatch.undo()
        write_bundle(bundle(b"quick"), "", out, overwrite=False)

    monkeypatch.setattr(os, "fsync", overtaken)
    with nullcontext() if overwrite else pytest.raises(TextgraphError, match="already holds"):
        write_bundle(bundle(b"slow"), "", out, overwrite)
    assert read_bundle(out, ["ner"]).files["a"] == (b"slow" if overwrite else b"quick")
    assert list(tmp_path.iterdir()) == [out]


def test_a_changed_folder_gets_a_new_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    weights = tmp_path / "teacher" / "weights"
    weights.parent.mkdir()
    caches = set()
    for content in ("old", "newer"):
        weights.write_text(content)
        os.utime(weights, ns=(0, 0))
        caches.add(cache_folder("teachers", "~/teacher"))
    assert len(caches) == 2
