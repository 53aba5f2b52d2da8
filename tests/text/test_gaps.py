import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textgraph import Document
from textgraph.text.layout.gaps import BLANK, BREAK, EDGE, JOINED, SPACE, WIDE, WRAP
from textgraph.text.layout.passages import Tokeniser

PROSE = (
    "Zoë Renée said that the committee, which met in Malmö on Friday, would publish its "
    "long-awaited report on the harbour before the end of a difficult and expensive year."
)


def tokens_of(*texts, knows=None, sentences=None):
    documents = [Document(text, sentences=sentences) for text in texts]
    [(_, tokens)] = Tokeniser(knows=knows).batches(documents)
    return tokens


def test_each_kind_of_gap():
    tokens = tokens_of("a, b  c\td   e\nf\r\n \r\ng\u2028h\xa0i\rj", "k")
    expected = [EDGE, JOINED, SPACE, SPACE, WIDE, WIDE, BREAK, BLANK, BREAK, SPACE, BREAK, EDGE]
    assert tokens.gaps.tolist() == expected


def test_only_given_sentences_are_walls():
    assert tokens_of("Ada left. Bo came.").opens.sum() == 1
    given = [[(0, 3), (4, 9)], [(10, 12)]]
    assert tokens_of("Ada left. Bo", sentences=given).opens.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("width", range(30, 101, 7))
def test_a_full_line_is_wrapped_and_a_short_one_was_ended(width):
    body = textwrap.fill(PROSE, width)
    gaps = tokens_of(f"Dear Ada\n{body}").gaps
    assert gaps[gaps >= WRAP].tolist() == [EDGE, BREAK] + [WRAP] * (
        body.count("\n") - body.count("-\n")
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
)
def test_other_spellings_of_a_layout_have_the_same_gaps(change):
    for width in range(20, 70):
        text = "Renée Zoë Ångström née Möller\n" + textwrap.fill(PROSE, width)
        assert tokens_of(change(text)).gaps.tolist() == tokens_of(text).gaps.tolist()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(["a" * 11, "b-", " ", "\n", "\r", "\t"])).map("".join)))
def test_gaps_do_not_depend_on_the_batch(texts):
    alone = [gap for text in ["", *texts] for gap in tokens_of(text).gaps.tolist()]
    assert tokens_of("", *texts).gaps.tolist() == alone


def test_a_word_hyphenated_across_a_line_end_is_one_word():
    def knows(words):
        return np.array([word in {"England", "based"} for word in words])

    tokens = tokens_of("Eng-\r\nland, Whit-\n  combe, Berlin-\nbased, Day-\nLewis", knows=knows)
    forms = " ".join(map(Tokeniser().normal_form, tokens.words))
    assert forms == "England , Whitcombe , Berlin - based , Day - Lewis"
    assert tokens.gaps[:3].tolist() == [EDGE, JOINED, SPACE]
    assert len(tokens_of("Eng-\nland", sentences=[[(0, 4)], [(5, 9)]]).words) == 3
