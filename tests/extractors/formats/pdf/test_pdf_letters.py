"""Letters, spaces and hyphens that PDFium or the joining of lines would lose or misname."""

import pytest

from tests.extractors.formats.pdf.test_pdf_as_shown import WHOLE_FEE, line, shown
from tests.extractors.formats.pdf.test_pdf_text import stream


def drawn_font(names, entries="", unit=0.001):
    """The font /X, whose glyphs are bars. `names` are by code. Object 5 is to be BAR, and object 6 BLANK."""
    differences = " ".join(f"{code}/{name}" for code, name in names.items())
    drawings = "".join(f"/{name} {6 if name == 'blank' else 5} 0 R" for name in names.values())
    return (
        f"/X<</Type/Font/Subtype/Type3{entries}/FontMatrix[{unit} 0 0 {unit} 0 0]/FontBBox[0 0 200 700]/FirstChar 0"
        f"/LastChar 127/Widths[{'280 ' * 128}]/CharProcs<<{drawings}>>/Encoding<</Differences[{differences}]>>>>"
    )


BAR, BLANK = stream("280 0 0 0 200 700 d1 0 0 200 700 re f"), stream("280 0 0 0 0 0 d1")


def test_a_font_far_smaller_than_its_stated_size_keeps_doubled_letters():
    font = drawn_font({ord(letter): letter for letter in "wil"}, unit=0.0001)
    assert shown("BT /X 100 Tf 50 700 Td (will) Tj ET", BAR, BLANK, fonts=font).text == "will"


def test_slanted_letters_that_overlap_are_both_kept():
    letters = "".join(f"1 0 0 1 {x} 700 Tm ({it}) Tj " for x, it in ((45, "o"), (50, "f"), (52.4, "f")))
    font = "/X<</Type/Font/Subtype/Type1/BaseFont/Times-Italic>>"
    assert shown(f"BT /X 10 Tf {letters} ET", fonts=font).text == "off"


def test_text_that_is_covered_and_drawn_again_is_shown():
    record = shown(f"{WHOLE_FEE} q 1 .5 0 rg 40 690 200 30 re f Q {WHOLE_FEE}")
    assert record.text == "The fee is not refundable"


def test_a_blank_glyph_without_a_name_is_a_space():
    words = " /X 6 Tf <01> Tj /F 10 Tf ".join(f"({word}) Tj" for word in ("Copyright 2020. ALL", "RIGHTS", "RESERVED"))
    record = shown(line(words), BAR, BLANK, fonts=drawn_font({1: "blank"}))
    assert record.text == "Copyright 2020. ALL RIGHTS RESERVED"


@pytest.mark.parametrize(
    ("name", "glyphs", "codes", "text"),
    [
        ("CMSY10", {0x68: "angbracketleft", 0x6B: "bardbl"}, "(hk) Tj", "⟨‖"),
        ("CMSY10", {0x36: "negationslash"}, "(6) Tj /F 10 Tf (=) Tj", "≠"),
        ("CMMI10", {0x60: "lscript"}, "(`) Tj", "ℓ"),
        ("CMEX10", {0x76: "radicaltp", 0x75: "radicalvertex", 0x74: "radicalbt"}, "(vuut) Tj", "√"),
        ("XYATIP10", {0x2F: "d47", 0x6F: "d111"}, "(/o) Tj", ""),
        ("AdvP4C4E74", {0x28: "eth", 0x29: "Thorn", 0x3D: "onequarter"}, "<28293D> Tj", "()="),
    ],
)
def test_the_signs_of_mathematical_fonts(name, glyphs, codes, text):
    content = line(f"(The value that we found before is x) Tj /X 10 Tf {codes} /F 10 Tf (y in each of the cases) Tj")
    font = drawn_font(glyphs, f"/BaseFont/{name}")
    record = shown(content, BAR, BLANK, fonts=font.replace("Type3", "Type1") if name.startswith("Adv") else font)
    assert f"x{text}y" in "".join(record.text.split())


def test_a_dash_without_a_name_does_not_fuse_two_numbers():
    dash = stream("280 0 0 250 280 275 d1 0 250 280 25 re f")
    content = line("(Those who are aged 50) Tj /X 10 Tf <15> Tj /F 10 Tf (59 years) Tj")
    assert shown(content, dash, BLANK, fonts=drawn_font({21: "a21"}, "/BaseFont/X")).text.endswith("50–59 years")


def test_a_letter_that_is_explained_is_no_bullet():
    assert "o - optimal" in shown(line("/B 10 Tf (o) Tj /F 10 Tf ( - optimal) Tj")).text


def test_glyph_numbers_among_the_letters_of_words_are_garbled():
    font = "/X<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[65/Ycircumflex/Dcroat]>>>>"
    record = shown(line("/X 10 Tf (The coAstruBtor kAows eaBh page) Tj"), fonts=font)
    assert record.error.code == "garbled"


def paragraph(*lines):
    return shown(line(" 0 -12 Td ".join(f"({it}) Tj" for it in lines))).text


@pytest.mark.parametrize(
    ("head", "tail", "elsewhere", "word"),
    [
        ("state-of", "the-art", "the", "state-of-the-art"),
        ("p", "values", "", "p-values"),
        ("harbour", "based", "", "harbour-based"),
        ("deep", "water", "deep, cold water", "deep-water"),
        ("frame", "work", "frame work framework", "framework"),
        ("har", "bour", "", "harbour"),
        ("Hafen", "meister", "ein Meister, a ves-", "Hafenmeister"),
    ],
)
def test_a_compound_keeps_its_hyphen_at_the_end_of_a_line(head, tail, elsewhere, word):
    text = paragraph(f"Each vessel must be seen by a {head}-", f"{tail} survey, and {elsewhere}", "sel is long enough")
    assert f"by a {word} survey" in text
