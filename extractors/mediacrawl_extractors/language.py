"""Settles a record's language."""

from mediacrawl_extractors.model import Record


def settle_language(record: Record) -> None:
    """Reduces what the format declared, such as "en-GB", to its ISO 639-1 code."""
    code = (record.language or "").strip().replace("_", "-").partition("-")[0].lower()
    record.language = code if len(code) == 2 and code.isascii() and code.isalpha() else None
