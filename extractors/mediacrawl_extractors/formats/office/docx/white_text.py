"""Hides white words that are sure to stand on white paper."""

from lxml import etree

from mediacrawl_extractors.formats.office.docx.styles import VALUE, Styles, W
from mediacrawl_extractors.formats.office.ooxml import Package
from mediacrawl_extractors.io.safe_xml import Element

WHITE = "FFFFFF"
# What may lie behind any text on a page.
BACKDROPS = (W + "background", "{*}anchor", W + "pict", W + "object", W + "framePr", W + "tblpPr")
# What gives words a ground or an edge of their own.
EFFECTS = (
    *(W + name for name in ("shd", "highlight", "outline", "shadow", "emboss", "imprint")),
    *("{*}" + name for name in ("textOutline", "textFill", "glow", "shadow")),
)
WORDS = frozenset(W + name for name in ("rPr", "t", "tab", "br", "lastRenderedPageBreak"))


def hide_white_text(package: Package, main: str, root: Element, styles: Styles) -> None:
    white = [colour.getparent() for colour in root.iter(W + "color") if colour.get(VALUE, "").upper() == WHITE]
    if not white:
        return
    with package.surviving_damage():
        margins = [package.tree(part) for kind in ("header", "footer") for part in package.related(main, kind)]
        if not any(True for part in (root, *margins) for _ in part.iter(*BACKDROPS)):
            for properties in white:
                if _is_bare(properties.getparent(), styles):
                    etree.SubElement(properties, W + "vanish")


def _is_bare(run: Element, styles: Styles) -> bool:
    """A table's style may shade any of its cells."""
    if run.tag != W + "r" or any(child.tag not in WORDS for child in run) or not "".join(run.itertext()).strip():
        return False
    paragraph = next(run.iterancestors(W + "p"), None)
    if paragraph is None or any(True for _ in paragraph.iterancestors(W + "tbl")):
        return False
    own = [*paragraph[:1], run]
    return all(_is_clear(effect) for each in (*own, *styles.behind(own)) for effect in each.iter(*EFFECTS))


def _is_clear(effect: Element) -> bool:
    is_unfilled = effect.tag == W + "shd" and effect.get(W + "fill", "auto").upper() in ("AUTO", WHITE)
    return is_unfilled and effect.get(VALUE) in ("clear", "nil")
