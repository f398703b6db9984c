"""Visio 2013 and later: the text and links of each page's shapes."""

from collections.abc import Iterator

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Inline, Part, plain
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.inline import PLAIN, Font, in_fonts, linked
from mediacrawl_extractors.formats.office.ooxml import Package, R, integer, open_package
from mediacrawl_extractors.formats.office.reading_order import Box, Placed, pinned
from mediacrawl_extractors.formats.office.slides import Slide
from mediacrawl_extractors.formats.office.vsd.shapes import visio_font
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

MEASURES = ("PinX", "PinY", "Width", "Height")


def read(source: Source, draft: Draft) -> None:
    with open_package(source, draft) as package:
        main = next(iter(package.related("", "document")), None) or package.main_part()
        drawing = Drawing(package, main)
        # A stencil has no pages with shapes: its masters are its content.
        sheets = _listed(package, main, "pages") or list(drawing.masters.values())
        if not sheets:
            raise Corrupt("its list of pages is missing")
        draft.record.document = Document(pages=len(sheets))
        for number, (entry, part) in enumerate(sheets, 1):
            page = Slide()
            with package.surviving_damage():
                if not part:
                    raise Corrupt(f"page {number} is missing")
                for shape in package.tree(part).iterfind("{*}Shapes/{*}Shape"):
                    page.shapes.append(Placed(_box(shape), list(drawing.parts(shape, None))))
            page.write(draft, number, "page", entry.get("Name") or entry.get("NameU"))
        for part in package.related(main, "comments"):
            for comment in package.tree(part).iter("{*}CommentEntry"):
                draft.add(Block("note", comment.text or ""))


class Drawing:
    def __init__(self, package: Package, main: str) -> None:
        self.package = package
        self.masters = {entry.get("ID"): (entry, part) for entry, part in _listed(package, main, "masters")}
        self._master_shapes: dict[str, dict[str | None, Element]] = {}

    def parts(self, shape: Element, group_master: str | None) -> Iterator[Part]:
        """Its own text, and that of the shapes in it."""
        if shape.get("Del") == "1":
            return
        master = shape.get("Master", group_master)
        content = _own_text(shape)
        if content is not None and _hides_text(shape):
            self.package.draft.hide(plain(content))
            content = ""
        if content is None and master and (shape.get("Master") or shape.get("MasterShape")):
            content = _inherited_text(shape, self._shapes_of(master).get(shape.get("MasterShape")))
        targets, text = [], plain(content or "").strip()
        for row in shape.iterfind("{*}Section[@N='Hyperlink']/{*}Row"):
            cells = {cell.get("N"): cell.get("V") for cell in row}
            targets.append(cells.get("Address") or "")
            self.package.draft.link(targets[-1], cells.get("Description") or text)
        if text:
            yield Block("paragraph", linked(content or "", targets[0] if targets else None))
        for inner in shape.iterfind("{*}Shapes/{*}Shape"):
            yield from self.parts(inner, master)

    def _shapes_of(self, master: str) -> dict[str | None, Element]:
        """By shape id. None stands for the outermost shape."""
        if master not in self._master_shapes:
            shapes = self._master_shapes[master] = {}
            if master in self.masters:
                with self.package.surviving_damage():
                    root = self.package.tree(self.masters[master][1])
                    shapes.update((shape.get("ID"), shape) for shape in root.iter("{*}Shape"))
                    if len(outermost := root.findall("{*}Shapes/{*}Shape")) == 1:
                        shapes[None] = outermost[0]
        return self._master_shapes[master]


def _listed(package: Package, main: str, kind: str) -> list[tuple[Element, str]]:
    """The entries of the list of pages or masters, each with its part."""
    usual = f"visio/{kind}/{kind}.xml"
    return [
        (entry, package.target(listing, reference.get(R + "id")))
        for listing in package.related(main, kind) or ([usual] if usual in package else [])
        for entry in package.tree(listing)
        for reference in entry.iterfind("{*}Rel")
    ]


def _inherited_text(shape: Element, master: Element | None) -> Inline | None:
    """Masters carry spare labels that stay hidden until they are asked for."""
    return None if master is None or _hides_text(shape, master) else _own_text(master)


def _hides_text(*shapes: Element) -> bool:
    return next((cell.get("V") for each in shapes for cell in each.iterfind("{*}Cell[@N='HideText']")), None) == "1"


def _own_text(shape: Element) -> Inline | None:
    text = shape.find("{*}Text")
    if text is None:
        return None
    fonts = {row.get("IX"): _font(row) for row in shape.iterfind("{*}Section[@N='Character']/{*}Row")}
    runs = [(text.text or "", font := PLAIN)]
    for mark in text:
        font = fonts.get(mark.get("IX"), PLAIN) if local_name(mark) == "cp" else font
        runs.append(("".join(mark.itertext()) + (mark.tail or ""), font))
    return in_fonts((words.replace("\u2028", "\n").replace("\ufffc", ""), font) for words, font in runs)


def _font(row: Element) -> Font:
    cells = {cell.get("N"): cell.get("V", "") for cell in row}
    is_struck = "1" in (cells.get("Strikethru"), cells.get("DoubleStrikethrough"))
    return visio_font(cells.get("Font", ""), integer(cells.get("Style")), integer(cells.get("Pos")), is_struck)


def _box(shape: Element) -> Box | None:
    cells = {cell.get("N"): cell.get("V") for cell in shape.iterfind("{*}Cell")}
    try:
        x, y, width, height = (float(cells.get(name, "0" if name[0] != "P" else "")) for name in MEASURES)
    except (TypeError, ValueError):
        return None
    return pinned(x, y, width, height)
