"""What ``tag`` and ``classify`` read, write and leave alone."""

import csv
import datetime
import json
import select
import shutil
import subprocess
import sys

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import textgraph

SENTENCE = "Mira Okafor was born in Lisbon."


@pytest.fixture(params=["tag", "classify"])
def command(request, tagger_folder, classifier_folder):
    return request.param, "--model", tagger_folder if request.param == "tag" else classifier_folder


def test_no_output_replaces_a_file_in_use(run, tagger_folder, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    model = shutil.copytree(tagger_folder, tmp_path / "model")
    names, config = tmp_path / "names.csv", model / "config.json"
    names.write_bytes("text,label\nZoë,SHIP\n".encode("cp1252"))
    before = names.read_bytes(), config.read_bytes()
    tag = "tag", "Zoë", "--model", model, "--names", names
    assert "--encoding" in run(*tag, status=1)
    assert "SHIP" in run(*tag, "--encoding", "cp1252")
    for arguments in [
        (*tag, "--encoding", "cp1252", "--output", names),
        ("tag", "x", "--model", model, "--output", config),
        ("tag", "x", "--model=~/model", "--output", config),
        ("explain", SENTENCE, "--model", model, "--html", config),
        ("evaluate", model, examples / "entities.conll", "--html", config),
    ]:
        assert "never overwritten" in run(*arguments, status=1)
    assert (names.read_bytes(), config.read_bytes()) == before


def test_patterns_are_not_replaced_and_keep_their_own_encoding(run, tagger_folder, tmp_path):
    patterns, texts = tmp_path / "patterns.json", tmp_path / "texts.txt"
    patterns.write_text('{"SHIP": "Zoë"}', "utf-8")
    texts.write_text("Zoë sails", "cp1252")
    tag = "tag", "--model", tagger_folder, "--patterns", patterns, "--input", texts
    assert "SHIP" in run(*tag, "--encoding", "cp1252")
    assert "never overwritten" in run(*tag, "--output", patterns, status=1)


def test_a_frame_in_parquet_keeps_its_index_and_types(run, command, tmp_path):
    frame = pd.DataFrame({"body": [SENTENCE, "x"], "n": pd.array([1, None], "Int64")}, ["a", "b"])
    frame.to_parquet(tmp_path / "in.parquet")
    run(*command, "--input", tmp_path / "in.parquet", "--output", tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet")[["body", "n"]], frame)


def test_csv_columns_keep_their_names_and_order(run, command, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(f",id,body,note\n0,007,{SENTENCE},-.5\n1,8,,\n")
    run(*command, "--input", source, "--output", output)
    rows = list(csv.reader(output.read_text().splitlines()))
    assert [row[:4] for row in rows] == list(csv.reader(source.read_text().splitlines()))
    assert rows[0][4:] in (["entities"], ["label", "score"])
    record = json.loads(run(*command, "--input", source).splitlines()[0])
    assert record["body"] == record["text"] == SENTENCE


def test_parquet_columns_keep_their_types(run, command, tmp_path):
    columns = {
        "n": pa.array([1, None], "int8"),
        "body": pa.array([SENTENCE, None], "large_string"),
        "day": pa.array([datetime.date(2024, 1, 5), None]),
        "kind": pa.array(["a", "b"]).dictionary_encode(),
        "none": pa.array([None, None], "float32"),
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    run(*command, "--input", tmp_path / "in.parquet", "--output", tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    assert table.select(range(5)).equals(pq.read_table(tmp_path / "in.parquet"))
    assert table.column(5)[0].as_py()


def test_a_workbook_keeps_its_types_and_gets_no_formula(run, command, tmp_path):
    rows = [
        ("n", "Body", "day", "code"),
        (7, SENTENCE, datetime.datetime(2024, 1, 5), "007"),
        (None, None, None, None),
        (1.5, "=1+1", None, "#N/A"),
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["B4"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    for name in "out.xlsx", "out.parquet":
        run(*command, "--input", tmp_path / "in.xlsx", "--output", tmp_path / name)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [row[:4] for row in sheet.values] == rows
    assert sheet["B4"].data_type == sheet["D4"].data_type == "s"
    assert pq.read_table(tmp_path / "out.parquet")["n"].to_pylist() == [7, None, 1.5]


def test_a_model_reads_the_columns_that_it_was_trained_on(run, tmp_path):
    rows = [(s, "Please help.", x) for s, x in (("Refund", "money"), ("Parcel", "post"))] * 5
    table = pd.DataFrame(rows, columns=["subject", "body", "label"])
    table.to_csv(tmp_path / "in.csv", index=False)
    table.to_json(tmp_path / "in.jsonl", orient="records", lines=True)
    columns = ["subject", "body"]
    model = textgraph.train("topic", table, tmp_path / "m", text_column=columns, preset="fast")
    assert list(model.predict(table[columns])["label"]) == list(table["label"])
    for name in "in.csv", "in.jsonl":
        assert textgraph.evaluate(model, tmp_path / name)["accuracy"] == 1
        printed = run("classify", "--model", tmp_path / "m", "--input", tmp_path / name)
        assert json.loads(printed.splitlines()[0])["text"] == "Refund\n\nPlease help."
    assert next(model.pipe(table[["body"]])).text == "Please help."


def test_several_text_columns(run, command, tmp_path):
    (tmp_path / "in.csv").write_text("subject,body\nLate,The ferry\n")
    columns = "--text-column", "subject", "--text-column", "body"
    record = json.loads(run(*command, "--input", tmp_path / "in.csv", *columns))
    assert (record["subject"], record["text"]) == ("Late", "Late\n\nThe ferry")
    wrong = run(*command, "--input", tmp_path / "in.csv", *columns, "--text-column", "cc", status=1)
    assert "no text column 'cc' among" in wrong


def test_an_extension_that_cannot_be_written_is_refused(run, command, tmp_path):
    assert "cannot write .xls;" in run(*command, "x", "--output", tmp_path / "out.xls", status=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extension", ["jsonl", "csv", "xlsx", "parquet"])
@pytest.mark.parametrize("field", ["label", "labels", "entities", None])
def test_predictions_are_not_scored_as_gold(field, extension, run, command, tmp_path):
    is_tag = command[0] == "tag"
    field = "category" if field == "entities" and not is_tag else field
    gold = [[12, 15, "PER"]] if is_tag else ["none of them"]
    source, output = tmp_path / "gold.jsonl", tmp_path / f"out.{extension}"
    source.write_text(json.dumps({"text": SENTENCE, **({field: gold} if field else {})}))
    run(*command, "--input", source, "--output", output)
    message = run("evaluate", command[2], output, status=1)
    assert "--label-column" in message
    if field:
        name = f"input_{field}" if f"input_{field}" in message else field
        assert name in message
        scores = run("evaluate", command[2], output, "--label-column", name, "--json")
        assert json.loads(scores)["f1"] == 0


@pytest.mark.parametrize(
    ("header", "options"),
    [("", []), ("id,text\n", ["--format", "csv"]), ("", ["--text-column", "2"])],
)
def test_a_slow_pipe_gets_each_result_at_once(header, options, tagger_folder):
    arguments = [sys.executable, "-m", "textgraph", "tag", "--model", tagger_folder, *options]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(arguments, bufsize=0, **pipes) as process:
        try:
            process.stdin.write(header.encode())
            for number in range(3):
                process.stdin.write(f"{number},{SENTENCE}\n".encode())
                assert select.select([process.stdout], [], [], 120)[0]
                assert json.loads(process.stdout.readline())["text"].endswith(SENTENCE)
            process.stdout.close()  # as `head` does, while the input is still open
            process.stdin.write(f"3,{SENTENCE}\n".encode())
            assert (process.wait(120), process.stderr.read()) == (141, b"")
        finally:
            process.kill()
