"""Entity tags of any scheme (IOB1, IOB2, IOE, BIOES, BILOU, BMES) to token spans, and back."""

from collections.abc import Iterable, Sequence

from textgraph.errors import TextgraphError

TokenSpan = tuple[int, int, str]

OPENING = frozenset("BSU")
CLOSING = frozenset("ELSU")
PREFIXES = OPENING | CLOSING | frozenset("IM")


def is_tag(tag: str) -> bool:
    """Whether this is ``O``, or a scheme's prefix, a hyphen and a label."""
    return tag == "O" or (len(tag) > 2 and tag[1] == "-" and tag[0] in PREFIXES)


def spans_of(tags: Sequence[str]) -> list[TokenSpan]:
    """Decode one sentence's tags to ``(start, end, label)``, with ``end`` exclusive.

    The schemes never contradict each other, so one rule reads them all. As in conlleval, a tag
    that cannot continue the open entity starts a new one, and no tagged token is dropped.
    """
    spans: list[TokenSpan] = []
    start, open_label = 0, ""
    for index, tag in enumerate(tags):
        if tag != "O" and not is_tag(tag):
            raise TextgraphError(f"{tag!r} is not an entity tag; write O, B-LABEL or I-LABEL")
        prefix, label = tag[0], tag[2:]
        if label != open_label or prefix in OPENING:
            if open_label:
                spans.append((start, index, open_label))
            start, open_label = index, label
        if prefix in CLOSING:
            spans.append((start, index + 1, label))
            open_label = ""
    if open_label:
        spans.append((start, len(tags), open_label))
    return spans


def to_iob2(spans: Iterable[TokenSpan], length: int) -> list[str]:
    """Encode token spans that do not overlap as ``length`` IOB2 tags."""
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags
