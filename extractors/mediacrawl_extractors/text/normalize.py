"""Brings whatever a format found into the forms that the record promises."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from mediacrawl_extractors.model import Record

# Control characters, lone surrogates and noncharacters: no one reads them, and encoders or terminals choke on them.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
LINE_BREAKS = frozenset("\r\x0b\x0c\x85")
KEYWORD_GAP = re.compile(r"[,;\r\n，；、]")
MAX_RAW_DEPTH = 64


def clean_text(text: str) -> str:
    """NFC, with `\\n` line ends and nothing unprintable."""
    if text.isprintable():
        return text if text.isascii() else unicodedata.normalize("NFC", text)
    printable = UNPRINTABLE.sub(lambda found: "\n" if found[0] in LINE_BREAKS else "", text.replace("\r\n", "\n"))
    return unicodedata.normalize("NFC", printable)


def clean_line(text: str | None) -> str | None:
    """One line with single spaces, or None if nothing is left."""
    if not text:
        return None
    return " ".join(clean_text(text).split()) or None


def clean_lines(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(clean_line, texts))))


def clean_raw(value: Any, depth: int = 0) -> Any:
    """The value as JSON can hold it."""
    if isinstance(value, str):
        return clean_text(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        # Larger integers are more than most JSON readers can hold.
        return int(value) if abs(value) < 2**63 else hex(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        return f"({len(value)} bytes)"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if depth == MAX_RAW_DEPTH:
        return "(nested too deeply)"
    if isinstance(value, Mapping):
        return {clean_text(str(key)): clean_raw(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean_raw(item, depth + 1) for item in value]
    return clean_text(str(value))


def normalize(record: Record) -> None:
    """Cleans the metadata in place. Text and links were cleaned as they were added."""
    record.title = clean_line(record.title)
    record.description = clean_text(record.description or "").strip() or None
    record.license = clean_line(record.license)
    record.authors = clean_lines(record.authors)
    record.keywords = clean_lines(record.keywords)
    record.raw = clean_raw(record.raw)
    for facts in (record.error, record.document, record.mail, record.audio, record.video, record.image):
        _clean_facts(facts)


def _clean_facts(value: Any) -> Any:
    if isinstance(value, str):
        return clean_line(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list):
        return [item for item in map(_clean_facts, value) if item is not None]
    if isinstance(value, Struct):
        for name in value.__struct_fields__:
            setattr(value, name, _clean_facts(getattr(value, name)))
    return value
