"""The strikes and check boxes of a document, from the flat OpenDocument file that LibreOffice saves of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

# These are not printed, or are printed once for each use.
UNPRINTED = ("tracked-changes", "annotation", "notes", "master-styles", "binary-data", "object")
STYLED = {
    "p": "paragraph", "h": "paragraph", "span": "text", "table-cell": "table-cell", "frame": "graphic",
    "custom-shape": "graphic",
}  # fmt: skip


def marks_in(path: Path) -> dict[str, str]:
    root = etree.parse(path, etree.XMLParser(huge_tree=True, recover=True, resolve_entities=False)).getroot()
    etree.strip_elements(root, *(f"{{*}}{name}" for name in UNPRINTED), with_tail=False)
    styles = {(_get(each, "family"), _get(each, "name")): each for each in root.iterfind("*/{*}style")}
    struck = "".join(text for body in root.iterfind("{*}body") for text in _struck(body, styles, False))
    return {"struck": " ".join(struck.split()), "boxes": "".join("☒" if each else "☐" for each in _boxes(root))}


def _get(element: Any, name: str) -> str:
    return next((str(value) for key, value in element.items() if key.endswith("}" + name)), "")


def _struck(element: Any, styles: dict[tuple[str, str], Any], is_struck: bool) -> Iterator[str]:
    """Struck text, with a space for all else."""
    name = str(element.tag).rpartition("}")[2]
    style = styles.get((STYLED[name], _get(element, "style-name"))) if name in STYLED else None
    for _ in styles:
        if style is None:
            break
        if line := "".join(_get(each, "text-line-through-style") for each in style.iterfind("{*}text-properties")):
            is_struck = line != "none"
            break
        style = styles.get((STYLED[name], _get(style, "parent-style-name")))
    if name in ("p", "h", "s", "tab", "line-break"):
        yield " "
    yield element.text if is_struck and element.text else " " * bool(element.text)
    for child in element:
        yield from _struck(child, styles, is_struck)
        yield child.tail if is_struck and child.tail else " " * bool(child.tail)


def _boxes(root: Any) -> Iterator[bool]:
    """Those that are drawn, and so are not in the printed text."""
    for each in root.iter("{*}checkbox", "{*}radio"):
        yield _get(each, "current-state") == "checked" or _get(each, "current-selected") == "true"
    for each in root.iter("{*}fieldmark", "{*}fieldmark-start"):
        if _get(each, "type").endswith("FORMCHECKBOX"):
            yield any((_get(own, "name"), _get(own, "value")) == ("Checkbox_Checked", "true") for own in each)
