"""Made-up tasks in which only a document's own graph tells the label."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
import spacy

import textgraph
from textgraph import Document, Entity, TextgraphError
from textgraph.explain import explain
from textgraph.integrations.spacy import document_of
from textgraph.report.explanation import explanation_page, ranking
from textgraph.scoring.evaluation import score

QUICK = {"epochs": 8, "dropout": 0.0, "word_dropout": 0.0, "learning_rate": 0.01}
SMALL = {"lexicon": "none", "width": 32, "layers": 1, **QUICK}
COLOURS = ["red", "blue", "green"]


def pointing(count, seed):
    """The label is the colour that the edge "is" comes from. The edge "not" is a decoy."""
    draws, documents = random.Random(seed), []
    for _ in range(count):
        colours = draws.sample(COLOURS, 3)
        words = ["Kim", *draws.choices(["so", "it", "went"], k=draws.randint(9, 12)), *colours]
        right, decoy = draws.sample(range(len(words) - 3, len(words)), 2)
        label, edges = words[right], [(right, 0, "is"), (decoy, 0, "not")]
        documents.append(
            Document(" ".join(words), [Entity("Kim", 0, 3, label)], [label], edges=edges)
        )
    return documents


def featured(count, seed):
    """The label is told by a number of the first word, on a scale far from 1."""
    return [
        replace(
            d,
            edges=None,
            features=[[5000 + 100 * COLOURS.index(d.label)]] + [[5100]] * d.text.count(" "),
        )
        for d in pointing(count, seed)
    ]


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    out = tmp_path_factory.mktemp("edges") / "model"
    textgraph.train("ner", pointing(200, 0), out, gate=True, **SMALL)
    return out


def test_an_edge_to_a_distant_word_tells_the_label(tagger, in_torch):
    test = pointing(200, 1)
    assert textgraph.evaluate(tagger, test)["f1"] >= 0.99
    assert score(in_torch("ner", pointing(200, 0), graph="none", **SMALL), test)["f1"] < 0.45


@pytest.mark.parametrize(
    ("task", "encoder", "data"),
    [
        ("ner", "fixed-point", pointing),
        ("topic", "gin", pointing),
        ("topic", "fixed-point", featured),
        ("ner", "gin", featured),
    ],
)
def test_both_tasks_and_both_encoders_read_the_graph(task, encoder, data, in_torch):
    model = in_torch(task, data(200, 0), encoder=encoder, **SMALL | {"epochs": 12})
    test = data(100, 1)
    assert score(model, test)["f1"] >= 0.97
    [reason] = explain(model, replace(test[0], entities=[])).reasons
    assert reason.label == test[0].label and reason.word_effects.any()


def test_each_run_of_a_batch_gets_its_own_edges(tagger, monkeypatch):
    model, texts = textgraph.load(tagger), [replace(d, entities=[]) for d in pointing(40, 1)]
    alone = list(map(model, texts))
    monkeypatch.setattr("textgraph.runtime.pipeline.RUN_NUMBERS", 2_000)
    assert list(model.pipe(texts)) == alone and all(result.entities for result in alone)


def test_a_model_says_what_it_needs_and_reads_a_long_text_whole(tagger):
    model = textgraph.load(tagger)
    with pytest.raises(TextgraphError, match=r"needs edges of 2 types.*'Kim red' has no edges"):
        model("Kim red")
    assert "edges of 2 types" in (tagger / "README.md").read_text()
    assert model("").entities == [] and model(Document("so", edges=[])).edges == []
    text = "Kim " + "so it went " * 1200 + "blue green"
    [kim] = model(Document(text, edges=[(3602, 0, "is"), (3601, 0, "not")])).entities
    assert kim.label == "green"
    with pytest.raises(TextgraphError, match="has no edges"):
        textgraph.train("ner", [*pointing(5, 0), Document("Kim")], **SMALL)


def test_the_edge_is_the_explanation_and_redaction_uses_it(tagger):
    model, document = textgraph.load(tagger), replace(pointing(1, 2)[0], entities=[])
    explanation = explain(model, document)
    best = explanation.edges[explanation.reasons[0].top_edges(1)[0]]
    assert best == ("given", (document.edges[0][0],), 0, "is")
    assert f"{document.label} -> Kim" in ranking(explanation)
    assert "<title>is: +" in explanation_page(explanation)
    assert textgraph.redact(document, model, labels=COLOURS).text.startswith(f"[{document.label}]")


def test_a_graph_is_added_to_a_model_that_had_none(in_torch):
    folder = Path(__file__).parents[1] / "runtime" / "saved" / "1" / "tagger"
    model = in_torch("ner", pointing(200, 0), start_from=folder, keep_labels=False, **QUICK)
    assert score(model, pointing(100, 1))["f1"] >= 0.99


def test_the_spacy_component_passes_its_parse(tagger):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("textgraph", config={"model": str(tagger)})
    words = ["Kim", *["so"] * 9, "red", "green", "blue"]
    for head in (10, 12):
        heads = [head, *range(1, 13)]
        doc = spacy.tokens.Doc(nlp.vocab, words, heads=heads, deps=["is", *["ROOT"] * 12])
        assert document_of(doc).edges == [(head, 0, "is")]
        assert [(e.text, e.label_) for e in component(doc).ents] == [("Kim", words[head])]
    with pytest.raises(TextgraphError, match="Put a parser before it"):
        nlp("Kim went")
