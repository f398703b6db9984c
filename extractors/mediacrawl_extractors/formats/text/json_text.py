"""JSON as it is written, with its escapes decoded. It is not parsed, so malformed JSON reads as well."""

import json
import re

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.urls.addresses import addresses_in

# A run is decoded at once, since one character may take two escapes.
ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])++')


def write(text: str, draft: Draft) -> None:
    draft.write(ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text))
    if not text.rstrip().endswith(("}", "]")):
        draft.missing("corrupt", "it is cut short: its last bracket is missing")


def guess_links(text: str, draft: Draft) -> None:
    # Without an address of its own, what a file names cannot be placed.
    for address, role in addresses_in(text) if draft.base_url else ():
        if link := draft.link(address, role=role):
            link.guessed = True
