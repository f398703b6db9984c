"""Titles, listings, formulas and what stands in the margins, on pages drawn by hand."""

import pytest

from tests.extractors.formats.pdf.test_pdf import read
from tests.extractors.formats.pdf.test_pdf_structure import PROSE, at, drawn, kinds, lines

BODY = lines(640, PROSE * 4)


def titled(title, *pages):
    document = drawn(*pages).replace(b"trailer", f"99 0 obj\n<</Title({title})>>\nendobj\ntrailer".encode())
    return read(document.replace(b"/Root 1 0 R", b"/Root 1 0 R/Info 99 0 R")).title


@pytest.mark.parametrize("stated", ["", "Untitled", "10811.exe", "Microsoft Word - draft3.doc", "Document1", "0042"])
def test_the_title_on_page_one_takes_the_place_of_junk(stated):
    assert titled(stated, at(50, 700, "Dredging the harbour", "B", 20) + BODY) == "Dredging the harbour"
    assert titled(stated, BODY) is None


def test_a_stated_title_stays_and_a_section_is_no_title():
    assert titled("Node.js at sea", at(50, 700, "Dredging the harbour", "B", 20) + BODY) == "Node.js at sea"
    sections = [at(50, 670, name, "B", 14) + lines(640, PROSE * 3 + [name]) for name in ("Costs", "Plans")]
    assert titled("", *sections) is None


def test_a_listing_is_one_block_and_gains_no_spaces():
    # Each token is centred in columns that are wider than its glyphs, as LaTeX's listings sets them.
    spread = "BT /C 10 Tf 50 600 Td [(log)-220(\\()-220(add)-220(,)-800(3)-220(\\))]TJ ET "
    code = at(50, 650, "if tide:", "C") + at(74, 638, "sail", "C") + at(50, 626, "end", "C") + spread
    assert kinds(read(drawn(lines(740, PROSE * 3) + code)))[-1] == ("code", "if tide:\n    sail\nend\n\nlog(add, 3)")


def test_dot_leaders_are_shortened():
    entries = [f"{name} {'.' * 90} {page}" for name, page in (("Tides", 3), ("Buoys", 9), ("Lamps", 14))]
    assert read(drawn(lines(700, entries))).text == "Tides … 3\nBuoys … 9\nLamps … 14"


def test_line_numbers_stay_out_of_the_sentences():
    record = read(drawn(lines(700, map(str, range(1, 11)), x=25) + lines(700, PROSE * 5, x=60)))
    assert record.markdown().split() == " ".join(PROSE * 5).split()
    assert ("running", "1 2 3 4 5 6 7 8 9 10") in kinds(record)


def test_one_page_loses_its_head_its_number_and_its_stamp():
    edges = at(50, 765, "Journal of Harbour Works, Vol. 12 \\(2021\\)", size=8) + at(295, 30, "214", size=9)
    stamp = at(20, 250, "Downloaded from example.org on 3 May 2021", size=8, matrix="0 1 -1 0")
    record = read(drawn(edges + lines(710, PROSE * 25) + stamp))
    assert record.markdown().split() == " ".join(PROSE * 25).split()
    assert "Downloaded from" in record.text


def test_a_footnote_under_its_rule_is_a_note():
    foot = "50 100 140 .4 re f " + at(50, 90, "3", size=6) + at(54, 87, "As the minutes of that winter show.", size=8.5)
    [*_, note] = read(drawn(lines(740, PROSE * 25) + foot)).blocks
    assert (note.kind, note.marker) == ("note", "3")


def test_digits_that_stand_apart_without_a_space_do_not_fuse():
    assert read(drawn("BT /F 10 Tf 30 Tc 50 700 Td (30) Tj ET")).text.split() == ["3", "0"]
