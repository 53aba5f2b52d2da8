import json

import pytest

from textgraph.errors import TextgraphError


def span(start, end, text, label):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"from_name": "names", "type": "labels", "value": value}


def export(text, *results, key="annotations", field="text"):
    annotations = [{"completed_by": n, "result": result} for n, result in enumerate(results, 1)]
    return json.dumps([{"id": 9, "data": {field: text}, key: annotations}])


def test_the_repeated_text_settles_an_old_export_in_utf16(load, mentions):
    content = export("🙂🙂🙂🙂 Ana Bel Cox", [span(9, 12, "Ana", "PER")], key="completions")
    assert mentions(load(content)) == [[("Ana", "PER")]]


def test_annotators_who_agree_need_no_choice(load, mentions):
    al, bo = span(0, 2, "Al", "PER"), span(3, 5, "Bo", "PER")
    corpus = load(export("Al Bo", [al, bo], [bo, al], field="ner"))
    assert mentions(corpus) == [[("Al", "PER"), ("Bo", "PER")]]


@pytest.mark.parametrize(("who", "label"), [("first", "PER"), ("last", "ORG"), (2, "ORG")])
def test_an_annotator_can_be_chosen(who, label, load, mentions):
    content = export("Al", [span(0, 2, "Al", "PER")], [span(0, 2, "Al", "ORG")])
    assert mentions(load(content, annotator=who)) == [[("Al", label)]]


def test_choices_are_topics_and_the_unread_kind_is_reported(load, rows, mentions):
    choice = {"from_name": "topic", "type": "choices", "value": {"choices": ["a", "b"]}}
    assert rows(load(export("Al", [choice]))) == [("Al", "a", "b")]
    both = export("Al", [choice, span(0, 2, "Al", "PER")])
    assert rows(load(both, task="topic")) == [("Al", "a", "b")]
    assert mentions(load(both)) == [[("Al", "PER")]]
    assert "choices that were not read" in load(both).notes[0]


def test_a_link_in_place_of_the_text_is_refused(load):
    with pytest.raises(TextgraphError, match=r"task id 9: .*never fetched"):
        load(export("https://example.invalid/a.txt", [span(0, 2, "Al", "PER")]))
