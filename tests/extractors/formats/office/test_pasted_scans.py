"""Pictures of print outside PDFs: pasted into documents, or saved as a fax."""

import io

import docx
import numpy as np
import openpyxl
import pytest
from docx.shared import Inches
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image, ImageDraw

from tests.extractors.formats.office.ooxml_files import record_of, saved

LINES = ["The ferry leaves the harbour at seven each morning.", "Tickets are sold on the quay before it sails."]


def letter(size=(1600, 600)):
    picture = Image.new("L", size, 245)
    ImageDraw.Draw(picture).multiline_text((60, 60), "\n".join(LINES), font_size=44, spacing=30)
    return picture


def photograph():
    return Image.fromarray(np.random.default_rng(1).integers(0, 256, (6, 8, 3), np.uint8)).resize((1200, 900))


def chart():
    picture = Image.new("RGB", (1200, 700), "white")
    for at, height in enumerate((200, 450, 320)):
        ImageDraw.Draw(picture).rectangle((150 + 350 * at, 600 - height, 350 + 350 * at, 600), "steelblue")
        ImageDraw.Draw(picture).text((150 + 350 * at, 620), f"Season number {at}", "black", font_size=26)
    return picture


def encoded(picture, format="PNG", **options):
    content = io.BytesIO()
    picture.save(content, format, **options)
    return content.getvalue()


def in_word(content, inches=6):
    document = docx.Document()
    document.add_picture(io.BytesIO(content), width=Inches(inches))
    return saved(document)


def in_sheet(content):
    workbook = openpyxl.Workbook()
    workbook.active.add_image(SheetImage(io.BytesIO(content)), "A1")
    return saved(workbook)


def in_rtf(kind, content):
    return rf"{{\rtf1{{\pict\{kind}\picwgoal9000 {content.hex()}}}}}".encode()


FILES = {
    "png.docx": lambda: in_word(encoded(letter())),
    "sideways.docx": lambda: in_word(encoded(letter().rotate(91, expand=True, fillcolor=245), "JPEG")),
    "a.xlsx": lambda: in_sheet(encoded(letter())),
    "jpeg.rtf": lambda: in_rtf("jpegblip", encoded(letter(), "JPEG")),
    "clipboard.rtf": lambda: in_rtf("wmetafile8", bytes(60) + encoded(letter(), "DIB")),
    "fax.tiff": lambda: encoded(letter().convert("1", dither=Image.Dither.NONE), "TIFF", compression="group4"),
    "page.jpg": lambda: encoded(letter((1400, 1980)), "JPEG"),
}


@pytest.mark.parametrize("name", FILES)
def test_without_ocr_a_scan_makes_the_record_partial(name):
    record = record_of(FILES[name](), name, ocr="never")
    assert (record.status, record.error.code) == ("partial", "needs_ocr")


def test_the_text_of_a_pasted_scan_is_read(tesseract):
    record = record_of(FILES["png.docx"](), "a.docx")
    assert (record.status, record.text.split()) == ("ok", " ".join(LINES).split())


def test_a_fax_has_a_blank_cover_and_half_as_many_dots_down(tesseract):
    page = letter().resize((1600, 300)).convert("1", dither=Image.Dither.NONE)
    fax = encoded(Image.new("1", page.size, 1), "TIFF", save_all=True, append_images=[page], dpi=(204, 98))
    record = record_of(fax, "fax.tif")
    assert (record.status, record.blocks[0].page) == ("ok", 2)
    assert "leaves the harbour" in record.text


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (in_word(encoded(photograph(), "JPEG")), "photograph.docx"),
        (in_word(encoded(chart())), "chart.docx"),
        (in_word(encoded(letter()), inches=1), "icon.docx"),
        (encoded(photograph(), "TIFF"), "photograph.tiff"),
        (encoded(letter()), "banner.png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_pictures_need_no_ocr(data, name):
    assert record_of(data, name, ocr="never").status == "ok"
