"""What counts as a word to the search index. Text and queries are folded alike before SQLite sees them."""

import re
import unicodedata
from collections.abc import Iterable

# Splits at spaces and ASCII punctuation, ignores ASCII case, and stems English. `fold` does the rest.
TOKENIZER = "porter ascii"
HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HANGUL = "\uac00-\ud7af"
# Where spaces do not part words, each character is indexed as one and a word is searched for as a phrase.
# Beside those two: Thai, Lao, Tibetan, Burmese, Khmer and kana.
UNSPACED = re.compile(f"[{HAN}{HANGUL}\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff]")
# Accents, Hebrew and Arabic vowel marks, the Arabic stretch, soft hyphens, joiners and variation selectors.
IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d\ufe00-\ufe0f]"
)
# Letters that Unicode does not take apart.
PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
VOICED_HALF_WIDTH_KANA = re.compile("[\uff66-\uff9d][\uff9e\uff9f]")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character)[0] in "LMN" or IGNORED.match(character):
            parts = unicodedata.normalize("NFKD", character).casefold().translate(PLAIN)
            plain = unicodedata.normalize("NFC", IGNORED.sub("", parts))
            self[code] = UNSPACED.sub(r" \g<0> ", plain)
        else:
            self[code] = " "
        return self[code]


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Without case, accents or punctuation. Each character is folded alone, so offsets can be traced back."""
    return _composed(text).translate(_FOLDS)


def origins(text: str) -> list[int]:
    """For each character of `fold(text)`, the offset in `text` that it came from."""
    return [offset for offset, character in enumerate(_composed(text)) for _ in _FOLDS[ord(character)]]


def _composed(text: str) -> str:
    """Joins each half-width kana with its voicing mark. A soft hyphen keeps the offsets as they were."""
    if text.isascii():
        return text
    return VOICED_HALF_WIDTH_KANA.sub(lambda pair: unicodedata.normalize("NFKC", pair[0]).ljust(2, "\u00ad"), text)


def expression(phrases: Iterable[str], operator: str) -> str:
    """An FTS5 query in which nothing of the phrases is syntax: folding leaves no quotation mark."""
    return f" {operator} ".join(f'"{fold(phrase)}"' for phrase in phrases)
