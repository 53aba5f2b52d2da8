import json
import runpy
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import textgraph
from textgraph import Entity, TextgraphError
from textgraph.cli.main import main
from textgraph.explain import Edge, explain, occlusion
from textgraph.formats import read
from textgraph.graphs.wl_features import wl_feature_counts

STORY = "Ingrid Novak was born in Vietnam. Hugo Okafor joined Dorran Press in Vietnam."
NEWS = "Our goalkeeper broke the league record as interest rates fell."


def without(explanation, word):
    start, end = explanation.offsets[word]
    return explanation.document.text[:start] + explanation.document.text[end:]


def test_an_entity_is_explained_at_the_score_it_was_given(tagger):
    explanation = explain(tagger, STORY)
    entities = tagger(STORY).entities
    assert len(explanation.reasons) == len(entities) >= 3
    for reason, entity in zip(explanation.reasons, entities, strict=True):
        assert reason.label == entity.label
        assert reason.probability == pytest.approx(entity.score, abs=1e-4)
        assert [explanation.words[word] for word in reason.span] == entity.text.split()


def test_the_edges_are_those_of_the_word_graph(tagger):
    kinds = ["previous", "next", "same word"]
    index, types = textgraph.word_graph(STORY).edges()
    expected = {(kinds[kind], *pair) for kind, pair in zip(types, index.T.tolist(), strict=True)}
    edges = explain(tagger, STORY).edges
    assert {(e.kind, source, e.target) for e in edges for source in e.sources} == expected


@pytest.fixture(scope="module")
def near_sighted(examples):
    """A tagger that sees one word to each side, a word's repetitions, and no layout."""
    settings = {"lexicon": "none", "layers": 1, "layout": False, "epochs": 10, "quantise": False}
    return textgraph.train("ner", examples / "entities.conll", **settings)


def test_cutting_a_same_word_edge_leaves_the_sentence_as_if_alone(near_sighted):
    # A doubtful span, whose score is free to move either way.
    target = Entity("Zorp", 8, 12, "ORG")
    alone = explain(near_sighted, "We like Zorp!", target).reasons[0]
    both = explain(near_sighted, "We like Zorp! Shares of Zorp fell.", target)
    [reason] = both.reasons
    effect = reason.edge_effects[both.edges.index(Edge("same word", (6,), 2))]
    assert effect == pytest.approx(reason.probability - alone.probability, rel=1e-3, abs=1e-9)
    assert effect != 0
    # Blanking the other occurrence cuts the same edge, and no other word there can reach it.
    assert reason.word_effects[6] == pytest.approx(effect, rel=1e-3, abs=1e-9)


def test_words_out_of_sight_have_no_effect(near_sighted):
    explanation = explain(near_sighted, "Ingrid Novak was born! They all slept.")
    reason = explanation.reasons[0]
    far = [at for at, edge in enumerate(explanation.edges) if edge.target > 1]
    assert abs(reason.word_effects[3:]).max() < 1e-6
    assert abs(reason.edge_effects[far]).max() < 1e-6
    assert reason.top_words(1)[0] in reason.span


def test_an_edge_is_cut_in_one_direction(near_sighted):
    explanation = explain(near_sighted, "Ingrid Novak", Entity("Novak", 7, 12, "PER"))
    alone = explain(near_sighted, "Novak", Entity("Novak", 0, 5, "PER")).reasons[0]
    [reason] = explanation.reasons
    effect = reason.edge_effects[explanation.edges.index(Edge("previous", (0,), 1))]
    assert reason.probability - effect == pytest.approx(alone.probability, rel=1e-3)
    assert abs(effect) > 1e-4


@pytest.mark.parametrize(("model", "text"), [("tagger", STORY), ("classifier", NEWS)])
def test_batching_changes_nothing(model, text, request, monkeypatch):
    model = request.getfixturevalue(model)
    together = explain(model, text).reasons[0]
    monkeypatch.setattr(occlusion, "_BATCH_WORDS", 0)
    apart = explain(model, text).reasons[0]
    assert apart.word_effects == pytest.approx(together.word_effects, abs=1e-5)
    assert apart.edge_effects == pytest.approx(together.edge_effects, abs=1e-5)


def test_a_words_effect_on_a_topic_is_what_deleting_it_does(classifier):
    for label in classifier.labels:
        explanation = explain(classifier, NEWS, label)
        [reason] = explanation.reasons
        left = [classifier(without(explanation, word)).scores[label] for word in range(11)]
        assert reason.probability == pytest.approx(classifier(NEWS).scores[label], abs=1e-5)
        assert reason.probability - reason.word_effects == pytest.approx(left, abs=1e-5)


def test_a_pairs_effect_is_that_of_its_feature_in_the_linear_term(classifier):
    arrays = safetensors.numpy.load(classifier.bundle.files["linear.safetensors"])
    explanation = explain(classifier, NEWS)
    [reason] = explanation.reasons
    keys, *_ = classifier.table(explanation.words)
    parts = classifier.parts([explanation.document])
    effects = []
    for cut in range(1, len(keys)):
        halves = np.array([cut, len(keys) - cut])
        features = wl_feature_counts(keys, halves, classifier.settings.network.wl_rounds)
        values = np.isin(arrays["buckets"], features.bucket) * arrays["idf"].astype(float)
        margins = values / np.linalg.norm(values) @ arrays["weights"] * arrays["scale"]
        left = classifier.scores(parts._replace(margins=margins + arrays["bias"]))
        effects.append(reason.probability - left[0, classifier.labels.index(reason.label)])
    pairs = [at for at, edge in enumerate(explanation.edges) if edge.kind == "pair"]
    assert reason.edge_effects[pairs] == pytest.approx(effects, abs=1e-5)
    assert max(map(abs, effects)) > 1e-4


def test_the_top_words_matter_more_than_random_ones(classifier, examples):
    benchmark = runpy.run_path(examples.parent / "benchmarks" / "faithfulness.py")
    texts = [document.text for document in read(examples / "topics.csv", "topic").documents]
    result = benchmark["faithfulness"](classifier, texts[:20], seed=0)
    assert result["texts"] == 20
    assert result["top_words_fall"] > 1.5 * result["random_words_fall"] > 0


def test_a_fixed_point_tagger_with_a_transformer(examples, tiny_encoder, tmp_path):
    settings = {"encoder": "fixed-point", "transformer": str(tiny_encoder), "lexicon": "none"}
    data = examples / "entities-test.conll"
    model = textgraph.train(
        "ner", data, tmp_path / "model", width=16, epochs=1, quantise=False, **settings
    )
    explanation = explain(model, "Ada was born! They left", Entity("Ada", 0, 3, "PER"))
    [reason] = explanation.reasons
    assert reason.edge_effects[explanation.edges.index(Edge("next", (1,), 0))] != 0
    far = explain(model, "Ada" + " was" * 40, Entity("Ada", 0, 3, "PER")).reasons[0]
    assert abs(far.word_effects[-1]) > 1e-5 * far.probability  # through the transformer
    with pytest.raises(TextgraphError, match="151 words, and the limit is 150"):
        explain(model, "word " * 151)


def test_a_fixed_point_classifier_with_same_word_edges(examples, tmp_path):
    settings = {"encoder": "fixed-point", "same_word": True, "linear_term": False}
    data = examples / "topics.csv"
    model = textgraph.train("topic", data, tmp_path / "m", lexicon="none", epochs=5, **settings)
    explanation = explain(model, "the team beat the league")
    [reason] = explanation.reasons
    moved = {edge.kind for edge, e in zip(explanation.edges, reason.edge_effects, strict=True) if e}
    assert moved == {"previous", "next", "same word"}
    left = model(without(explanation, 1)).scores[reason.label]
    assert reason.probability - reason.word_effects[1] == pytest.approx(left, abs=1e-5)


def test_a_label_selects_a_taggers_entities(tagger):
    people = [entity.label for entity in tagger(STORY).entities if entity.label == "PER"]
    assert 0 < len(people) < len(tagger(STORY).entities)
    assert [reason.label for reason in explain(tagger, STORY, "PER").reasons] == people


def test_a_known_names_own_label_is_not_the_networks_to_explain(tagger_folder):
    model = textgraph.load(tagger_folder, names={"Vietnam": "COUNTRY"})
    assert {reason.label for reason in explain(model, STORY).reasons} == {"PER", "ORG"}


@pytest.mark.parametrize(
    ("model", "text", "target", "message"),
    [
        ("tagger", "a " * 1001, None, "1,001 words, and the limit is 1,000"),
        ("classifier", "a" * 10_001, None, "10,001 characters, and the limit is 10,000"),
        ("tagger", ["a"], None, "one string, not a list"),
        ("classifier", NEWS, "cooking", "no label 'cooking'. It has 'business'"),
        ("classifier", NEWS, Entity("Our", 0, 3, "sport"), "finds no entities"),
        ("tagger", STORY, Entity("Ing", 0, 3, "PER"), "from 0 to 3"),
    ],
    ids=range(6),
)
def test_refusals(model, text, target, message, request):
    with pytest.raises(TextgraphError, match=message):
        explain(request.getfixturevalue(model), text, target)


def test_the_command_prints_a_ranking_and_writes_a_page(classifier_folder, tmp_path, capsys):
    page = tmp_path / "why.html"
    assert main(["explain", NEWS, "--model", str(classifier_folder), "--html", str(page)]) == 0
    explanation = explain(textgraph.load(classifier_folder), NEWS)
    [reason] = explanation.reasons
    [best] = reason.top_words(1)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == f"{reason.label}, probability {reason.probability:.3f}"
    assert lines[3].split()[:2] == [explanation.words[best], str(best + 1)]
    assert page.read_text("utf-8").count("<svg") == 1


def test_explaining_imports_no_training_library(tagger_folder, tmp_path):
    script = (
        "import json, sys; from textgraph.cli.main import main; "
        "assert main(sys.argv[1:]) == 0; print(json.dumps(list(sys.modules)))"
    )
    words = ["explain", STORY, "--model", tagger_folder, "--html", tmp_path / "why.html"]
    run = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, check=True)
    modules = set(json.loads(run.stdout.splitlines()[-1]))
    assert not modules & {"torch", "transformers", "sklearn", "scipy", "seqeval", "pandas"}
