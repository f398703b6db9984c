"""Turns a layout's blocks into the parts that a draft takes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.blocks import Cell, Element, Inline, Part, Picture, Run, Table
from mediacrawl_extractors.blocks.cells import are_numbers, are_values
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.dom.boxes import BREAK, Grid, GridCell, Image, Layout, LayoutBlock
from mediacrawl_extractors.formats.html.dom.icons import ICON_SIZE
from mediacrawl_extractors.formats.html.dom.looks import EMPHASIS, STRONG, STRUCK
from mediacrawl_extractors.formats.html.dom.pictures import picture_of
from mediacrawl_extractors.model.blocks import Region

NOWHERE = re.compile(r"\s*(?:$|#|data:|cid:|blob:|about:|javascript:)", re.IGNORECASE)

# An item that opens with one of these has its number on a line of its own.
UNMARKED = ("table", "code", "formula")


@dataclass
class Converter:
    # It is told of hidden words, and of icons that cannot be read.
    draft: Draft | None = None
    # Each gives what an address in the markup stands for, or None to leave it out. By default it stays as it is.
    link: Callable[[str], str | None] = str
    picture: Callable[[str], Picture | str | None] = str
    # Whether a picture without a caption brings its alt text into the text.
    reads_alt: bool = True

    def parts(self, layout: Layout, regions: Sequence[Region | None] | None = None) -> Iterator[Part]:
        """`regions` has one for each block. A block without one is left out, with the pictures beside it."""
        regions = ["main"] * len(layout.blocks) if regions is None else regions
        if self.draft:
            for words in layout.hidden:
                self.draft.hide(words)
            if layout.has_unread_formula:
                self.draft.missing("unsupported", "some formulas are only drawn, so their signs are given in a row")
        images: dict[int, list[Image]] = {}
        for image in layout.images:
            images.setdefault(min(image.at, len(regions)), []).append(image)
        for at, region in enumerate([*regions, None]):
            if at in images:
                yield from self._figures(images[at], regions)
            if region and (menu := layout.blocks[at].folded):
                inner = layout.unfold(menu)
                yield from self.parts(inner, [region] * len(inner.blocks)) if inner.blocks else ()
            elif region:
                block = layout.blocks[at]
                if block.marker and block.kind in UNMARKED:
                    yield Element("item", block.marker, level=block.level, region=region)
                yield self._part(block, region)

    def _part(self, block: LayoutBlock, region: Region) -> Part:
        if block.grid:
            return self._table(block.grid, block.level, region)
        if block.kind == "paragraph" and (block.is_signature or (block.styles and _is_lines_of_code(block))):
            return Element("code", block.text, level=block.level, region=region)
        marker = None if block.kind in UNMARKED else block.marker
        element = Element(block.kind, self._inline(block), level=block.level, marker=marker, region=region)
        if block.kind == "code":
            element.language = block.notation
        elif block.kind == "formula":
            element.latex = block.notation
        elif block.picture:
            element.picture, alt = self._picture(block.picture), _alt_of(block.picture)
            element.alt = alt if element.picture and alt != block.text and not self.reads_alt else None
        return element

    def _table(self, grid: Grid, level: int | None, region: Region) -> Table:
        has_spans = any(cell.rows > 1 for row in grid.rows for cell in row)
        rows = [
            row[0].blocks[0].text if len(row) == 1 and row[0].is_packed and not has_spans else list(self._cells(row))
            for row in grid.rows
        ]
        if self.draft and any(cell.label is None for row in grid.rows[grid.header_rows :] for cell in row[1:]):
            self.draft.missing("unsupported", "some cells of a table hold only an icon, whose meaning is not stated")
        return Table(rows, header_rows=grid.header_rows, caption=self._joined(grid.caption), level=level, region=region)

    def _cells(self, row: list[GridCell]) -> Iterator[str | Cell]:
        for cell in row:
            if cell.is_packed:
                yield from cell.blocks[0].text.split("\t")
            else:
                yield Cell(cell.label or self._joined(cell.blocks, not cell.is_header), cell.rows, cell.columns)

    def _figures(self, images: list[Image], regions: Sequence[Region | None]) -> Iterator[Element]:
        seen = set()
        for image in images:
            start, end = (image.box.start, image.box.end) if image.box else (0, len(regions))
            beside = regions[max(image.at - 1, start) : min(image.at + 1, end)]
            region: Region | None = "main" if "main" in beside or not regions else next(filter(None, beside), None)
            if not region:
                continue
            attributes = image.node.attributes
            if image.is_told or any(ICON_SIZE.fullmatch(attributes.get(side) or "") for side in ("width", "height")):
                continue
            alt, picture = _alt_of(image.node), self._picture(image.node)
            if (key := picture or (alt if self.reads_alt else "")) and key not in seen:
                seen.add(key)
                words, unread = (alt, None) if self.reads_alt else ("", alt)
                yield Element("figure", words, picture=picture, alt=unread, region=region)

    def _picture(self, image: LexborNode) -> Picture | str | None:
        address = picture_of(image) or ""
        return None if NOWHERE.match(address) else self.picture(address)

    def _joined(self, blocks: list[LayoutBlock], holds_values: bool = False) -> Inline:
        """For a cell or a caption, which has one line."""
        if len(blocks) == 1 and not blocks[0].marker and blocks[0].kind != "code":
            return self._inline(blocks[0])
        runs: list[str | Run] = []
        for before, block in zip([None, *blocks], blocks, strict=False):
            if before and holds_values and _would_run_together(before, block):
                runs.append(";")
            content = [Run(block.text, latex=block.notation)] if block.kind == "formula" else self._inline(block)
            if block.kind == "code" and isinstance(content, str) and "\n" in content:
                content = [Run(content.replace("\n", " ↵ "), is_code=True)]
            runs += [
                f" {block.marker} " if block.marker else " ",
                *([content] if isinstance(content, str) else content),
            ]
        return runs

    def _inline(self, block: LayoutBlock) -> Inline:
        """Collapses white space across the pieces, as the block's text has it."""
        faces = block.faces or {}
        if block.kind == "code":
            is_struck = {at: bool(face & STRUCK) for at, face in faces.items()}
            runs = (Run(piece, is_struck=is_struck.get(at, False)) for at, piece in enumerate(block.pieces))
            return list(runs) if any(is_struck.values()) else block.text
        if not block.styles and not faces:
            return block.text
        return list(self._runs(block, faces))

    def _runs(self, block: LayoutBlock, faces: dict[int, int]) -> Iterator[str | Run]:
        gap, before, has_begun = "", None, False
        for at, piece in enumerate(block.pieces):
            if piece == BREAK:
                gap = "\n"
                continue
            if piece[:1].isspace():
                gap = gap or " "
            if not (words := " ".join(piece.split())):
                continue
            style, face = block.styles.get(at), faces.get(at, 0)
            if gap and has_begun:
                if style == before and not (style and style[1]):
                    words = gap + words
                else:
                    yield gap
            if style or face:
                href, latex, is_code = style or (None, None, False)
                url = None if not href or latex else self.link(href)
                yield Run(words, url, latex, is_code, bool(face & STRONG), bool(face & EMPHASIS), bool(face & STRUCK))
            else:
                yield words
            gap, before, has_begun = " " if piece[-1].isspace() else "", style, True


def _would_run_together(before: LayoutBlock, block: LayoutBlock) -> bool:
    """Whether two blocks of a cell are separate values that no punctuation parts."""
    if before.kind != block.kind or block.marker:
        return False
    if block.kind == "item":
        return before.text[-1] not in ".,;:!?。"
    return block.kind == "paragraph" and (are_values(before.text, block.text) or are_numbers(before.text, block.text))


def _is_lines_of_code(block: LayoutBlock) -> bool:
    styles = (block.styles.get(at) for at, piece in enumerate(block.pieces) if piece != BREAK and piece.strip())
    return "\n" in block.text and not block.faces and all(style == (None, None, True) for style in styles)


def _alt_of(image: LexborNode) -> str:
    return " ".join((image.attributes.get("alt") or "").split())
