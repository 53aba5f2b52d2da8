import random

import pytest

from textgraph.matching import windows
from textgraph.matching.builtin.matchers import LABELS, Matchers
from textgraph.matching.names import KnownNames

PARTS = [
    *(
        "call 020 7946 0958",
        "+44 20 7946 0958",
        "4111 1111 1111 1111",
        "on 3 May 2021",
        "$1.5 million",
    ),
    *("ada@example.org", "GB82 WEST 1234 5698 7654 32", f"https://example.org/{'a' * 700}"),
    *("Bora Bora", "Bora " * 101, "New York Times", "New York", "and so", "it went."),
]
NAMES = {"Bora Bora": "LOC", "New York": "LOC", "New York Times": "ORG"}


@pytest.mark.parametrize("find", [Matchers(LABELS), KnownNames(NAMES)])
@pytest.mark.parametrize("window", [211, 1000])
def test_windows_find_what_the_whole_text_gives(find, window, monkeypatch):
    draw = random.Random(window)
    text = "".join(draw.choice(PARTS) + draw.choice([" ", ", ", "\n"]) for _ in range(600))
    whole = find(text)
    assert len(whole) > 200
    monkeypatch.setattr(windows, "WINDOW", window)
    monkeypatch.setattr(windows, "MARGIN", 103)
    assert find(text) == whole


def test_no_window_is_much_longer_than_the_limit():
    lengths = []
    windows.in_windows(lambda text: lengths.append(len(text)) or [], "word " * 200_000)
    assert len(lengths) == 5 and max(lengths) < 1.1 * windows.WINDOW


def test_a_match_longer_than_the_margin_is_whole():
    link = "https://example.org/" + "a" * 3 * windows.MARGIN
    text = f"{'so ' * (windows.WINDOW // 3 - 5)}{link} it went"
    assert [match.text for match in Matchers(["URL"])(text)] == [link]
