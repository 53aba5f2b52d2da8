import io

import pytest

from textgraph import Document, Entity
from textgraph.report.terminal import score_table, write_pretty
from textgraph.scoring.evaluation import Evaluation
from textgraph.tasks.topics.one_topic import OneTopic

TAGGED = Document(
    "Ada left Rome.", [Entity("Ada", 0, 3, "PER", 0.987), Entity("Rome", 9, 13, "LOC", 0.5)]
)
PLAIN = "[Ada | PER 0.99] left [Rome | LOC 0.50].\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def pretty(documents, task, kind=io.StringIO):
    stream = kind()
    write_pretty(documents, stream, task)
    return stream.getvalue()


def test_colour_is_only_for_a_terminal_that_wants_it(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert pretty([TAGGED], "ner") == PLAIN
    assert pretty([TAGGED], "ner", Terminal).count("\x1b[0m") == 2
    monkeypatch.setenv("NO_COLOR", "1")
    assert pretty([TAGGED], "ner", Terminal) == PLAIN


@pytest.mark.parametrize(
    ("labels", "line"),
    [
        (["b"], "b 0.60  (c 0.30, a 0.08)"),
        (["b", "c"], "b 0.60, c 0.30  (a 0.08)"),
        ([], "no label  (b 0.60, c 0.30, a 0.08)"),
    ],
)
def test_topics_come_with_the_next_likeliest(labels, line):
    document = Document("Hi", [], labels, {"a": 0.08, "b": 0.6, "c": 0.3, "d": 0.02})
    assert pretty([document], "topic") == f"Hi\n  -> {line}\n"


def test_each_document_is_written_before_the_next_is_read():
    stream = io.StringIO()

    def documents():
        yield TAGGED
        assert stream.getvalue() == PLAIN
        yield TAGGED

    write_pretty(documents(), stream, "ner")
    assert stream.getvalue() == PLAIN * 2


def test_controls_are_escaped_but_the_joiners_and_spaces_of_real_text_are_not():
    real = "👩‍🚒 می\u200cرود\u3000a\xa0b\tc\n"
    assert pretty([Document(real)], "ner") == real + "\n"
    assert pretty([Document("a\x1b[2J\rb\u202ec\r\nd")], "ner") == "a\\x1b[2J\\rb\\u202ec\nd\n"


def test_the_score_table_aligns_wide_labels():
    row = {"precision": 0.5, "recall": 1.0, "f1": 2 / 3, "support": 1200}
    metrics = {"accuracy": 0.75, "macro_f1": 0.7, "f1": 0.75, "network_accuracy": 0.5}
    metrics |= {"linear_accuracy": 0.625, "per_label": {"体育新闻": row, "art": row}}
    assert score_table(Evaluation(OneTopic([]), metrics, [], [], [])).splitlines() == [
        "Label     Precision  Recall     F1  Support",
        "体育新闻      0.500   1.000  0.667    1,200",
        "art           0.500   1.000  0.667    1,200",
        "",
        "Accuracy                           0.750",
        "Accuracy of the network alone      0.500",
        "Accuracy of the linear term alone  0.625",
        "Macro F1                           0.700",
    ]
