import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import torch

import textgraph
from textgraph import Document, TextgraphError
from textgraph.formats import ReadOptions, read
from textgraph.runtime.loading import MODELS
from textgraph.tasks import task_for
from textgraph.training import fitting
from textgraph.training.api import run_on
from textgraph.training.choosing import choose, schedule
from textgraph.training.data.splits import read_data
from textgraph.training.optimising.loop import Loop

SMALL = {"lexicon": "none", "width": 32, "epochs": 3, "device": "cpu"}
DATA = {"ner": "entities.conll", "topic": "topics.csv"}


@pytest.mark.parametrize("task", ["ner", "topic"])
@pytest.mark.parametrize("encoder", ["gin", "fixed-point"])
@pytest.mark.parametrize("features", ["spelling", "lexicon", "frozen", "fine-tuned"])
def test_every_combination_learns_and_predicts_as_it_trained(
    task, encoder, features, examples, tiny_encoder, tmp_path, monkeypatch
):
    settings = {
        "spelling": {},
        "lexicon": {"lexicon": tiny_encoder},
        "frozen": {"transformer": tiny_encoder},
        "fine-tuned": {"transformer": tiny_encoder, "fine_tune": True},
    }[features]
    settings |= {"epochs": 10, "learning_rate": 0.01, "quantise": False, "encoder": encoder}
    runs, bundle = [], fitting.Run.bundle
    monkeypatch.setattr(fitting.Run, "bundle", lambda run: runs.append(run) or bundle(run))
    model = textgraph.train(task, examples / DATA[task], tmp_path / "m", **SMALL | settings)
    assert textgraph.evaluate(model, examples / DATA[task]).headline[1] > 0.75
    [run], documents = runs, read(examples / DATA[task]).documents
    learner, [source] = run.learner, run.sources
    with torch.no_grad():
        batch = run.batcher(source, np.arange(len(source.examples.sizes)))
        expected = learner.heads[0](learner.encoder(learner.inputs(batch))).numpy()
    documents = [document for document in documents if document in run.data.train]
    scores = np.concatenate([output for *_, output in model.outputs(documents)])
    # The word table is 8-bit, and made-up examples come last.
    np.testing.assert_allclose(scores, expected[: len(scores)], rtol=0.03, atol=0.2)
    assert [result.text for result in model.pipe(["", " ", "x"])] == ["", " ", "x"]


@pytest.mark.parametrize(
    "settings",
    [
        {"directed": False, "aggregation": "max", "sage": True, "mlp": False},
        {"directed": False, "same_word": True, "learn_eps": True, "readout": "sum", "wl_rounds": 1},
        {"encoder": "fixed-point", "free_transition": True, "directed": False},
        {"preset": "fast"},
    ],
)
def test_the_family_of_encoders(settings, examples, tmp_path):
    settings = SMALL | {"epochs": 15, "learning_rate": 0.01} | settings
    model = textgraph.train("topic", examples / "topics.csv", tmp_path / "m", **settings)
    result = textgraph.evaluate(model, examples / "topics.csv")
    assert min(result["network_accuracy"], result["linear_accuracy"]) > 0.8


def test_several_labels_and_long_documents(examples, tmp_path):
    rows = read(examples / "topics.csv").documents
    pairs = [
        Document(f"{a.text} {b.text}", labels=sorted({a.label, b.label})) for a, b in pairwise(rows)
    ]
    model = textgraph.train("topic", rows + pairs, tmp_path / "m", **SMALL)
    sport, money = "The coach won the match on penalties. ", "The bank reported higher profits. "
    assert sorted(model(sport + money).labels) == ["business", "sport"]
    long = sport * 300 + money * 2000
    model.batch_characters = len(long) // 3
    assert len(list(model.tokeniser.batches([Document(long)], model.batch_characters))) > 1
    assert model(long).scores["business"] > 0.5 > model(sport * 300).scores["business"]


def test_the_model_is_the_mean_of_the_last_steps_and_dev_does_not_disturb_them(examples):
    def weights(dev):
        data = read_data("ner", examples / DATA["ner"], dev, ReadOptions(), {})
        run = run_on(data, choose(SMALL | {"averaged": 0.5}, type(data.task), data.train))
        steps = []
        run.learn(None, lambda _: steps.append(run.learner.words.direct.weight.detach().clone()))
        assert ("dev" in run.history[0]) == bool(dev)
        return torch.stack(steps), run.learner.words.direct.weight

    steps, model = weights(None)
    assert torch.allclose(model, steps[round(len(steps) / 2) :].mean(dim=0), atol=1e-6)
    assert not torch.allclose(model, steps[-1], atol=1e-3)
    assert torch.equal(weights(examples / "entities-test.conll")[0], steps)


def test_characters_get_more_epochs_than_words_and_the_factor_multiplies_them():
    def epochs(text, **given):
        documents = [Document(text, [textgraph.Entity(text[:2], 0, 2, "PER")])]
        task = task_for("ner", documents)
        return schedule(choose(given, type(task), documents).settings, 10**4, task).optimiser.epochs

    assert epochs("Al went to the town") == epochs("张三去了城里", epoch_factor=1) == 13
    assert epochs("Al went to the town", epoch_factor=2) == 26
    assert epochs("张三去了城里") == 32
    with pytest.raises(TextgraphError, match="epoch_factor=2 would do nothing"):
        epochs("Al went to the town", epoch_factor=2, epochs=3)


def test_the_seed_fixes_the_model_and_resuming_changes_nothing(examples, tmp_path, monkeypatch):
    def train(name, **options):
        options["averaged"] = 0.9  # so that the interruption falls among the averaged steps
        model = textgraph.train("ner", examples / DATA["ner"], tmp_path / name, **SMALL | options)
        return model.bundle.config["files"]

    unbroken = train("a")
    assert train("b", seed=1) != unbroken
    loss, steps = Loop._loss, []

    def interrupted(loop, learner, head, passages, seed):
        steps.append(seed[1])
        if len(steps) == 12:
            raise KeyboardInterrupt
        return loss(loop, learner, head, passages, seed)

    monkeypatch.setattr(Loop, "_loss", interrupted)
    with pytest.raises(KeyboardInterrupt) as stopped:
        train("c")
    assert "--resume" in stopped.value.__notes__[0]
    assert not (tmp_path / "c").exists()
    with pytest.raises(TextgraphError, match="unfinished run"):
        train("c")
    with pytest.raises(TextgraphError, match="other data or settings"):
        train("c", resume=True, seed=5)
    assert train("c", resume=True) == unbroken
    assert steps.count(0) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "c"]
    with pytest.raises(TextgraphError, match="--overwrite"):
        train("c", resume=True, seed=5)


def test_an_unusable_destination_fails_before_the_data_is_read(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(TextgraphError, match="cannot write"):
        textgraph.train("ner", "missing.conll", tmp_path / "file" / "model")


def test_starting_from_a_model_keeps_what_it_knew_and_adds_labels(tagger_folder, tmp_path):
    ships = [
        Document(f"The {name} sailed.", [textgraph.Entity(name, 4, 4 + len(name), "SHIP")])
        for name in ("Vega", "Fram")
    ]
    people = Document("Hugo Silva left.", [textgraph.Entity("Hugo Silva", 0, 10, "PER")])
    options = {"start_from": tagger_folder, "epochs": 1, "learning_rate": 1e-9}
    model = textgraph.train("ner", [*ships, people], keep_labels=False, **options)
    assert model.labels == ["PER", "SHIP"]
    assert model("The prize went to Mira Okafor").entities[-1][::3] == ("Mira Okafor", "PER")
    with pytest.raises(TextgraphError, match="cannot change"):
        textgraph.train("ner", ships, tmp_path / "n", start_from=tagger_folder, width=8)


def test_two_processes_train_one_model(examples, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launch += [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    train = ["-m", "textgraph", "train", "ner", examples / DATA["ner"], "--out", tmp_path / "m"]
    subprocess.run(
        [*launch, *train, "--lexicon", "none", "--epochs", "8", "--device", "cpu"], check=True
    )
    assert textgraph.evaluate(tmp_path / "m", examples / DATA["ner"])["f1"] > 0.9
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("task", ["ner", "topic"])
@pytest.mark.parametrize("encoder", ["gin", "fixed-point"])
def test_a_model_trained_on_cuda_runs_on_a_cpu(task, encoder, examples, tiny_encoder, tmp_path):
    settings = {"device": "cuda", "epochs": 20, "transformer": tiny_encoder, "fine_tune": True}
    data = examples / DATA[task]
    textgraph.train(task, data, tmp_path / "m", encoder=encoder, **SMALL | settings)
    assert textgraph.evaluate(textgraph.load(tmp_path / "m", device="cpu"), data).headline[1] > 0.75


@pytest.mark.parametrize(("kind", "file"), [("ner", "entities.conll"), ("topic", "topics.csv")])
def test_a_trial_model_answers_as_the_exported_one(kind, file, examples):
    given = {"lexicon": "none", "width": 16, "epochs": 8, "quantise": False}
    data = read_data(kind, examples / file, None, ReadOptions(), given)
    run, shares = run_on(data, choose(given, type(data.task), data.train)), []
    run.learn(None, shares.append)
    assert shares == sorted(shares) and shares[-1] == 1
    trial, saved = run.model(), MODELS[kind](run.bundle())
    assert "network.onnx" not in trial.bundle.files
    found = [[*map(data.task.answers, model.pipe(data.train))] for model in (trial, saved)]
    assert any(found[1])
    assert found[0] == [pytest.approx(answers, abs=0.01) for answers in found[1]]
