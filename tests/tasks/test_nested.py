import io
import random
from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch

import textgraph
import textgraph.integrations.spacy
from textgraph import Document, Entity, TextgraphError
from textgraph.explain import explain
from textgraph.formats import ReadOptions, convert, open_output, read
from textgraph.report.documents import Highlighter
from textgraph.report.evaluation import evaluation_page
from textgraph.report.terminal import score_table, write_pretty
from textgraph.scoring.evaluation import score, score_results
from textgraph.tasks import task_for
from textgraph.tasks.spans.decoding import Spans
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.spans.nested import NestedSpans
from textgraph.tasks.spans.pairs import SHARED, TERMS, Columns, rivals, uncrossed
from textgraph.tasks.spans.rearranging import lists_of_names, sentence_documents
from textgraph.text.layout.passages import Tokeniser

PLACES, PEOPLE = ["China", "Peru", "New York", "Oslo"], ["Ada", "Ivo Kovac", "Mira"]
SMALL = {"lexicon": "none", "width": 32, "layers": 3, "epochs": 12, "learning_rate": 0.01}
STEADY = {"dropout": 0.0, "word_dropout": 0.0}


def parsed(marked):
    """From "[Bank of [China|LOC]|ORG]"."""
    text, opened, entities = "", [], []
    for part in marked.replace("[", "\0[\0").replace("|", "\0|").replace("]", "\0").split("\0"):
        if part == "[":
            opened.append(len(text))
        elif part.startswith("|"):
            entities.append(Entity(text[opened[-1] :], opened.pop(), len(text), part[1:]))
        else:
            text += part
    return Document(text, sorted(entities, key=lambda e: (e.start, -e.end)))


def made_up(count, seed):
    draws, documents = random.Random(seed), []
    for _ in range(count):
        place, person = f"[{draws.choice(PLACES)}|LOC]", f"[{draws.choice(PEOPLE)}|PER]"
        orgs = [f"[Bank of {place}|ORG]", f"[{person} Fund|ORG]"]
        names = [place, person, *orgs, f"[the head of {orgs[0]}|PER]"]
        documents.append(parsed("so {} met {} today".format(*draws.choices(names, k=2))))
    return documents


BANK = parsed("so [the head of [Bank of [China|LOC]|ORG]|PER] met [[Ada|PER] Fund|ORG] today")
ANSWERS = [entity[:4] for entity in BANK.entities]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("nested") / "model"
    textgraph.train("ner", made_up(150, 0), out, gate=True, **SMALL, **STEADY)
    return out


@pytest.fixture(scope="module")
def model(folder):
    return textgraph.load(folder)


def test_the_data_chooses_the_task():
    assert type(task_for("ner", read([BANK]).documents)) is NestedSpans
    flat = read([BANK], options=ReadOptions(overlaps="longest")).documents
    assert type(task_for("ner", flat)) is FlatSpans
    with pytest.raises(TextgraphError, match="overlaps"):
        read([BANK], options=ReadOptions(overlaps="refuse"))


def test_every_depth_is_found_alone_or_in_a_batch(model):
    assert [entity[:4] for entity in model(BANK.text).entities] == ANSWERS
    assert list(model.pipe(["", "Oslo", BANK.text]))[2] == model(BANK.text)
    result = textgraph.evaluate(model, made_up(100, 1))
    assert result["f1"] > 0.97 and result["inner_recall"] > 0.97
    assert "Recall of inner spans" in score_table(result) and "inner" in evaluation_page(result)


def test_a_wrong_outer_span_is_wrong_although_its_inner_one_is_right():
    gold, guess = parsed("[Bank of [China|LOC]|ORG]"), parsed("Bank [of [China|LOC]|ORG]")
    result = score_results(NestedSpans(["LOC", "ORG"]), [gold], [guess])
    assert (result["f1"], result["inner_recall"]) == (0.5, 1)


def test_running_sums_give_what_each_span_gives_alone():
    draws = np.random.default_rng(0)
    terms, columns = draws.normal(size=(9, SHARED + 2 * TERMS)), Columns(2)
    first, last = np.triu_indices(9)
    ends = [np.array([[0], [b - a]]) for a, b in zip(first, last, strict=True)]
    alone = [columns.logits(terms[a:], *own, float)[0] for a, own in zip(first, ends, strict=True)]
    in_torch = columns.logits(*map(torch.from_numpy, (terms, first, last)), torch.float64)
    np.testing.assert_allclose(NestedSpans("AB")._logits(terms, first, last), alone, atol=1e-9)
    np.testing.assert_allclose(in_torch, alone, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_span_goes_exactly_if_a_better_one_crosses_it(seed):
    draws = np.random.default_rng(seed)
    (first, last), merit = np.sort(draws.integers(20, size=(2, 12)), axis=0), draws.random(12)

    def beats(i, j):
        crosses = (first[a] < first[b] <= last[a] < last[b] for a, b in ((i, j), (j, i)))
        return any(crosses) and merit[i] > merit[j]

    kept = [j for j in range(12) if not any(beats(i, j) for i in range(12))]
    kept.sort(key=lambda j: (first[j], -last[j], -merit[j]))
    assert uncrossed(Spans(first, last, first), merit).tolist() == kept


def test_rivals_are_a_shorter_span_of_the_label_and_another_label_on_the_span():
    spans = Spans(*np.array([(0, 3, 0), (0, 3, 1), (1, 2, 0), (2, 2, 1), (3, 5, 0)]).T)
    found = rivals(spans, spans, np.array([0.1, 0.2, 0.3, 0.4, 0.5]))
    assert found.tolist() == [[0.3, 0.4, 0, 0, 0], [0.2, 0.1, 0, 0, 0]]


def test_views_show_the_text_once():
    stream, document = io.StringIO(), parsed("[Bank of [<China>|LOC]|ORG].")
    write_pretty([document], stream, "ner")
    assert stream.getvalue() == "[Bank of [<China> | LOC 1.00] | ORG 1.00].\n"
    html = Highlighter().text(document)
    assert html.count("&lt;China&gt;") == 1 and html.rindex("<mark") < html.index("</mark")
    crossing = Document("abc", [Entity("bc", 1, 3, "Y"), Entity("ab", 0, 2, "X")])
    write_pretty([crossing], stream, "ner")
    assert stream.getvalue().endswith("\n[a[b | Y 1.00] | X 1.00]c\n")


@pytest.mark.parametrize(
    "to", ["jsonl", "csv", "xlsx", "parquet", "spacy", "doccano", "label-studio", "conll"]
)
def test_a_format_keeps_nested_spans_or_says_that_it_cannot(to, tmp_path):
    documents = [BANK, parsed("[Oslo|LOC] grew")]
    path = tmp_path / f"data.{ {'doccano': 'jsonl', 'label-studio': 'json'}.get(to, to) }"
    with open_output(str(path)) as stream:
        notes = "\n".join(convert(documents, stream, to))
    again = [[entity[:4] for entity in d.entities] for d in read(path).documents]
    assert again == [ANSWERS[::3] if to == "conll" else ANSWERS, [("Oslo", 0, 4, "LOC")]]
    assert ("3 inner spans left out" in notes) == (to == "conll")


def test_an_inner_span_is_explained_redacted_and_rated(model):
    reasons = explain(model, BANK.text).reasons
    assert [r.probability for r in reasons] == pytest.approx(
        [e.score for e in model(BANK.text).entities], abs=1e-3
    )
    assert reasons[2].top_words(1) == [6]
    assert textgraph.redact("so Oslo met Ada Fund today", model) == "so Oslo met [PER] Fund today"
    wrong = replace(BANK, entities=[BANK.entities[1], BANK.entities[2]._replace(label="PER")])
    assert [e.score > 0.5 for e in model.rated([wrong])[0].entities] == [True, False]
    assert len(textgraph.suggest(model, [BANK.text, "Rain met Oslo Bank"], 1)) == 1


def test_given_tokens_and_spacy_keep_the_inner_spans(model, folder):
    words = BANK.text.split()
    assert model.tag_tokens([words])[0][4:] == [*["I-PER"] * 3, "O", "B-ORG", "I-ORG", "O"]
    coarse = Document("so Bank of China met Ada", sentences=[[(0, 2), (3, 16), (17, 20), (21, 24)]])
    found = sorted(entity[1:4] for entity in model(coarse).entities)
    assert found == [(3, 16, "LOC"), (3, 16, "ORG"), (21, 24, "PER")]
    nlp = spacy.blank("en")
    nlp.add_pipe("textgraph", config={"model": str(folder)})
    doc = nlp(BANK.text)
    assert [span.text for span in doc.spans["sc"]] == [e.text for e in BANK.entities]
    assert [span.text for span in doc.ents] == ["the head of Bank of China", "Ada Fund"]
    gold = nlp(BANK.text)
    assert nlp.evaluate([spacy.training.Example(nlp.make_doc(BANK.text), gold)])["spans_sc_f"] == 1


def test_a_nested_model_teaches_all_its_spans_and_a_flat_student_the_outer_ones(model):
    [(passages, tokens)] = Tokeniser().batches([BANK])
    taught = model.probabilities(passages, tokens)
    for student in NestedSpans(["LOC", "PER"]), FlatSpans(model.labels):
        gold = replace(BANK, entities=[e for e in BANK.entities if e.label in student.labels])
        expected = student.targets([gold], passages, tokens).toarray()
        got = student.from_teacher(model.objective, taught, tokens)
        np.testing.assert_allclose(got, expected, atol=1e-3)


def test_a_label_that_was_not_looked_for_is_not_unlearned(folder, in_torch):
    def without_places(document):
        entities = [entity for entity in document.entities if entity.label != "LOC"]
        return replace(document, entities=entities, marked=["ORG", "PER"])

    data = [BANK, *map(without_places, made_up(60, 2))]
    tuned = in_torch("ner", data, start_from=folder, epochs=6, **STEADY)
    assert score(tuned, made_up(50, 1))["per_label"]["LOC"]["recall"] > 0.9


def test_rearranged_documents_keep_what_an_entity_holds():
    for listed in lists_of_names(made_up(400, 0)):
        assert all(listed.text[e.start : e.end] == e.text for e in listed.entities)
        assert listed.text.count("China") == sum(e.text == "China" for e in listed.entities)
    document = parsed("[[Ada|PER] Fund|ORG]")
    document.sentences = [[(0, 3)], [(4, 8)]]
    assert sentence_documents(document) == [document]
