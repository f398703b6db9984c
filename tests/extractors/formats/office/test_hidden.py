"""Words that are hidden, white or off their slide."""

import pytest

from tests.extractors.formats.office import test_odf
from tests.extractors.formats.office import test_odf as odf
from tests.extractors.formats.office import test_pptx as pptx
from tests.extractors.formats.office.ooxml_files import (
    record_of,
    run,
    xml,
)
from tests.extractors.formats.office.shown_files import docx, fixture, rtf
from tests.extractors.formats.office.test_office_blocks import formatted
from tests.extractors.formats.office.word_files import doc_file, integers


def test_what_opendocument_hides():
    field = '<text:hidden-text text:is-hidden="true" text:string-value="not"/>'
    section = f'<text:section text:display="none">{odf.p("Draft")}</text:section>'
    [record] = odf.read("text", odf.p(f"It is {field}due") + section)
    assert (record.text, record.hidden) == ("It is due", "not\nDraft")


def test_a_hidden_shape_on_a_slide():
    hidden = pptx.shape("Answer").replace("<p:nvPr>", '<p:cNvPr hidden="1"/><p:nvPr>')
    record = pptx.deck([pptx.page(pptx.shape("Question"), hidden)])
    assert (record.text, record.hidden) == ("Question", "Answer")


SHADE = '<w:shd w:val="clear" w:fill="000080"/>'


@pytest.mark.parametrize(
    ("around", "own", "hidden"),
    [
        ("<w:p>{}</w:p>", "", "not"),
        ("<w:p>{}</w:p>", '<w:shd w:val="clear" w:fill="auto"/>', "not"),
        ("<w:p>{}</w:p>", '<w:highlight w:val="red"/>', None),
        (f"<w:p><w:pPr>{SHADE}</w:pPr>{{}}</w:p>", "", None),
        ('<w:p><w:pPr><w:pStyle w:val="Band"/></w:pPr>{}</w:p>', "", None),
        ("<w:tbl><w:tr><w:tc><w:p>{}</w:p></w:tc></w:tr></w:tbl>", "", None),
        ("<w:p><w:pict/></w:p><w:p>{}</w:p>", "", None),
    ],
)
def test_white_words_are_hidden_only_on_bare_paper(around, own, hidden):
    words = run("Due ") + formatted("not", f'<w:color w:val="FFFFFF"/>{own}')
    record = docx(around.format(words), styles=f'<w:style w:styleId="Band"><w:pPr>{SHADE}</w:pPr></w:style>')
    assert (record.text, record.hidden) == ("Due" if hidden else "Due not", hidden)


@pytest.mark.parametrize(
    ("x", "y", "body", "more", "is_hidden"),
    [
        (900, 0, "", "", True),
        (0, 700, "", "", True),
        (-50, 0, "", "", False),
        (0, -200, "", "", False),
        (-200, 0, 'wrap="none"', "", False),
        (900, 0, "", "<p:animMotion/>", False),
    ],
)
def test_a_text_box_is_hidden_only_if_it_stays_off_the_slide(x, y, body, more, is_hidden):
    frame = f'<p:spPr><a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="100" cy="100"/></a:xfrm></p:spPr>'
    box = pptx.shape("Spare").replace("<p:txBody>", f"{frame}<p:txBody><a:bodyPr {body}/>")
    main = pptx.part("p:presentation", '<p:sldIdLst><p:sldId r:id="r0"/></p:sldIdLst><p:sldSz cx="800" cy="600"/>')
    record = pptx.deck([pptx.page(box, more)], parts={"ppt/presentation.xml": main})
    assert (record.text, record.hidden) == ((None, "Spare") if is_hidden else ("Spare", None))


@pytest.mark.parametrize("name", ["white.fodt", "white.docx", "white.doc", "white.rtf"])
def test_white_words_are_hidden_in_every_format(name):
    record = fixture(name)
    assert (record.text, record.hidden) == ("Terms\n\nRent is due today\n\nCell", "not")


@pytest.mark.parametrize("backdrop", [r"{\*\background}", r"{\shp}", r"\posx10", r"{\*\generator Riched20}"])
def test_white_words_in_rtf_may_lie_on_something(backdrop):
    assert rtf(rf"{{\colortbl;\red255\green255\blue255;}}{backdrop}\cf1 Title").text == "Title"


@pytest.mark.parametrize("name", ["aside.fodp", "aside.ppt"])
def test_a_deck_has_its_check_box_and_hides_what_lies_off_the_slide(name):
    record = fixture(name)
    assert (record.status, record.text, record.hidden) == ("ok", "Edge\n\n☒ Agreed", "Spare")


@pytest.mark.parametrize("is_used", [True, False])
def test_a_header_that_no_page_shows_is_hidden(is_used):
    section = '<w:headerReference w:type="first" r:id="r0"/>' + "<w:titlePg/>" * is_used
    parts = {"word/header1.xml": xml("w:hdr", "<w:p><w:r><w:t>Draft</w:t></w:r></w:p>")}
    pages = '<style:master-page style:name="Standard"/><style:master-page style:name="First"><style:header>'
    styles = f"{pages}<text:p>Draft</text:p></style:header></style:master-page>"
    styles += '<style:style style:name="Cover" style:master-page-name="First"/>' * is_used
    # Its first header after the separators is that of even pages.
    streams = {11: integers(*[0] * 7, 6), 31: bytes([is_used, 0])}
    for record in (
        docx(f"<w:sectPr>{section}</w:sectPr>", [("header", "header1.xml")], parts),
        rtf(r"\titlepg" * is_used + r"{\headerf Draft}"),
        record_of(doc_file(body=["\r"], headers=["Draft\r"], parts=streams), "a.doc"),
        test_odf.read("text", "", {"styles.xml": test_odf.xml(styles)})[0],
    ):
        assert (record.text, record.hidden) == (("Draft", None) if is_used else (None, "Draft"))
