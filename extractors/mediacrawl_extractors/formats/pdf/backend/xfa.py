"""XFA forms, which keep their values, and sometimes all their wording, in XML beside the pages."""

from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.strings import narrow_string, stream_content
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element, local_name

DATA = "{http://www.xfa.org/schema/xfa-data/1.0/}"


def xfa_lines(document: pdfium.PdfDocument, known_values: set[str]) -> Iterator[str]:
    """The wording of a form whose pages are only a placeholder, then the values that the pages do not have."""
    is_dynamic = document.get_formtype() == pdfium_c.FORMTYPE_XFA_FULL
    # A form that is stored in one piece has a single packet with no name.
    wanted = ("", "datasets", "template") if is_dynamic else ("", "datasets")
    for index in range(pdfium_c.FPDF_GetXFAPacketCount(document)):
        if narrow_string(pdfium_c.FPDF_GetXFAPacketName, document, index) not in wanted:
            continue
        if packet := stream_content(pdfium_c.FPDF_GetXFAPacketContent, document, index):
            root = safe_xml.parse(packet.strip(), "the XFA form")
            if is_dynamic:
                yield from _wording(root)
            yield from _values(root, known_values)


def _wording(root: Element) -> Iterator[str]:
    for element in root.iterfind(".//{*}value/*"):
        if local_name(element) in ("text", "exData") and (text := _text(element)):
            yield text


def _values(root: Element, known_values: set[str]) -> Iterator[str]:
    pending = [field for data in root.iter(f"{DATA}data") for field in data][::-1]
    while pending:
        field = pending.pop()
        if len(field) and local_name(field[0]) != "body":
            pending.extend(reversed(field))
        elif not field.get(f"{DATA}contentType", "").startswith("image/"):
            value = _text(field)
            if value and value not in known_values:
                yield f"{local_name(field)}: {value}"


def _text(element: Element) -> str:
    paragraphs = element.findall(".//{*}p") or [element]
    return "\n".join("".join(paragraph.itertext()).strip() for paragraph in paragraphs).strip()
