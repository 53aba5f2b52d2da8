import csv
import datetime
import io

import openpyxl
import pytest

from textgraph.errors import TextgraphError

ROWS = [
    ("The gate squeaks, badly; again", "repair"),
    ('He said "stop" twice', "noise"),
    ("Two\r\nlines of it", "repair"),
    ("Café music\tall night", "noise"),
]


def table(rows, separator, **dialect):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **dialect).writerows(rows)
    return stream.getvalue()


SHAPES = {
    "plain": [("text", "label"), *ROWS],
    "header case": [(" Text ", "LABEL "), *ROWS],
    "other names": [("Sentence", "Category"), *ROWS],
    "one known name": [("Complaint", "label"), *ROWS],
    "title": [("Complaints in May",), (), ("text", "label"), *ROWS],
    "padded title": [("Export", ""), ("Made by", "the office"), ("text", "label"), *ROWS],
    "empty rows": [(), ("text", "label"), ("", ""), *ROWS[:2], (), (" ",), *ROWS[2:], ("", "")],
    "more columns": [("", "label", "text", "note"), *((1, b, a, "") for a, b in ROWS)],
    "empty columns": [("", "text", "label", ""), *(("", a, b, "") for a, b in ROWS)],
    "trailing separator": [("text", "label"), *((a, b, "") for a, b in ROWS)],
    "repeated header": [("text", "label"), *ROWS[:2], ("text", "label"), *ROWS[2:]],
    "no header": ROWS,
    "no header, label first": [(b, a) for a, b in ROWS],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_one_table_however_it_was_saved(shape, load, rows):
    for separator in ",;\t|":
        for quoting in csv.QUOTE_MINIMAL, csv.QUOTE_ALL:
            content = table(SHAPES[shape], separator, quoting=quoting)
            for prefix in "", "\ufeff", f"sep={separator}\r\n":
                assert rows(load(prefix + content, "t.csv")) == ROWS, (prefix, content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('text, label\n"a, b", x\nc d, y\n', [("a, b", "x"), ("c d", "y")]),
        ('label, text\nx, "a, b"\ny, c d\n', [("a, b", "x"), ("c d", "y")]),
        ("label,text\nx, kept\ny,too \n", [(" kept", "x"), ("too ", "y")]),
        ("text,label\na\u2028b\x85c,x\n", [("a\u2028b\x85c", "x")]),
        ('text\tlabel\n"Never\tx\nsize 12"\ty\n', [('"Never', "x"), ('size 12"', "y")]),
        ('text\tlabel\n"Hi"\tx\na 12" pan\ty\n', [('"Hi"', "x"), ('a 12" pan', "y")]),
        ('text\tlabel\n"Hi" he said\tx\n', [('"Hi" he said', "x")]),
        ('label\ttext\nx\t"two\nlines"\n', [("two\nlines", "x")]),
        (
            "It is loud,review\nIt broke fast,review\n",
            [("It is loud", "review"), ("It broke fast", "review")],
        ),
        (
            "text\tlabel\nno group at all\tO\nthe first group here\tB-1\n",
            [("no group at all", "O"), ("the first group here", "B-1")],
        ),
        ("text,labels\na,x|y\nb,x\n", [("a", "x", "y"), ("b", "x")]),
        ("text,label\na,\"['x', 'y']\"\n", [("a", "x", "y")]),
        ("text,label,label_2\na,x,y\nb,x,\n", [("a", "x", "y"), ("b", "x")]),
        ("text,label\n" + "a" * 300_000 + ",x\n", [("a" * 300_000, "x")]),
    ],
    ids=range(14),
)
def test_awkward_cells(content, expected, load, rows):
    assert rows(load(content)) == expected


def test_a_stray_quote_far_down_a_tsv_merges_nothing(load):
    corpus = load("text\tlabel\n" + "a b\tx\n" * 6000 + '"Never\ty\nagain"\tz\n')
    assert corpus.label_counts() == {"x": 6000, "y": 1, "z": 1}


def test_joined_labels_are_pointed_out_and_split_on_request(load, rows):
    content = "text,label\na,x#y\nb,x\n"
    assert "--label-separator '#'" in load(content).notes[0]
    assert rows(load(content, label_separator="#")) == [("a", "x", "y"), ("b", "x")]


def test_columns_by_name_and_by_number(load, rows):
    named = load("Nr;Der Satz;Art\n1;a;x\n", text_column="der satz", label_column="ART")
    assert rows(named) == [("a", "x")] and named.documents[0].meta == {"Nr": "1"}
    assert rows(load("3,a,b\n4,c,d\n", text_column=3, label_column="1")) == [("b", "3"), ("d", "4")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,a\n", "line 1: no label column among 'id', 'text'.*--label-column"),
        ("id,label\n1,x\n", "line 1: no text column"),
        ("Satz,Art\nDas Tor quietscht,x\nDie Lampe flackert,x\n", "line 1: no header names"),
        ("text,category,topic\na,x,y\n", "'category', 'topic' could each be the label"),
        ("text,label,note\na,x,\nb, c,x,\n", "line 3: 4 fields, header has 3"),
        ('text,label\n"two\nlines",x\nb\n', "line 4: 1 field, header has 2"),
        ('text,label\na,x\n"open,y\nb,z\n', "line 3: a quote is not closed"),
        ("text,label\n", "no labelled documents"),
    ],
)
def test_ambiguous_tables_are_refused(content, message, load):
    with pytest.raises(TextgraphError, match=message):
        load(content, "t.csv")


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
    return book


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("shape", SHAPES)
def test_the_same_table_in_a_workbook(shape, load, rows):
    # Excel stores a carriage return as _x000D_.
    cells = [[str(cell).replace("\r", "_x000D_") for cell in row] for row in SHAPES[shape]]
    assert rows(load(saved(workbook(Data=cells)))) == ROWS


def test_labels_are_read_as_the_sheet_shows_them(load):
    labels = [7, 1.1, 7, "NA", datetime.date(2024, 1, 5), True]
    book = workbook(Data=[("text", "label"), *(("t", label) for label in labels)])
    book["Data"]["B2"].number_format, book["Data"]["B3"].number_format = "000", "0.00"
    assert list(load(saved(book)).label_counts()) == [
        "007",
        "1.10",
        "7",
        "NA",
        "2024-01-05",
        "TRUE",
    ]


def test_the_sheet_with_the_table_is_found_and_another_can_be_named(load, rows):
    header = ("text", "label")
    content = saved(workbook(About=[("Hello",)], A=[header, ("a", "x")], B=[header, ("b", "y")]))
    assert rows(load(content)) == [("a", "x")] and "'About', 'B'" in load(content).notes[0]
    assert rows(load(content, sheet="b")) == [("b", "y")]
    with pytest.raises(TextgraphError, match="not a readable"):
        load(content[:-100])
