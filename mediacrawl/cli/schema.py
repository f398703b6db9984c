"""The `schema` command."""

import json
from argparse import Namespace

import msgspec

from mediacrawl_extractors import Record


def schema(_: Namespace) -> None:
    definitions = msgspec.json.schema(Record)["$defs"]
    record = definitions.pop("Record")
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema", **record, "$defs": definitions}
    print(json.dumps(whole, indent=2))
