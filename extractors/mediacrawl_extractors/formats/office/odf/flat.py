"""Flat OpenDocument (.fodt, .fods): one XML file, which is split into the parts of a package and read as one."""

import base64
import copy
import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.feeds.loose_xml import parse_loosely
from mediacrawl_extractors.formats.office import odf
from mediacrawl_extractors.formats.office.odf.names import DRAW, HREF, OFFICE
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING, read_text
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source

SECTIONS = {
    "meta.xml": ("meta",),
    "styles.xml": ("styles", "automatic-styles", "master-styles"),
    "content.xml": ("automatic-styles", "body"),
}


def read(source: Source, draft: Draft) -> None:
    text, is_decoded = read_text(source)
    if not is_decoded:
        draft.missing(*BAD_ENCODING)
    root = parse_loosely(text, draft)
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in _objects(root):
            archive.writestr(name, content)
        for number, data in enumerate(root.iterfind(f".//{DRAW}image/{OFFICE}binary-data"), 1):
            data.getparent().set(HREF, name := f"Pictures/image{number}")
            with suppress(ValueError):
                archive.writestr(name, base64.b64decode(data.text or ""))
        etree.strip_elements(root, OFFICE + "binary-data", with_tail=False)
        for name, sections in SECTIONS.items():
            part = etree.Element(root.tag, nsmap=root.nsmap)
            part.extend(copy.deepcopy(section) for section in root if local_name(section) in sections)
            archive.writestr(name, etree.tostring(part))
    odf.read(Source(source.name, package.getvalue()), draft)


def _objects(root: Element) -> Iterator[tuple[str, bytes]]:
    """Takes each chart, formula and embedded document out of the tree, and leaves a reference to it."""
    holders = [each for each in root.iter(DRAW + "object", DRAW + "object-ole") if len(each)]
    # Inner objects come first, so that none is written twice.
    for number, holder in reversed(list(enumerate(holders, 1))):
        name, content = f"Object {number}", holder[-1]
        holder.set(HREF, name)
        holder.remove(content)
        if content.tag == OFFICE + "binary-data":
            yield name, base64.b64decode(content.text or "")
        else:
            etree.strip_elements(content, OFFICE + "binary-data", with_tail=False)
            yield f"{name}/content.xml", etree.tostring(content, with_tail=False)
