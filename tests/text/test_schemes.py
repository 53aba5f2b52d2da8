from itertools import product

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from textgraph.errors import TextgraphError
from textgraph.text.schemes import spans_of, to_iob2


def test_every_short_sequence_decodes_as_in_seqeval():
    for tags in product(["O", "B-a", "I-a", "E-a", "S-a", "B-b-c", "I-b-c"], repeat=4):
        expected = [(start, last + 1, label) for label, start, last in get_entities(list(tags))]
        assert spans_of(tags) == expected
        assert spans_of(to_iob2(expected, 4)) == expected


@pytest.mark.parametrize("tags", ["B-a I-a L-a U-a O", "B-a M-a E-a S-a O"])
def test_bilou_and_bmes(tags):
    spans = spans_of(tags.split())
    assert spans == [(0, 3, "a"), (3, 4, "a")]
    assert to_iob2(spans, 5) == ["B-a", "I-a", "I-a", "B-a", "O"]


@pytest.mark.parametrize("tag", ["0", "PER", "B-", "X-PER", ""])
def test_other_strings_are_refused(tag):
    with pytest.raises(TextgraphError, match="not an entity tag"):
        spans_of(["O", tag])
