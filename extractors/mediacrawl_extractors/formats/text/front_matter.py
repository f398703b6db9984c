"""The metadata at the top of a Markdown file: the plain values and lists of a YAML or TOML block."""

import re

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.model import Record

BLOCK = re.compile(r"\s*(?:---|\+\+\+)[ \t]*\n(.*?)^(?:---|\+\+\+|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# A name, its value, and the indented or listed lines below it.
FIELD = re.compile(r"^([\w-]++)[ \t]*+[:=](.*+)((?:\n(?:[ \t]|- ).*+)*+)", re.MULTILINE)
LISTED = re.compile(r"^[ \t]*+- +(?:name: *)?(.+)", re.MULTILINE)
ITEM = re.compile(r""" *+("[^"]*"|'[^']*'|[^,]+)""")
FOLDING_MARKS = ("", "|", ">", "|-", ">-")


def take_front_matter(text: str, record: Record) -> str:
    """Puts the front matter into the record and returns the text after it."""
    block = BLOCK.match(text)
    # Two rules with prose between them look much the same.
    if block is None or any(
        line.strip()[:1] not in ("", "#", "[", "]") for line in FIELD.sub("", block[1]).split("\n")
    ):
        return text
    fields = {name.lower(): _values(value.strip(), below) for name, value, below in FIELD.findall(block[1])}
    if not fields:
        return text
    record.raw["front_matter"] = {name: values[0] if len(values) == 1 else values for name, values in fields.items()}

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


def _values(value: str, below: str) -> list[str]:
    if not value and (items := LISTED.findall(below)):
        return list(map(_unquote, items))
    if not value and below.lstrip().startswith("name:"):
        return [_unquote(below.lstrip().removeprefix("name:").partition("\n")[0])]
    value = " ".join((("" if value in FOLDING_MARKS else value) + below).split())
    if value.startswith("[") and value.endswith("]"):
        return list(map(_unquote, ITEM.findall(value[1:-1])))
    return [_unquote(value)] if value else []


def _unquote(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace('\\"', '"') if value[0] == '"' else value[1:-1].replace("''", "'")
    return value
