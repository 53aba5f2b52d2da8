"""Words to the piece ids of a Hugging Face tokenizer, without torch or transformers."""

import json
from typing import cast

from tokenizers import Tokenizer

# A longer word is a URL, a hash or noise, and its start says as much as the whole.
MAX_CHARACTERS = 64
MAX_PIECES = 16
CACHED_WORDS = 20_000


class Pieces:
    """Splits words as the tokenizer in `tokenizer_json` would in the middle of a sentence.

    `before` and `after` are the control pieces that the encoder expects round a text.
    """

    def __init__(self, tokenizer_json: str) -> None:
        self.json = tokenizer_json
        self.tokenizer = tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a literal "[SEP]" is text

        model = json.loads(tokenizer_json)["model"]
        unknown = model.get("unk_id") or tokenizer.token_to_id(model.get("unk_token") or "")
        self._unknown: int = unknown or 0
        added = tokenizer.get_added_tokens_decoder()
        self._control = {piece for piece, token in added.items() if token.special}
        self._cache: dict[str, list[int]] = {}

        # Flags such as `add_prefix_space` are not always obeyed, so ask the tokenizer itself.
        alone, pair = (
            tokenizer.encode(text, add_special_tokens=False).ids for text in ("a", "a a")
        )
        self._space = "" if pair == alone + alone else " "
        framed = tokenizer.encode("a")
        first = framed.sequence_ids.index(0)
        self.before: list[int] = framed.ids[:first]
        self.after: list[int] = framed.ids[first + len(alone) :]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        # A pickled Tokenizer forgets `encode_special_tokens`.
        return Pieces, (self.json,)

    def split(self, words: list[str]) -> list[list[int]]:
        """From 1 to `MAX_PIECES` ids for each word. The lists are cached: do not change them."""
        if len(self._cache) > CACHED_WORDS:
            self._cache = {}  # not cleared in place: another thread may be reading it
        cache = self._cache
        new = list(set(words).difference(cache))
        if len(new) > CACHED_WORDS:
            cache = cache.copy()  # too many to keep after this call
        cache.update(zip(new, self._tokenize(new), strict=True))
        return [cache[word] for word in words]

    def _tokenize(self, words: list[str]) -> list[list[int]]:
        pieces: list[list[int]] = [[] for _ in words]
        # The round trip replaces lone surrogates, which the tokenizer refuses.
        texts = [
            self._space + word[:MAX_CHARACTERS].encode(errors="replace").decode() for word in words
        ]
        # One pre-split sequence, not a batch: batches start a thread pool that breaks on fork.
        encoding = self.tokenizer.encode(texts, is_pretokenized=True, add_special_tokens=False)
        owners = cast(list[int], encoding.word_ids)  # None marks only control pieces
        for word, piece in zip(owners, encoding.ids, strict=True):
            # SentencePiece vocabularies hold "</s>" as an ordinary piece too.
            pieces[word].append(self._unknown if piece in self._control else piece)
        return [ids[:MAX_PIECES] or [self._unknown] for ids in pieces]
