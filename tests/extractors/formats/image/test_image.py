import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.fingerprints.picture import phash
from mediacrawl_extractors.source import ReadOptions, Source


def scene():
    return Image.fromarray(np.random.default_rng(1).integers(0, 256, (6, 8, 3), np.uint8)).resize((160, 120))


def encoded(picture, format, **settings):
    picture.save(content := io.BytesIO(), format, **settings)
    return content.getvalue()


def read(data, **options):
    return extract(Source("picture", data), ReadOptions(**options))[0]


def distance(one, other):
    return (int(one, 16) ^ int(other, 16)).bit_count()


def tags(**values):
    exif = Image.Exif()
    exif.update({Base[name]: value for name, value in values.items()})
    return exif


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_exif_fills_the_fields_and_turns_the_picture(format):
    exif = tags(Orientation=6, Make="Acme", Artist="Ana; Bo", ImageDescription="OLYMPUS DIGITAL CAMERA ")
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2020:02:29 08:15:00", Base.OffsetTimeOriginal: "-03:00"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "S", GPS.GPSLatitude: (33, 27, 0), GPS.GPSLongitude: (70, 30, 0)}
    record = read(encoded(scene().rotate(90, expand=True), format, exif=exif.tobytes()))
    facts = record.image
    assert (record.status, record.description, record.authors) == ("ok", None, ["Ana", "Bo"])
    assert (facts.width, facts.height, facts.camera_make, facts.frames) == (160, 120, "Acme", 1)
    assert (record.created, facts.latitude, facts.longitude) == ("2020-02-29T08:15:00-03:00", -33.45, 70.5)
    assert distance(facts.phash, phash(scene())) <= 4


@pytest.mark.parametrize(("caption", "encoding"), [("Café à Genève", "cp1252"), ("Закат над морем", "cp1251")])
def test_iptc(caption, encoding):
    fields = [(5, b"Dusk"), (25, b"sea"), (25, b"sun"), (55, b"20200229"), (60, b"081500+0100")]
    fields.append((120, caption.encode(encoding)))
    block = b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in fields)
    segment = b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(block)) + block
    record = read(encoded(scene(), "JPEG", extra=b"\xff\xed" + struct.pack(">H", len(segment) + 2) + segment))
    assert (record.title, record.keywords, record.description) == ("Dusk", ["sea", "sun"], caption)
    assert record.created == "2020-02-29T08:15:00+01:00"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_in_exif(encoding):
    assert read(encoded(scene(), "JPEG", exif=tags(Artist="Ana Muñoz".encode(encoding)))).authors == ["Ana Muñoz"]


@pytest.mark.parametrize(
    ("items", "keywords"), [(["sea", "Portland, Maine"], ["sea", "Portland, Maine"]), (["sea, sun"], ["sea", "sun"])]
)
def test_only_a_lone_keyword_is_split(items, keywords):
    packet = (
        '<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<Description><dc:subject><Bag><li>{'</li><li>'.join(items)}</li></Bag></dc:subject></Description></RDF>"
    )
    assert read(encoded(scene(), "JPEG", xmp=packet.encode())).keywords == keywords


def test_png_text_and_jpeg_comments():
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", "Dusk")
    assert read(encoded(scene(), "PNG", pnginfo=text)).title == "Dusk"
    assert read(encoded(scene(), "JPEG", comment="At sea")).description == "At sea"
    assert read(encoded(scene(), "JPEG", comment="Created with GIMP")).description is None


@pytest.mark.parametrize(
    ("mode", "colour", "format", "shown"),
    [
        ("RGBA", (0, 0, 0, 128), "PNG", (127, 127, 127)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
        ("P", (0, 0, 255), "GIF", (0, 0, 255)),
        ("I;16", 32768, "PNG", (128, 128, 128)),
        ("I;16B", 32896, "TIFF", (128, 128, 128)),
        ("RGB", (0, 255, 0), "BMP", (0, 255, 0)),
    ],
)
def test_thumbnails_keep_their_colours(mode, colour, format, shown, tmp_path):
    record = read(encoded(Image.new(mode, (1200, 600), colour), format), folder=str(tmp_path))
    with Image.open(tmp_path / record.assets[0].path) as thumbnail:
        assert thumbnail.size == (512, 256)
        assert thumbnail.getpixel((9, 9)) == pytest.approx(shown, abs=3)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "TIFF", "BMP", "WEBP", "AVIF"])
def test_a_truncated_picture_is_partial(format):
    data = encoded(scene(), format)
    record = read(data[: len(data) * 2 // 3])
    assert (record.status, record.image.width, record.image.phash) == ("partial", 160, None)


@pytest.mark.parametrize("format", ["GIF", "PNG", "TIFF"])
def test_frames_are_counted_and_missed(format):
    data = encoded(scene(), format, save_all=True, append_images=[scene().rotate(9), scene().rotate(50)])
    assert (read(data).status, read(data).image.frames) == ("ok", 3)
    assert read(data[: len(data) // 2]).status == "partial"


@settings(max_examples=60)
@given(st.integers(6, 70), st.binary(min_size=1, max_size=4), st.sampled_from(["JPEG", "PNG", "WEBP"]))
def test_damaged_exif_does_not_lose_the_picture(at, noise, format):
    exif = tags(Make="Acme", Orientation=1, Artist="Ana", DateTime="2020:02:29 08:15:00").tobytes()
    record = read(encoded(scene(), format, exif=exif[:at] + noise + exif[at + len(noise) :]))
    assert record.image.phash


def test_past_the_pixel_limit_the_facts_are_kept():
    data = encoded(scene(), "PNG", exif=tags(Make="Acme"))
    header = b"IHDR" + struct.pack(">II", 30_000, 20_000) + data[24:29]
    record = read(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    assert (record.error.code, record.image.width, record.image.camera_make) == ("too_large", 30_000, "Acme")


def test_ocr_reads_every_page_when_asked():
    pages = [Image.new("L", (900, 200), "white") for _ in range(2)]
    for page, words in zip(pages, ("The harbour was calm", "Nobody saw the comet"), strict=True):
        ImageDraw.Draw(page).text((40, 60), words, font=ImageFont.load_default(56))
    data = encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    record = read(data, ocr="always")
    assert record.text == "The harbour was calm\n\nNobody saw the comet"
    assert [segment.number for segment in record.segments] == [1, 2]
    assert read(data).text is None


@pytest.mark.parametrize("picture", [scene(), Image.new("RGB", (300, 200), "teal"), Image.linear_gradient("L")])
def test_the_hash_survives_shrinking_and_compression(picture):
    copy = Image.open(io.BytesIO(encoded(picture.reduce(2), "JPEG", quality=50)))
    assert distance(phash(picture), phash(copy)) <= 4
    assert distance(phash(picture), phash(scene().rotate(180))) > 12


def test_scanned_pages_behind_a_coloured_cover_are_not_passed_over():
    cover, page = Image.new("RGB", (850, 1100), "navy"), Image.new("RGB", (850, 1100), "white")
    lines = "The harbour was calm, and nobody saw the comet that night.\n" * 25
    ImageDraw.Draw(page).text((80, 100), lines, "black", ImageFont.load_default(24), spacing=12)
    scan, photographs = (encoded(cover, "TIFF", save_all=True, append_images=[each]) for each in (page, scene()))
    assert read(scan, ocr="never").status == "partial"
    assert read(photographs, ocr="never").status == "ok"


@pytest.mark.parametrize("wrapper", [b"", b"8BIM\4\4\0\0\0\0\0\x09"])
def test_iptc_in_a_png(wrapper):
    profile, info = wrapper + b"\x1c\2\x78\0\4Lake", PngImagePlugin.PngInfo()
    info.add_text("Raw profile type iptc", f"\niptc\n{len(profile)}\n{profile.hex()}\n")
    assert read(encoded(scene(), "PNG", pnginfo=info)).description == "Lake"
