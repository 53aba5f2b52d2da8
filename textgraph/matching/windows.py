"""Matching a very long text a window at a time, since a matcher makes copies of what it reads."""

import re
from bisect import bisect_right
from collections.abc import Callable
from operator import attrgetter

from textgraph.text.document import Entity

Finder = Callable[[str], list[Entity]]
"""Gives a text's matches in order, and none that overlap."""

WINDOW, MARGIN = 200_000, 5_000  # characters
_SPACE = re.compile(r"\s")


def in_windows(find: Finder, text: str) -> list[Entity]:
    """``find(text)``, for a finder that reads at most ``MARGIN`` round a match's first word."""
    if len(text) <= WINDOW:
        return find(text)
    found: list[Entity] = []
    start = 0
    while start < len(text):
        space = _SPACE.search(text, start + WINDOW)  # a link may be of any length
        end = space.start() if space else len(text)
        first = max(0, start - MARGIN)
        # From the start of an earlier match, a run of matches is read in step with the last window.
        earlier = bisect_right(found, first, key=attrgetter("start"))
        if earlier and found[earlier - 1].start > first - MARGIN:
            first = found[earlier - 1].start
        free = max(start, found[-1].end if found else 0)
        found += [
            match._replace(start=first + match.start, end=first + match.end)
            for match in find(text[first : end + MARGIN])
            if free <= first + match.start < end
        ]
        start = end
    return found
