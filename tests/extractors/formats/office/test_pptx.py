import io
import zipfile

import pytest

from tests.extractors.formats.office.ooxml_files import BASE, NAMESPACES, record_of, relationships

MAIN_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"


def part(tag, content, attributes=""):
    return f'<{tag} {NAMESPACES} xmlns:p="{BASE}/presentationml/2006/main" {attributes}>{content}</{tag}>'


def words(text):
    return f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>"


def shape(text, role=None):
    placeholder = f'<p:ph type="{role}"/>' if role else ""
    return f"<p:sp><p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr><p:txBody>{words(text)}</p:txBody></p:sp>"


def page(*shapes, attributes=""):
    return part("p:sld", f"<p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld>", attributes)


def deck(slides, related=(), parts=None, order=None):
    ids = "".join(f'<p:sldId r:id="r{at}"/>' for at in order or range(len(slides)))
    files = {
        "[Content_Types].xml": f'<Types><Override PartName="/ppt/presentation.xml" ContentType="{MAIN_TYPE}"/></Types>',
        "_rels/.rels": relationships(("officeDocument", "ppt/presentation.xml"), ("core-properties", "core.xml")),
        "core.xml": "<core/>",
        "ppt/presentation.xml": part("p:presentation", f"<p:sldIdLst>{ids}</p:sldIdLst>"),
        "ppt/_rels/presentation.xml.rels": relationships(*(("slide", f"s{at}.xml") for at in range(len(slides)))),
    }
    for at, slide in enumerate(slides):
        files |= {f"ppt/s{at}.xml": slide, f"ppt/_rels/s{at}.xml.rels": relationships(*related)}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in (files | (parts or {})).items():
            archive.writestr(name, text)
    return record_of(buffer.getvalue(), "deck.pptx")


def test_slides_come_in_shown_order_with_the_title_first():
    record = deck([page(shape("Later")), page(shape("Body"), shape("Heading", "title"))], order=[1, 0])
    assert (record.status, record.title, record.document.pages) == ("ok", None, 2)
    assert [(each.number, each.name, record.text[each.start : each.end]) for each in record.segments] == [
        (1, "Heading", "Heading\n\nBody"),
        (2, None, "Later"),
    ]


def test_groups_and_tables():
    cells = "".join(f"<a:tc><a:txBody>{cell}</a:txBody></a:tc>" for cell in (words("a") + words("b"), "", words("c")))
    table = f"<p:graphicFrame><a:tbl><a:tr>{cells}</a:tr></a:tbl></p:graphicFrame>"
    assert deck([page(f"<p:grpSp><p:grpSp>{shape('Deep')}</p:grpSp></p:grpSp>", table)]).text == "Deep\n\na b\t\tc"


def test_notes_comments_footer_and_links():
    linked = '<p:sp><a:p><a:r><a:rPr><a:hlinkClick r:id="r2"/></a:rPr><a:t>Site</a:t></a:r></a:p></p:sp>'
    record = deck(
        [page(shape("Footer", "ftr"), shape("1", "sldNum"), linked)],
        [("notesSlide", "notes.xml"), ("comments", "comments.xml"), ("hyperlink", "https://example.org/")],
        {
            "ppt/notes.xml": page(shape("Say this", "body"), shape("1", "sldNum")),
            "ppt/comments.xml": part("p:cmLst", "<p:cm><p:text>Check it</p:text></p:cm>"),
        },
    )
    assert record.text == "Site\n\nFooter\n\nSay this\n\nCheck it"
    assert [(link.url, link.text) for link in record.links] == [("https://example.org/", "Site")]


@pytest.mark.parametrize(("attributes", "text"), [("", "A\n\nLayout\n\nMaster\n\nB"), ('showMasterSp="0"', "A\n\nB")])
def test_fixed_text_of_templates_is_given_once_and_prompts_never(attributes, text):
    templates = {
        "ppt/layout.xml": page(shape("Click to edit", "title"), shape("Layout")),
        "ppt/_rels/layout.xml.rels": relationships(("slideMaster", "master.xml")),
        "ppt/master.xml": page(shape("Second level", "body"), shape("Master")),
    }
    slides = [page(shape(letter), attributes=attributes) for letter in "AB"]
    assert deck(slides, [("slideLayout", "layout.xml")], templates).text == text


@pytest.mark.parametrize(("stored", "title"), [("PowerPoint Presentation", None), ("Folie 1", None), ("Q1", "Q1")])
def test_a_stock_title_stays_in_raw(stored, title):
    record = deck([page(shape("A"))], parts={"core.xml": f"<core><title>{stored}</title></core>"})
    assert (record.title, record.raw["core"]["title"]) == (title, stored)


def test_a_damaged_slide_leaves_the_others():
    record = deck(["<broken", page(shape("Whole"))])
    assert (record.status, record.text, len(record.segments)) == ("partial", "Whole", 2)


def test_smart_art_is_read_as_its_outline():
    names = ["Mate", "Cook", "Captain", "Deckhand"]
    points = "".join(f'<pt modelId="{name}"><t>{words(name)}</t></pt>' for name in names)
    links = [("root", "Captain", 0), ("Captain", "Mate", 1), ("Captain", "Cook", 0), ("Cook", "Deckhand", 0)]
    joins = "".join(f'<cxn srcId="{above}" destId="{below}" srcOrd="{at}"/>' for above, below, at in links)
    model = part("dataModel", f'<ptLst>{points}<pt modelId="root" type="doc"/></ptLst><cxnLst>{joins}</cxnLst>')
    slide = page('<p:graphicFrame><relIds r:dm="r0"/></p:graphicFrame>')
    record = deck([slide], [("diagramData", "d.xml")], {"ppt/d.xml": model})
    assert (record.text.split(), [block.level for block in record.blocks]) == (
        ["Captain", "Cook", "Deckhand", "Mate"],
        [1, 2, 3, 2],
    )


def test_a_link_over_several_runs_has_all_their_words():
    runs = "".join(f'<a:r><a:rPr><a:hlinkClick r:id="r0"/></a:rPr><a:t>{each}</a:t></a:r>' for each in ("the ", "tide"))
    slide = page(f"<p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>")
    record = deck([slide], [("hyperlink", "https://a.example/")])
    assert [link.text for link in record.links] == ["the tide"]


def test_text_under_a_merged_cell_is_hidden():
    def row(first, second, covered=""):
        return f"<a:tr><a:tc>{words(first)}</a:tc><a:tc {covered}>{words(second)}</a:tc></a:tr>"

    rows = row("Port", "Cod") + row("Closed", "12", 'hMerge="1"')
    record = deck([page(f"<p:graphicFrame><a:tbl>{rows}</a:tbl></p:graphicFrame>")])
    assert (record.text, record.hidden) == ("Port\tCod\nClosed", "12")
