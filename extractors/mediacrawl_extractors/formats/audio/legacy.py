"""Repairs tags that claim to be Latin-1 but hold the bytes of the tagger's own code page."""

import codecs
import re
from collections.abc import Iterable

# Windows puts punctuation and a few letters where Latin-1 has controls.
WESTERN = {byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)}
WORD = re.compile(r"[@-~\x80-\xff]+")
PUNCTUATION = "".join(map(chr, "‘’“”„«»‹›¿¡´¨°ºª©®™…–—·•€£¢§¹²³¼½¾×\xa0".encode("cp1252")))
ORNAMENT = re.compile(r"(..?)\1+")
ACCENTED_RUN = re.compile(r"[\x80-\xff]{4}")
# Signs that no Western word holds, and an accented capital in the middle of one.
STRAY_SIGN = re.compile(
    r"[\x81-\x83\x86-\x89\x8d\x8f\x90\x98\x9d\xa4-\xa6\xac\xaf\xb1\xb6\xb8\xf7]|[\xe0-\xff][\xc0-\xde]"
)
INNER_SIGN = re.compile(
    r"[\x80-\xff][\xa1-\xaa\xae-\xb3\xb5-\xba\xbc-\xbf][@-~\x80-\xff]|^[\xa5-\xaa\xb0-\xba\xbc-\xbe].[\x80-\xff]"
)
TELLING_UTF8 = re.compile(r"[\xc2-\xc8][\x80-\xbf]|[\x80-\xff]{3}")
CLOSING_PUNCTUATION = re.compile(r"(?<=[A-Za-z])[\xdf-\xef][\x85\x92-\x94\xa0\xab\xbb]{2}")
# Spelled out in a row, as in "ÄÖÜ", they are still Western.
NORTHERN_LETTERS = "äöüßåæøÄÖÜÅÆØ"
ALPHABET_PAGES = ("iso8859-3", "iso8859-16", *(f"cp{number}" for number in range(1250, 1259)))

# The two-byte codes of each encoding's everyday characters and punctuation.
EVERYDAY = {
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "cp950": rb"[\xa1\xa4-\xc6].",
    "cp949": rb"[\xa1\xb0-\xc8][\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98].",
}
EVERYDAY_SHARE = 0.65
# Rarer alphabets are here so that they are not taken for Cyrillic.
ALPHABETS = {"cp1251": "Ѐ-ӿ", "koi8-r": "Ѐ-ӿ", "cp1253": "Ά-ώ", "cp1255": "א-ת"}
CYRILLIC_VOWEL = re.compile("[аеёиоуыэюяієїър]", re.IGNORECASE)
# An ID3v1 field this long may have been cut inside a character.
FULL_FIELD = 28
SAMPLE_SIZE = 2000
ENOUGH_FOR_HEBREW = 12


def repairs(texts: Iterable[str]) -> dict[str, str]:
    """What each of one file's Latin-1 texts really says. ASCII ones are left out."""
    unsure = [text for text in dict.fromkeys(texts) if not text.isascii()]
    repaired = {text: utf8 for text in unsure if (utf8 := _as_utf8(text))}
    unsure = [text for text in unsure if text not in repaired]
    encoding = _code_page([text for text in unsure if _is_foreign(text)])
    for text in unsure:
        # A Western name may stand among the others.
        fits = encoding and (_is_foreign(text) or not _has_western_word(text))
        repaired[text] = (encoding and fits and _decode(text, encoding)) or text.translate(WESTERN)
    return repaired


def _as_utf8(text: str) -> str | None:
    """A last letter and a closing quote, as in "Gruß«", are valid UTF-8 by chance."""
    decoded = _decode(text, "utf-8")
    if not decoded or decoded.isascii() or not TELLING_UTF8.search(CLOSING_PUNCTUATION.sub("", text)):
        return None
    # So are some Chinese words, which then come out as letters of no one alphabet.
    is_odd = max(decoded) < "\u0800" and not any(_can_hold(page, decoded) for page in ALPHABET_PAGES)
    return None if is_odd and _makes_sense(_decode(text, "gb18030") or "", "gb18030") else decoded


def _can_hold(encoding: str, text: str) -> bool:
    return len(text.encode(encoding, "ignore")) == len(text)


def _is_foreign(text: str) -> bool:
    words = [word for word in WORD.findall(text[:SAMPLE_SIZE]) if not word.isascii()]
    return 2 * sum(len(word) for word in words if _is_foreign_word(word)) > sum(map(len, words))


def _is_foreign_word(word: str) -> bool:
    """Western words are mostly ASCII, with accents here and there and punctuation at their ends."""
    high = [character for character in ORNAMENT.sub(r"\1", word) if not character.isascii()]
    if len(set(high)) < 2 and not (len(word) > 3 and word[0] in "\x82\x83" and word[0] == word[2]):
        return False
    core = word.strip(PUNCTUATION)
    if not word.strip(NORTHERN_LETTERS):
        return False
    if STRAY_SIGN.search(word) or INNER_SIGN.search(word):
        return len(word) > 3 and bool(core or len(set(high)) > 3)
    if not re.search("[A-Za-z]", word):
        return len(core) > 2 or (len(word) > 3 and len(set(high)) > 3)
    return any(len(set(run)) > 2 for run in ACCENTED_RUN.findall(core)) and 2 * len(high) > len(word)


def _has_western_word(text: str) -> bool:
    return bool(re.search(r"[a-z]{2}[\xc0-\xff](?![\x80-\xff])|(?<![\x80-\xff])[\xc0-\xff][a-z]{2}", text))


def _code_page(foreign: list[str]) -> str | None:
    """Of the encodings in which all the texts make sense, the likeliest."""
    if not foreign:
        return None
    fitting = []
    for encoding in (*ALPHABETS, *EVERYDAY):
        decoded = [_decode(text, encoding) for text in foreign]
        if all(decoded) and _makes_sense(" ".join(filter(None, decoded))[:SAMPLE_SIZE], encoding):
            fitting.append(encoding)
    if len(fitting) < 2:
        return next(iter(fitting), None)
    import chardet

    sample = " ".join(foreign).encode("latin-1")[:SAMPLE_SIZE]
    guess = chardet.detect(
        sample,
        include_encodings=fitting,
        no_match_encoding=fitting[0],
        empty_input_encoding=fitting[0],
        compat_names=False,
    )
    return guess["encoding"] if guess["encoding"] in fitting else fitting[0]


def _makes_sense(text: str, encoding: str) -> bool:
    if encoding in EVERYDAY:
        codes = [character.encode(encoding, "replace") for character in text if not character.isascii()]
        everyday = sum(bool(re.fullmatch(EVERYDAY[encoding], code, re.DOTALL)) for code in codes)
        return everyday >= max(EVERYDAY_SHARE * len(codes), 2)
    # CP1251 in capitals, which is far more common, reads as KOI8-R in small letters.
    if encoding == "koi8-r" and not re.search("[\u0410-\u042f]", text):
        return False
    # Any CP1251 word in small letters also reads as Hebrew.
    if encoding == "cp1255" and len(text) < ENOUGH_FOR_HEBREW:
        return False
    words = [word for word in re.findall(r"[A-Za-z\x80-\U0010ffff]+", text) if not word.isascii()]
    return sum(len(word) for word in words if _is_spelled(word, encoding)) > 0.75 * sum(map(len, words))


def _is_spelled(word: str, encoding: str) -> bool:
    word = word.strip("«»„“”‘’…–—№\xa0")
    if not re.fullmatch(f"[{ALPHABETS[encoding]}’]*", word):
        return False
    if encoding == "cp1255" or len(word) < 2:
        return True
    if encoding != "cp1253" and len(word) > 3 and not CYRILLIC_VOWEL.search(word):
        return False
    return word.isupper() or word[1:].islower()


def _decode(text: str, encoding: str) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding)().decode(text.encode("latin-1"), final=len(text) < FULL_FIELD)
    except UnicodeError:
        return None
