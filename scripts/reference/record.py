"""The record reference, from the JSON Schema that `mediacrawl schema` prints."""

from typing import Any

import msgspec

from mediacrawl_extractors.model import Record
from scripts.reference.codes import MEANINGS
from scripts.reference.markdown import document, table

INTRODUCTION = """Each line of `records.jsonl` is one [Record](#record). `mediacrawl schema` prints the JSON Schema.

A `?` marks a type that may be null. In a Segment or a Link, such a field may be left out instead."""
STATUSES = (
    ("`ok`", "It was read, and nothing is known to be missing"),
    ("`partial`", "It was read, but something is known to be missing"),
    ("`encrypted`", "It needs a password or a key"),
    ("`unsupported`", "Nothing here reads its type"),
    ("`error`", "It could not be fetched, or could not be read"),
)


def page() -> str:
    definitions = msgspec.json.schema(Record)["$defs"]
    blocks = ["# The record", INTRODUCTION]
    for name in ["Record", *sorted(definitions.keys() - {"Record"})]:
        fields = definitions[name]["properties"]
        rows = [(f"`{field}`", _type(about), about.get("description", "")) for field, about in fields.items()]
        blocks += [f"## {name}", definitions[name]["description"], table(("Field", "Type", "Meaning"), rows)]
    return document(
        *blocks,
        "## Statuses",
        table(("`status`", "Meaning"), STATUSES),
        "## Error codes",
        "Unless a record is `ok`, `error.code` names the first cause, and `error.message` gives the particulars.",
        table(("Code", "Meaning"), [(f"`{code}`", meaning) for code, meaning in sorted(MEANINGS.items())]),
    )


def _type(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        known = [choice for choice in schema["anyOf"] if choice.get("type") != "null"]
        return " or ".join(map(_type, known)) + "?" * (len(known) < len(schema["anyOf"]))
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "enum" in schema:
        return " ".join(f"`{value}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if values := schema.get("additionalProperties"):
        return f"object of {_type(values)}"
    return str(schema["type"])
