"""What .docx, .doc, .rtf and .odt share, so that one document gives the same blocks in each."""

import re
from collections.abc import Iterable

from mediacrawl_extractors.blocks import Element, Part, plain
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.arrangement import arranged, recast
from mediacrawl_extractors.formats.office.inline import runs_of, simplest, without_start
from mediacrawl_extractors.formats.office.tables import words_of

# The longest chain of styles that is followed. A damaged file may have a circle.
MAX_INHERITANCE = 20
TWIPS_A_POINT = 20
NOTE_MARK = re.compile(r"\s*(\[[^\]\s]{1,12}\])\s*")


def write_body(parts: Iterable[Part], draft: Draft) -> None:
    draft.add_sections(arranged(parts, draft))


def write_margin(name: str, stories: Iterable[list[Part]], draft: Draft) -> None:
    """Writes what stands outside the body, such as the footnotes, as one section."""
    if parts := arranged(margin_parts(name, stories), draft):
        with draft.segment("section", name=name):
            draft.add(*parts)


def hide(parts: Iterable[Part], draft: Draft) -> None:
    for part in parts:
        draft.hide(words_of([part]))


def margin_parts(name: str, stories: Iterable[list[Part]]) -> list[Part]:
    if name in ("Header", "Footer"):
        # First, odd and even pages, and each section, often repeat one header.
        running = (part for story in stories for part in recast(story, "running") if isinstance(part, Element))
        return list({plain(part.content).strip(): part for part in running}.values())
    if name in ("Footnotes", "Endnotes", "Comments"):
        return [part for story in stories for part in _with_marker(recast(story, "note"))]
    return [part for story in stories for part in story]


def introduced(opening: str, parts: list[Part]) -> list[Part]:
    """Puts `opening`, a note's mark or a comment's author, before the text of the note or comment."""
    notes = recast(parts, "note")
    if not notes or not opening:
        return notes
    if isinstance(first := notes[0], Element) and first.kind == "note":
        # A mark that the writer chose is typed again at the start of its note.
        text = plain(first.content)
        rest = text.lstrip().removeprefix(opening[1:-2] if opening.startswith("[") else "").lstrip()
        runs = runs_of(without_start(first.content, len(text) - len(rest)))
        return [Element("note", simplest([opening, *runs])), *notes[1:]]
    return [Element("note", opening), *notes]


def _with_marker(note: list[Part]) -> list[Part]:
    if note and isinstance(first := note[0], Element):
        opening, *rest = runs_of(first.content)
        if isinstance(opening, str) and (mark := NOTE_MARK.match(opening)) and (rest or opening[mark.end() :]):
            first.marker, first.content = mark[1], simplest([opening[mark.end() :], *rest])
    return note
