"""Splits text into words, in scripts with spaces and without."""

import operator
import re

from mediacrawl_extractors import Record

# Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Accents and the vowel signs of Indic scripts, which \w leaves out.
MARKS = "\u0300-\u036f\u0900-\u0963\u0971-\u0dff"
SPACED_WORD = rf"[^\W{UNSPACED}]+(?:[{MARKS}]+[^\W{UNSPACED}]*)*"
TOKEN = re.compile(rf"{SPACED_WORD}|[{UNSPACED}]")
WORD = re.compile(SPACED_WORD)
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
# The start of a text is enough to tell its topic.
TOPIC_CHARACTERS = 8000


def tokens(text: str) -> list[str]:
    """Words in order. In a script without spaces, each character is one."""
    return TOKEN.findall(text.casefold())


def terms(text: str) -> list[str]:
    """What may tell a topic: words, and pairs of characters in a script without spaces."""
    found = [word for word in WORD.findall(text.lower()) if len(word) > 1 and not word.isdigit()]
    for run in UNSPACED_RUN.findall(text):
        found += map(operator.add, run, run[1:])
    return found


def content_of(record: Record) -> str:
    """What a record is about. A picture or a recording may have no words but those that led to it."""
    parts = [record.title, record.description, *record.keywords, (record.text or "")[:TOPIC_CHARACTERS]]
    if record.fetch and not record.text:
        parts += [record.fetch.anchor, record.fetch.caption]
    return "\n".join(filter(None, parts))[:TOPIC_CHARACTERS]
