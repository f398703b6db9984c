"""Puts each slide together from its own record, its outline text, its master and its notes."""

from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.blocks import Element, Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office import art
from mediacrawl_extractors.formats.office.art import Node
from mediacrawl_extractors.formats.office.inline import PLAIN
from mediacrawl_extractors.formats.office.ppt import shapes
from mediacrawl_extractors.formats.office.ppt.objects import Objects
from mediacrawl_extractors.formats.office.ppt.records import Directory, Type, strings_of
from mediacrawl_extractors.formats.office.ppt.text import (
    FREE_TEXT,
    TITLE_KINDS,
    Context,
    MasterStyles,
    Text,
    master_styles,
    texts_in,
)
from mediacrawl_extractors.formats.office.reading_order import Placed
from mediacrawl_extractors.formats.office.slides import Slide, is_off_slide
from mediacrawl_extractors.formats.office.tables import words_of

SLIDES, MASTERS, NOTES = 0, 1, 2
SLIDE_MARGINS, NOTES_MARGINS = 3, 4
# The flag that shows each string of a headers-and-footers record: a typed date, the header, the footer.
SHOWN_BY = {0: 0x04, 1: 0x10, 2: 0x20}
SHOWS_MASTER_SHAPES, IS_SKIPPED = 1, 4
COMMENT_TEXT = 1
# The animations that may move or scale a shape.
MOVEMENTS = (0xF12B, 0xF12E, 0xF130)
LINK_TEXT, LINK_TARGET = 0, 1


class SlideListing(NamedTuple):
    slide_id: int
    persist_id: int
    outline: list[Text]


class Deck:
    def __init__(
        self,
        directory: Directory,
        document: Node,
        pictures: bytes,
        objects: Objects,
        draft: Draft,
    ) -> None:
        """`pictures` is the stream of them."""
        self._directory, self._objects, self._draft = directory, objects, draft
        lists = {each.instance: _entries(each) for each in document.all(Type.SLIDE_LIST)}
        self._size = next(((it.number(), it.number(4)) for it in document.all(Type.DOCUMENT_ATOM)), (0, 0))
        self.slides = lists.get(SLIDES, [])
        # Entries leave as they are used: a master's text is given once, with the first slide that shows it.
        self._masters = {entry.slide_id: entry for entry in lists.get(MASTERS, [])}
        self._notes = {entry.slide_id: entry for entry in lists.get(NOTES, [])}
        self._unshown: dict[int, Node] = {}
        self._styles: dict[int, MasterStyles] = {}
        self._margins = {each.instance: _margin_texts(each) for each in document.all(Type.HEADERS_FOOTERS)}
        stored = document.all(Type.DRAWING_GROUP, art.DRAWING_GROUP, art.PICTURE_STORE, art.STORED_PICTURE)
        self._pictures = art.stored_pictures(stored, pictures)
        links = {
            atom.number(): strings_of(link).get(LINK_TARGET, "")
            for link in document.all(Type.OBJECT_LIST, Type.HYPERLINK)
            for atom in link.all(Type.HYPERLINK_ATOM)
        }
        fonts = document.all(Type.ENVIRONMENT, Type.FONTS, Type.FONT)
        self._context = Context(
            links, {each.instance: PLAIN.named(art.text_of(bytes(each.body))) for each in fonts}, {}
        )

    def fill(self, slide: Slide, entry: SlideListing) -> None:
        page = self._directory.load(entry.persist_id)
        atom = page.first(Type.SLIDE_ATOM)
        slide.is_hidden = any(each.number(10, 2) & IS_SKIPPED for each in page.all(Type.SLIDE_SHOW_INFO))
        for shape in self._shapes(page, entry.outline, self._master_styles(atom.number(12)) if atom else {}):
            if shape.box and shape.fit and is_off_slide(shape.box, self._size, *shape.fit) and _is_still(page):
                self._draft.hide(words_of(shape.parts))
            elif shape.kind in TITLE_KINDS:
                slide.titles += shape.parts
            elif shape.placeholder in (shapes.DATE, shapes.HEADER, shapes.FOOTER):
                slide.margins += shape.parts
            elif shape.placeholder != shapes.SLIDE_NUMBER:
                slide.shapes.append(Placed(shape.box, shape.parts))
        own_margins = page.first(Type.HEADERS_FOOTERS)
        slide.margins += _margin_texts(own_margins) if own_margins else self._margins.get(SLIDE_MARGINS, [])
        if atom:
            if atom.number(20, 2) & SHOWS_MASTER_SHAPES:
                slide.margins += self._master_parts(atom.number(12))
            slide.notes += self._notes_parts(atom.number(16))
        for comment in page.all(Type.TAGS, Type.BINARY_TAG, Type.BINARY_TAG_DATA, Type.COMMENT):
            slide.notes.append(Element("note", strings_of(comment).get(COMMENT_TEXT, "")))

    def _shapes(self, page: Node, outline: list[Text], master: MasterStyles) -> Iterator[shapes.Shape]:
        context = self._context._replace(master=master)
        for shape in shapes.Page(outline, context, self._pictures, self._objects).shapes(page):
            if shape.is_hidden:
                self._draft.hide(words_of(shape.parts))
            else:
                yield shape

    def _master_styles(self, master_id: int) -> MasterStyles:
        if entry := self._masters.pop(master_id, None):
            master = self._unshown[master_id] = self._directory.load(entry.persist_id)
            self._styles[master_id] = master_styles(master)
        return self._styles.get(master_id, {})

    def _master_parts(self, master_id: int) -> Iterator[Part]:
        if master := self._unshown.pop(master_id, None):
            for shape in self._shapes(master, [], {}):
                if shape.kind == FREE_TEXT and shape.placeholder in (0, shapes.HEADER, shapes.FOOTER):
                    yield from shape.parts

    def _notes_parts(self, notes_id: int) -> list[Part]:
        parts: list[Part] = []
        if entry := self._notes.pop(notes_id, None):
            found = self._shapes(self._directory.load(entry.persist_id), entry.outline, {})
            parts = [
                part
                for each in found
                if each.placeholder not in (shapes.DATE, shapes.SLIDE_NUMBER)
                for part in each.parts
            ]
        return parts + [part for part in self._margins.pop(NOTES_MARGINS, []) if part not in parts]


def _is_still(page: Node) -> bool:
    tags = page.all(Type.TAGS, Type.BINARY_TAG, Type.BINARY_TAG_DATA)
    return not any(node.type in MOVEMENTS for tag in tags for _, node in art.scan(tag.body))


def _entries(listing: Node) -> list[SlideListing]:
    runs: list[list[Node]] = []
    for record in listing.children():
        if record.type == Type.SLIDE_PERSIST:
            runs.append([])
        if runs:
            runs[-1].append(record)
    return [SlideListing(head.number(12), head.number(), texts_in(rest)) for head, *rest in runs]


def _margin_texts(margins: Node) -> list[Part]:
    atom = margins.first(Type.HEADERS_FOOTERS_ATOM)
    flags = atom.number(2, 2) if atom else 0
    return [
        Element("paragraph", text)
        for instance, text in strings_of(margins).items()
        if flags & SHOWN_BY.get(instance, 0)
    ]
