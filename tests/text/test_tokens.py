from itertools import pairwise

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from textgraph import Document
from textgraph.text.layout.passages import Tokeniser
from textgraph.text.layout.sentences import split_sentences
from textgraph.text.normal import normal_form
from textgraph.text.rules import TextRules
from textgraph.text.tokens import Words, tokenize

PIECES = [*"aZ1.,'-`@ \n\r_/:!", "s", "www.", "-LRB-", "\u0301", "\u200d", "\ufe0f", "\u0600"]
PIECES += ["👩", "🇳", "中", "か", "\u3099", "क", "्", "\xad", "\u200b", "ำ", "ᄀ", "ᅡ", "。"]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)
seeded = settings(derandomize=True, deadline=None, max_examples=500)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ada's U.S.-made B2B cost $1,200.50.", "Ada 's U.S. - made B 2 B cost $ 1,200.50 ."),
        ("霧ヶ原市でZelto社", "霧 ヶ 原 市 で Zelto 社"),
        ("l’Europe, Re\u0301mi…", "l ’ Europe , Re\u0301mi …"),
        (
            "(see https://a.example/x?y=1). a.b@c.example",
            "( see https://a.example/x?y=1 ) . a.b@c.example",
        ),
        ("Quill\xadford\u200bsoon 👩🏽\u200d🚒!", "Quill\xadford soon 👩🏽\u200d🚒 !"),
    ],
)
def test_tokens(text, words):
    assert list(Words(text)) == words.split(" ")
    assert [text[start:end] for start, end in tokenize(text)] == words.split(" ")


def test_penn_tokens_look_like_raw_ones():
    penn = Words("`` Ada 's -LRB- old -RRB- U.S.-made car ''")
    raw = Words("“Ada’s (old) U.S.-made car”")
    assert list(map(normal_form, penn)) == list(map(normal_form, raw))


@seeded
@given(texts)
def test_no_grapheme_is_split_and_nothing_visible_is_lost(text):
    boundaries = {0, *(match.end() for match in regex.finditer(r"\X", text))}
    edges = [at for token in tokenize(text) for at in token]
    assert set(edges) <= boundaries
    gaps = list(pairwise([0, *edges, len(text)]))[::2]
    assert all(
        regex.fullmatch(r"(?:(?=[\s\p{GCB=Control}])\X)*", text[start:end]) for start, end in gaps
    )


@seeded
@given(st.lists(texts, max_size=4))
def test_texts_joined_by_line_breaks_keep_their_tokens_and_hashes(batch):
    words = Words("\n".join(batch))
    assert list(words) == [word for text in batch for word in Words(text)]
    assert words.hashes().tolist() == [h for text in batch for h in Words(text).hashes().tolist()]
    assert (
        len({*zip(words, words.hashes(), strict=True)}) == len({*words}) == len({*words.hashes()})
    )


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Ada met J. Smith in the U.S. Senate.", '"Why?"', "She left... and slept."],
        ["他来了。", "「好！」", "走吧"],
        ["Best wishes", "Ada Lovelace"],
        ["This long line was wrapped by a mail program just after New\nYork."],
    ],
)
def test_sentences(sentences):
    text = {"Best wishes": "\r\n", "他来了。": ""}.get(sentences[0], " ").join(sentences)
    assert [text[s[0][0] : s[-1][1]] for s in split_sentences(text)] == sentences


@seeded
@given(st.lists(texts, min_size=1, max_size=3), st.integers(5, 40))
def test_passages_keep_every_token_in_its_place(batch, limit):
    tokeniser = Tokeniser(TextRules(passage_characters=limit))
    cut = list(tokeniser.passages(map(Document, batch)))
    tokens = tokeniser.tokens(cut)
    owners = [p.document for p, size in zip(cut, tokens.sizes, strict=True) for _ in range(size)]
    found = list(zip(owners, tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    assert [batch[i][start:end] for i, start, end in found] == list(tokens.words)
    assert "".join(passage.text for passage in cut) == "".join(batch)


def test_a_text_with_no_sentence_end_is_cut_between_words():
    text = "paid $1,200.50 to the U.S. " * 2000
    cut = list(Tokeniser().passages([Document(text)]))
    assert len(cut) == 6
    assert list(Tokeniser().tokens(cut).words) == list(Words(text))


def test_a_long_text_is_cut_at_sentence_ends():
    text = "Ada of Mass. General wrote well. " * 900
    cut = list(Tokeniser().passages([Document(text)]))
    assert "".join(passage.text for passage in cut) == text
    assert len(cut) == 3
    assert all(passage.text.rstrip().endswith("well.") for passage in cut)
