"""Known names win over patterns, those over built-in matchers, and those over the network."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from os import PathLike
from typing import Any, Self

from textgraph.errors import TextgraphError
from textgraph.matching.builtin.matchers import LABELS, QUANTITIES, Matchers
from textgraph.matching.windows import Finder
from textgraph.text.document import Document, Entity

NO_ENTITY = "O"
_end = attrgetter("end")


@dataclass(frozen=True)
class MatchOptions:
    """What a user asks of a tagger beside its network."""

    names: Mapping[str, str] | None = None
    patterns: Mapping[str, Any] | None = None
    ignore_case: bool = False
    labels: Sequence[str] | None = None

    @classmethod
    def of(cls, names: Any, patterns: Any, ignore_case: bool, labels: Any) -> Self:
        """From the arguments of ``load``, where a file may hold the names or the patterns."""
        if isinstance(names, str | PathLike) or isinstance(patterns, str | PathLike):
            from textgraph.matching.files import read_names, read_patterns

            names = read_names(names) if isinstance(names, str | PathLike) else names
            patterns = read_patterns(patterns) if isinstance(patterns, str | PathLike) else patterns
        if isinstance(labels, str):
            labels = [label.strip() for label in labels.split(",") if label.strip()]
        return cls(names, patterns, ignore_case, None if labels is None else list(labels))


class Overrides:
    """Adds matches to a network's entities, and keeps the labels that were asked for.

    ``learned`` are the network's labels, and ``matched`` those of the model's built-in matchers.
    ``options.labels`` may name any other built-in matcher too. The ``firm`` labels, which a user
    taught a model that had matchers already, win over those.
    """

    def __init__(
        self,
        learned: Sequence[str],
        matched: Sequence[str],
        options: MatchOptions,
        firm: Collection[str] = (),
    ):
        self.options, self._firm = options, frozenset(firm)
        self.finders: list[Finder] = []  # the weakest first
        if options.patterns:
            from textgraph.matching.patterns import Patterns

            self.finders.append(Patterns(options.patterns))
        if options.names:
            from textgraph.matching.names import KnownNames, warn_of_patterns

            self.finders.append(KnownNames(options.names, options.ignore_case))
            warn_of_patterns(options.names)
        self.users_labels = users = [*(options.patterns or ()), *(options.names or {}).values()]
        known = [name for name in dict.fromkeys([*learned, *matched, *users]) if name != NO_ENTITY]
        self.labels = known if options.labels is None else chosen_labels(options.labels, known)
        self._wanted = frozenset(self.labels)
        self._filters = self._wanted != frozenset(known) or NO_ENTITY in users
        builtin = {*matched, *self._wanted.difference(known)}
        self._matchers = Matchers(builtin) if builtin else None

    def __call__(self, document: Document, predicted: list[Entity]) -> list[Entity]:
        """The matches in ``document``, with the ``predicted`` entities that fit round them."""
        if self._matchers and (matches := found_in(document, self._matchers)):
            firm = [entity for entity in predicted if entity.label in self._firm]
            matches = overlay(firm, list(_not_in_names(matches, predicted)))
            predicted = overlay(matches, predicted)
        for find in self.finders:
            predicted = overlay(found_in(document, find), predicted)
        if self._filters:
            predicted = [entity for entity in predicted if entity.label in self._wanted]
        return predicted


def chosen_labels(asked: Sequence[str], known: Collection[str]) -> list[str]:
    """The labels that ``asked`` names, in any letter case, among ``known`` and the built-in ones.

    "person" stands for "person-actor", "person-athlete" and so on, unless it is a label itself.
    """
    if not asked:
        raise TextgraphError("labels is empty. Name at least one, or leave it out to keep all.")
    offered = list(dict.fromkeys([*known, *LABELS]))
    chosen = []
    for name in asked:
        folded = str(name).casefold()
        meant = (
            [label for label in known if label == name]
            or [label for label in known if label.casefold() == folded]
            or [label for label in known if label.casefold().startswith(f"{folded}-")]
            or [label for label in LABELS if label.casefold() == folded]
        )
        if not meant:
            raise TextgraphError(f"There is no label {name!r}. Choose from {', '.join(offered)}.")
        chosen += meant
    return list(dict.fromkeys(chosen))


def found_in(document: Document, find: Finder) -> list[Entity]:
    """What ``find`` matches in a text, or in each sentence if the caller gave them."""
    if document.sentences is None:
        return find(document.text)
    return [
        match._replace(start=match.start + start, end=match.end + start)
        for start, end in ((tokens[0][0], tokens[-1][1]) for tokens in document.sentences if tokens)
        for match in find(document.text[start:end])
    ]


def touching(entities: Sequence[Entity], other: Entity) -> Iterator[Entity]:
    """Those of the sorted ``entities`` that share a character with ``other``."""
    for index in range(bisect_right(entities, other.start, key=_end), len(entities)):
        if entities[index].start >= other.end:
            break
        yield entities[index]


def overlay(winners: list[Entity], others: list[Entity]) -> list[Entity]:
    """``winners``, with those of ``others`` that touch none of them."""
    if not (winners and others):
        return winners or others
    merged, place = [], 0
    for other in others:
        while place < len(winners) and winners[place].end <= other.start:
            merged.append(winners[place])
            place += 1
        if place == len(winners) or winners[place].start >= other.end:
            merged.append(other)
    return merged + winners[place:]


def _not_in_names(matches: list[Entity], names: list[Entity]) -> Iterator[Entity]:
    for match in matches:
        if match.label not in QUANTITIES or all(
            match.start <= name.start and name.end <= match.end for name in touching(names, match)
        ):
            yield match
