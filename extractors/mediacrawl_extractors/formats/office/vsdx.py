"""Visio 2013 and later: the text and links of each page's shapes."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.ooxml import Package, R, open_package
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.safe_xml import Element
from mediacrawl_extractors.source import Source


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
            lines: list[str] = []
            with package.surviving_damage():
                if not part:
                    raise Corrupt(f"page {number} is missing")
                lines += drawing.lines(package.tree(part), None)
            draft.write("\n".join(lines), "page", number=number, name=entry.get("Name") or entry.get("NameU"))
        for part in package.related(main, "comments"):
            for comment in package.tree(part).iter("{*}CommentEntry"):
                draft.write(comment.text or "")


class Drawing:
    def __init__(self, package: Package, main: str) -> None:
        self.package = package
        self.masters = {entry.get("ID"): (entry, part) for entry, part in _listed(package, main, "masters")}
        self._master_shapes: dict[str, dict[str | None, Element]] = {}

    def lines(self, parent: Element, group_master: str | None) -> Iterator[str]:
        for shape in parent.iterfind("{*}Shapes/{*}Shape"):
            if shape.get("Del") == "1":
                continue
            master = shape.get("Master", group_master)
            text = _own_text(shape)
            if text is None and master and (shape.get("Master") or shape.get("MasterShape")):
                text = _inherited_text(shape, self._shapes_of(master).get(shape.get("MasterShape")))
            if text:
                yield text
            for row in shape.iterfind("{*}Section[@N='Hyperlink']/{*}Row"):
                cells = {cell.get("N"): cell.get("V") for cell in row}
                self.package.draft.link(cells.get("Address") or "", cells.get("Description") or text)
            yield from self.lines(shape, master)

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
    return [
        (entry, package.target(listing, reference.get(R + "id")))
        for listing in package.related(main, kind)
        for entry in package.tree(listing)
        for reference in entry.iterfind("{*}Rel")
    ]


def _inherited_text(shape: Element, master: Element | None) -> str | None:
    """Masters carry spare labels that stay hidden until they are asked for."""
    if master is None or not (text := _own_text(master)):
        return None
    switches = (cell.get("V") for each in (shape, master) for cell in each.iterfind("{*}Cell[@N='HideText']"))
    return None if next(switches, None) == "1" else text


def _own_text(shape: Element) -> str | None:
    text = shape.find("{*}Text")
    return None if text is None else "".join(text.itertext()).replace("\u2028", "\n").replace("\ufffc", "").strip()
