"""The dataset card: what an export holds, in Markdown for people and as Croissant for programs."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec

from mediacrawl import __version__
from mediacrawl.dataset.export.columns import COLUMNS, CUT
from mediacrawl.dataset.export.formats import Format
from mediacrawl_extractors import Record

HOST = re.compile(r"https?://(?:[^/?#]*@)?([^/?#]+)")
MOST_LISTED = 50
CROISSANT = "http://mlcommons.org/croissant/"
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": CROISSANT,
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in ("column", "extract", "field", "fileObject", "recordSet", "repeated", "source")},
}
TYPE_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean"}
DATA_TYPES = {"string": "sc:Text", "integer": "sc:Integer", "number": "sc:Float", "boolean": "sc:Boolean"}


class Field(NamedTuple):
    name: str
    # As JSON Schema names it.
    type: str
    about: str
    filled: int | None


class CardCounts:
    """Counts the records as they pass into the export."""

    def __init__(self) -> None:
        self.records = 0
        self.groups: dict[str, Counter[str | None]] = defaultdict(Counter)
        self.filled_fields: Counter[str] = Counter()
        self.filled_columns: Counter[str] = Counter()

    def noting(self, record: Record) -> Record:
        self.records += 1
        host = HOST.match(record.source)
        self.groups["Kind"][record.kind] += 1
        self.groups["Status"][record.status] += 1
        self.groups["Language"][record.language] += 1
        self.groups["Source"][host[1] if host else "local files"] += 1
        self.groups["Licence"][record.license and record.license[:300]] += 1
        self.groups["Opt-out"]["; ".join(record.opt_out) or None] += 1
        values = msgspec.structs.asdict(record)
        self.filled_fields.update(name for name, value in values.items() if value not in (None, "", [], {}))
        self.filled_columns.update(name for name, column in COLUMNS.items() if column.read(record) not in (None, ""))
        return record


def write_cards(
    census: CardCounts, form: Format, data: Path, files: list[Path], markdown: Path, croissant: Path
) -> None:
    fields = list(_columns(census) if form.is_flat else _fields(census))
    markdown.write_text(_markdown(census, fields, data), "utf-8", "replace")
    croissant.write_text(json.dumps(_croissant(census, fields, data, files, form), indent=2) + "\n", "utf-8")


def _columns(census: CardCounts) -> Iterator[Field]:
    for name, column in COLUMNS.items():
        origin = " or ".join(column.paths)
        about = f"How many {origin}" if column.convert is len else f"The record's {origin}"
        yield Field(name, TYPE_NAMES[column.type], about, census.filled_columns[name])
    yield Field(CUT, "string", "The columns that were cut to fit a spreadsheet's cell", None)


def _fields(census: CardCounts) -> Iterator[Field]:
    for name, schema in msgspec.json.schema(Record)["$defs"]["Record"]["properties"].items():
        shape = next(each for each in schema.get("anyOf", [schema]) if each.get("type") != "null")
        type = shape.get("type", "string" if "enum" in shape else "object")
        yield Field(name, type, schema.get("description", ""), census.filled_fields[name])


def _summary(census: CardCounts) -> str:
    return f"Pages, documents and media extracted by mediacrawl {__version__}. Records: {census.records:,}."


def _markdown(census: CardCounts, fields: Sequence[Field], data: Path) -> str:
    parts = [f"# {_literal(data.name)}", f"{_summary(census)} Exported on {date.today()}."]
    for heading, counts in census.groups.items():
        listed = counts.most_common(MOST_LISTED)
        rows = [(_literal(value) if value else "not stated", f"{count:,}") for value, count in listed]
        if rest := len(counts) - len(listed):
            rows.append((f"{rest:,} more", f"{census.records - sum(count for _, count in listed):,}"))
        parts += [f"## {heading}", _table((heading, "Records"), rows)]
        if heading == "Licence":
            parts.append("These are what the resources say of themselves. Where none is stated, none is granted.")
    rows_of_fields = [
        (_literal(field.name), field.type, "" if field.filled is None else f"{field.filled:,}", field.about)
        for field in fields
    ]
    parts += ["## Fields", _table(("Field", "Type", "Records with it", "Meaning"), rows_of_fields)]
    return "\n\n".join(parts) + "\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _literal(text: str) -> str:
    """A code span, in which nothing is markup or a link. What could end it, or its table cell, is replaced."""
    line = "".join(character if character.isprintable() else " " for character in text)
    return f"`{line.translate(str.maketrans('`|<>', 'ˋ¦‹›')).strip() or ' '}`"


def _croissant(
    census: CardCounts, fields: Sequence[Field], data: Path, files: list[Path], form: Format
) -> dict[str, Any]:
    # pandas, through which Croissant's reader takes JSON Lines, makes dates of some columns by their names.
    described = [field for field in fields if field.type in DATA_TYPES and (form.is_flat or field.name != "modified")]
    names = [""] if len(files) == 1 else [f"-{number}" for number in range(len(files))]

    def found(group: str) -> list[str]:
        return [value for value, _ in census.groups.get(group, Counter()).most_common() if value]

    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": f"{CROISSANT}1.0",
        "name": data.name,
        "description": _summary(census),
        "dateCreated": date.today().isoformat(),
        "keywords": found("Kind"),
        "inLanguage": found("Language"),
        "isBasedOn": found("Source"),
        # The licences are those of single resources, so none is claimed for the whole.
        "hasPart": [{"@type": "sc:CreativeWork", "license": licence} for licence in found("Licence")],
        "distribution": [_file_object(file, f"data{name}", form) for file, name in zip(files, names, strict=True)],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": f"records{name}",
                "name": f"records{name}",
                "field": [_described(field, name) for field in described],
            }
            for name in names
        ],
    }


def _file_object(file: Path, id: str, form: Format) -> dict[str, Any]:
    with file.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    return {
        "@type": "cr:FileObject",
        "@id": id,
        "name": file.name,
        "contentUrl": quote(file.name, errors="surrogateescape"),
        "contentSize": f"{file.stat().st_size} B",
        "encodingFormat": form.mime,
        "sha256": sha256,
    }


def _described(field: Field, shard: str) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"records{shard}/{field.name}",
        "name": field.name,
        "description": field.about or field.name,
        "dataType": DATA_TYPES[field.type],
        "source": {"fileObject": {"@id": f"data{shard}"}, "extract": {"column": field.name}},
    }
