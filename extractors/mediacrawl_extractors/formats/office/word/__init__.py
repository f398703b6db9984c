"""What .docx, .doc and .rtf share, so that one document gives the same text in each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from mediacrawl_extractors.draft import Draft

# The Symbol font has Greek letters in the places of Latin ones.
SYMBOL_FONT = dict(
    zip(
        "abcdefghijklmnopqrstuwxyzDFGLPQSWXY£³±´¸¹»°¥®¬Öå·",
        "αβχδεφγηιϕκλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ≤≥±×÷≠≈°∞→←√∑•",
        strict=True,
    )
)
HYPERLINK_CODE = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]\S*))(?:.*?\\l\s+"([^"]*)")?', re.IGNORECASE)
# Programs fill in alt text that nobody wrote: the picture's file name or address, or a guess at what it shows.
AUTOMATIC_ALT_TEXT = re.compile(
    r"\.(?:jpe?g|png|gif|bmp|tiff?|[we]mf|svg)$|^(?:https?:|cid:|[a-z]:\\)"
    r"|automatically generated|AI-generated content",
    re.IGNORECASE,
)


class Block(NamedTuple):
    text: str
    is_heading: bool = False


@dataclass
class Field:
    """A field is a hidden code followed by a visible result. It can span paragraphs and hold other fields."""

    code: list[str] = field(default_factory=list)
    result: list[str] | None = None
    # The chosen entry of a drop-down list, which has no result text.
    value: str = ""


def link_target(code: str) -> str | None:
    """Where a field's code points, if it is a link out of the document."""
    found = HYPERLINK_CODE.match(code)
    if not found or not (target := found[1] or found[2]):
        return None
    return f"{target}#{found[3]}" if found[3] else target


def alt_text(description: str) -> str:
    return "" if AUTOMATIC_ALT_TEXT.search(description.strip()) else description


def write_sections(blocks: list[Block], draft: Draft) -> None:
    """A section runs from a heading to the next."""
    sections: list[list[Block]] = []
    for block in blocks:
        if block.is_heading or not sections:
            sections.append([])
        sections[-1].append(block)
    for section in sections:
        name = section[0].text if section[0].is_heading else None
        draft.write("\n\n".join(block.text for block in section), "section", name=name)


def write_margin(name: str, texts: Iterable[str], draft: Draft) -> None:
    """Writes what stands outside the body, such as the footnotes, as one section."""
    # First, odd and even pages, and each section, often repeat one header.
    if text := "\n".join(filter(None, dict.fromkeys(texts) if name in ("Header", "Footer") else texts)):
        draft.write(text, "section", name=name)
