import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats import pdf
from mediacrawl_extractors.formats.pdf.objects import Objects
from mediacrawl_extractors.formats.pdf.syntax import Reference, parse_value
from tests.extractors.test_pdf import make_pdf, read, stream
from tests.extractors.test_xmp import packet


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


def test_objects_come_from_the_newest_revision_that_has_them():
    objects = Objects(updated(ORIGINAL))
    assert list(objects.resolve(objects.trailer["Info"])) == ["Case number"]
    assert b"New" in objects.stream(objects.resolve(objects.trailer["Root"])["Metadata"])[1]


@pytest.mark.parametrize("loaded_size", [0, pdf.MAX_LOADED_SIZE])
def test_small_and_large_files_give_the_same_metadata(monkeypatch, loaded_size):
    monkeypatch.setattr(pdf, "MAX_LOADED_SIZE", loaded_size)
    record = read(updated(ORIGINAL))
    assert (record.title, record.raw["Case number"]) == ("New", "7")


def test_a_wrong_index_is_not_believed():
    shifted = ORIGINAL.replace(b"\n", b"\n% moved along\n", 1)
    with pytest.raises(ValueError, match="unexpected"):
        Objects(shifted)
    assert read(shifted).title == "Old"


@settings(derandomize=True, max_examples=50)
@given(st.text(alphabet="()\\/<>[]% \nR1"), st.integers(0, 10**9))
def test_nothing_in_a_string_disturbs_the_entries_around_it(text, number):
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    data = f"<</A(({escaped}))/B {number} 0 R%note\n/C[{number} -1.5<41>/D]>>".encode()
    assert parse_value(data, 0) == ({"A": None, "B": Reference(number), "C": [number, None, None, "D"]}, len(data))
