"""Word documents: the body in sections, then notes, comments, headers and footers."""

from collections.abc import Iterator

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.detect import detect_type
from mediacrawl_extractors.detect.containers import ENCRYPTED_OOXML
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.docx.lists import Lists
from mediacrawl_extractors.formats.office.docx.story import Marks, Story
from mediacrawl_extractors.formats.office.docx.styles import Styles, W
from mediacrawl_extractors.formats.office.ooxml import Package, open_package
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formats.office.word import hide, write_body, write_margin
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.readers import read_as
from mediacrawl_extractors.registry import formats_by_mime
from mediacrawl_extractors.source import Source

MARGINS = ("footnotes", "endnotes", "comments", "header", "footer")


def read(source: Source, draft: Draft) -> None:
    if draft.record.mime == ENCRYPTED_OOXML:
        _read_unlocked(decrypt(source, draft), draft)
        return
    with open_package(source, draft) as package:
        draft.record.document = Document(pages=package.pages)
        main = package.main_part()
        root = package.tree(main)
        bodies = root.findall(W + "body")
        if not bodies:
            raise Corrupt(f"{main} holds no Word document")
        styles = Styles(package, main)
        lists = Lists(styles)
        marks: Marks = {"footnote": {}, "endnote": {}, "comment": {}}
        story = Story(package, main, styles, lists, marks, root)
        # Programs that join documents leave several bodies.
        write_body([part for body in bodies for part in story.parts(body)], draft)
        story.check_fields_closed()
        for kind in MARGINS:
            parts = package.companions(main, kind)
            if not parts and marks.get(kind.removesuffix("s")):
                draft.missing("corrupt", f"its {kind} are missing")
            shown = [part for part in parts if story.is_margin_shown.get(part, True)]
            write_margin(kind.capitalize(), _margin_stories(package, shown, styles, lists, marks), draft)
            for unused in _margin_stories(package, [part for part in parts if part not in shown], styles, lists, marks):
                hide(unused, draft)


def _read_unlocked(source: Source, draft: Draft) -> None:
    """Reads a decrypted package. Only now does it show whether it is from Word, Excel or PowerPoint."""
    format = formats_by_mime().get(detect_type(source))
    if format is None or format.reader is None or format.mime == ENCRYPTED_OOXML:
        raise Corrupt("its password opens it, but it holds no Office document")
    draft.record.mime, draft.record.kind = format.mime, format.kind
    read_as(format.mime, source, draft)


def _margin_stories(
    package: Package, parts: list[str], styles: Styles, lists: Lists, marks: Marks
) -> Iterator[list[Part]]:
    for part in parts:
        with package.surviving_damage():
            root, story = package.tree(part), Story(package, part, styles, lists, marks)
            if root.tag in (W + "hdr", W + "ftr"):
                yield story.parts(root)
            else:
                yield from map(story.note, root)
