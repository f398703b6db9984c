"""Binary Word documents, from Word 6 to 2003: the body in sections, then notes, comments and headers."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, repeat

import olefile

from mediacrawl_extractors.blocks import Part as Content
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Unsupported
from mediacrawl_extractors.formats.office.doc.file import ENCRYPTED, Part, WordFile, counted_text, number, split_plex
from mediacrawl_extractors.formats.office.doc.properties import modifiers
from mediacrawl_extractors.formats.office.doc.story import Stories
from mediacrawl_extractors.formats.office.ole import embed_storage, open_ole, read_stream
from mediacrawl_extractors.formats.office.ole.properties import summary_number
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formats.office.word import hide, introduced, write_body, write_margin
from mediacrawl_extractors.formats.office.word.numbering import NoteMarks, NoteNumbering
from mediacrawl_extractors.formats.office.word.numerals import NUMBER_FORMATS
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

# Word for DOS, Word 1 and 2 for Windows, and Word for the Macintosh.
EARLY_SIGNATURES = (b"\x31\xbe", b"\x9b\xa5", b"\xdb\xa5", b"\xfe\x37")
NOTES = {"footnotes": (Part.FOOTNOTE_MARKS, Part.FOOTNOTES), "endnotes": (Part.ENDNOTE_MARKS, Part.ENDNOTES)}
# Where the Dop has the first number and the format of footnotes, and of endnotes.
NOTE_SETTINGS = ((2, 492), (52, 494))
# Six note separators come first, and then six stories for each section. These of the six are footers.
FOOTERS, OF_EVEN_PAGES, OF_FIRST_PAGE = (2, 3, 5), (0, 2), (4, 5)
FACING_PAGES, TITLE_PAGE = 1, (0x300A, b"\x01")
COMMENT_MARK_SIZE, SECTION_SIZE, LONGEST_SECTION = 30, 12, 512
EACH_SECTION = 1


def read(source: Source, draft: Draft) -> None:
    if source.read(2) in EARLY_SIGNATURES:
        raise Unsupported("it is from a version of Word before 6.0, which is not read")
    with open_ole(source, draft) as ole:
        if not number(read_stream(ole, "WordDocument"), 10) & ENCRYPTED:
            _read_document(ole, draft)
            return
    with open_ole(decrypt(source, draft), draft) as ole:
        _read_document(ole, draft)


def _read_document(ole: olefile.OleFileIO, draft: Draft) -> None:
    pages = summary_number(ole, "num_pages")
    draft.record.document = Document(pages=pages if pages and pages > 0 else None)
    file = WordFile(ole)
    stories = Stories(ole, file, draft)
    references = {name: _note_marks(file, part, name == "endnotes") for name, (part, _) in NOTES.items()}
    stories.marks = references["footnotes"] | references["endnotes"]
    write_body(stories.read(*file.stories["body"], not stories.drawings.has_backdrop), draft)
    boxes = [stories.read(*span) for span in list(stories.text_boxes.values())]
    write_margin("Text boxes", boxes, draft)
    for name, (_, part) in NOTES.items():
        write_margin(name.capitalize(), _notes(stories, file.spans(name, part), references[name]), draft)
    write_margin("Comments", _comments(file, stories), draft)
    _write_headers(file, stories, draft)
    if drawings := file.part(Part.DRAWINGS):
        _link_shapes(drawings, draft)
    if pool := ole.root.kids_dict.get("objectpool"):
        for entry in pool.kids:
            if entry.name not in stories.placed:
                embed_storage(draft, ole, [pool.name, entry.name])


def _note_marks(file: WordFile, part: Part, is_endnote: bool) -> dict[int, str]:
    """Each note's mark, by the position of its reference. A note with a custom mark takes no number."""
    settings, (start_at, format_at) = file.part(Part.SETTINGS), NOTE_SETTINGS[is_endnote]
    format = NUMBER_FORMATS.get(number(settings, format_at), "decimal") if len(settings) > format_at else None
    start, restart = divmod(number(settings, start_at), 4)
    marks, numbering = NoteMarks(), NoteNumbering(format, start, restart == EACH_SECTION)
    sections = split_plex(file.part(Part.SECTIONS), SECTION_SIZE)[0]
    listed = zip(*split_plex(file.part(part), 2), strict=False)
    return {
        at: marks.next(is_endnote, numbering, bisect_right(sections, at)) if any(is_counted) else ""
        for at, is_counted in listed
    }


def _notes(stories: Stories, spans: list[tuple[int, int]], references: dict[int, str]) -> Iterator[list[Content]]:
    marks = chain((stories.marks[at] for at in references), repeat(""))
    for span, mark in zip(spans, marks, strict=False):
        yield introduced(mark and f"{mark} ", stories.read(*span))


def _link_shapes(drawings: bytes, draft: Draft) -> None:
    from mediacrawl_extractors.formats.office.xls.links import shape_links

    try:
        for target in shape_links(drawings):
            draft.link(target)
    except IndexError:
        draft.missing("corrupt", "the link of a shape is damaged")


def _comments(file: WordFile, stories: Stories) -> Iterator[list[Content]]:
    authors = _comment_authors(file)
    for index, span in enumerate(file.spans("comments", Part.COMMENTS)):
        yield introduced(f"{authors[index]}: " if authors.get(index) else "", stories.read(*span))


def _comment_authors(file: WordFile) -> dict[int, str]:
    if file.is_old:
        return {}
    data, at = file.part(Part.COMMENT_AUTHORS), 0
    names: dict[int, str] = {}
    while at < len(data):
        names[len(names)], at = counted_text(data, at)
    marks = split_plex(file.part(Part.COMMENT_MARKS), COMMENT_MARK_SIZE)[1]
    return {index: names.get(number(mark, 20), "") for index, mark in enumerate(marks)}


def _unused_headers(file: WordFile) -> tuple[int, ...]:
    """Which of a section's six headers and footers no page shows."""
    starts = {number(section, 2, 4) for section in split_plex(file.part(Part.SECTIONS), SECTION_SIZE)[1]}
    sections = (file.main[at + 2 : at + 2 + min(number(file.main, at), LONGEST_SECTION)] for at in starts)
    has_title_page = any(TITLE_PAGE in modifiers(each, is_old=False) for each in sections)
    has_facing_pages = number(file.part(Part.SETTINGS)) & FACING_PAGES
    return (() if has_facing_pages else OF_EVEN_PAGES) + (() if has_title_page else OF_FIRST_PAGE)


def _write_headers(file: WordFile, stories: Stories, draft: Draft) -> None:
    """Word 6 and 95 list only the stories that exist, so their footers count as headers."""
    texts: dict[str, list[list[Content]]] = {"Header": [], "Footer": []}
    unused = () if file.is_old else _unused_headers(file)
    for index, span in enumerate(file.spans("headers", Part.HEADERS)):
        name = "Footer" if index % 6 in FOOTERS and not file.is_old else "Header"
        if index % 6 in unused:
            hide(stories.read(*span), draft)
        else:
            texts[name].append(stories.read(*span))
    texts["Header"] += stories.read(*file.stories["header text boxes"]), stories.drawings.remaining()
    for name, found in texts.items():
        write_margin(name, found, draft)
