"""The text and links of the shapes, charts and SmartArt that Office Open XML formats embed."""

from collections.abc import Iterator

from mediacrawl_extractors.formats.office.ooxml import Package, R
from mediacrawl_extractors.safe_xml import Element, local_name

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
# These hold no text, and are most of a drawing.
FORMATTING = frozenset(("spPr", "style", "lstStyle", "bodyPr", "tcPr"))


def drawing_lines(package: Package, part: str, element: Element) -> Iterator[str]:
    """The lines in `element`, and in the charts and diagrams that it refers to."""
    name = local_name(element)
    if name in ("chart", "relIds"):
        if target := package.target(part, element.get(R + "id") or element.get(R + "dm")):
            with package.surviving_damage():
                yield from _graphic_lines(package, target)
    elif element.tag == A + "p":
        yield from _paragraph(package, part, element)
    elif element.tag == A + "tr":
        cells = (" ".join(drawing_lines(package, part, cell)) for cell in element.iterfind(A + "tc"))
        yield "\t".join(" ".join(cell.split()) for cell in cells).rstrip()
    elif name in ("hlinkClick", "videoFile", "audioFile"):
        link_shape(package, part, element)
    elif name not in FORMATTING:
        # Alternatives show the same thing, so one is enough.
        for child in element[:1] if name == "AlternateContent" else element:
            yield from drawing_lines(package, part, child)


def link_shape(package: Package, part: str, click: Element, text: str | None = None) -> None:
    relationship = package.relationships(part).get(click.get(R + "id") or click.get(R + "link"))
    if relationship and relationship.external:
        package.draft.link(relationship.target, text)


def _graphic_lines(package: Package, part: str) -> Iterator[str]:
    """Titles and labels, then each series' name, categories and values as a row. Repeats are given once."""
    seen = set()
    for element in package.tree(part).iter(A + "p", "{*}strCache", "{*}numCache", "{*}strLit", "{*}numLit", "{*}lvl"):
        if element.tag == A + "p":
            yield from _paragraph(package, part, element)
        elif (row := "\t".join("".join(point.itertext()) for point in element.iterfind("{*}pt"))) not in seen:
            seen.add(row)
            yield row


def _paragraph(package: Package, part: str, paragraph: Element) -> Iterator[str]:
    for click in paragraph.iter(A + "hlinkClick"):
        link_shape(package, part, click, click.getparent().getparent().findtext(A + "t"))
    text = "".join("\n" if piece.tag == A + "br" else piece.text or "" for piece in paragraph.iter("{*}t", A + "br"))
    if text.strip():
        yield text
