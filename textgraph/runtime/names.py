"""A list of known names, which overrides a tagger."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from textgraph.errors import TextgraphError
from textgraph.text.document import Entity
from textgraph.text.normal import normal_form
from textgraph.text.tokens import Words


class KnownNames:
    """Matches whole tokens, in their exact case; the leftmost and then the longest name wins."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._labels: dict[tuple[str, ...], str] = {}
        self._longest: dict[str, int] = {}
        for name, label in names.items():
            words = tuple(map(normal_form, Words(name)))
            if not words or not label:
                raise TextgraphError(f"A known name needs a text and a label: {name!r}, {label!r}.")
            self._labels[words] = label
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def override(self, text: str, entities: Sequence[Entity]) -> list[Entity]:
        """The names in ``text``, with those of ``entities`` that touch none of them."""
        tokens = Words(text)
        words, starts, ends = tuple(map(normal_form, tokens)), tokens.starts, tokens.ends
        found: list[Entity] = []
        free = 0
        for first, word in enumerate(words):
            if word in self._longest and first >= free:
                for last in range(min(first + self._longest[word], len(words)), first, -1):
                    if label := self._labels.get(words[first:last]):
                        start, end, free = int(starts[first]), int(ends[last - 1]), last
                        found.append(Entity(text[start:end], start, end, label))
                        break
        found_ends = [name.end for name in found]
        untouched = [
            entity
            for entity in entities
            if (after := bisect_right(found_ends, entity.start)) == len(found)
            or found[after].start >= entity.end
        ]
        named = [name for name in found if name.label != "O"]
        return sorted(untouched + named, key=lambda entity: entity.start)
