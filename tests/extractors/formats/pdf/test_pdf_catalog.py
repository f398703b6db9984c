import io
import zlib

import pytest
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfparser import PDFParser

from mediacrawl_extractors.formats.pdf.backend import document
from mediacrawl_extractors.formats.pdf.backend.quick_document import QuickDocument
from tests.extractors.formats.pdf.test_pdf import make_pdf, read, stream
from tests.extractors.formats.test_xmp import packet


def titled(title):
    return stream(packet(f"<dc:title>{title}</dc:title>").decode())


def flate(number, entries, content):
    content = zlib.compress(content)
    head = f"{number} 0 obj<<{entries}/Filter/FlateDecode/Length {len(content)}>>stream\n"
    return head.encode() + content + b"\nendstream endobj\n"


def updated(data):
    """Adds a revision with a new packet, an Info dictionary in an object stream, and a predicted index."""
    previous = int(data.split()[-2])
    metadata = f"4 0 obj{titled('New')} endobj\n".encode("latin-1")
    packed = flate(20, "/Type/ObjStm/N 1/First 4", b"3 0 <</Case#20number(7)>>")
    start = len(data + metadata + packed)
    rows, above = b"", bytes(4)
    for kind, place in ((2, 20), (1, len(data)), (1, len(data + metadata)), (1, start)):
        row = bytes([kind, *place.to_bytes(2), 0])
        rows += bytes([2, *((new - old) % 256 for new, old in zip(row, above, strict=True))])
        above = row
    entries = f"/Type/XRef/Size 22/W[1 2 1]/Index[3 2 20 2]/Root 1 0 R/Info 3 0 R/Prev {previous}"
    index = flate(21, entries + "/DecodeParms<</Predictor 12/Columns 4>>", rows)
    return data + metadata + packed + index + f"startxref\n{start}\n%%EOF\n".encode()


ORIGINAL = make_pdf("Text", catalog="/Metadata 4 0 R", extra=[titled("Old"), titled("A picture")])


@pytest.mark.parametrize("loaded_size", [0, document.MAX_LOADED_SIZE])
def test_small_and_large_files_give_the_same_metadata(monkeypatch, loaded_size):
    monkeypatch.setattr(document, "MAX_LOADED_SIZE", loaded_size)
    record = read(updated(ORIGINAL))
    assert (record.title, record.raw["Case number"]) == ("New", "7")


def test_a_wrong_index_is_not_believed():
    shifted = ORIGINAL.replace(b"\n", b"\n% moved along\n", 1)
    assert read(shifted).title == "Old"


def test_the_quick_reading_of_the_index_agrees_with_the_full_one():
    data = updated(ORIGINAL)
    quick, full = (kind(PDFParser(io.BytesIO(data))) for kind in (QuickDocument, PDFDocument))
    for number in (1, 2, 3, 4, 5, 6, 7):
        assert repr(quick.getobj(number)) == repr(full.getobj(number))
