"""The layout interface, on pages that no PDF is behind."""

import pickle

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
