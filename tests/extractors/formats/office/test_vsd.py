import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats.office.ole.writer import compound_file
from mediacrawl_extractors.formats.office.vsd.streams import decompress
from tests.extractors.formats.office.ooxml_files import record_of

BLOB, LIST, CHUNKS = 0x40, 0x50, 0xD2


def chunk(kind, body, number=0):
    return struct.pack("<IIIIHB", kind, number, 0, len(body), 1, 0x50) + body


def shape(text=None, master=-1, extra=b""):
    label = b"" if text is None else chunk(0x0E, bytes(8) + text)
    return chunk(0x48, struct.pack("<18xi4xi", master, 5), 5) + label + extra


def drawing_stream(version, pages, master=b""):
    data = bytearray(b"Visio (TM) Drawing\r\n".ljust(0x1A, b"\0") + bytes([version]) + bytes(27))

    def stream(kind, layout, body):
        if layout & 2:
            body = b"".join(b"\xff" + body[at : at + 8] for at in range(0, len(body), 8))
        data.extend(body)
        return struct.pack("<I4xIIH", kind, len(data) - len(body), len(body), layout)

    def listing(kind, pointers, order=()):
        head = struct.pack("<4I", 8, len(order), len(pointers), 0)
        return stream(kind, LIST, head + b"".join(pointers) + struct.pack(f"<{len(order)}I", *order))

    name = stream(0x33, BLOB, bytes(4) + "Plan\0".encode("utf-16-le" if version == 11 else "ascii"))
    index = stream(0xC9, BLOB, struct.pack("<4Ix", 1, 0, 0, 0))
    sections = [
        listing(0x27, [*(stream(0x15, CHUNKS, page) for page in pages), index], range(len(pages))[::-1]),
        listing(0x1D, [stream(0x1E, CHUNKS, master)]),
        listing(0x32, [name]),
        stream(0x18, CHUNKS, chunk(0x19, b"\0\0\xcc\0\0\0Arial\0", 1) + chunk(0x19, bytes(6) + b"Wingdings\0", 2)),
    ]
    data[0x24:0x36] = listing(0x14, sections)
    return bytes(data)


def read(stream):
    return record_of(compound_file({"VisioDocument": stream}), "plan.vsd")


@pytest.mark.parametrize(("version", "encoding"), [(6, "cp1252"), (11, "utf-16-le")])
def test_pages_in_shown_order_with_text_from_masters(version, encoding):
    pages = [shape("Café\0".encode(encoding)), shape(master=0) + shape(b"", master=0)]
    record = read(drawing_stream(version, pages, shape("Process\n".encode(encoding))))
    assert (record.status, record.text, record.document.pages) == ("ok", "Process\n\nCafé", 2)
    assert [each.name for each in record.segments] == [None, "Plan"]


def test_a_symbol_font_gives_its_signs():
    page = shape(b"\xfc", extra=chunk(0x94, struct.pack("<IH", 0, 2)))
    assert read(drawing_stream(6, [page])).text == "✓"


def test_old_text_is_in_the_code_page_of_its_font():
    page = shape("План".encode("cp1251"), extra=chunk(0x94, struct.pack("<IH", 4, 1)))
    assert read(drawing_stream(6, [page])).text == "План"


@pytest.mark.parametrize(("unit", "status", "text"), [(0x20, "ok", "Is 2"), (0x41, "partial", "Is")])
def test_a_field_is_filled_in_or_reported(unit, status, text):
    page = shape(b"Is \x1e", extra=chunk(0xA1, struct.pack("<7xBd", unit, 2)))
    record = read(drawing_stream(6, [page]))
    assert (record.status, record.text) == (status, text)


def test_a_link_on_a_shape_is_reported_as_unread():
    record = read(drawing_stream(6, [shape(b"Home", extra=chunk(0xC4, bytes(8)))]))
    assert (record.text, record.error.message) == ("Home", "the links on its shapes are not read")


def test_version_5():
    data = bytearray(b"Visio (TM) Drawing\r\n".ljust(0x1A, b"\0") + b"\5" + bytes(27))
    body = struct.pack("<Hh4xI", 0x48, 1, 16) + bytes(16) + struct.pack("<Hh4xI8x", 0x0E, 0, 12) + b"Old\0"
    for kind, layout, parent_table in ((0x15, 0xD1, 0x0A), (0x27, LIST, 0x82), (0x14, LIST, 0)):
        pointer = struct.pack("<HH4xII", kind, layout, len(data), len(body))
        data += body
        body = bytes(parent_table) + b"\1\0" + pointer
    data[0x24:0x34] = pointer
    record = read(bytes(data))
    assert (record.status, record.text) == ("ok", "Old")


def test_an_early_version_is_unsupported():
    assert read(drawing_stream(4, [shape(b"Old")])).status == "unsupported"


@settings(max_examples=50)
@given(st.lists(st.integers(0, 255) | st.tuples(st.integers(0, 4095), st.integers(3, 18)), max_size=60))
def test_decompression_agrees_with_a_plain_ring_buffer(steps):
    ring, expected, packed = bytearray(4096), bytearray(), bytearray()
    for count, step in enumerate(steps):
        if count % 8 == 0:
            flags_at = len(packed)
            packed.append(0)
        if isinstance(step, int):
            packed[flags_at] |= 1 << count % 8
            packed.append(step)
            produced = [step]
        else:
            place, length = step
            packed += bytes([place & 255, place >> 8 << 4 | length - 3])
            produced = (ring[(place + 18 + at) % 4096] for at in range(length))
        for byte in produced:
            ring[len(expected) % 4096] = byte
            expected.append(byte)
    assert decompress(bytes(packed)) == expected


@given(st.data())
def test_damage_gets_a_plain_message(data):
    stream = bytearray(drawing_stream(6, [shape(master=0)], shape(b"Process")))
    stream[data.draw(st.integers(0, len(stream) - 1))] = data.draw(st.integers(0, 255))
    record = read(bytes(stream))
    assert record.error is None or "cannot be read as" not in record.error.message
