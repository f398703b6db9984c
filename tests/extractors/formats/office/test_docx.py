import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats.office.word.fields import link_target
from tests.extractors.formats.office.ooxml_files import paragraph, record_of, run, saved, word_file, xml


def field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{at}"/></w:r>' for at in ("begin", "separate", "end"))
    return f"{begin}{code}{separate}{result}{end}"


def code(text):
    return f"<w:r><w:instrText>{text}</w:instrText></w:r>"


def row(*texts, properties=""):
    return f"<w:tr>{properties}{''.join(f'<w:tc>{paragraph(text)}</w:tc>' for text in texts)}</w:tr>"


BOX = f"<w:txbxContent>{paragraph('Box')}</w:txbxContent>"
ALTERNATIVES = (
    f"<mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent>"
)
BODIES = [
    (f"<w:p>{run('An')}<w:r>{ALTERNATIVES}</w:r>{run('chor')}</w:p>", "Anchor\n\nBox"),
    (f"<w:sdt><w:sdtContent>{paragraph('Control')}</w:sdtContent></w:sdt>", "Control"),
    (f"<w:p><w:del>{run('a')}</w:del><w:moveFrom>{run('b')}</w:moveFrom><w:ins>{run('new')}</w:ins></w:p>", "new"),
    (f"<w:p>{field(code('IF') + field(code('PAGE'), run('7')), run('shown'))}</w:p>", "shown"),
    (f"<w:tbl>{row('', 'b')}{row('x', properties='<w:trPr><w:del/></w:trPr>')}{row('c', 'd')}</w:tbl>", "\tb\nc\td"),
    (
        "<w:p><m:oMath><m:f><m:num><m:r><m:t>a+1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath></w:p>",
        "(a+1)/2",
    ),
    ('<w:p><w:r><w:sym w:font="Symbol" w:char="F06D"/><w:noBreakHyphen/><w:t>g</w:t></w:r></w:p>', "μ-g"),
]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("body", "text"), BODIES)
def test_text_is_what_the_page_shows(body, text, strict):
    record = record_of(word_file(body, strict=strict), "a.docx")
    assert (record.status, record.text) == ("ok", text)


def test_sections_lists_and_margins():
    document = docx.Document()
    document.add_paragraph("Preface")
    document.add_heading("Method")
    document.add_paragraph("Mix", "List Number")
    document.add_comment(document.add_paragraph("Bake", "List Number").runs, "How long?", author="Ann")
    document.sections[0].header.paragraphs[0].text = "Top"
    document.sections[0].footer.paragraphs[0].text = "Bottom"
    record = record_of(saved(document), "a.docx")
    assert [(each.name, record.text[each.start : each.end]) for each in record.segments] == [
        (None, "Preface"),
        ("Method", "Method\n\n1. Mix\n2. Bake"),
        ("Comments", "Ann: How long?"),
        ("Header", "Top"),
        ("Footer", "Bottom"),
    ]


@pytest.mark.parametrize(("kind", "mark"), [("footnote", "[1]"), ("endnote", "[i]")])
def test_notes_carry_their_marks(kind, mark):
    body = f'<w:p>{run("Claim")}<w:r><w:{kind}Reference w:id="5"/></w:r></w:p>'
    notes = xml(f"w:{kind}s", f'<w:{kind} w:id="5">{paragraph("Proof")}</w:{kind}>')
    record = record_of(word_file(body, [(f"{kind}s", "notes.xml")], {"word/notes.xml": notes}), "a.docx")
    assert record.text == f"Claim{mark}\n\n{mark} Proof"


def test_links_come_from_relationships_and_fields():
    coded = field(code(' HYPERLINK "https://b.example/" \\l "top"'), run("two"))
    body = f'<w:p><w:hyperlink r:id="r0">{run("one")}</w:hyperlink>{coded}</w:p>'
    links = record_of(word_file(body, [("hyperlink", "https://a.example/")]), "a.docx").links
    assert [(each.url, each.text) for each in links] == [
        ("https://a.example/", "one"),
        ("https://b.example/#top", "two"),
    ]


def test_charts_give_their_data():
    body = '<w:p><a:graphicData uri="chart"><c:chart r:id="r0"/></a:graphicData></w:p>'
    chart = xml("c:chartSpace", "<c:strCache><c:pt><c:v>May</c:v></c:pt><c:pt><c:v>June</c:v></c:pt></c:strCache>")
    assert record_of(word_file(body, [("chart", "c.xml")], {"word/c.xml": chart}), "a.docx").text == "May\tJune"


@pytest.mark.parametrize(
    "unread", ['<w:altChunk r:id="gone"/>', f'<w:p><w:fldChar w:fldCharType="begin"/>{run("lost")}</w:p>']
)
def test_unread_content_makes_the_record_partial(unread):
    assert record_of(word_file(paragraph("Body") + unread), "a.docx").status == "partial"


WRAPPERS = [
    "<w:sdt>{}</w:sdt>",
    "<w:tbl><w:tr><w:tc>{}</w:tc></w:tr></w:tbl>",
    "<w:p><w:txbxContent>{}</w:txbxContent></w:p>",
]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(WRAPPERS), max_size=5), min_size=1, max_size=5))
def test_every_word_comes_once_and_in_order_however_it_is_nested(nestings):
    body = ""
    for number, wrappers in enumerate(nestings):
        content = paragraph(number)
        for wrapper in wrappers:
            content = wrapper.format(content)
        body += content
    assert record_of(word_file(body), "a.docx").text.split() == [str(number) for number in range(len(nestings))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<html><body><p>Café</p></body></html>".encode("utf-8-sig")),
        ("a.rtf", r"{\rtf1 Caf\'e9}"),
        ("a.txt", "Café".encode("utf-16")),
        ("a.mht", "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\nCaf=C3=A9"),
    ],
)
def test_imported_content_takes_its_place(name, content):
    body = paragraph("Before") + '<w:altChunk r:id="r0"/>' + paragraph("After")
    record = record_of(word_file(body, [("aFChunk", name)], {f"word/{name}": content}), "a.docx")
    assert (record.status, record.text) == ("ok", "Before\n\nCafé\n\nAfter")


@pytest.mark.parametrize(("description", "text"), [("A heron", "Body\n\nA heron"), (r"C:\heron.JPG", "Body")])
def test_alt_text_is_kept_unless_it_is_a_file_name(description, text):
    namespace = "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"
    body = f'<w:p>{run("Body")}<inline xmlns="{namespace}"><docPr descr="{description}"/></inline></w:p>'
    assert record_of(word_file(body), "a.docx").text == text


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    body = f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Half a wo')}</w:p><w:p>{run('rd')}</w:p>"
    assert record_of(word_file(body), "a.docx").text == "Half a word"


def test_equations_side_by_side_stay_apart():
    math = '<oMath xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math"><r><t>a=b</t></r></oMath>'
    assert record_of(word_file(f"<w:p>{math * 2}</w:p>"), "a.docx").text == "a=b a=b"


@pytest.mark.parametrize(
    ("arguments", "target"),
    [
        (r'\t "_blank" \n "http://a.test/"', "http://a.test/"),
        (r'\l "top" http://a.test/ \o "Tip" \* MERGEFORMAT', "http://a.test/#top"),
        (r'\l "top" \h', None),
    ],
)
def test_the_switches_of_a_link_come_in_any_order(arguments, target):
    assert link_target(f" HYPERLINK {arguments}") == target
