import copy
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.torch import load_file, save_file

from textgraph.errors import TextgraphError
from textgraph.features.transformer.contextual import Transformer
from textgraph.features.transformer.pretrained import download_size
from textgraph.features.transformer.record import open_transformer, record_transformer

WORDS = ["Ada", "Lovelace", "was", "born", "in", "London", "."]
ODD = ["\u200b", "[SEP]", "</s>", "\ud800", "", "x" * 100_000, "東京", "🙂"]
TOKENIZER_FILES = ["tokenizer.json", "tokenizer_config.json"]
BLOCKS = [WORDS, [], ODD, WORDS * 30, ["Ada"], WORDS[::-1]]


def reference(folder, words, low, high):
    """Word vectors from the whole model, with transformers' own alignment of words and pieces."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    inputs = tokenizer(
        [f" {word}" for word in words], is_split_into_words=True, return_tensors="pt"
    )
    with torch.no_grad():
        states = list(model(**inputs, output_hidden_states=True).hidden_states)
        if model.config.model_type == "modernbert":
            states[:-1] = map(model.final_norm, states[:-1])
    mean = torch.cat(states[low : high + 1]).mean(0).numpy()
    owners = np.array(inputs.word_ids())
    return np.stack([mean[owners == word].mean(0) for word in range(len(words))])


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return Transformer(tiny_encoder)


@pytest.fixture(scope="module", params=["bert", "roberta", "distilbert", "modernbert"])
def family(request, tiny_encoder, tmp_path_factory):
    folder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp(request.param) / "encoder")
    config = transformers.AutoConfig.for_model(
        request.param,
        vocab_size=transformers.AutoConfig.from_pretrained(folder).vocab_size,
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
        pad_token_id=0,
    )
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    for weight in model.parameters():  # biases and norms start at 0 and 1, which hides mistakes
        weight.data += 0.1 * torch.randn_like(weight)
    model.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("layers", [None, (0, 0), (1, 2)])
def test_vectors_are_means_of_hidden_states(family, layers):
    encoder = Transformer(family, layers=layers)
    expected = reference(family, WORDS, *layers or (1, 3))
    assert_allclose(encoder.encode(BLOCKS)[: len(WORDS)], expected, atol=1e-4)
    assert_allclose(encoder(BLOCKS).detach(), encoder.encode(BLOCKS), atol=1e-4)


def test_a_block_does_not_depend_on_its_batch(encoder):
    alone = [encoder.encode([block]) for block in BLOCKS]
    assert [len(vectors) for vectors in alone] == [len(block) for block in BLOCKS]
    assert_array_equal(encoder.encode(BLOCKS), np.concatenate(alone))
    assert encoder([]).shape == encoder.encode([]).shape == (0, 32)


def test_threads_encode_without_dropout_while_training(encoder):
    training = copy.deepcopy(encoder).train()
    with ThreadPoolExecutor(4) as pool:
        for vectors in pool.map(training.encode, [BLOCKS] * 8):
            assert_array_equal(vectors, encoder.encode(BLOCKS))
    assert not torch.equal(training([WORDS]), training([WORDS]))


def test_a_fine_tuned_encoder_is_used_saved_and_reopened(family, tmp_path, capfd):
    capfd.readouterr()
    encoder = Transformer(family, layers=(1, 2))
    before = encoder.encode([WORDS])
    encoder([WORDS])[:, 0].sum().backward()
    assert all(weight.grad is not None for weight in encoder.parameters())
    torch.optim.AdamW(encoder.parameters(), lr=0.01, fused=True).step()
    after = encoder.encode([WORDS])
    assert np.abs(after - before).max() > 0.01
    assert_allclose(after, encoder([WORDS]).detach(), atol=1e-4)

    encoder.save(tmp_path)
    reopened = Transformer(tmp_path, layers=(1, 2))
    assert_allclose(reopened.encode([WORDS]), after, atol=1e-5)
    assert reopened.revision is None
    assert capfd.readouterr().err == ""


def test_piece_embeddings(encoder, tiny_encoder):
    weights = load_file(tiny_encoder / "model.safetensors")
    assert_array_equal(encoder.piece_embeddings(), weights["embeddings.word_embeddings.weight"])
    assert download_size(str(tiny_encoder)) == 0


@pytest.mark.parametrize("layers", [(2, 4), (2, 1), (-1, 2)])
def test_layers_outside_the_model_are_refused(tiny_encoder, layers):
    with pytest.raises(TextgraphError, match="within 0 to 3"):
        Transformer(tiny_encoder, layers=layers)


def test_a_depth_is_the_last_of_five_layers(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    config = transformers.AutoConfig.from_pretrained(folder, num_hidden_layers=6)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    assert Transformer(folder, depth=2).layers == Transformer(folder, most_depth=2).layers == (1, 2)
    assert Transformer(folder, depth=6).layers == Transformer(folder, most_depth=8).layers == (2, 6)
    with pytest.raises(TextgraphError, match="within 0 to 6"):
        Transformer(folder, depth=8)


@pytest.mark.parametrize("cased", [True, False])
@pytest.mark.parametrize("stated", [None, {}, {"do_lower_case": True}])
def test_case_is_kept_where_the_pieces_have_it(cased, stated, encoder, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder", ignore=lambda *_: TOKENIZER_FILES)
    ids = encoder.tokenizer.get_vocab()
    pieces = [p if cased or p[0] == "[" or p == p.lower() else f"[unused{ids[p]}]" for p in ids]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    if stated is not None:
        (folder / "tokenizer_config.json").write_text(json.dumps(stated))
    expected = ["Ada"] if cased and not stated else ["a", "##d", "##a"]
    assert [pieces[piece] for piece in Transformer(folder).pieces.split(["Ada"])[0]] == expected


def test_a_record_holds_no_path_and_needs_no_file(encoder, tiny_encoder):
    record, files = record_transformer(encoder, tuned=False)
    reopened = open_transformer(record, files, "cpu")
    assert_array_equal(reopened.encode([WORDS]), encoder.encode([WORDS]))
    if (maps := Path("/proc/self/maps")).exists():
        assert "safetensors (deleted)" not in maps.read_text()
    for again, saved in [(record, files), record_transformer(reopened, tuned=True)]:
        assert again["name"] == tiny_encoder.name
        assert not [name for name in saved if tempfile.gettempdir().encode() in saved[name]]


def test_a_local_folder_does_not_hide_the_hubs_model(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: tiny_encoder)
    for folder in ("google-bert", "owner/saved"):
        (tmp_path / folder).mkdir(parents=True)
    assert Transformer("google-bert/bert-base-cased").revision
    assert Transformer("owner/saved", revision="a saved model's").revision
    with pytest.raises(TextgraphError, match="hf download owner/model"):
        Transformer("owner/model")
    weights = str(tiny_encoder / "model.safetensors")
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: weights)
    assert Transformer("owner/model").revision


FORKING = """
import multiprocessing, sys, torch
from textgraph.features.transformer.contextual import Transformer
torch.set_num_threads(2)
encoder, blocks = Transformer(sys.argv[1]), [["Ada", "was", "born"] * 300]
expected = encoder.encode(blocks)
child = multiprocessing.get_context("fork").Process(
    target=lambda: sys.exit(int(abs(encoder.encode(blocks) - expected).max() > 1e-5))
)
child.start()
child.join(30)
child.kill()
sys.exit(child.exitcode != 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not fork")
def test_a_forked_process_encodes_after_its_parent_did(tiny_encoder):
    subprocess.run([sys.executable, "-c", FORKING, tiny_encoder], check=True)


@pytest.mark.parametrize("name", ["./bret", "models/bret", "a/b/c", "/bret"])
def test_a_mistyped_path_is_not_sent_to_the_hub(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: pytest.fail("sent"))
    (tmp_path / "models").mkdir()
    with pytest.raises(TextgraphError, match="no such folder"):
        Transformer(name)
    assert download_size(name) is None


@pytest.mark.parametrize("fault", ["safetensors", "lacks", "tokenizer files", "custom code"])
def test_unusable_folders_are_refused(fault, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    weights = load_file(tiny_encoder / "model.safetensors")
    if fault == "safetensors":
        (folder / "model.safetensors").unlink()
        torch.save(weights, folder / "pytorch_model.bin")
    elif fault == "lacks":
        del weights["encoder.layer.0.output.dense.weight"]
        save_file(weights, folder / "model.safetensors")
    elif fault == "tokenizer files":
        for file in folder.glob("tokenizer*"):
            file.unlink()
    else:
        config = '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
        (folder / "config.json").write_text(config)
    with pytest.raises(TextgraphError) as error:
        Transformer(folder)
    cause, _ = str(error.value).splitlines()
    assert fault in cause


@pytest.mark.download
@pytest.mark.parametrize(
    "name",
    [
        "google-bert/bert-base-cased",
        "FacebookAI/roberta-base",
        "FacebookAI/xlm-roberta-base",
        "answerdotai/ModernBERT-base",
    ],
)
def test_real_encoders(name):
    encoder = Transformer(name, layers=(2, 4))
    assert len(encoder.revision) == 40
    assert download_size(name) == 0

    def ids(text):
        return encoder.tokenizer.encode(text, add_special_tokens=False).ids

    pieces = [piece for word in encoder.pieces.split(WORDS) for piece in word]
    assert ids("So") + pieces == ids(" ".join(["So", *WORDS]))
    control = {*encoder.pieces.before, *encoder.pieces.after}
    assert len(control) == 2
    assert all(control.isdisjoint(word) for word in encoder.pieces.split(ODD))

    vectors = encoder.encode([WORDS, ODD, WORDS * 40])
    assert np.isfinite(vectors).all()
    expected = reference(encoder._checkpoint.folder, WORDS, 2, 4)
    assert_allclose(vectors[: len(WORDS)], expected, atol=1e-3)
