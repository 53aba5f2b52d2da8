"""The rules that cut and normalise text. A model saves its own, so the defaults may change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

NUMBER = r"\d{1,40}+(?:[.,:]\d++)++"
URL = r"(?:https?://|www\.)[!#-&(-;=?-~]{0,2000}[\w/]"
INITIALS = r"(?:[A-Za-z]\.){2,}+"
EMAIL = r"\w[\w.+-]{0,63}+@(?:[\w-]{1,63}+\.){1,8}\w++"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Line_Break=Complex_Context}"

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class TextRules:
    """A token is a run of letters and digits, one of a few compounds, or any other grapheme."""

    compounds: tuple[str, ...] = (NUMBER, URL, INITIALS, EMAIL)
    """Patterns of tokens that start with a word and hold one of the ``joiners``."""
    marks: str = r"['’](?i:s|t|d|m|re|ve|ll)\b|\.{2,}|-{2,}|-[LR][RSC]B-|``|''"
    """The pattern of those that start with a joiner: clitics, runs, and Penn's escapes."""
    joiners: str = ".,:@+-`'’"
    unspaced: str = UNSPACED
    """The class of letters that are read a grapheme at a time."""
    cuts: tuple[str, ...] = ("digits",)
    """Where a run is cut: round ``digits``, round ``underscores``, before ``capitals``."""
    prefixes: str = ""
    suffixes: str = ""
    """Letters that are cut off the start and the end of a word, one by one."""
    hyphenation: str = r"[-\xad\u2010](?:\r\n?|\n)[ \t]*+"
    """What parts a word at a line end: one character, the line end, and any indent."""

    unicode_form: str = "NFKC"
    words: Pairs = (
        *(("-LRB-", "("), ("-RRB-", ")"), ("-LSB-", "["), ("-RSB-", "]")),
        *(("-LCB-", "{"), ("-RCB-", "}"), ("``", '"'), ("''", '"')),
    )
    characters: Pairs = (
        *(("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"')),
        *(("–", "-"), ("\xad", ""), ("\u2060", "")),
    )
    """Whole tokens, and characters, with their plain spellings."""
    longest_word: int = 48

    passage_characters: int = 10_000
    passage_ends: tuple[str, ...] = (
        r"\n[ \t\r]*+\n|\b(?:[a-z]{3,40}+|[A-Za-z]{6,40}+)[.!?](?=\s)|[。！？।؟]",
        r"\b[a-z]{1,40}+ [a-z]{1,40}+,?(?= [a-z]{1,40}+ [a-z])",
        r"\n",
    )
    """Where a long text is cut, best first: places where no entity is likely."""
    walls: bool = True
    """Whether sentences are kept apart in the graph."""
    sentence_end: str = ""
    """The pattern that guesses the sentences of raw text. Without one, it has none."""
    wrapped_line: int = 50
    """A guessed sentence goes on past the end of a longer line."""

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "TextRules":
        return cls(**{name: _frozen(value) for name, value in saved.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


RULES = TextRules()
