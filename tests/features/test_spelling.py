import pytest

from textgraph.features.spelling import SHAPE, Spelling, feature_keys
from textgraph.text.hashing import hashes_of


@pytest.mark.parametrize(
    "shapes",
    [
        {"Lisbon": "Xxx", "NATO": "XX", "a": "x", "iPhones": "xXxx", "....": ".."},
        {"7": "d", "123": "ddd", "2024": "dddd", "1234567": "dddd", "12345a123456": "ddddxdddd"},
        {"Ἑλλάς": "Xxx", "東京都": "LL", "٣٣٣٣٣": "dddd", "€€€": "€€"},
    ],
)
def test_a_shape_keeps_two_of_a_kind_or_four_digits(shapes):
    spelling = Spelling(hashes_of([]), affixes=True)
    expected = feature_keys(hashes_of([*shapes.values()]), SHAPE, spelling.bits)
    assert spelling.keys_of([*shapes])[:, SHAPE].tolist() == expected.tolist()
