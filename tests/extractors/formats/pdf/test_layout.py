"""The layout interface, on pages that no PDF is behind."""

import pickle

import pytest
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.layout import label, segment
from mediacrawl_extractors.formats.pdf.page import Drawing, OcrText, Page, PageImage
from mediacrawl_extractors.formats.pdf.page.runs import Style, TextRun

A4 = (0, 0, 595, 842)
PROSE = "The ferry leaves the harbour at seven, and is back before dark."


def run(text, x, y, size=10):
    return TextRun(text, x, y, x + len(text) * size / 2, y + size, style=Style(size))


def labelled(*pages):
    layouts = [segment(page) for page in pages]
    label(layouts, [])
    return [layout.regions for layout in layouts]


def test_regions_are_labelled_with_the_other_pages_in_view():
    def page(number):
        return Page(number, A4, runs=[run("Harbour news", 50, 700), run("Sailings", 50, 600, 16), run(PROSE, 50, 570)])

    [alone], [first, _] = labelled(page(1)), labelled(page(1), page(2))
    assert [region.kind for region in alone] == ["paragraph", "heading", "paragraph"]
    assert [region.kind for region in first] == ["running", "heading", "paragraph"]


def test_a_picture_takes_its_caption_and_is_followed_by_its_text():
    image = PageImage((50, 400, 400, 600), ocr=OcrText([run(PROSE, 60, 500)], Drawing()))
    captioned = PageImage((50, 200, 400, 300))
    [[picture, text, figure]] = labelled(
        Page(1, A4, runs=[run("Figure 1: The quay", 50, 180)], images=[image, captioned])
    )
    assert (picture.box, picture.caption, text.text) == (image.box, None, PROSE)
    assert (figure.box, figure.caption.text) == (captioned.box, "Figure 1: The quay")


def test_a_page_can_be_stored_and_is_not_changed_by_its_layout():
    page = Page(1, A4, runs=[run("∑", 50, 500, 14), run("n", 52, 515, 7), run("flat", 50, 300, 0)])
    stored = pickle.dumps(page)
    assert [region.text for region in segment(page).regions] == ["∑ⁿ", "flat"]
    assert page == pickle.loads(stored)


def math(text, x, y, font="CMMI10", size=10):
    return replace(run(text, x, y, size), style=Style(size, font))


def test_a_matrix_and_a_fraction_on_its_own_are_put_in_order():
    entries = [math(text, x, y) for text, x, y in zip("abcd", (120, 136) * 2, (506, 506, 494, 494), strict=True)]
    matrix = [math("A =", 95, 500), math("(", 114, 502.5, "CMEX10"), *entries, math(")", 142, 502.5, "CMEX10")]
    fraction = [math("p", 100, 407), math("q", 100, 393)]
    layout = segment(Page(1, A4, runs=matrix + fraction, drawing=Drawing([(100, 404.3, 105, 404.7)])))
    assert [region.text for region in layout.regions] == ["A = (a, b; c, d)", "p/q"]
    assert layout.regions[0].latex == r"A=\left(\begin{matrix} a & b \\ c & d \end{matrix}\right)"
    assert not layout.has_scrambled_formula


def test_a_formula_that_is_left_in_pieces_is_noticed():
    runs = [math("y = a +", 100, 500), math("n", 138, 508), math("k", 138, 492), math("+ b", 146, 500)]
    assert segment(Page(1, A4, runs=runs)).has_scrambled_formula


@pytest.mark.parametrize("empty", [0, 3])
def test_a_table_goes_on_though_an_outer_column_is_empty_on_the_next_page(empty):
    def page(number, top, columns):
        runs = [run(f"Boat{row}{at}", 55 + at * 100, top - 15 - row * 20) for row in range(4) for at in columns]
        rules = [(50, y, 450, y) for y in range(top - 80, top + 1, 20)]
        return Page(
            number, A4, runs=runs, drawing=Drawing(rules + [(x, top - 80, x, top) for x in range(50, 451, 100)])
        )

    filled = [at for at in range(4) if at != empty]
    _, [rest] = labelled(page(1, 160, range(4)), page(2, 780, filled))
    assert (rest.continues, [cell.column for cell in rest.rows[-1]]) == (True, filled)
