"""The form of a word that features are looked up by. The text itself is never rewritten."""

import unicodedata

LONGEST_WORD = 48

_PENN = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PENN |= {"``": '"', "''": '"'}
_PLAIN = str.maketrans("‘’“”–", "''\"\"-", "\xad\u2060")


def normal_form(word: str) -> str:
    """One spelling for variant characters, quotes and brackets. Long words lose their middle."""
    if len(word) > LONGEST_WORD:
        word = word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :]
    if word.isascii():
        return _PENN.get(word, word)
    word = word.encode(errors="replace").decode()  # lone surrogates
    return unicodedata.normalize("NFKC", word).translate(_PLAIN).strip() or "?"
