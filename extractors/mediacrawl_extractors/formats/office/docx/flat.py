"""Word documents that are one XML file, flat OPC and Word 2003 XML. Each is made into a package and read as one."""

import base64
import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.feeds.loose_xml import parse_loosely
from mediacrawl_extractors.formats.office import docx
from mediacrawl_extractors.formats.office.docx.styles import VALUE, W
from mediacrawl_extractors.formats.office.ooxml import R, integer, is_on, read_properties_2003
from mediacrawl_extractors.formats.office.word.numerals import NUMBER_FORMATS
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING, read_text
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source

PKG = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
AML = "{http://schemas.microsoft.com/aml/2001/core}"
NAMESPACE_2003 = "http://schemas.microsoft.com/office/word/2003/wordml"
# What Word 2007 calls the elements and attributes of 2003.
ELEMENTS = {
    "lists": "numbering", "listDef": "abstractNum", "list": "num", "ilst": "abstractNumId", "listPr": "numPr",
    "ilfo": "numId", "listStyleLink": "numStyleLink", "vmerge": "vMerge", "hmerge": "hMerge", "docPr": "settings",
}  # fmt: skip
ATTRIBUTES = {"listDefId": "abstractNumId", "ilfo": "numId", "h-ansi": "hAnsi", "drop-cap": "dropCap"}
# A part's name, and its content.
Parts = Iterator[tuple[str, bytes]]


def read(source: Source, draft: Draft) -> None:
    text, is_decoded = read_text(source)
    if not is_decoded:
        draft.missing(*BAD_ENCODING)
    root = parse_loosely(text.replace(NAMESPACE_2003, W[1:-1], 1), draft)
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in dict(_packed(root) if root.tag == PKG + "package" else _upgraded(root)).items():
            archive.writestr(name, content)
    docx.read(Source(source.name, package.getvalue()), draft)
    for properties in root.iterchildren("{*}DocumentProperties"):
        read_properties_2003(properties, draft)
    if root.find(W + "docOleData") is not None:
        draft.missing("unsupported", "the objects that are embedded in Word 2003 XML are not read")


def _packed(root: Element) -> Parts:
    for part in root.iterchildren(PKG + "part"):
        name = part.get(PKG + "name", "").lstrip("/")
        for content in part.iterfind(f"{PKG}xmlData/*"):
            yield name, etree.tostring(content, with_tail=False)
        for data in part.iterchildren(PKG + "binaryData"):
            with suppress(ValueError):
                yield name, base64.b64decode(data.text or "")


def _upgraded(root: Element) -> Parts:
    """Word 2003 keeps notes, headers and pictures where they occur."""
    _rename(root)
    pictures = {data.get(W + "name", ""): data for data in root.iterfind(f"{W}body//{W}binData")}
    for image in root.iter("{*}imagedata"):
        if (address := image.get("src", "")) in pictures:
            image.set(R + "id", _media(address))
    for address, data in pictures.items():
        with suppress(ValueError):
            yield f"word/{_media(address)}", base64.b64decode(data.text or "")
    etree.strip_elements(root, W + "binData")
    parts = {name: _taken_notes(root, name[:-1]) for name in ("footnotes", "endnotes", "comments")}
    margins = []
    for number, margin in enumerate(root.iter(W + "hdr", W + "ftr")):
        kind = "header" if margin.tag == W + "hdr" else "footer"
        parts[f"{kind}{number}"] = margin
        margins.append((kind, f"{kind}{number}.xml"))
    parts |= {local_name(each): each for each in root.iterchildren(W + "styles", W + "numbering", W + "settings")}
    for name, part in (parts | {"document": root}).items():
        yield f"word/{name}.xml", etree.tostring(part, with_tail=False)
        images = [("image", image.get(R + "id", "")) for image in part.iter("{*}imagedata")]
        yield f"word/_rels/{name}.xml.rels", _listing(images + margins if part is root else images)
    yield "_rels/.rels", _listing([("officeDocument", "word/document.xml")])


def _rename(root: Element) -> None:
    for element in root.iter(W + "*"):
        name = local_name(element)
        if name in ELEMENTS:
            element.tag = W + ELEMENTS[name]
        elif name == "nfc":
            element.tag = W + "numFmt"
            element.set(VALUE, NUMBER_FORMATS.get(integer(element.get(VALUE)), "decimal"))
        elif name == "numFmt":
            element.set(VALUE, element.get(VALUE, "").replace("-", ""))
        elif name == "hlink":
            element.tag, place = W + "fldSimple", element.get(W + "bookmark", "")
            element.set(W + "instr", f'HYPERLINK "{element.get(W + "dest", "")}" \\l "{place}"')
        for old, value in element.items():
            if new := ATTRIBUTES.get(old.removeprefix(W)):
                element.set(W + new, value)
    for change in root.iter(AML + "annotation"):
        if change.get(W + "type") == "Word.Deletion":
            change.tag = W + "del"
        elif change.get(W + "type") == "Word.Comment":
            change.tag = W + "comment"
            change.set(W + "author", change.get(AML + "author", ""))


def _taken_notes(root: Element, kind: str) -> Element:
    """Leaves a reference in the place of each."""
    notes = etree.Element(f"{W}{kind}s")
    for number, note in enumerate(root.findall(f"{W}body//{W}{kind}")):
        if next(note.iterancestors(W + "del", W + "sectPr"), None) is None:
            note.set(W + "id", str(number))
            marks = {W + "id": str(number), W + "customMarkFollows": note.get(W + "suppressRef", "")}
            note.addprevious(etree.Element(f"{W}{kind}Reference", marks))
            if is_on(note.get(W + "suppressRef")) and note.getnext() is None:
                # LibreOffice writes the writer's own mark only in the note.
                etree.SubElement(note.getparent(), W + "t").text = note.findtext(f".//{W}t")
            notes.append(note)
    return notes


def _media(address: str) -> str:
    return f"media/{address.rpartition('/')[2]}"


def _listing(kinds_and_targets: list[tuple[str, str]]) -> bytes:
    """Each target is its own id."""
    listing = etree.Element("Relationships")
    for kind, target in kinds_and_targets:
        etree.SubElement(listing, "Relationship", Id=target, Type=kind, Target=target)
    return bytes(etree.tostring(listing))
