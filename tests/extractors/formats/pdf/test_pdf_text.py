"""The text of a PDF page: its order, its scripts, and fonts that do not name their letters."""

import re
from collections import Counter
from contextlib import closing
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.blocks import plain
from mediacrawl_extractors.formats.pdf.backend import pdfminer_text as pdfminer_text
from mediacrawl_extractors.formats.pdf.backend.document import PdfFile
from mediacrawl_extractors.formats.pdf.backend.ligatures import Ligatures
from mediacrawl_extractors.formats.pdf.backend.text import TextReader
from mediacrawl_extractors.formats.pdf.layout import TableRegion, segment
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from mediacrawl_extractors.source import Source
from tests.extractors.formats.pdf.test_pdf import read as read_record

HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
LEFT = [f"the western column has line {name}" for name in ("one", "two", "six", "ten")]
RIGHT = [line.replace("western", "eastern") for line in LEFT]
TABLE = [("Harbour", "Boats", "Tons"), ("Oban", "12", "340"), ("Wick", "7", "95"), ("Leith", "31", "1,200")]


def stream(content):
    return f"<</Length {len(content)}>>stream\n{content}\nendstream"


def composite_font(encoding="Identity-H", to_unicode="/ToUnicode 6 0 R"):
    return (
        f"<</Type/Font/Subtype/Type0/BaseFont/Made/Encoding/{encoding}{to_unicode}/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType2/BaseFont/Made/DW 1000/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
        "/FontDescriptor<</FontName/Made/Flags 4/Ascent 800/Descent -200/FontBBox[0 -200 1000 800]>>>>]>>"
    )


def make_pdf(content, font=HELVETICA, glyphs=(), rotate=0):
    pairs = "".join(f"<{code:04x}><{glyph.encode('utf-16-be').hex()}>\n" for code, glyph in enumerate(glyphs, 1))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Rotate {rotate}/Contents 4 0 R"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        stream(content),
        font,
        stream(f"begincmap\n{len(glyphs)} beginbfchar\n{pairs}endbfchar\nendcmap"),
    ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Size 7>>\n%%EOF\n".encode("latin-1")


class Read(NamedTuple):
    text: str
    garbled: bool


def compose(runs):
    def text_of(item):
        if isinstance(item, TableRegion):
            return "\n".join(" ".join(plain(cell.content) for cell in row) for row in item.rows)
        return item.text

    return "\n\n".join(map(text_of, segment(Page(runs=runs)).regions))


def read_page(data):
    source = Source("made.pdf", data=data)
    with source.open() as content, closing(PdfFile(source, content, ())) as file, file.open_page(0) as page:
        runs, garbled, *_ = page.text(TextReader(source, None, Ligatures(lambda picture: "")))
    return Read(compose(runs), garbled)


def read(*arguments, **options):
    return read_page(make_pdf(*arguments, **options))


def at(x, y, text, matrix="1 0 0 1"):
    shown = f"({text})" if isinstance(text, str) else "<" + "".join(f"{code:04x}" for code in text) + ">"
    return f"BT /F 10 Tf {matrix} {x} {y} Tm {shown} Tj ET\n"


def column(x, lines, top=700, leading=12):
    return [at(x, top - leading * number, line) for number, line in enumerate(lines)]


def lines_of(content, **options):
    """Wrapped lines are joined, so those of the two columns are parted again."""
    text = re.sub(" (?=the (?:west|east)ern)", "\n", read("".join(content), **options).text)
    return [line for line in text.splitlines() if line]


@pytest.mark.parametrize("drawn", ["in order", "right first", "straight across"])
def test_columns_are_read_in_turn_between_the_title_and_the_footer(drawn):
    left, right = column(50, LEFT), column(230, RIGHT)
    body = {"in order": left + right, "right first": right + left, "straight across": map(str.__add__, left, right)}
    content = [at(50, 40, "Footer"), *body[drawn], at(200, 760, "Title")]
    assert lines_of(content) == ["Title", *LEFT, *RIGHT, "Footer"]


def test_paragraphs_that_end_level_do_not_cut_across_columns():
    content = column(50, LEFT[:2]) + column(50, LEFT[2:], 650) + column(300, RIGHT[:2]) + column(300, RIGHT[2:], 650)
    assert read("".join(content)).text == "\n\n".join(map(" ".join, (LEFT[:2], LEFT[2:], RIGHT[:2], RIGHT[2:])))


def test_short_boxes_side_by_side_stay_whole():
    assert lines_of(column(50, ["From", "Ann"]) + column(300, ["To", "Ben"])) == ["From", "Ann", "To", "Ben"]


@pytest.mark.parametrize("leading", [12, 30])
@pytest.mark.parametrize("by_row", [True, False])
def test_a_table_keeps_its_rows(by_row, leading):
    columns = [column(50 + 100 * n, cells, leading=leading) for n, cells in enumerate(zip(*TABLE, strict=True))]
    content = map("".join, zip(*columns, strict=True) if by_row else columns)
    assert lines_of(content) == [" ".join(row) for row in TABLE]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 750 0", "-1 0 0 -1 600 800", "0 -1 1 0 -200 800"])
def test_turned_text_reads_as_upright_text(matrix, rotate):
    assert lines_of([f"{matrix} cm\n", *column(300, RIGHT), *column(50, LEFT)], rotate=rotate) == LEFT + RIGHT


def test_a_sideways_stamp_follows_the_body():
    assert lines_of([at(30, 650, "Draft copy", "0 1 -1 0"), *column(50, LEFT)]) == [*LEFT, "Draft copy"]


def test_text_beyond_the_page_is_left_out():
    assert lines_of([at(50, 900, "above"), at(570, 700, "shown          hidden")]) == ["shown"]


def test_text_drawn_twice_for_boldness_appears_once():
    lines = LEFT + RIGHT
    assert lines_of(column(50, lines) + column(50.4, lines)) == lines


def test_broken_words_are_joined_and_compounds_keep_their_hyphen():
    content = column(50, ["a well-known har-", "bour is well-", "known to non-", "European crews"])
    assert lines_of(content) == ["a well-known harbour is well-known to non-European crews"]


def read_glyphs(glyphs, encoding="Identity-H"):
    return read(at(100, 700, range(1, len(glyphs) + 1)), composite_font(encoding), glyphs).text


def test_ligatures_are_spelled_out_and_other_characters_kept():
    assert read_glyphs("ﬁn（Ａ）²😀") == "fin（Ａ）²😀"


def test_an_equation_letter_mapped_twice_appears_once():
    assert read_glyphs(["𝜇𝜇", "L"]) == "𝜇L"


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        (["م", "لا", "س"], "سلام"),
        (["م", "\ufefc", "س"], "سلام"),
        ("םלוע 12.5% םולש", "שלום 12.5% עולם"),
        ("םלוע PDF 2 םולש", "שלום PDF 2 עולם"),
        ("(םלוע) םולש", "שלום (עולם)"),
        ("they say םלוע םולש here", "they say שלום עולם here"),
    ],
)
def test_right_to_left_text_is_in_logical_order(shown, text):
    assert read_glyphs(shown) == text


@pytest.mark.parametrize("one_by_one", [False, True])
def test_vertical_lines_are_read_from_the_right(one_by_one):
    if one_by_one:
        content = [at(x, 700 - 10 * n, [first + n]) for x, first in ((85, 5), (100, 1)) for n in range(4)]
    else:
        content = [at(85, 700, range(5, 9)), at(100, 700, range(1, 5))]
    font = composite_font("Identity-H" if one_by_one else "Identity-V")
    assert lines_of(content, font=font, glyphs="春の海辺秋の山道") == ["春の海辺", "秋の山道"]


def test_glyph_numbers_are_not_passed_off_as_text():
    numbers = [ord(letter) - 29 for letter in "the harbour is closed for the winter"]
    assert read(at(50, 700, numbers), composite_font(to_unicode="")) == ("", True)


def test_a_right_guess_at_unmapped_letters_is_kept():
    text = "the harbour is closed for the winter"
    assert read(at(50, 700, list(map(ord, text))), composite_font(to_unicode="")) == (text, False)


def test_the_second_reading_keeps_to_the_page_and_to_its_time(monkeypatch):
    data = make_pdf(at(50, 700, "night ferry") + at(50, 900, "above"))
    reader = pdfminer_text.PdfminerReader(Source("made.pdf", data=data), None)
    assert compose(reader.runs(0, (0, 0, 600, 800))) == "night ferry"
    monkeypatch.setattr(pdfminer_text, "SECONDS_PER_PAGE", -1)
    assert reader.runs(0, (0, 0, 600, 800)) == []


place, size = st.integers(0, 200), st.integers(0, 60)


@given(st.lists(st.tuples(place, place, size, size, st.integers(0, 3), st.sampled_from([0, 30])), max_size=30))
def test_every_run_appears_once_whatever_the_layout(boxes):
    runs = [
        TextRun(f"[{number}{'.' * padding}]", x, y, x + width, y + height, turns)
        for number, (x, y, width, height, turns, padding) in enumerate(boxes)
    ]
    assert Counter(re.findall(r"\[\d+", compose(runs))) == Counter(f"[{n}" for n in range(len(runs)))


def test_a_ligature_that_no_engine_can_name_leaves_a_mark():
    font = HELVETICA.replace("/WinAnsiEncoding", "<</BaseEncoding/WinAnsiEncoding/Differences[1/made]>>")
    assert read(at(50, 700, "boats lie beside the \\001sh market"), font).text == "boats lie beside the \ufffdsh market"


def test_a_line_that_faces_a_gap_in_the_other_column_stays_in_its_own():
    content = column(50, LEFT[:2]) + column(50, LEFT[2:], 620)
    content += [*column(300, RIGHT[:2]), at(300, 655, RIGHT[2]), at(300, 620, RIGHT[3])]
    assert lines_of(content) == LEFT + RIGHT


def read_beside_latin(content, font):
    data = make_pdf(content + "BT /G 10 Tf 50 600 Td (night ferry) Tj ET", font, "春の海辺")
    data = data.replace(b"/F 5 0 R", b"/F 5 0 R/G" + HELVETICA.encode())
    return read_page(data)


ONE_BY_ONE = "".join(at(40 + 10 * code, 700, [code]) for code in range(1, 5))


def test_text_in_a_missing_font_is_read_beside_other_text():
    text, garbled = read_beside_latin(ONE_BY_ONE, composite_font())
    assert (text.split(), garbled) == (["春の海辺", "night", "ferry"], False)


def test_text_in_a_missing_font_is_reported_if_it_cannot_be_read(monkeypatch):
    monkeypatch.setattr(pdfminer_text, "SECONDS_PER_PAGE", -1)
    assert read_beside_latin(ONE_BY_ONE, composite_font()) == ("night ferry", True)


def test_a_lone_space_is_not_taken_for_lost_text(monkeypatch):
    monkeypatch.setattr(pdfminer_text, "SECONDS_PER_PAGE", -1)
    assert read_beside_latin(at(50, 700, " "), HELVETICA) == ("night ferry", False)


def test_the_mirrored_words_that_tesseract_lays_on_a_scan_are_in_logical_order():
    words = ["هر ", "روز ", "درس"]
    glyphs = sorted(set("".join(words)))
    codes = ["".join(f"{glyphs.index(letter) + 1:04x}" for letter in word) for word in words]
    content = "".join(f"-1 0 0 1 {x} 700 Tm <{own}> Tj " for x, own in zip((500, 478, 440), codes, strict=True))
    font = composite_font().replace("/Made", "/Helvetica")
    picture = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
    assert read(f"{picture} BT 3 Tr /F 10 Tf {content}ET", font, glyphs).text == "هر روز درس"


def test_a_hyphen_after_an_abbreviation_or_in_a_cell_is_kept():
    lines = [("Sample", "Treated with", "Days"), ("A", "some TNF-", "4"), ("", "alpha", ""), ("B", "a well-", "7")]
    lines += [("", "known drug", "")]
    content = "".join(
        at(55 + 100 * x, 700 - 14 * y, it) for y, row in enumerate(lines) for x, it in enumerate(row) if it
    )
    content += "".join(f"50 {y} m 350 {y} l S " for y in (711, 696, 668, 640))
    content += "".join(f"{x} 640 m {x} 711 l S " for x in (50, 150, 250, 350))
    assert read_record(make_pdf(content)).text.endswith("A\tsome TNF-alpha\t4\nB\ta well-known drug\t7")
