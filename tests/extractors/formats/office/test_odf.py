import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.zipped_files import records_of, zipped

ODF = "application/vnd.oasis.opendocument."
PREFIXES = {name: name for name in ("office", "text", "table", "style", "presentation", "meta", "manifest")}
NAMESPACES = 'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/" ' + " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (PREFIXES | {"draw": "drawing", "svg": "svg-compatible"}).items()
)


def xml(content):
    return f"<office:document {NAMESPACES}>{content}</office:document>"


def content(kind, body):
    return xml(f"<office:body><office:{kind}>{body}</office:{kind}></office:body>")


def read(kind, body, parts=None):
    return records_of(zipped(ODF + kind, {"content.xml": content(kind, body), **(parts or {})}))


def p(text):
    return f"<text:p>{text}</text:p>"


def cell(text, repeat=1, extra=""):
    return f'<table:table-cell table:number-columns-repeated="{repeat}">{extra}{text and p(text)}</table:table-cell>'


def row(cells, repeat=1):
    return f'<table:table-row table:number-rows-repeated="{repeat}">{cells}</table:table-row>'


def table(rows, name="Data"):
    return f'<table:table table:name="{name}">{rows}</table:table>'


def box(text, role="outline"):
    return f'<draw:frame presentation:class="{role}"><draw:text-box>{p(text)}</draw:text-box></draw:frame>'


COMMENT = f"<office:annotation><dc:creator>Ann</dc:creator><dc:date>2020-01-01</dc:date>{p('Why?')}</office:annotation>"
NOTE = (
    f"<text:note><text:note-citation>1</text:note-citation><text:note-body>{p('Source')}</text:note-body></text:note>"
)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (p('a<text:s text:c="2"/>b<text:tab/>c<text:line-break/><text:span>d</text:span>e'), "a  b\tc\nde"),
        (p("<draw:frame><draw:image/><svg:desc>A heron</svg:desc></draw:frame>"), "A heron"),
        (p(f"Claim{NOTE}."), "Claim[1].\n\n[1] Source"),
        (p(f"Odd{COMMENT} word"), "Odd word\n\nAnn: Why?"),
        (p(f"Be{box('Boxed')}fore"), "Before\n\nBoxed"),
        (f"<text:tracked-changes>{p('Gone')}</text:tracked-changes>{p('Kept')}", "Kept"),
        (table(row(cell("a") + cell("") + cell("b")) + row(cell("") + cell("c"))), "a\t\tb\n\tc"),
    ],
)
def test_text_is_laid_out_as_it_reads(body, text):
    [record] = read("text", body)
    assert (record.status, record.text) == ("ok", text)


def test_properties_sections_lists_links_and_footers():
    styles = (
        '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="a" '
        f'style:num-suffix=")"/></text:list-style><style:master-page><style:footer>{p("Foot")}</style:footer>'
        "</style:master-page>"
    )
    meta = "<office:meta><dc:title>Plan</dc:title><meta:initial-creator>Ann</meta:initial-creator></office:meta>"
    item = "<text:list-item>" + p('<text:a xlink:href="https://example.org/">go</text:a>') + "</text:list-item>"
    body = f'<text:h>Steps</text:h><text:list text:style-name="L">{item * 2}</text:list>'
    [record] = read("text", body, {"styles.xml": xml(styles), "meta.xml": xml(meta)})
    assert (record.title, record.authors, record.text) == ("Plan", ["Ann"], "Steps\n\na) go\nb) go\n\nFoot")
    assert [segment.name for segment in record.segments] == ["Steps", "Footer"]
    assert [(link.url, link.text) for link in record.links] == [("https://example.org/", "go")]


def test_charts_are_text_and_embedded_documents_are_children():
    frames = "".join(f'<draw:frame><draw:object xlink:href="./{name}"/></draw:frame>' for name in "AB")
    entry = f'<manifest:file-entry manifest:full-path="B/" manifest:media-type="{ODF}spreadsheet"/>'
    parts = {
        "META-INF/manifest.xml": xml(entry),
        "A/content.xml": content("chart", p("Sales")),
        "B/content.xml": content("spreadsheet", table(row(cell("7")))),
    }
    parent, child = read("text", p(frames), parts)
    assert (parent.text, child.kind, child.text) == ("Sales", "spreadsheet", "Data\n\n7")


def test_sheets_skip_empty_repeats_and_place_comments():
    rows = row(cell("", 16384), 1_000_000) + row(cell("") + cell("5%", extra=COMMENT) + cell("", 16000))
    [record] = read("spreadsheet", table(rows) + table(row('<table:table-cell office:value="3"/>'), "Next"))
    assert record.text == "Data\n\n5%\n\nB1000001: Ann: Why?\n\nNext\n\n3"
    assert [(each.kind, each.number, each.name) for each in record.segments] == [
        ("sheet", 1, "Data"),
        ("sheet", 2, "Next"),
    ]


def test_endless_repeats_are_partial():
    [record] = read("spreadsheet", table(row(cell("x", 10**9), 10**9)))
    assert (record.status, record.error.code, record.text) == ("partial", "too_large", "Data\n\nx")


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["", "a", "b"]), st.integers(1, 4)), max_size=6), st.integers(1, 3))
def test_repeats_read_as_if_written_out(cells, times):
    short = row("".join(cell(*each) for each in cells), times)
    long = row("".join(cell(text) * count for text, count in cells)) * times
    assert read("spreadsheet", table(short))[0].text == read("spreadsheet", table(long))[0].text


def test_slides_have_their_title_first_and_their_notes():
    notes = f"<presentation:notes>{box('Smile')}{box('N', 'page-number')}</presentation:notes>"
    slide = f"<draw:page>{box('Point')}{box('Aims', 'title')}{notes}"
    [record] = read("presentation", slide + "</draw:page><draw:page/>")
    assert (record.text, record.document.pages) == ("Aims\n\nPoint\n\nSmile", 2)
    assert [(each.kind, each.name) for each in record.segments] == [("slide", "Aims"), ("slide", None)]


def test_a_password_is_encrypted():
    manifest = xml("<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>")
    assert read("text", "", {"META-INF/manifest.xml": manifest})[0].status == "encrypted"


def test_a_part_that_expands_too_far_is_refused():
    assert (
        records_of(zipped(ODF + "text", {"content.xml": content("text", " " * 9000)}), max_size=2000)[0].error.code
        == "too_large"
    )


def test_a_chart_on_its_own_gives_its_title_and_data():
    [record] = read("chart", p("Rents") + table(row(cell("May") + cell("7")) + row(cell("June") + cell("9"))))
    assert record.text == "Rents\n\nMay\t7\nJune\t9"


def test_a_heading_may_count_anew():
    style = '<text:outline-style><text:outline-level-style text:level="1" style:num-format="A"/></text:outline-style>'
    headings = "".join(f'<text:h text:restart-numbering="{each}">x</text:h>' for each in ("false", "false", "true"))
    [record] = read("text", headings, {"styles.xml": xml(style)})
    assert [block.marker for block in record.blocks] == ["A", "B", "A"]


def test_the_manifest_tells_the_type_of_a_file_without_mimetype():
    entry = f'<manifest:file-entry manifest:media-type="{ODF}text" manifest:full-path="/"/>'
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("content.xml", content("text", p("Tides")))
        archive.writestr("META-INF/manifest.xml", xml(entry))
    assert [(record.mime, record.text) for record in records_of(data.getvalue())] == [(ODF + "text", "Tides")]


def test_an_entry_without_a_number_stays_in_the_item_around_it():
    inner = f"<text:list><text:list-header>{p('b')}</text:list-header></text:list>"
    (record,) = read("text", f"<text:list><text:list-item>{p('a')}{inner}</text:list-item></text:list>")
    assert [(block.kind, block.level) for block in record.blocks] == [("item", 1), ("paragraph", 1)]


def test_labels_follow_their_pattern_and_a_heading_may_have_none():
    extension = 'xmlns:x="urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0"'
    settings = 'style:num-format="1"', 'style:num-format="a" x:num-list-format="%1%(%2%)"', 'style:num-suffix="Note:"'
    levels = "".join(f'<text:outline-level-style text:level="{at}" {each}/>' for at, each in enumerate(settings, 1))
    styles = f"<text:outline-style {extension}>{levels}</text:outline-style>"
    styles += '<style:style style:family="paragraph" style:name="Bare" style:list-style-name=""/>'
    body = '<text:h text:style-name="Bare">Ab\xadstract</text:h>'
    body += "".join(f'<text:h text:outline-level="{level}">x</text:h>' for level in (1, 2, 3))
    assert read("text", body, {"styles.xml": xml(styles)})[0].text == "Abstract\n\n1 x\n\n1(a) x\n\nNote: x"


def number(value, text):
    return f'<table:table-cell office:value="{value}">{p(text)}</table:table-cell>'


def test_a_number_keeps_the_sign_or_the_value_that_its_format_leaves_out():
    [record] = read("spreadsheet", table(row(number(-5, "$5.00") + number(-5, "(5)") + number(7, ""))))
    assert (record.text, record.hidden) == ("Data\n\n-$5.00\t(5)", "C1: 7")


def test_a_chart_shows_days_on_a_date_axis():
    names = 'xmlns="urn:oasis:names:tc:opendocument:xmlns:chart:1.0" xmlns:o="http://openoffice.org/2010/chart"'
    [record] = read("chart", f'<axis {names} o:axis-type="date"/>' + table(row(number(45292, 45292) + number(4, 4))))
    assert record.text == "2024-01-01\t4"
