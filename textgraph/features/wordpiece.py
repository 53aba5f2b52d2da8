"""Cased BERT's splitting of ordinary words, which is ready sooner than its tokenizer and faster."""

import re
from typing import Any

# Letters and digits that BERT keeps together, which are all but the ideographs, or one ASCII mark.
_PART = r"[^\W_\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f]+|[!-~]"


class WordPiece:
    """Takes the longest piece that starts a word, then the longest that continues it, and so on."""

    def __init__(self, model: dict[str, Any]) -> None:
        self._starts: dict[str, int] = model["vocab"]
        prefix = model["continuing_subword_prefix"]
        self._continuations = {
            piece[len(prefix) :]: at
            for piece, at in self._starts.items()
            if piece.startswith(prefix)
        }
        self._longest: int = model["max_input_chars_per_word"]
        self.unknown = self._starts[model["unk_token"]]

    @staticmethod
    def equals(spec: dict[str, Any]) -> bool:
        """Whether this class splits words as the tokenizer of that ``tokenizer.json`` does."""
        normalizer = spec["normalizer"] or {}
        return (
            spec["model"].get("type") == "WordPiece"
            and spec["pre_tokenizer"] == {"type": "BertPreTokenizer"}
            and normalizer.get("type") == "BertNormalizer"
            and not (normalizer["lowercase"] or normalizer["strip_accents"])
            and all(token["special"] for token in spec["added_tokens"])
        )

    def __call__(self, word: str) -> list[int]:
        """The word's pieces, or none if it has characters that only the tokenizer can judge."""
        if word.isalnum() and word.isascii():
            return self._split(word)
        if len(word) == 1 and word.isprintable() and word not in " \ufffd":
            return self._split(word)
        parts = re.findall(_PART, word)
        if "".join(parts) != word:
            return []
        return [piece for part in parts for piece in self._split(part)]

    def _split(self, word: str) -> list[int]:
        if len(word) > self._longest:
            return [self.unknown]
        pieces, vocabulary = [], self._starts
        while word:
            start = word
            while start not in vocabulary:
                if not (start := start[:-1]):
                    return [self.unknown]
            pieces.append(vocabulary[start])
            word, vocabulary = word[len(start) :], self._continuations
        return pieces
