"""Finding what to hide, with more care for what is missed than for what is hidden in vain."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from os import PathLike
from typing import Any

from textgraph.errors import TextgraphError
from textgraph.matching.builtin.matchers import LABELS, Matchers
from textgraph.matching.names import KnownNames
from textgraph.matching.overrides import NO_ENTITY, MatchOptions, Overrides, touching
from textgraph.redaction import people
from textgraph.redaction.fields import OtherFields, copies_of_text
from textgraph.redaction.stand_ins import STYLES, stand_ins
from textgraph.runtime.loading import load
from textgraph.runtime.model import Model, blank, check_min_score
from textgraph.runtime.tagger import Tagger
from textgraph.text.document import Document, Entity
from textgraph.text.layout.passages import in_batches
from textgraph.text.quoting import quote, quote_all

PRIVATE = ("EMAIL", "PHONE", "CARD", "IBAN", "IP")
LEAST_CHANCE = 0.05
_PERSON = ("per", "person", "pers", "people", "name")
_BATCH_CHARACTERS, _TOGETHER_CHARACTERS = 400_000, 1_000_000


class Redactor:
    """Hides entities in texts. ``redact`` describes the arguments."""

    def __init__(
        self,
        model: Tagger | str | PathLike[str] | None = None,
        *,
        labels: Sequence[str] | str | None = None,
        style: str = "label",
        min_score: float | None = None,
        names: Mapping[str, str] | str | PathLike[str] | None = None,
        patterns: Mapping[str, Any] | str | PathLike[str] | None = None,
        ignore_case: bool = False,
        columns: Sequence[str] = (),
    ) -> None:
        if style not in STYLES:
            raise TextgraphError(f"style is one of {', '.join(STYLES)}, not {style!r}.")
        check_min_score(min_score)
        self.style, self.least = style, LEAST_CHANCE if min_score is None else min_score
        self.columns = [columns] if isinstance(columns, str) else list(columns)
        self.tagger, self.other_fields = _tagger(model), OtherFields()
        learned, own = self.tagger.objective.labels, self.tagger.overrides
        options = MatchOptions.of(names, patterns, ignore_case, labels)
        asked = Overrides([*learned, *own.users_labels], (), options)
        self._finders = [*own.finders, *asked.finders]
        everyone = [*learned, *own.users_labels, *asked.users_labels]
        self._people = [x for x in everyone if x.casefold().partition("-")[0] in _PERSON]
        if labels is None and not self._people:
            raise TextgraphError(
                f"This model has no label for people. Say which of {quote_all(learned)} and "
                f"{', '.join(PRIVATE)} to hide, with --labels."
            )
        usual = [*self._people, *PRIVATE, *own.users_labels, *asked.users_labels]
        self.labels = {*(usual if labels is None else asked.labels)} - {NO_ENTITY}
        self._people = [label for label in self._people if label in self.labels]
        self._learned = [label for label in learned if label in self.labels]
        # A model that learned a label for itself has no need of the English matcher's.
        matched = self.labels.intersection(LABELS) - ({*learned} - {*PRIVATE})
        self._matchers = Matchers(matched, eager=True)

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """The redacted documents, in order. Their entities are the stand-ins."""
        originals = (blank(text, index) for index, text in enumerate(texts))
        for batch in in_batches(originals, _BATCH_CHARACTERS):
            cells = list(map(self._cells, batch))
            unread: dict[str, Any] = {} if self.tagger.saved.schema else {"sentences": None}
            joined = [
                replace(original, text="\n\n".join([original.text, *more.values()]), **unread)
                for original, more in zip(batch, cells, strict=True)
            ]
            for original, more, hidden in zip(batch, cells, self._hidden(joined), strict=True):
                result, *rest = self._written([original.text, *more.values()], len("\n\n"), hidden)
                result.meta = self.other_fields(original, hidden, more)
                for name, cell in zip(more, rest, strict=True):
                    if cell.entities:
                        result.meta[name] = cell.text
                yield result

    def lines(self, lines: Iterable[str]) -> Iterator[Document]:
        """One result for each line of a file, which is read as a whole so that names may wrap."""
        lines = iter(lines)
        while block := list(_up_to(lines, _TOGETHER_CHARACTERS)):
            [hidden] = self._hidden([blank("\n".join(block))])
            yield from self._written(block, len("\n"), hidden)

    def _cells(self, document: Document) -> dict[str, str]:
        """The fields that are redacted together with the text."""
        cells = {}
        for name in [*self.columns, *copies_of_text(document)]:
            value = document.meta.get(name)
            if name not in document.meta or isinstance(value, list | tuple | dict):
                raise TextgraphError(
                    f"A record has no text in a column {quote(name)}. Its other columns are "
                    f"{quote_all(document.meta) or 'none'}."
                )
            cells[name] = "" if value is None else str(value)
        return cells

    def _hidden(self, documents: list[Document]) -> Iterator[list[Entity]]:
        suspects = self.tagger.suspects(documents, self._learned, self.least)
        return map(self._completed, documents, suspects)

    def _completed(self, document: Document, suspects: list[Entity]) -> list[Entity]:
        """All that is hidden in a document, given what the network suspects."""
        text = document.text
        listed = [match for find in reversed(self._finders) for match in find(text)]
        allowed = _merged(text, [match for match in listed if match.label == NO_ENTITY])
        certain = [e for e in (*document.entities, *listed) if e.label in self.labels]
        certain = _merged(text, _outside(certain + self._matchers(text), allowed))
        suspects = [suspect for suspect in suspects if any(map(str.isalnum, suspect.text))]
        if self._people:
            suspects = [*suspects, *people.announced(text, self._people[0])]
        # The words of an e-mail address are not evidence that "info" is someone's name.
        found = certain + _outside(_outside(suspects, certain), allowed)
        persons = list(people.whole_names(text, [e for e in found if e.label in self._people]))
        mentions = [*persons, *people.other_mentions(text, persons)]
        things = {e.text: e.label for e in found if e.label not in self._people}
        mentions += KnownNames(things, ignore_case=False)(text) if things else []
        guessed = _outside(_outside(found + mentions, certain), allowed)
        return _merged(text, certain + guessed, self._people)

    def _written(self, parts: list[str], gap: int, hidden: list[Entity]) -> Iterator[Document]:
        """Each of the ``parts`` of one document, ``gap`` characters apart, with its stand-ins."""
        written = stand_ins(hidden, self.style, self._people)
        ends = [entity.end for entity in hidden]
        offsets = accumulate((len(part) + gap for part in parts), initial=0)
        for part, offset in zip(parts, offsets, strict=False):
            pieces: list[str] = []
            entities, done, length = [], 0, 0
            for index in range(bisect_right(ends, offset), len(hidden)):
                entity, stand_in = hidden[index], written[index]
                start, end = max(entity.start - offset, 0), min(entity.end - offset, len(part))
                if start >= end:
                    break
                if self.style == "mask":
                    stand_in = stand_in[start + offset - entity.start :][: end - start]
                at = length + start - done
                length = at + len(stand_in)
                pieces += part[done:start], stand_in
                entities.append(Entity(stand_in, at, length, entity.label, entity.score))
                done = end
            yield Document("".join(pieces) + part[done:], entities)


def _up_to(lines: Iterator[str], characters: int) -> Iterator[str]:
    for line in lines:
        yield line
        if (characters := characters - len(line) - 1) < 0:
            return


def _outside(entities: list[Entity], others: list[Entity]) -> list[Entity]:
    """The ``entities``, less the parts that the sorted ``others`` cover."""
    if not others:
        return entities
    left = []
    for entity in entities:
        cuts = [at for other in touching(others, entity) for at in (other.start, other.end)]
        edges = [entity.start, *cuts, entity.end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            part = entity.text[start - entity.start : max(end - entity.start, 0)]
            if not cuts or any(map(str.isalnum, part)):
                start += len(part) - len(part.lstrip())
                part = part.strip()
                left.append(entity._replace(text=part, start=start, end=start + len(part)))
    return left


def _merged(text: str, entities: list[Entity], persons: Sequence[str] = ()) -> list[Entity]:
    """Overlapping entities as one, and so too the neighbouring parts of a person's name."""
    merged: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        last = merged[-1] if merged else None
        if last and (
            entity.start < last.end
            or (
                last.label in persons
                and entity.label in persons
                and people.is_one_name(text, last, entity)
            )
        ):
            end, score = max(last.end, entity.end), max(last.score, entity.score)
            merged[-1] = last._replace(end=end, score=score)
        else:
            merged.append(entity)
    return [entity._replace(text=text[entity.start : entity.end]) for entity in merged]


@cache
def _shipped(name: str | None) -> Model:
    return load(name)


def _tagger(model: Any) -> Tagger:
    if model is None or isinstance(model, str | PathLike):
        model = _shipped(model) if model in (None, "english", "english-fine") else load(model)
    if not isinstance(model, Tagger):
        raise TextgraphError(f"Redaction needs a tagger, and {model!r} is not one.")
    return model


def redact(texts: Any, model: Any = None, **options: Any) -> Any:
    """A string or a ``Document`` with its private parts hidden, or a list for many of them.

    Args:
        model: A tagger, or its name or folder. By default, the English one in the package.
        labels: What to hide. By default people, EMAIL, PHONE, CARD, IBAN and IP, and the labels
            of ``names`` and ``patterns``.
        style: ``label`` writes ``[PER]``, ``mask`` a star for each character, and ``numbered``
            ``[PER_1]``, the same for one person throughout a document.
        min_score: Hide the words that are at least this likely to have one of the labels.
        names, patterns, ignore_case: As for ``load``. A name with the label ``O`` is never hidden.
        columns: Fields of each document's ``meta`` to redact as well.
    """
    one = isinstance(texts, str | bytes | Document) or not isinstance(texts, Iterable)
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise TextgraphError("redact takes texts, not a table. Give it one column.")
    given = [blank(texts) and texts] if one else list(texts)
    redactor = Redactor(model, **options)
    results = list(redactor.pipe(given))
    redactor.other_fields.report()
    redacted = [r.text if isinstance(g, str) else r for g, r in zip(given, results, strict=True)]
    return redacted[0] if one else redacted
