"""The words in pasted drawings."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.formats.office import test_pptx as pptx
from tests.extractors.formats.office.ooxml_files import relationships
from tests.extractors.formats.office.shown_files import docx, picture, rtf


@pytest.mark.parametrize(("kind", "text"), [("objautlink", "Rent"), ("objemb", None)])
def test_only_a_linked_object_is_read_from_its_picture(kind, text):
    assert rtf(rf"{{\object\{kind}{{\result{{\pict\wmetafile8 {wmf((0, 0, 'Rent')).hex()}}}}}}}").text == text


def emf(*texts, options=0):
    records = [
        struct.pack("<II32x4s", 1, 44, b" EMF"),
        struct.pack("<IIIi88x", 82, 104, 1, -12),
        struct.pack("<3I", 37, 12, 1),
    ]
    for x, y, text in texts:
        units, steps = text.encode("utf-16-le"), struct.pack("<i", 6) * len(text)
        fields = x, y, len(text), 76, options, 76 + len(units)
        records.append(struct.pack("<II28x2i3I16xI", 84, 76 + len(units + steps), *fields) + units + steps)
    return b"".join(records)


def wmf(*texts):
    records = [(0x2FB, struct.pack("<h16x", -12)), (0x12D, bytes(2))]
    for x, y, text in texts:
        padded = text.encode() + bytes(len(text) % 2)
        records.append((0xA32, struct.pack("<2h2H", y, x, len(text), 0) + padded + b"\6\0" * len(text)))
    return b"\1\0\x09\0" + bytes(14) + b"".join(struct.pack("<IH", 3 + len(it) // 2, kind) + it for kind, it in records)


def with_drawing(name, data):
    return docx(picture(points=200), [("image", name)], {f"word/{name}": data})


@pytest.mark.parametrize(("name", "make"), [("i.emf", emf), ("i.wmf", wmf)])
def test_the_words_in_a_pasted_drawing(name, make):
    data = make((0, 0, "Bud"), (18, 0, "get"), (90, 0, "12"), (0, 20, "Rent"), (1, 21, "Rent"))
    assert with_drawing(name, data).text == "Budget 12\nRent"


def test_a_drawing_with_only_the_numbers_of_glyphs_is_partial():
    assert with_drawing("i.emf", emf((0, 0, "abc"), options=0x10)).status == "partial"


@settings(max_examples=60)
@given(st.sampled_from([emf, wmf]), st.integers(0, 250), st.binary(max_size=8))
def test_a_damaged_drawing_is_no_crash(make, at, noise):
    data = make((0, 0, "Bud"), (18, 0, "get"))
    record = with_drawing("i.emf", data[:at] + noise + data[at + len(noise) + at % 2 :])
    assert record.status == "ok" or record.error.code == "unsupported"


def test_a_linked_object_on_a_slide_of_2007_is_read_from_its_picture():
    image = '<imagedata xmlns:o="urn:schemas-microsoft-com:office:office" o:relid="r0"/>'
    parts = {
        "ppt/v.vml": f'<xml><shape id="s1">{image}</shape></xml>',
        "ppt/_rels/v.vml.rels": relationships(("image", "i.emf")),
        "ppt/i.emf": emf((0, 0, "Rent")),
    }
    slide = pptx.page('<p:graphicFrame><p:oleObj spid="s1"><p:link/></p:oleObj></p:graphicFrame>')
    assert pptx.deck([slide], [("vmlDrawing", "v.vml")], parts).text == "Rent"
