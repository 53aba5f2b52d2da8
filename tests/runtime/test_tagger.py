import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import pytest

import textgraph
from textgraph import Document, TextgraphError
from textgraph.runtime import pipeline, word_table

AWKWARD = json.loads((Path(__file__).parents[1] / "formats/cases/awkward_texts.json").read_bytes())
SENTENCE = "Mira Okafor was born in Lisbon."


def found(document):
    return [(entity.text, entity.label) for entity in document.entities]


def test_raw_text_and_tokens(tagger):
    assert found(tagger(SENTENCE)) == [("Mira Okafor", "PER"), ("Lisbon", "LOC")]
    sentences = [["Mira Okafor", "was", "born", "in", "Cape", "Town", "."], [], ["\u200b", ""]]
    expected = [["B-PER", "O", "O", "O", "B-LOC", "I-LOC", "O"], [], ["O", "O"]]
    assert tagger.tag_tokens(sentences) == expected


def test_awkward_texts_keep_their_offsets(tagger):
    results = list(tagger.pipe(AWKWARD))
    assert [result.text for result in results] == AWKWARD
    entities = [(result.text, entity) for result in results for entity in result.entities]
    assert entities
    assert all(text[e.start : e.end] == e.text and 0 <= e.score <= 1 for text, e in entities)


@pytest.mark.parametrize("folder", ["tagger_folder", "classifier_folder"])
def test_a_result_does_not_depend_on_its_batch_or_threads(folder, request, monkeypatch):
    folder = request.getfixturevalue(folder)
    texts = [*AWKWARD, *(f"Qu{i}x joined Zelto. Qu{i}x left." for i in range(300))]
    alone = list(map(textgraph.load(folder), texts))
    assert list(textgraph.load(folder, threads=1).pipe(texts[::-1])) == alone[::-1]
    # Many batches, each of several runs, and a word table that is full again and again.
    monkeypatch.setattr(pipeline, "RUN_NUMBERS", 2_000)
    monkeypatch.setattr(word_table, "CACHED_WORDS", 150)
    threaded = textgraph.load(folder, threads=3)
    threaded.batch_characters = 1_500
    assert list(threaded.pipe(texts * 2)) == alone * 2
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(textgraph.load(folder), texts)) == alone


def test_long_text_is_tagged_to_its_end(tagger):
    text = f"{SENTENCE} " * 3000
    entities = tagger(text).entities
    assert len(entities) == 6000
    assert entities[-1][:3] == ("Lisbon", len(text) - 8, len(text) - 2)


def test_the_word_cache_is_bounded_and_forgetting_changes_nothing(
    tagger_folder, tagger, monkeypatch
):
    monkeypatch.setattr(word_table, "CACHED_WORDS", 20)
    small = textgraph.load(tagger_folder)
    for text in (f"New{i}word was born in Place{i}." for i in range(100)):
        assert small(text) == tagger(text)
    assert len(small.table(["Ada"])[2]) == 20


def test_words_that_were_met_are_seldom_added_again(tagger_folder):
    table, words = textgraph.load(tagger_folder).table, [f"w{i}" for i in range(16_000)]
    first, again = table(words)[1], table(words)[1]
    assert (first != again).sum() < 30  # with one slot a word, about 120 would lose theirs


def test_pipe_is_lazy_and_keeps_other_fields(tagger):
    endless = (Document(SENTENCE, meta={"id": index}) for index in count())
    assert [result.meta for result in islice(tagger.pipe(endless), 2)] == [{"id": 0}, {"id": 1}]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tagger: tagger.pipe("text"), "many texts"),
        (lambda tagger: list(tagger.pipe(["a", None])), "index 1 is None"),
        (lambda tagger: tagger(["a"]), "pipe"),
        (lambda tagger: tagger.tag_tokens(["Ada", "wrote"]), "lists of strings"),
    ],
)
def test_bad_input(tagger, call, message):
    with pytest.raises(TextgraphError, match=message):
        call(tagger)


def test_known_names_override_the_model(tagger_folder):
    names = {"Okafor": "SHIP", "Okafor was": "SONG", "Lisbon": "O", "orn": "X", "in": "TOWN"}
    tagger = pickle.loads(pickle.dumps(textgraph.load(tagger_folder, names=names)))
    assert found(tagger(SENTENCE)) == [("Okafor was", "SONG"), ("in", "TOWN")]


def test_patterns_and_labels_survive_pickling(tagger_folder):
    options = {"patterns": {"ID": r"INV-\d+"}, "labels": ["PER", "ID", "EMAIL"]}
    tagger = pickle.loads(pickle.dumps(textgraph.load(tagger_folder, **options)))
    assert tagger.labels == ["PER", "ID", "EMAIL"]
    people = [pair for pair in found(textgraph.load(tagger_folder)(SENTENCE)) if pair[1] == "PER"]
    assert found(tagger(f"{SENTENCE} 1. INV-7, a@b.org")) == [
        *people,
        ("INV-7", "ID"),
        ("a@b.org", "EMAIL"),
    ]


def test_a_known_name_never_opens_a_given_sentence_with_i(tagger_folder):
    tagger = textgraph.load(tagger_folder, names={"of it": "X"}, labels=["X"])
    assert tagger.tag_tokens([["of"], ["it", "of", "it"]]) == [["O"], ["O", "B-X", "I-X"]]


def test_a_documents_own_entities_are_kept_and_its_others_are_found(tagger):
    first, *others = tagger(SENTENCE).entities
    own = textgraph.Entity(SENTENCE[first.start : first.end - 1], first.start, first.end - 1, "X")
    given = textgraph.Document(SENTENCE, [own])
    assert others and tagger(given).entities == [own, *others]
    assert given.entities == [own]
    with pytest.raises(textgraph.TextgraphError, match="within its document's text"):
        tagger(textgraph.Document("Ab", [own._replace(end=99)]))


def test_evaluate_leaves_out_labels_that_the_data_never_uses(tagger, caplog):
    people = [entity for entity in tagger(SENTENCE).entities if entity.label == "PER"]
    result = textgraph.evaluate(tagger, [textgraph.Document(SENTENCE, people)])
    assert (result["f1"], result["left_out"]) == (1, ["LOC", "ORG"])
    assert "never uses them: LOC, ORG" in caplog.text
    looked_for = textgraph.Document(SENTENCE, people, marked=["PER", "LOC"])
    assert textgraph.evaluate(tagger, [looked_for])["precision"] < 1


def test_min_score_filters(tagger_folder):
    text = " ".join(AWKWARD[:14])
    every = textgraph.load(tagger_folder, min_score=0)(text).entities
    least = sorted(entity.score for entity in every)[len(every) // 2]
    kept = textgraph.load(tagger_folder, min_score=least)(text).entities
    assert kept == [entity for entity in every if entity.score >= least] != every


def test_prediction_imports_nothing_heavy(classifier_folder):
    program = (
        "import sys, textgraph; textgraph.load()('Zorblax é').entities;"
        f"textgraph.load({str(classifier_folder)!r})('x');"
        "heavy = {'torch', 'torch_geometric', 'transformers', 'datasets', 'seqeval', 'scipy'};"
        "print(sorted(heavy & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
