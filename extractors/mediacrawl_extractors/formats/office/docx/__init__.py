"""Word documents: the body in sections, then notes, comments, headers and footers."""

import pkgutil
from collections.abc import Iterator

from mediacrawl_extractors.detect import detect
from mediacrawl_extractors.detect.containers import ENCRYPTED_OOXML
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.docx.story import Story
from mediacrawl_extractors.formats.office.docx.styles import Styles, W
from mediacrawl_extractors.formats.office.ooxml import Package, open_package
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formats.office.word import write_margin, write_sections
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.registry import formats
from mediacrawl_extractors.source import Source

MARGINS = ("footnotes", "endnotes", "comments", "header", "footer")


def read(source: Source, draft: Draft) -> None:
    if draft.record.mime == ENCRYPTED_OOXML:
        _read_unlocked(decrypt(source, draft), draft)
        return
    with open_package(source, draft) as package:
        pages = str(draft.record.raw.get("app", {}).get("Pages", ""))
        draft.record.document = Document(pages=int(pages) or None if pages.isdecimal() else None)
        main = package.main_part()
        body = package.tree(main).find(W + "body")
        if body is None:
            raise Corrupt(f"{main} holds no Word document")
        styles = Styles(package, main)
        marks: dict[str, dict[str, str]] = {"footnote": {}, "endnote": {}}
        story = Story(package, main, styles, marks)
        write_sections(story.blocks(body), draft)
        story.check_fields_closed()
        for kind in MARGINS:
            texts = _margin_texts(package, package.related(main, kind), styles, marks)
            write_margin(kind.capitalize(), texts, draft)


def _read_unlocked(source: Source, draft: Draft) -> None:
    """Only without its password does a package show which program it is from."""
    format = formats().get(detect(source))
    if format is None or format.reader is None or format.mime == ENCRYPTED_OOXML:
        raise Corrupt("its password opens it, but it holds no Office document")
    draft.record.mime, draft.record.kind = format.mime, format.kind
    pkgutil.resolve_name(format.reader)(source, draft)


def _margin_texts(
    package: Package, parts: list[str], styles: Styles, marks: dict[str, dict[str, str]]
) -> Iterator[str]:
    for part in parts:
        with package.surviving_damage():
            root, story = package.tree(part), Story(package, part, styles, marks)
            if root.tag in (W + "hdr", W + "ftr"):
                yield story.text(root)
            else:
                yield from map(story.note, root)
