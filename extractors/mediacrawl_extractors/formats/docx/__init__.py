"""Word documents: the body in sections, then notes, comments, headers and footers."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.docx.story import Block, Story
from mediacrawl_extractors.formats.docx.styles import Styles, W
from mediacrawl_extractors.formats.ooxml import Package, open_package
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

MARGINS = ("footnotes", "endnotes", "comments", "header", "footer")


def read(source: Source, draft: Draft) -> None:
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
        _write_sections(story.blocks(body), draft)
        story.check_fields_closed()
        for kind in MARGINS:
            texts = _margin_texts(package, package.related(main, kind), styles, marks)
            # First, odd and even pages, and each section, often repeat one header.
            if text := "\n".join(filter(None, texts if kind == "comments" else dict.fromkeys(texts))):
                draft.write(text, "section", name=kind.capitalize())


def _write_sections(blocks: list[Block], draft: Draft) -> None:
    """A section runs from a heading to the next."""
    sections: list[list[Block]] = []
    for block in blocks:
        if block.is_heading or not sections:
            sections.append([])
        sections[-1].append(block)
    for section in sections:
        name = section[0].text if section[0].is_heading else None
        draft.write("\n\n".join(block.text for block in section), "section", name=name)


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
