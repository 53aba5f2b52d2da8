from textgraph import Document
from textgraph.text.layout.passages import in_batches


def counts(texts, *limits):
    return [len(batch) for batch in in_batches(map(Document, texts), *limits)]


def test_a_batch_stays_within_its_limit_unless_one_text_is_longer():
    assert counts(["a" * 80] * 7, 300) == [3, 3, 1]  # each text costs 20 more
    assert counts(["a" * 80, "a" * 900, "a" * 80, ""], 300) == [1, 1, 2]
    assert counts([], 300) == []


def test_chinese_counts_three_times():
    assert counts(["字" * 60] * 5, 400) == [2, 2, 1]


def test_batches_grow_from_the_first():
    assert counts(["a" * 80] * 20, 600, 100) == [1, 2, 4, 6, 6, 1]
