"""Finer tokens for data whose spans end inside the usual ones."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textgraph.text.document import Document
from textgraph.text.layout.passages import in_batches
from textgraph.text.rules import RULES, TextRules
from textgraph.text.tokens import MOST_AFFIX_LETTERS, Words

# The share of one label's spans that a rule must bring within reach. Cutting words apart costs
# what the lexicon knows of them, so a few slips of the mouse must not cause it.
_FOR_COMPOUNDS, _FOR_AFFIXES, _FOR_SCRIPTS = 0.02, 0.08, 0.15
_FEWEST_SPANS = 2
_SYLLABIC = {"HANGUL", "ETHIOPIC"}  # whose single graphemes say enough


class Cut(NamedTuple):
    """A boundary of the ``span``-th span, which has ``label``, ``at`` an offset into a token."""

    span: int
    label: str
    token: str
    at: int
    starts: bool


class Reach(NamedTuple):
    """``rules`` for some documents, and which of their ``spans``, from 0, are ``unreachable``."""

    rules: TextRules
    unreachable: list[int]
    spans: int

    def __str__(self) -> str:
        count = len(self.unreachable)
        return (
            f"{count:,} of {self.spans:,} spans start or end inside a token and cannot "
            f"be found, so recall is at most {1 - count / self.spans:.2%}"
        )


def reach_of(documents: Sequence[Document], rules: TextRules = RULES) -> Reach:
    """``rules``, with every finer one that the entities of ``documents`` call for."""
    totals = Counter(entity.label for document in documents for entity in document.entities)
    cuts = list(_cuts(documents, rules))
    while cuts:
        for share, finer in _finer_rules(rules, cuts):
            left = _still_inside(cuts, finer)
            gained = Counter(label for _, label in {cut[:2] for cut in {*cuts} - {*left}})
            if any(n >= max(_FEWEST_SPANS, share * totals[label]) for label, n in gained.items()):
                rules, cuts = finer, left
                break
        else:
            break
    return Reach(rules, sorted({cut.span for cut in cuts}), totals.total())


def _cuts(documents: Sequence[Document], rules: TextRules) -> Iterator[Cut]:
    spans = 0
    for batch in in_batches(document for document in documents if document.entities):
        words = Words("\n".join(document.text for document in batch), rules)
        bases = np.cumsum([0] + [len(document.text) + 1 for document in batch]).tolist()
        placed = [(base, e) for base, d in zip(bases, batch, strict=False) for e in d.entities]
        bounds = np.array([base + at for base, entity in placed for at in entity[1:3]])
        tokens = words.ends.searchsorted(bounds, "right")
        for index in (words.starts.searchsorted(bounds) > tokens).nonzero()[0].tolist():
            token, label = tokens[index], placed[index // 2][1].label
            at = int(bounds[index] - words.starts[token])
            yield Cut(spans + index // 2, label, words[token], at, index % 2 == 0)
        spans += len(placed)


def _still_inside(cuts: Sequence[Cut], rules: TextRules) -> list[Cut]:
    words = Words("\n".join(cut.token for cut in cuts), rules)
    bases = np.cumsum([0] + [len(cut.token) + 1 for cut in cuts[:-1]])
    reached = np.isin(bases + [cut.at for cut in cuts], words.starts)
    return [cut for cut, found in zip(cuts, reached, strict=True) if not found]


def _finer_rules(rules: TextRules, cuts: Sequence[Cut]) -> Iterator[tuple[float, TextRules]]:
    """Rules that might help, the mildest first, each with the share that justifies it."""
    for compound in rules.compounds:
        others = tuple(pattern for pattern in rules.compounds if pattern != compound)
        yield _FOR_COMPOUNDS, replace(rules, compounds=others)
    for kind in ("digits", "underscores", "capitals"):
        if kind not in rules.cuts:
            yield _FOR_COMPOUNDS, replace(rules, cuts=(*rules.cuts, kind))
    scripts: dict[str, list[Cut]] = {}
    for cut in cuts:
        if cut.token[cut.at].isalpha():
            name = unicodedata.name(cut.token[cut.at], "?").split()[0]
            scripts.setdefault(name, []).append(cut)
    for script, own in scripts.items():
        if script not in _SYLLABIC:
            prefixes = [cut.token[: cut.at] for cut in own if cut.starts]
            suffixes = [cut.token[cut.at :] for cut in own if not cut.starts]
            peeled = replace(
                rules,
                prefixes=_letters(rules.prefixes, prefixes),
                suffixes=_letters(rules.suffixes, suffixes),
            )
            yield _FOR_AFFIXES, peeled
        if _is_script(script):
            share = _FOR_COMPOUNDS if script in _SYLLABIC else _FOR_SCRIPTS
            yield share, replace(rules, unspaced=rf"{rules.unspaced}\p{{Script={script}}}")


def _letters(known: str, affixes: Sequence[str]) -> str:
    short = (affix for affix in affixes if len(affix) <= MOST_AFFIX_LETTERS)
    return "".join(sorted({*known, *"".join(short)}))


def _is_script(name: str) -> bool:
    import regex

    try:
        regex.compile(rf"\p{{Script={name}}}")
    except regex.error:
        return False
    return True
