from itertools import pairwise
from xml.etree import ElementTree

import numpy as np

import textgraph
from textgraph.explain import Edge, Explanation, Reason
from textgraph.report.graph import graph_svg
from textgraph.report.page import AGAINST, FOR


def drawn(text, effects=(), edges=(), span=None):
    """The SVG for a text whose words and edges have the given effects."""
    words, edges = textgraph.word_graph(text).words, dict(edges)
    word_effects = np.array([dict(effects).get(word, 0.0) for word in range(len(words))])
    reason = Reason("X", 0.9, span, word_effects, np.array(list(edges.values())))
    explanation = Explanation(textgraph.Document(text), words, [], list(edges), [reason])
    return ElementTree.fromstring(graph_svg(explanation, reason))


def boxes(svg):
    names = ("x", "y", "width", "height")
    return [[float(box.get(name)) for name in names] for box in svg.iterfind(".//{*}rect")]


def test_a_long_text_wraps_with_every_word_in_view_and_none_overlapping():
    svg = drawn("several words 北京 " * 60 + "x" * 500)
    places = boxes(svg)
    assert len(places) == 241
    for x, y, width, height in places:
        assert 0 < x < x + width < float(svg.get("width"))
        assert 0 < y < y + height < float(svg.get("height"))
    for (x, y, width, height), (next_x, next_y, _, _) in pairwise(places):
        assert next_x > x + width if next_y == y else next_y > y + height


def test_right_to_left_text_runs_from_the_right():
    lefts = [box[0] for box in boxes(drawn("BBC سافرت ليلى إلى"))]
    assert lefts == sorted(lefts, reverse=True)


def test_colour_shows_the_side_and_depth_the_size_of_an_effect():
    rectangles = drawn("a b c", {0: 0.8, 1: -0.2}).findall(".//{*}rect")
    assert [rectangle.get("fill") for rectangle in rectangles[:2]] == [FOR, AGAINST]
    strong, weak, none = (float(rectangle.get("fill-opacity")) for rectangle in rectangles)
    assert strong > weak > none == 0


def test_an_entity_in_a_long_text_is_drawn_with_its_other_occurrence():
    text = "Kelby " + "and " * 100 + "Kelby"
    svg = drawn(text, {101: 0.5}, {Edge("same word", (0,), 101): 0.3}, range(101, 102))
    words = [element.text for element in svg.iterfind(".//{*}text")]
    assert words == ["Kelby", *["and"] * 4, "…", *["and"] * 4, "Kelby"]
    [arc] = svg.findall("{*}path")
    assert (arc.get("stroke"), arc[0].text) == (FOR, "same word: +0.3")
    left, _, width, _ = boxes(svg)[0]
    assert left < float(arc.get("d")[1:].split()[0]) < left + width
