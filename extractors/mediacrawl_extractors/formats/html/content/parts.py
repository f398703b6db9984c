"""Turns a layout's blocks into the parts that a draft takes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.blocks import Cell, Element, Inline, Part, Picture, Run, Table
from mediacrawl_extractors.formats.html.dom.boxes import BREAK, Grid, Image, Layout, LayoutBlock
from mediacrawl_extractors.formats.html.dom.layout import unfold
from mediacrawl_extractors.formats.html.dom.pictures import picture_of
from mediacrawl_extractors.model.blocks import Region

# A picture that states a width or height under 50 pixels is an icon or a spacer.
ICON_SIZE = re.compile(r"\s*[0-4]?[0-9](?:px)?\s*")
NOWHERE = re.compile(r"\s*(?:$|#|data:|cid:|blob:|about:|javascript:)", re.IGNORECASE)


@dataclass
class Converter:
    # Each gives what an address in the markup stands for, or None to leave it out. By default it stays as it is.
    link: Callable[[str], str | None] = str
    picture: Callable[[str], Picture | str | None] = str
    # Whether a picture without a caption brings its alt text into the text.
    reads_alt: bool = True

    def parts(self, layout: Layout, regions: Sequence[Region | None] | None = None) -> Iterator[Part]:
        """`regions` has one for each block. A block without one is left out, with the pictures beside it."""
        regions = ["main"] * len(layout.blocks) if regions is None else regions
        images: dict[int, list[Image]] = {}
        for image in layout.images:
            images.setdefault(min(image.at, len(regions)), []).append(image)
        for at, region in enumerate([*regions, None]):
            if at in images:
                yield from self._figures(images[at], regions)
            if region and (menu := layout.blocks[at].folded):
                inner = unfold(menu)
                yield from self.parts(inner, [region] * len(inner.blocks)) if inner.blocks else ()
            elif region:
                yield self._part(layout.blocks[at], region)

    def _part(self, block: LayoutBlock, region: Region) -> Part:
        if block.grid:
            return self._table(block.grid, block.level, region)
        element = Element(block.kind, self._inline(block), level=block.level, marker=block.marker, region=region)
        if block.kind == "code":
            element.language = block.notation
        elif block.kind == "formula":
            element.latex = block.notation
        elif block.picture:
            element.picture = self._picture(block.picture)
        return element

    def _table(self, grid: Grid, level: int | None, region: Region) -> Table:
        rows = [[Cell(self._joined(cell.blocks), cell.rows, cell.columns) for cell in row] for row in grid.rows]
        return Table(rows, header_rows=grid.header_rows, caption=self._joined(grid.caption), level=level, region=region)

    def _figures(self, images: list[Image], regions: Sequence[Region | None]) -> Iterator[Element]:
        seen = set()
        for image in images:
            start, end = (image.box.start, image.box.end) if image.box else (0, len(regions))
            beside = regions[max(image.at - 1, start) : min(image.at + 1, end)]
            region: Region | None = "main" if "main" in beside or not regions else next(filter(None, beside), None)
            if not region:
                continue
            attributes = image.node.attributes
            if any(ICON_SIZE.fullmatch(attributes.get(side) or "") for side in ("width", "height")):
                continue
            alt = " ".join((attributes.get("alt") or "").split()) if self.reads_alt else ""
            picture = self._picture(image.node)
            if (key := picture or alt) and key not in seen:
                seen.add(key)
                yield Element("figure", alt, picture=picture, region=region)

    def _picture(self, image: LexborNode) -> Picture | str | None:
        address = picture_of(image) or ""
        return None if NOWHERE.match(address) else self.picture(address)

    def _joined(self, blocks: list[LayoutBlock]) -> Inline:
        if len(blocks) == 1 and not blocks[0].marker:
            return self._inline(blocks[0])
        runs: list[str | Run] = []
        for block in blocks:
            content = [Run(block.text, latex=block.notation)] if block.kind == "formula" else self._inline(block)
            runs += [
                f" {block.marker} " if block.marker else " ",
                *([content] if isinstance(content, str) else content),
            ]
        return runs

    def _inline(self, block: LayoutBlock) -> Inline:
        """Collapses white space across the pieces, as the block's text has it."""
        if not block.styles or block.kind == "code":
            return block.text
        runs: list[str | Run] = []
        gap, before = "", None
        for at, piece in enumerate(block.pieces):
            if piece == BREAK:
                gap = "\n"
                continue
            if piece[:1].isspace():
                gap = gap or " "
            if not (words := " ".join(piece.split())):
                continue
            style = block.styles.get(at)
            if gap and runs:
                if style == before and not (style and style[1]):
                    words = gap + words
                else:
                    runs.append(gap)
            if style:
                href, latex, is_code = style
                runs.append(Run(words, None if not href or latex else self.link(href), latex, is_code))
            else:
                runs.append(words)
            gap, before = " " if piece[-1].isspace() else "", style
        return runs
