import io

from PIL import Image

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Source


def make_pdf(*pages, info="", annotations="", trailer=""):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>", f"<<{info}>>"]
    for text in pages:
        content = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET" if text else ""
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents {len(objects) + 2} 0 R/Annots[{annotations}]"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
        )
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()


def read(data):
    [record] = extract(Source("report", data=data, filename="report.pdf", url="https://example.org/a/report.pdf"))
    return record


def test_each_page_is_a_segment_even_if_blank():
    record = read(make_pdf("First", "", "Third"))
    assert (record.status, record.document.pages, record.title, record.authors) == ("ok", 3, None, [])
    pages = [(segment.number, record.text[segment.start : segment.end]) for segment in record.segments]
    assert pages == [(1, "First"), (2, ""), (3, "Third")]


def test_info_is_normalized_and_kept_raw():
    info = "/Title<FEFF00C9D8000074>/Author(Curie, M.; Lee)/Keywords(tide, moon)/CreationDate(D:20040305)"
    record = read(make_pdf("Text", info=info))
    assert (record.title, record.authors, record.keywords) == ("Ét", ["Curie, M.", "Lee"], ["tide", "moon"])
    assert (record.created, record.raw["CreationDate"]) == ("2004-03-05", "D:20040305")


def test_a_relative_link_is_resolved_and_labelled():
    record = read(make_pdf("Annex", annotations="<</Subtype/Link/Rect[18 96 80 112]/A<</S/URI/URI(../b.pdf)>>>>"))
    assert [(link.url, link.text) for link in record.links] == [("https://example.org/b.pdf", "Annex")]


def test_junk_before_the_header_is_passed_over():
    for lines in (1, 100):
        record = read(b"<b>Warning</b>: headers sent\n" * lines + make_pdf("Text"))
        assert (record.status, record.text) == ("ok", "Text")


def test_a_scan_is_partial():
    scan = io.BytesIO()
    Image.new("L", (50, 50)).save(scan, "PDF")
    record = read(scan.getvalue())
    assert (record.status, record.error.code) == ("partial", "needs_ocr")


def test_a_password_is_reported():
    key = "ab" * 32
    record = read(make_pdf("Text", trailer=f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>"))
    assert record.status == "encrypted"


def test_a_file_that_is_cut_short_is_never_ok():
    whole = make_pdf("First", "Second")
    for size in range(9, whole.index(b"startxref"), 37):
        assert read(whole[:size]).error.code == "corrupt"


def test_a_font_without_a_character_map_is_partial():
    unmapped = b"/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[65/g7/g8/g9]>>"
    record = read(make_pdf("ABCABC").replace(b"/Subtype/Type1/BaseFont/Helvetica", unmapped))
    assert (record.status, record.error.code) == ("partial", "garbled")
