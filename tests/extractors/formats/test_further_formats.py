"""XPS, iWork, JPEG 2000, Photoshop and camera raw, and the formats that are only named."""

import io
import sqlite3
import struct

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from tests.extractors.archives import zipped
from tests.extractors.zipped_files import records_of

RELATIONSHIP = "http://schemas.microsoft.com/xps/2005/06/fixedrepresentation"


def saved(format, size=(60, 40), **options):
    Image.linear_gradient("L").resize(size).save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def glyphs(text, x, y, more=""):
    return f'<Glyphs OriginX="{x}" OriginY="{y}" FontRenderingEmSize="10" UnicodeString="{text}" {more}/>'


def xps(content):
    page = f'<FixedPage xmlns="http://schemas.openxps.org/oxps/v1.0">{content}</FixedPage>'
    return zipped(
        {
            "_rels/.rels/[0].last.piece": f'<R><Relationship Id="1" Type="{RELATIONSHIP}" Target="/a.fdseq"/></R>',
            "a.fdseq": '<S><DocumentReference Source="/D/1.fdoc"/></S>',
            "D/1.fdoc/[1].last.piece": '<PageContent Source="Pages/1.fpage"/></D>',
            "D/1.fdoc/[0].piece": "<D>",
            "D/Pages/1.fpage": page.encode("utf-16"),
        }
    )


def test_xps_runs_become_words_lines_and_paragraphs():
    scaled = f'<Canvas RenderTransform="2,0,0,2,0,100">{glyphs("{}{Low}", 0, 10)}</Canvas>'
    runs = [glyphs("Hi", 0, 10, 'Indices=",70;,30"'), glyphs("gh", 10, 10), glyphs("water", 23, 10)]
    link = '<Path FixedPage.NavigateUri="https://example.org/"/>'
    [record] = records_of(xps("".join([*runs, glyphs("at", 0, 22), glyphs("noon", 90, 22), scaled, link])))
    assert (record.status, record.kind, record.document.pages) == ("ok", "document", 1)
    assert record.text == "High water\nat\tnoon\n\n{Low}" and record.links[0].url == "https://example.org/"


def test_xps_letters_without_their_text_are_missed():
    assert records_of(xps(glyphs("", 0, 0, 'Indices="4;5"')))[0].status == "partial"


@pytest.mark.parametrize(
    ("name", "parts", "type"),
    [
        ("a.pages", ["Index/Document.iwa", "preview.jpg"], "pages"),
        ("a.numbers", ["a.numbers/Index.zip", "a.numbers/preview.jpg"], "numbers"),
        ("a", ["Index/Document.iwa", "Index/Slide-1.iwa", "preview.jpg"], "keynote"),
        ("a", ["index.apxl", "QuickLook/Thumbnail.jpg"], "keynote"),
    ],
)
def test_an_iwork_file_is_one_partial_record_with_its_preview(name, parts, type):
    [record] = records_of(zipped(dict.fromkeys(parts, saved("JPEG"))), name)
    assert (record.mime, record.status) == (f"application/vnd.apple.{type}", "partial")
    assert [asset.role for asset in record.assets] == ["thumbnail"]


@pytest.mark.parametrize("is_bare", [False, True])
def test_jpeg_2000(is_bare):
    [record] = records_of(data := saved("JPEG2000", no_jp2=is_bare))
    assert (record.mime, record.status, record.image.width) == ("image/jp2", "ok", 60)
    assert record.image.phash == records_of(saved("PNG"))[0].image.phash
    assert records_of(data[: len(data) // 2])[0].status != "ok"


def photoshop(depth, resources):
    blocks = b"".join(
        b"8BIM" + struct.pack(">HHI", id, 0, len(data)) + data + bytes(len(data) % 2) for id, data in resources.items()
    )
    header = b"8BPS" + struct.pack(">H6xHIIHHII", 1, 1, 40, 60, depth, 1, 0, len(blocks))
    return header + blocks + bytes(6) + Image.open(io.BytesIO(saved("PNG"))).tobytes() * (depth // 8)


def test_photoshop_gives_its_facts_and_the_best_preview_there_is():
    exif = Image.Exif()
    exif[315] = "Ann"
    [record] = records_of(photoshop(8, {1058: exif.tobytes()[6:]}))
    assert (record.status, record.authors, record.image.width, record.image.height) == ("ok", ["Ann"], 60, 40)
    assert record.image.phash == records_of(saved("PNG"))[0].image.phash
    assert records_of(photoshop(16, {1036: bytes(28) + saved("JPEG")}))[0].image.phash
    assert records_of(photoshop(16, {}))[0].status == "partial"
    assert records_of(photoshop(8, {1036: bytes(28) + saved("JPEG")})[:-2404])[0].error.code == "corrupt"


def test_camera_raw_is_not_taken_for_tiff():
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags.update({262: 32803, 271: "Harbour", 272: "One", 274: 6, 33421: (2, 2), 33422: b"\0\1\1\2", 50706: b"\1\4\0\0"})
    tags.tagtype.update({33421: 3, 33422: 1, 50706: 1})
    sensor = Image.fromarray(np.arange(96 * 64, dtype=np.uint16).reshape(64, 96))
    sensor.save(buffer := io.BytesIO(), "TIFF", tiffinfo=tags)
    data = buffer.getvalue().replace(struct.pack("<HHIH", 262, 3, 1, 1), struct.pack("<HHIH", 262, 3, 1, 32803))
    [record] = records_of(data)
    assert (record.mime, record.status, record.image.camera_model) == ("image/x-adobe-dng", "ok", "One")
    assert (record.image.width, record.image.height, record.assets[0].role) == (64, 96, "thumbnail")
    assert records_of(data[:200])[0].status == "partial"


def test_a_known_format_without_a_reader_is_named():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE tides (height)")
    for data, name in ((database.serialize(), "SQLite"), (b"\xffWPC" + bytes(99), "WordPerfect")):
        [record] = records_of(data, "file.doc")
        assert record.status == "unsupported" and name in record.error.message
    database.close()
