"""What a page declares about itself that helps to find its content."""

import re
from itertools import chain
from typing import NamedTuple

from mediacrawl_extractors.formats.html.dom.boxes import LayoutBlock
from mediacrawl_extractors.formats.html.dom.inventory import Inventory
from mediacrawl_extractors.model import Record

# The kinds of page, as schema.org and OpenGraph spell them.
PAGE_TYPES = tuple(
    map(
        re.compile,
        ("Article|BlogPosting", "DiscussionForumPosting|QAPage", "[Pp]roduct", "Collection|ItemList", "article"),
    )
)
MIN_LEAD = 25
NOT_LETTERS = re.compile(r"\W+")


class Clues(NamedTuple):
    title: str
    description: str
    # Whether it claims to be of each of the page types.
    types: list[bool]

    def find_headline(self, blocks: list[LayoutBlock]) -> int | None:
        """The block that repeats the title, which may also name the site. A heading is the likeliest."""
        title, shortest, longest = letters(self.title), len(self.title) / 3, len(self.title) + 10
        fitting = [(at, block) for at, block in enumerate(blocks) if shortest < len(block.text) < longest]
        headings = sorted((each for each in fitting if each[1].kind == "heading"), key=lambda each: each[1].level != 1)
        for at, block in chain(headings, (each for each in fitting if not each[1].linked)):
            if len(own := letters(block.text)) > len(title) / 3 and own in title:
                return at
        return None

    def find_lead(self, blocks: list[LayoutBlock], headline: int | None) -> int | None:
        """A sentence right under the headline, unless the description says the same."""
        if headline is None or headline + 1 == len(blocks) or (block := blocks[headline + 1]).kind != "paragraph":
            return None
        is_sentence = block.text.endswith((".", "。")) and len(block.text) > MIN_LEAD and not block.linked
        return headline + 1 if is_sentence and letters(block.text[:MIN_LEAD]) not in letters(self.description) else None


def read_clues(inventory: Inventory, record: Record, declared_types: list[str]) -> Clues:
    """Call it after `read_metadata`."""
    stated = [attributes.get("itemtype") or "" for _, _, attributes in inventory.items]
    types = " ".join(stated + declared_types)
    return Clues(record.title or "", record.description or "", [bool(kind.search(types)) for kind in PAGE_TYPES])


def letters(text: str) -> str:
    return NOT_LETTERS.sub("", text).casefold()
