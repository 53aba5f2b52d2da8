"""What the tokeniser knows of each character: its kind, and whether it continues a grapheme."""

import numpy as np

# A JOINER is punctuation that may lie inside a token, as in "U.S." or "1,200".
GAP, LETTER, SYMBOL, JOINER, SOFT_HYPHEN = range(5)
_COMBINING, _UNKNOWN = 8, 16

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Line_Break=Complex_Context}"
_COMBINING_TYPES = ("Extend", "ZWJ", "SpacingMark", "Prepend", "RI", "L", "V", "T")

# Filled in as characters are met, so that ASCII text needs no Unicode tables.
_KINDS = np.full(0x110000, _UNKNOWN, np.uint8)
_KINDS[:128] = GAP
_KINDS[33:127] = [LETTER if chr(code).isalnum() else SYMBOL for code in range(33, 127)]
_KINDS[ord("_")] = LETTER
_KINDS[list(map(ord, ".,:@+-`'’"))] = JOINER
_KINDS[[0xAD, 0x2060]] = SOFT_HYPHEN


def _kind(character: str) -> int:
    import regex

    if regex.match(r"[\s\p{GCB=Control}]", character):
        return GAP
    letter = regex.match(rf"(?![{_UNSPACED}])[\p{{L}}\p{{N}}]", character)
    combining = regex.match("|".join(rf"\p{{GCB={name}}}" for name in _COMBINING_TYPES), character)
    return (LETTER if letter else SYMBOL) + (_COMBINING if combining else 0)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def kinds_of(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kind of each character's grapheme, and the places of those that continue one.

    The first and last character must be line breaks.
    """
    kinds = _KINDS.take(codes)
    if kinds.max() < SOFT_HYPHEN:
        return kinds, np.zeros(0, np.int64)
    for code in set(codes[kinds == _UNKNOWN].tolist()):
        _KINDS[code] = _kind(chr(code))
        kinds[0] = _UNKNOWN
    if kinds[0] == _UNKNOWN:
        kinds = _KINDS.take(codes)
    continuing = _resolve_graphemes(codes, kinds)
    soft = (kinds == SOFT_HYPHEN).nonzero()[0]
    kinds[soft] = np.where((kinds[soft - 1] == LETTER) & (kinds[soft + 1] == LETTER), LETTER, GAP)
    return kinds, continuing


def _resolve_graphemes(codes: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Give every character the kind of its grapheme's first, in place."""
    combining = kinds >= _COMBINING
    if not combining.any():
        return np.zeros(0, np.int64)
    import regex

    # Two characters that do not combine always have a boundary between them, so the slow
    # Unicode rules need only see the combining ones and their neighbours.
    near = (combining | np.roll(combining, 1) | np.roll(combining, -1)).nonzero()[0]
    graphemes = regex.findall(r"\X", codes[near].tobytes().decode("utf-32-le", "surrogatepass"))
    sizes = np.fromiter(map(len, graphemes), np.int64, len(graphemes))
    firsts = near[sizes.cumsum() - sizes].repeat(sizes)
    kinds[near] = kinds[firsts] % _COMBINING
    return near[(near != firsts) & (kinds[near] != GAP)]
