"""SVG drawings: their size, metadata, text and links, and a thumbnail drawn by resvg."""

import io
import math
import re
import sys
from collections.abc import Iterator

import resvg_py
from lxml import etree
from PIL import Image

from mediacrawl_extractors.blocks.cells import with_numbers_parted
from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.image import pixels
from mediacrawl_extractors.formats.xmp import LANGUAGE, RDF, read_xmp
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.model import Record, media
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.dates import iso_date

DC = "{http://purl.org/dc/elements/1.1/}"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?"
PIXELS_PER_UNIT = {
    "": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16, "rem": 16, "ex": 8,
}  # fmt: skip
MAX_LENGTH = 1e9
TEXT_HOLDERS = ("text", "flowRoot", "foreignObject", "textArea")
NOT_SHOWN = ("title", "desc", "metadata", "style", "script")
BLOCKS = ("flowPara", "tbreak", "p", "div", "br", "li", "tr", "td", "h1", "h2", "h3", "h4", "h5", "h6")
SHIFTS = {"sup": 1, "super": 1, "sub": -1}
LONGEST_SCRIPT = 8
# The renderer leaves out text whose font is not installed, so its fallbacks must be ones that systems have.
SERIF, SANS_SERIF, MONOSPACE = (
    ("DejaVu Serif", "DejaVu Sans", "DejaVu Sans Mono")
    if sys.platform == "linux"
    else ("Georgia", "Arial", "Courier New")
)
# The renderer would open any other reference as a file.
EMBEDDED_PICTURE = re.compile(r"\s*data:image/(?:png|jpe?g|gif|webp);base64,[\w\s+/=%]*")


def read(source: Source, draft: Draft) -> None:
    root = safe_xml.parse(source.read().lstrip(b" \t\r\n"), "the SVG")
    facts = draft.record.image = media.Image()
    if size := _size(root):
        facts.width, facts.height = (max(1, round(length)) for length in size)
    _read_metadata(root, draft.record)
    draft.write("\n".join(_lines(root, draft)))
    for element in root.iter("{*}a", "{*}image"):
        target = element.get("href") or element.get(XLINK_HREF, "")
        draft.link(target, _text(element), "link" if local_name(element) == "a" else "image")
    # A sheet of symbols for other drawings to use shows nothing itself.
    if {root.get("width"), root.get("height")} & {"0", "0px"}:
        return
    try:
        drawn = _render(root, size)
    except ValueError as error:
        draft.missing("corrupt", f"it cannot be drawn: {error}")
    else:
        pixels.present(pixels.as_displayed(drawn, pixels.THUMBNAIL_SIDE), facts, draft)


def _size(root: Element) -> tuple[float, float] | None:
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    if width and height:
        return width, height
    box = [_length(part) for part in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(box) != 2 or not box[0] or not box[1]:
        return None
    scale = width / box[0] if width else height / box[1] if height else 1
    return (box[0] * scale, box[1] * scale) if math.isfinite(max(box[0], box[1]) * scale) else None


def _length(text: str) -> float | None:
    """In CSS pixels. A percentage has no length of its own."""
    if not (found := re.fullmatch(rf"({NUMBER})\s*([a-z]*)", text.strip().lower())):
        return None
    length = float(found[1]) * PIXELS_PER_UNIT.get(found[2], 0)
    return length if 1 / MAX_LENGTH < length < MAX_LENGTH else None


def _read_metadata(root: Element, record: Record) -> None:
    record.raw.update({name: root.get(name) for name in ("width", "height", "viewBox", "version") if root.get(name)})
    record.title = _content(root.find("{*}title"))
    record.description = _content(root.find("{*}desc"))
    record.language = root.get(LANGUAGE) or root.get("lang")
    for rdf in root.iter(f"{RDF}RDF"):
        for work in rdf.iterchildren("{*}Work"):
            _read_work(work, record)
        read_xmp(etree.tostring(rdf, with_tail=False), record)


def _read_work(work: Element, record: Record) -> None:
    """Creative Commons' description of a work, which Inkscape writes."""
    fields: dict[str, list[str]] = {}
    for element in work:
        texts = [text.strip() for text in (*element.itertext(), element.get(f"{RDF}resource", "")) if text.strip()]
        if texts:
            fields[local_name(element)] = texts
            prefix = "dc" if element.tag.startswith(DC) else "cc"
            record.raw[f"{prefix}:{local_name(element)}"] = texts[0] if len(texts) == 1 else texts
    first = {name: texts[0] for name, texts in fields.items()}
    record.title = record.title or first.get("title")
    record.description = record.description or first.get("description")
    record.language = record.language or first.get("language")
    record.license = record.license or first.get("license") or first.get("rights")
    record.created = record.created or iso_date(first.get("date"))
    record.authors += fields.get("creator", [])
    record.keywords += fields.get("subject", [])


def _content(element: Element | None) -> str | None:
    return None if element is None else " ".join("".join(element.itertext()).split()) or None


def _lines(element: Element, draft: Draft) -> Iterator[str]:
    for child in element:
        name = local_name(child)
        if name in NOT_SHOWN or not (len(child) or name in TEXT_HOLDERS or "requiredFeatures" in child.attrib):
            continue
        lines = [*filter(None, [_text(child)])] if name in TEXT_HOLDERS else list(_lines(child, draft))
        if _setting(child, "display") == "none":
            draft.hide(" ".join(lines))
            continue
        yield from lines
        # The rest of a switch says the same in another language, or is for simpler viewers.
        is_chosen = lines if name in TEXT_HOLDERS else "#Extensibility" in child.get("requiredFeatures", "")
        if is_chosen and local_name(element) == "switch" and not child.get("systemLanguage"):
            return


def _text(element: Element) -> str:
    return " ".join(with_numbers_parted("".join(_pieces(element))).split())


def _pieces(element: Element) -> Iterator[str]:
    """Line feeds stand only where the drawing starts a line."""
    yield (element.text or "").replace("\n", " ")
    baseline, drop = element.get("y"), 0.0
    for child in element:
        name = local_name(child)
        starts_line = child.get("y", baseline) != baseline or (child.get("x") and child.get("dy"))
        baseline, drop = child.get("y", baseline), 0 if starts_line else drop + _number(child.get("dy", ""))
        gap = "\n" if name in (*BLOCKS, *TEXT_HOLDERS) else ""
        if name not in NOT_SHOWN:
            yield "\n" if starts_line else gap
            text = "".join(_pieces(child))
            shift = _shift(child, drop if len(text) <= LONGEST_SCRIPT else 0)
            yield raised(text) if shift > 0 else lowered(text) if shift else text
        yield gap + (child.tail or "").replace("\n", " ")


def _shift(element: Element, drop: float) -> float:
    """Above 0 for a superscript, below for a subscript. `drop` is how far `dy` has moved it off its line."""
    stated = _setting(element, "baseline-shift")
    moved = -drop if drop and _setting(element, "font-size") else 0
    return SHIFTS.get(local_name(element)) or SHIFTS.get(stated) or _number(stated) or moved


def _setting(element: Element, name: str) -> str:
    found = re.search(rf"(?<![\w-]){name}\s*:([^;]*)", element.get("style", ""))
    return str(found[1] if found else element.get(name, "")).strip()


def _number(length: str) -> float:
    return float(found[0]) if (found := re.match(NUMBER, length)) else 0


def _render(root: Element, size: tuple[float, float] | None) -> Image.Image:
    """Draws it without anything that it refers to outside itself. This changes the tree."""
    for element in root.iter():
        for name, value in element.items():
            is_local = value.startswith("#") and local_name(element) not in ("image", "feImage")
            if name.rpartition("}")[2] == "href" and not (is_local or EMBEDDED_PICTURE.fullmatch(value)):
                del element.attrib[name]
            else:
                # Setting it again expands its entities, whose declarations the renderer does not get.
                element.set(name, value)
    if size:
        root.set("viewBox", root.get("viewBox") or f"0 0 {size[0]} {size[1]}")
        for name, length in zip(("width", "height"), size, strict=True):
            root.set(name, str(max(1, round(length * pixels.THUMBNAIL_SIDE / max(size)))))
    drawn = resvg_py.svg_to_bytes(
        etree.tostring(root, encoding="unicode"),
        width=pixels.THUMBNAIL_SIDE,
        height=pixels.THUMBNAIL_SIDE,
        dpi=PIXELS_PER_UNIT["in"],
        font_family=SERIF,
        serif_family=SERIF,
        sans_serif_family=SANS_SERIF,
        monospace_family=MONOSPACE,
        skip_system_fonts=root.find(".//{*}text") is None,
    )
    return Image.open(io.BytesIO(drawn))
