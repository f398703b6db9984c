"""The metadata at the top of a Markdown file, as YAML or TOML."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import yaml

from mediacrawl_extractors.model import Record
from mediacrawl_extractors.text.dates import iso_date

BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:---|\+\+\+|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


def take_front_matter(text: str, record: Record) -> str:
    """Puts the front matter into the record and returns the text after it. What does not parse stays text."""
    block = BLOCK.match(text)
    if block is None or not (stated := _parse(block[2], is_toml=block[1] == "+++")):
        return text
    record.raw["front_matter"] = stated
    fields = {name.lower(): _values(value) for name, value in stated.items()}

    def values(*names: str) -> list[str]:
        return next(filter(None, map(fields.get, names)), [])

    def value(*names: str) -> str | None:
        return ", ".join(values(*names)) or None

    record.title, record.description = value("title"), value("description", "summary", "abstract")
    record.authors = values("authors", "author")
    record.keywords = ",".join(values("keywords", "tags")).split(",")
    record.language, record.license = value("lang", "language"), value("license")
    record.created, record.modified = iso_date(value("date", "created")), iso_date(value("lastmod", "updated"))
    return text[block.end() :]


def _parse(block: str, is_toml: bool) -> dict[str, Any] | None:
    try:
        # The base loader leaves every value as it is written: "no" stays Norwegian.
        stated = tomllib.loads(block) if is_toml else yaml.load(block, yaml.BaseLoader)
        # An alias counts each time that it is used, so a few lines cannot swell to gigabytes.
        return _plain(stated, iter(range(10 * len(block)))) if isinstance(stated, dict) else None
    except (ValueError, yaml.YAMLError, RecursionError):
        return None


def _plain(value: Any, allowance: Iterator[int]) -> Any:
    """With dates and numbers as text."""
    if next(allowance, None) is None:
        raise ValueError("too many values")
    if isinstance(value, dict):
        return {name: _plain(each, allowance) for name, each in value.items()}
    return [_plain(each, allowance) for each in value] if isinstance(value, list) else str(value)


def _values(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    names = (item.get("name") if isinstance(item, dict) else item for item in items)
    return [name for name in names if name and isinstance(name, str)]
