import hashlib
import io

import pypdfium2 as pdfium
import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher
from pdfminer.pdfdocument import PDFStandardSecurityHandler
from PIL import Image, ImageDraw

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.pdf.backend.text import PageText, TextReader
from mediacrawl_extractors.model import Heading
from mediacrawl_extractors.source import ReadOptions, Source
from tests.extractors.formats.test_xmp import packet
from tests.extractors.ocr.test_ocr import LINES, photograph, printed


def stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def make_pdf(*pages, info="", annotations="", trailer="", catalog="", extra=(), seal=lambda number, text: text):
    """The objects in `extra` are numbered from 4."""
    kids = " ".join(f"{4 + len(extra) + 2 * index} 0 R" for index in range(len(pages)))
    tree = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", tree, f"<<{info}>>", *extra]
    for text in pages:
        content = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET" if text else ""
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents {len(objects) + 2} 0 R/Annots[{annotations}]"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
        )
        objects.append(stream(seal(len(objects) + 1, content)))
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("latin-1")


def read_all(data, **options):
    source = Source("report", data=data, filename="report.pdf", url="https://example.org/a/report.pdf")
    return extract(source, ReadOptions(**options))


def read(data, **options):
    [record] = read_all(data, **options)
    return record


def locked(password):
    """Encrypted with 40-bit RC4, and forbidding everything."""

    def rc4(key, data):
        return Cipher(ARC4(key), None).encryptor().update(data)

    def seal(number, text):
        own_key = hashlib.md5(key + number.to_bytes(5, "little")).digest()[:10]
        return rc4(own_key, text.encode()).decode("latin-1")

    padding, owner = PDFStandardSecurityHandler.PASSWORD_PADDING, bytes(32)
    key = hashlib.md5((password + padding)[:32] + owner + b"\xc0\xff\xff\xff" + b"A").digest()[:5]
    entries = f"/Filter/Standard/V 1/R 2/P -64/O<{owner.hex()}>/U<{rc4(key, padding).hex()}>"
    metadata = stream(seal(4, packet("<dc:title>Sealed</dc:title>").decode()))
    trailer = f"/ID[(A)(A)]/Encrypt<<{entries}>>"
    return make_pdf("Secret", trailer=trailer, catalog="/Metadata 4 0 R", extra=[metadata], seal=seal)


def scan(picture, stamp=" ", place=b"20 005"):
    """The picture fills the page, under a line of real text."""
    document = pdfium.PdfDocument(make_pdf(stamp).replace(b"12 Tf 20 100", b"07 Tf " + place))
    page, image = document[0], pdfium.PdfImage.new(document)
    image.set_bitmap(pdfium.PdfBitmap.from_pil(picture))
    image.set_matrix(pdfium.PdfMatrix().scale(400, 200))
    pdfium.raw.FPDFPage_InsertObjectAtIndex(page, image, 0)
    image._detach_finalizer()
    page.gen_content()
    document.save(saved := io.BytesIO())
    return saved.getvalue()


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


def test_a_file_that_is_cut_short_is_never_ok():
    whole = make_pdf("First", "Second")
    for size in range(9, whole.index(b"startxref"), 37):
        assert read(whole[:size]).error.code == "corrupt"


def test_custom_info_and_further_authors_are_found():
    creators = packet("<dc:creator><rdf:Seq><rdf:li>Ann</rdf:li><rdf:li>Bo</rdf:li></rdf:Seq></dc:creator>")
    extra = [stream(creators.decode())]
    record = read(make_pdf("Text", info="/Author(Ann)/Case#20No(7)", catalog="/Metadata 4 0 R", extra=extra))
    assert (record.authors, record.raw["Case No"]) == (["Ann", "Bo"], "7")


def test_an_outline_that_runs_in_a_circle_is_read_once():
    extra = ["<</Title(Tides)/First 5 0 R/Next 4 0 R>>", "<</Title(Neaps)/A<</S/GoTo/D[8 0 R/Fit]>>>>"]
    record = read(make_pdf("One", "Two", catalog="/Outlines<</First 4 0 R>>", extra=extra))
    assert record.document.outline == [Heading("Tides", 1, None), Heading("Neaps", 2, 2)]


def test_comments_and_filled_fields_join_their_page():
    fields = [
        "<</Subtype/Widget/Rect[200 180 300 195]/FT/Tx/T(f1)/TU(Name:)/V(Ann)>>",
        "<</Subtype/Widget/Rect[50 98 62 110]/FT/Btn/T(Member)/V/Off>>",
        "<</Subtype/Widget/Rect[200 10 300 25]/FT/Ch/Ff 2097152/T(Ports)"
        "/Opt[[(a)(Ayr)][(b)(Bude)][(c)(Cork)]]/V[(a)(c)]>>",
    ]
    notes = (
        "<</Subtype/Text/Contents(Check)>><</Subtype/Popup/Contents(Old)>><</Subtype/FreeText/RC(<p>A &amp; B</p>)>>"
    )
    widgets = "4 0 R 5 0 R 6 0 R"
    record = read(
        make_pdf("Text", annotations=notes + widgets, catalog=f"/AcroForm<</Fields[{widgets}]>>", extra=fields)
    )
    assert " ".join(record.text.split()) == "Name: Ann Text ☐ Ports: Ayr, Cork Check A & B"
    assert record.segments[0].end == len(record.text)


def test_a_dynamic_form_gives_its_wording_and_values():
    template = "<template><field><caption><value><text>Home port</text></value></caption></field></template>"
    data = '<x:datasets xmlns:x="http://www.xfa.org/schema/xfa-data/1.0/"><x:data><f><port>Ayr</port></f></x:data></x:datasets>'
    catalog = "/NeedsRendering true/AcroForm<</Fields[]/XFA[(template)4 0 R(datasets)5 0 R]>>"
    record = read(make_pdf("Wait", catalog=catalog, extra=[stream(template), stream(data)]))
    assert (record.status, record.text) == ("ok", "Wait\n\nHome port\nport: Ayr")
    record = read(make_pdf("Wait", catalog=catalog, extra=[stream(template), stream(data[:-5])]))
    assert (record.status, record.text) == ("partial", "Wait\n\nHome port")


def test_embedded_and_attached_files_are_children():
    files = ["<</F(a.txt)/EF<</F 5 0 R>>>>", stream("Listed"), stream("Pinned")]
    pins = "<</Subtype/FileAttachment/FS 4 0 R>><</Subtype/FileAttachment/FS<</F(b.txt)/EF<</F 6 0 R>>>>>>"
    names = "/Names<</EmbeddedFiles<</Names[(a)4 0 R(c)<</F(c.txt)>>]>>>>"
    parent, *children = read_all(make_pdf("Text", annotations=pins, catalog=names, extra=files))
    assert parent.status == "ok"
    assert [(child.source, child.status, child.text) for child in children] == [
        ("report!/a.txt", "ok", "Listed"),
        ("report!/c.txt", "error", None),
        ("report!/b.txt", "ok", "Pinned"),
    ]


def test_the_thumbnail_is_small_and_keeps_its_colours(tmp_path):
    red = scan(Image.new("RGB", (20, 10), "red"))
    assert [(asset.role, asset.path) for asset in read(red, ocr="never").assets] == [("thumbnail", None)]
    with Image.open(tmp_path / read(red, ocr="never", folder=str(tmp_path)).assets[0].path) as thumbnail:
        assert (thumbnail.format, thumbnail.size) == ("JPEG", (256, 128))
        assert thumbnail.getpixel((99, 50)) == pytest.approx((255, 0, 0), abs=5)


def test_only_a_user_password_keeps_a_file_shut():
    assert read(locked(b"tide")).status == read(locked(b"tide"), password=("moon",)).status == "encrypted"
    for record in (read(locked(b"")), read(locked(b"tide"), password=("moon", "tide"))):
        assert (record.status, record.text, record.title) == ("ok", "Secret", "Sealed")


@pytest.mark.parametrize("stamp", [" ", "7", "Case 1:20-cv-01234 Document 12 Filed 01/02/20 Page 1 of 20"])
def test_a_scan_is_read_or_else_partial(tesseract, monkeypatch, stamp):
    data = scan(printed(), stamp)
    record = read(data)
    assert (record.status, LINES[0] in record.text, record.text.endswith(stamp.strip())) == ("ok", True, True)
    assert read(data, ocr="never").error.code == "needs_ocr"
    monkeypatch.setenv("MEDIACRAWL_TESSERACT", "no-such-program")
    assert read(data).error.code == "missing_program"


@pytest.mark.parametrize("ocr", ["auto", "never"])
def test_a_photograph_or_blank_paper_is_no_fault(monkeypatch, ocr):
    monkeypatch.setenv("MEDIACRAWL_TESSERACT", "no-such-program")
    for picture in (photograph(), Image.new("L", (200, 100), 240)):
        record = read(scan(picture), ocr=ocr)
        assert (record.status, record.text) == ("ok", None)
        record = read(scan(picture, "Plate 4: the harbour"), ocr=ocr)
        assert (record.status, record.text) == ("ok", "Plate 4: the harbour")


@pytest.mark.parametrize("colour", [0, 255])
def test_the_words_in_a_posters_picture_are_read_or_else_missed(tesseract, colour):
    picture = photograph().point(lambda tone: 90 + tone // 4)
    ImageDraw.Draw(picture).text((150, 60), "HARBOUR FESTIVAL", colour, font_size=90)
    details = "Saturday from noon on the north quay"
    data = scan(picture, details, b"99 080")
    record = read(data)
    assert (record.status, " ".join(record.text.split())) == ("ok", f"HARBOUR FESTIVAL {details}")
    assert read(data, ocr="never").error.code == "needs_ocr"
    slides, saved = pdfium.PdfDocument(make_pdf("Welcome")), io.BytesIO()
    slides.import_pages(pdfium.PdfDocument(data))
    slides.save(saved)
    assert read(saved.getvalue(), ocr="never").error.message.startswith("page 2: a picture of text")


def test_always_reads_what_a_page_shows_whatever_its_text_says(tesseract):
    mapping = "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <65> <0058> endbfchar"
    data = make_pdf("The keeper sleeps", extra=[stream(mapping)]).replace(b"/Type/Font", b"/ToUnicode 4 0 R")
    assert read(data).text == "ThX kXXpXr slXXps"
    assert read(data, ocr="always").text == "The keeper sleeps"


def test_a_long_file_keeps_every_page_and_field():
    texts = [f"Page {number}" for number in range(205)]
    field = "<</Subtype/Widget/Rect[20 10 99 25]/FT/Tx/T(f1)/TU(Name)/V(Ann)>>"
    record = read(make_pdf(*texts, annotations="4 0 R", catalog="/AcroForm<</Fields[4 0 R]>>", extra=[field]))
    assert record.text == "\n\n".join(f"{text}\n\nName: Ann" for text in texts)


def test_garbled_text_is_read_from_the_picture_or_else_partial(tesseract, monkeypatch):
    monkeypatch.setattr(TextReader, "read", lambda *_: PageText([], garbled=True))
    data = make_pdf("The keeper sleeps")
    record = read(data)
    assert (record.status, record.text) == ("ok", "The keeper sleeps")
    assert read(data, ocr="never").error.code == "garbled"


@pytest.mark.parametrize("direction", "HV")
def test_text_in_a_font_that_is_not_installed_is_read_beside_text_that_is(direction):
    system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>"
    face = f"<</Type/Font/Subtype/CIDFontType0/BaseFont/Absent{system}/FontDescriptor<</FontName/Absent/Flags 6>>>>"
    font = f"/J<</Type/Font/Subtype/Type0/BaseFont/Absent/Encoding/UniJIS-UCS2-{direction}/DescendantFonts[{face}]>>"
    shown = f") Tj /J 12 Tf 200 60 Td <{'港の灯台'.encode('utf-16-be').hex()}> Tj /F 12 Tf ("
    record = read(make_pdf(f"Harbour{shown}").replace(b"/Font<<", f"/Font<<{font}".encode()))
    assert (record.status, sorted(record.text.split())) == ("ok", ["Harbour", "港の灯台"])


@pytest.mark.parametrize(
    ("number", "differences"), [(88, "88/summationdisplay"), (12, "11/tildewide/summationdisplay")]
)
def test_a_large_operator_of_tex_is_known_by_its_name_whatever_its_number(number, differences):
    glyph = "/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 900 900]/CharProcs<</summationdisplay 4 0 R>>"
    widths = f"/FirstChar {number}/LastChar {number}/Widths[1000]"
    font = f"/X<</Type/Font/BaseFont/CMEX10{glyph}{widths}/Encoding<</Differences[{differences}]>>>>"
    shown = f") Tj /X 12 Tf <{number:02x}> Tj /F 12 Tf ( of all terms"
    made = make_pdf(f"The total is {shown}", extra=[stream("1000 0 0 0 900 900 d1 0 0 900 900 re f")])
    assert "∑" in read(made.replace(b"/Font<<", f"/Font<<{font}".encode())).text


@pytest.mark.parametrize(("title", "encoding"), [("年次報告書", "utf-8"), ("Straße", "utf-8"), ("Straße", "latin-1")])
def test_a_title_in_utf8_needs_no_mark(title, encoding):
    assert read(make_pdf("Text", info=f"/Title<{title.encode(encoding).hex()}>")).title == title
