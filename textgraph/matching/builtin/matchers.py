"""Which built-in matchers there are, and running some of them."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from textgraph.matching.builtin.page import Found, Page
from textgraph.matching.windows import in_windows
from textgraph.text.document import Entity

# These may be part of a name, as in "2012 Olympics" and "April Jones". The others never are.
QUANTITIES = ("DATE", "TIME", "MONEY", "PERCENT")
LABELS = (*QUANTITIES, "EMAIL", "URL", "PHONE", "CARD", "IBAN", "IP")

# Six digits close together, other than two years.
_LONG_NUMBER = re.compile(r"\d(?:[ ().+/-]{0,4}+\d){5}(?!(?<=[ (][12]\d{3}-[12]\d)\d\d[^\w-])")


class _Finder(NamedTuple):
    find: Callable[[Page], Iterator[Found]]
    needed_for: Collection[str]
    needs_digits: bool = False


class Matchers:
    """Finds the entities of some of ``LABELS``. With ``eager``, doubtful ones count too."""

    def __init__(self, labels: Collection[str], eager: bool = False) -> None:
        from textgraph.matching.builtin import accounts, addresses, phones, quantities

        self.labels = frozenset(labels)
        # Each hides its finds from the next, so that no card number is read as a phone number.
        finders = [
            _Finder(addresses.urls, ["URL"]),
            _Finder(addresses.emails, ["EMAIL"]),
            _Finder(addresses.ipv6_addresses, ["IP"]),
            _Finder(addresses.ipv4_addresses, ["IP", "PHONE"]),
            _Finder(accounts.ibans, ["IBAN", "CARD", "PHONE"], True),
            _Finder(accounts.cards, ["CARD", "PHONE"], True),
            _Finder(phones.phones, ["PHONE"], True),
            _Finder(phones.cued_phones, ["PHONE"], True),
            _Finder(phones.likely_phones, ["PHONE"] * eager, True),
            _Finder(quantities.quantities, QUANTITIES),
        ]
        self._finders = [one for one in finders if not self.labels.isdisjoint(one.needed_for)]

    def __call__(self, text: str) -> list[Entity]:
        return in_windows(self._find, text)

    def _find(self, text: str) -> list[Entity]:
        page = Page(text)
        has_digits = _LONG_NUMBER.search(page.plain)
        found: list[Found] = []
        for find, _, needs_digits in self._finders:
            if (has_digits or not needs_digits) and (spans := list(find(page))):
                page.take(spans)
                found += spans
        return [
            Entity(page.text[start:end], start - 1, end - 1, label)
            for start, end, label in sorted(found)
            if label in self.labels
        ]
