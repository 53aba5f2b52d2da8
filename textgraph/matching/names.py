"""A list of known names."""

import logging
import re
from collections.abc import Iterable, Mapping
from typing import Any

from textgraph.errors import TextgraphError
from textgraph.matching.windows import in_windows
from textgraph.text.document import Entity
from textgraph.text.normal import normal_form
from textgraph.text.quoting import quote
from textgraph.text.tokens import Words

log = logging.getLogger("textgraph")

_LIKE_A_PATTERN = r"\\[dwsb](?![a-z])|\[(?:0-9|A-Z|a-z)|\.[*+]|\(\?[:i]"
_USE_PATTERNS = "Known names match letter for letter: give expressions as patterns."
_LABEL = ""  # no word is empty, so this key of a node is free for the name that ends there


class KnownNames:
    """Matches whole words; the leftmost and then the longest name wins.

    With ``ignore_case``, a name that is written exactly as in the text wins over its other cases.
    """

    def __init__(self, names: Mapping[str, str], ignore_case: bool = False) -> None:
        if not isinstance(names, Mapping):
            raise TextgraphError('Known names map a name to its label, as in {"Ada": "PER"}.')
        self._ignore_case = ignore_case
        self._tree: dict[str, Any] = {}
        for name, label in names.items():
            if hasattr(name, "pattern"):
                raise TextgraphError(f"{name!r} is not a name. {_USE_PATTERNS}")
            words = isinstance(name, str) and tuple(map(normal_form, Words(name)))
            if not words or not label or not isinstance(label, str):
                raise TextgraphError(f"A known name needs a text and a label: {name!r}, {label!r}.")
            node = self._tree
            for word in words:
                node = node.setdefault(word.casefold() if ignore_case else word, {})
            node.setdefault(_LABEL, {})[words] = label

    def __call__(self, text: str) -> list[Entity]:
        return in_windows(self._find, text)

    def _find(self, text: str) -> list[Entity]:
        tokens = Words(text)
        words = tuple(map(normal_form, tokens))
        keys = tuple(map(str.casefold, words)) if self._ignore_case else words
        found: list[Entity] = []
        free = 0
        for first in [index for index, key in enumerate(keys) if key in self._tree]:
            start = int(tokens.starts[first])
            if first < free or _inside_a_word(text, start):
                continue
            node, longest = self._tree, None
            for last in range(first, len(keys)):
                if keys[last] not in node:
                    break
                node = node[keys[last]]
                if _LABEL in node and not _inside_a_word(text, tokens.ends[last]):
                    longest = last, node[_LABEL]
            if longest:
                last, spellings = longest
                end, free = int(tokens.ends[last]), last + 1
                label = spellings.get(words[first:free]) or next(iter(spellings.values()))
                found.append(Entity(text[start:end], start, end, label))
        return found


def warn_of_patterns(names: Iterable[str]) -> None:
    if odd := next(filter(re.compile(_LIKE_A_PATTERN).search, names), None):
        log.warning("%s looks like a regular expression. %s", quote(odd), _USE_PATTERNS)


def _inside_a_word(text: str, at: int) -> bool:
    """Whether ``at`` parts a letter from a digit, as in "MI5"."""
    pair = text[at - 1 : at + 1] if at else ""
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
