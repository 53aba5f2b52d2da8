import json
import re
from collections import Counter
from dataclasses import replace

import pytest

import textgraph
from textgraph import Document, Entity, TextgraphError
from textgraph.cli.main import main
from textgraph.formats import read
from textgraph.labelling import trials
from textgraph.labelling.folds import deal, joined
from textgraph.labelling.suspects import suspects_of
from textgraph.report.validation import validation_page, validation_text
from textgraph.scoring.evaluation import score_results
from textgraph.tasks.spans.flat import FlatSpans
from textgraph.tasks.topics.one_topic import OneTopic

SMALL = {"lexicon": "none", "width": 24, "learning_rate": 0.01}
MARKUP = "<script>alert(1)</script>\x1b[2J"


def test_folds_share_out_each_label_and_keep_copies_together():
    rows = [Document(f"text {n}", labels=["rare" if n < 3 else "common"]) for n in range(30)]
    folds = deal(OneTopic([]), [*rows, Document("text  20", labels=["common"])], 3, seed=0)
    assert sorted(piece.owner for fold in folds for piece in fold) == list(range(31))
    assert [Counter(p.document.label for p in fold)["rare"] for fold in folds] == [1, 1, 1]
    assert any({20, 30} <= {piece.owner for piece in fold} for fold in folds)


def test_one_long_document_is_dealt_by_sentences_and_joined_again():
    text = "".join(f"Ada wrote note {n % 7}.  " for n in range(9))
    whole = Document(text, [Entity("Ada", *m.span(), "PER") for m in re.finditer("Ada", text)])
    pieces = [piece for fold in deal(FlatSpans([]), [whole], 3, seed=0) for piece in fold]
    assert len(pieces) == 9
    assert joined([whole], pieces, [piece.document for piece in pieces]) == [whole]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"folds": 1}, "2 or more"), ({}, "3 distinct texts, too few for 5"), ({"fold": 2}, "'fold'")],
)
def test_impossible_folds_are_refused(options, message):
    with pytest.raises(TextgraphError, match=message):
        textgraph.crossval("topic", [("a", "x"), ("b", "y"), ("c", "y")], **options)


def test_planted_entity_errors_lead_the_suspects_with_their_lines(examples, tmp_path, capsys):
    documents = read(examples / "entities.conll").documents
    rows = [{"text": d.text, "label": [list(e[1:4]) for e in d.entities]} for d in documents]
    rows[0]["label"][0][2] = "ORG"
    missing = rows[5]["label"].pop()
    rows[7]["label"].insert(0, [6, 10, "PER"])
    data, page = tmp_path / "data.jsonl", tmp_path / "page.html"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = [f"--set={key}={value}" for key, value in (SMALL | {"epochs": 15}).items()]
    options += ["--folds", "3", "--no-curve", "--json", "--html", str(page)]
    assert main(["crossval", "ner", str(data), *options]) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert result["interval"][0] < result["f1"] < result["interval"][1] < 1
    first = {suspect["place"]: suspect for suspect in result["suspects"][:25][::-1]}
    assert first.keys() >= {f"{data}, line {line}" for line in (1, 6, 8)}
    assert [
        [e[key] for key in ("start", "end", "label")] for e in first[f"{data}, line 6"]["predicted"]
    ] == [missing]
    assert "Training 3 models: 100%" in printed.err
    assert "<b>Label missing? " in page.read_text("utf-8")


def test_no_model_sees_what_it_scores_and_a_wrong_topic_is_the_first_suspect(examples, monkeypatch):
    rows = read(examples / "topics.csv").documents
    rows[0] = replace(rows[0], text=rows[0].text + MARKUP, labels=["science"], meta={"id": MARKUP})
    trained, run_on = [], trials.run_on

    def recorded(data, plan):
        trained.append({document.text for document in (*data.train, *data.dev)})
        return run_on(data, plan)

    monkeypatch.setattr(trials, "run_on", recorded)
    result = textgraph.crossval("topic", rows, folds=2, epochs=4, **SMALL)
    quarter, _, half, _, one, other = trained
    assert quarter < half < one and not one & other
    assert one | other == {row.text for row in rows}
    assert [point["share"] for point in result.curve] == pytest.approx([1 / 8, 1 / 4, 1 / 2], 0.1)
    assert result.curve[0]["score"] < result.curve[-1]["score"] == result["accuracy"] < 1
    assert result.last_doubling["gain"] == pytest.approx(
        result["accuracy"] - result.curve[1]["score"]
    )
    assert result.suspects[0].mistake.document == 0
    text, page = validation_text(result), validation_page(result)
    assert "annotated  science\n  predicted  sport" in text
    assert "\x1b" not in text + page and "<script" not in page and "&lt;script" in page
    assert 'aria-label="Learning curve"' in page


def test_progress_reaches_its_end_where_no_network_is_trained(examples, capsys):
    textgraph.crossval("topic", examples / "topics.csv", folds=2, curve=False, frozen=True)
    assert "Training 2 models: 100%" in capsys.readouterr().err


def test_a_rare_confusion_of_topics_is_more_suspect_than_a_common_one():
    gold = [Document("", labels=[label]) for label in "aaac"]
    scores = {"a": 0.1, "b": 0.8, "c": 0.1}
    result = score_results(OneTopic([]), gold, [Document("", [], ["b"], scores)] * 4)
    suspects = suspects_of(result, [replace(d, scores=scores) for d in gold])
    assert [suspect.mistake.document for suspect in suspects] == [3, 0, 1, 2]
