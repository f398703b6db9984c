"""Puts each slide together from its own record, its outline text, its master and its notes."""

from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.formats.office.ppt import shapes
from mediacrawl_extractors.formats.office.ppt.records import Directory, Node, Type
from mediacrawl_extractors.formats.office.ppt.shapes import Text, page_texts, texts_in
from mediacrawl_extractors.formats.office.slides import Slide

SLIDES, MASTERS, NOTES = 0, 1, 2
SLIDE_MARGINS, NOTES_MARGINS = 3, 4
# The flag that shows each string of a headers-and-footers record: a typed date, the header, the footer.
SHOWN_BY = {0: 0x04, 1: 0x10, 2: 0x20}
SHOWS_MASTER_SHAPES = 1
COMMENT_TEXT = 1


class Entry(NamedTuple):
    slide_id: int
    persist_id: int
    outline: list[Text]


class Deck:
    def __init__(self, directory: Directory, document: Node) -> None:
        self._directory = directory
        lists = {each.instance: _entries(each) for each in document.all(Type.SLIDE_LIST)}
        self.slides = lists.get(SLIDES, [])
        # Entries leave as they are used: a master's text is given once, with the first slide that shows it.
        self._masters = {entry.slide_id: entry for entry in lists.get(MASTERS, [])}
        self._notes = {entry.slide_id: entry for entry in lists.get(NOTES, [])}
        self._margins = {each.instance: _margin_texts(each) for each in document.all(Type.HEADERS_FOOTERS)}

    def fill(self, slide: Slide, entry: Entry) -> None:
        page = self._directory.load(entry.persist_id)
        for text in page_texts(page, entry.outline):
            if text.kind in shapes.TITLE_KINDS:
                slide.titles.append(text.content)
            elif text.placeholder in (shapes.DATE, shapes.HEADER, shapes.FOOTER):
                slide.margins.append(text.content)
            elif text.placeholder != shapes.SLIDE_NUMBER:
                slide.lines.append(text.content)
        own_margins = page.first(Type.HEADERS_FOOTERS)
        slide.margins += _margin_texts(own_margins) if own_margins else self._margins.get(SLIDE_MARGINS, [])
        if atom := page.first(Type.SLIDE_ATOM):
            if atom.number(20, 2) & SHOWS_MASTER_SHAPES:
                slide.margins += self._master_texts(atom.number(12))
            slide.notes += self._notes_texts(atom.number(16))
        for comment in page.all(Type.TAGS, Type.BINARY_TAG, Type.BINARY_TAG_DATA, Type.COMMENT):
            slide.comments.append(comment.strings().get(COMMENT_TEXT, ""))

    def _master_texts(self, master_id: int) -> Iterator[str]:
        if entry := self._masters.pop(master_id, None):
            for text in page_texts(self._directory.load(entry.persist_id), []):
                if text.kind == shapes.FREE_TEXT and text.placeholder in (0, shapes.HEADER, shapes.FOOTER):
                    yield text.content

    def _notes_texts(self, notes_id: int) -> list[str]:
        lines = []
        if entry := self._notes.pop(notes_id, None):
            texts = page_texts(self._directory.load(entry.persist_id), entry.outline)
            lines = [text.content for text in texts if text.placeholder not in (shapes.DATE, shapes.SLIDE_NUMBER)]
        return lines + [line for line in self._margins.pop(NOTES_MARGINS, []) if line not in lines]


def _entries(listing: Node) -> list[Entry]:
    runs: list[list[Node]] = []
    for record in listing.children():
        if record.type == Type.SLIDE_PERSIST:
            runs.append([])
        if runs:
            runs[-1].append(record)
    return [Entry(head.number(12), head.number(), texts_in(rest)) for head, *rest in runs]


def _margin_texts(margins: Node) -> list[str]:
    atom = margins.first(Type.HEADERS_FOOTERS_ATOM)
    flags = atom.number(2, 2) if atom else 0
    return [text for instance, text in margins.strings().items() if flags & SHOWN_BY.get(instance, 0)]
