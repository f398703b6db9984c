"""The structure of Office documents, and the ways in which flat text would change their meaning."""

import gzip
import struct
from pathlib import Path

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from mediacrawl_extractors.blocks import Element
from mediacrawl_extractors.formats.office.arrangement import arranged
from mediacrawl_extractors.formats.office.ole.writer import compound_file
from mediacrawl_extractors.formats.office.pictures import figure
from mediacrawl_extractors.formats.office.reading_order import Box, Placed, in_reading_order
from mediacrawl_extractors.formats.office.tables import Chart
from scripts.benchmarks.seeded_documents import outline_of
from tests.extractors.formats.office.ooxml_files import (
    BASE,
    paragraph,
    record_of,
    relationships,
    run,
    saved,
    word_file,
    xml,
)
from tests.extractors.formats.office.test_pptx import deck, page, part, shape, words
from tests.extractors.formats.office.test_xlsx import sheet_record
from tests.extractors.formats.office.word_files import records_of

FIXTURES = Path(__file__).parent / "fixtures" / "libreoffice"


def saved_by_libreoffice(name, **options):
    return records_of(gzip.decompress((FIXTURES / f"{name}.gz").read_bytes()), name, **options)


def outline(body, related=(), parts=None):
    return outline_of(record_of(word_file(body, related, parts), "a.docx"))


def styled(text, style):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{run(text)}</w:p>'


def formatted(text, setting):
    return f"<w:r><w:rPr>{setting}</w:rPr><w:t>{text}</w:t></w:r>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell if '<' in cell else paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("*.gz")))
def test_every_format_gives_the_blocks_that_went_in(name):
    wanted = (FIXTURES / name).with_suffix(".txt").read_text("utf-8").split("\n\n")
    if name == "deck.ppt":
        # LibreOffice saves no alt text in it.
        wanted = [line for line in wanted if not line.startswith("figure")]
    [record] = saved_by_libreoffice(name)
    assert (record.status, outline_of(record)) == ("ok", wanted)


@pytest.mark.parametrize("name", ["text.docx", "text.doc", "text.rtf", "text.odt", "deck.pptx", "deck.ppt", "deck.odp"])
def test_a_figure_becomes_a_child_at_its_own_size(name):
    record, picture = saved_by_libreoffice(name, figures=True)
    [figure] = [block for block in record.blocks if block.kind == "figure"]
    assert (picture.image.width, picture.image.height) == (24, 16)
    assert picture.description == (record.text[figure.start : figure.end] or None)


UP, COURIER = '<w:vertAlign w:val="superscript"/>', '<w:rFonts w:ascii="Courier New"/>'
PROSE = "The board met in the old customs house."


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("10") + formatted("-", UP) + formatted("4", UP + COURIER), "10⁻⁴"),
        (run("1998") + formatted("2", '<w:position w:val="8"/>'), "1998²"),
        (run("1") + formatted("st", UP), "1st"),
        (formatted("Small print", UP), "Small print"),
        (run("5") + formatted("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5μg"),
        (run("2") + '<w:fldSimple w:instr="EQ \\f(1,n+1)"/>', "2 1/(n+1)"),
        ('<w:fldSimple w:instr="EQ \\* jc2 \\o\\ad(\\s\\up 9(とう),東)"/>', "東(とう)"),
    ],
)
def test_neighbours_do_not_run_together(runs, text):
    assert outline(f"<w:p>{runs}</w:p>") == [f"paragraph: {text}"]


def test_a_fixed_width_font_is_code_unless_the_whole_document_has_it():
    typed = f"<w:p>{formatted('a = 1', COURIER)}</w:p><w:p/><w:p>{formatted('b = 2', COURIER)}</w:p>"
    assert outline(paragraph(PROSE) + typed) == [f"paragraph: {PROSE}", "code: a = 1\n\nb = 2"]
    assert outline(typed) == ["paragraph: a = 1", "paragraph: b = 2"]


def test_list_styles_nest_and_an_empty_item_takes_its_number():
    document = docx.Document()
    for text, style in (("a", "Number"), ("", "Number"), ("b", "Number"), ("c", "Bullet 2")):
        document.add_paragraph(text, f"List {style}")
    assert outline_of(record_of(saved(document), "a.docx")) == ["item 1 1.: a", "item 1 3.: b", "item 2: c"]


@pytest.mark.parametrize("is_above", [False, True])
def test_each_caption_goes_to_its_own_table(is_above):
    pairs = ((styled(f"Costs {at}", "Caption"), table("ab", f"c{at}")) for at in (1, 2))
    record = record_of(word_file("".join("".join(pair[:: 1 if is_above else -1]) for pair in pairs)), "a.docx")
    assert [(each.name, each.rows[1][1]) for each in record.tables()] == [("Costs 1", "1"), ("Costs 2", "2")]


def test_a_row_that_starts_late_keeps_its_columns():
    late = table("abc", "de").replace(
        "<w:tr><w:tc>" + paragraph("d"), '<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr><w:tc>' + paragraph("d")
    )
    assert outline(late) == ["table 1 []: a\tb\tc\n\td\te"]


def test_rtf_cells_are_placed_by_their_edges():
    rows = [(0, (1000, 2000, 3000), "abc"), (1010, (2000, 3000), "de"), (0, (1990, 3000), "fg")]
    content = "".join(
        rf"\trowd\trleft{left}"
        + "".join(rf"\cellx{edge}" for edge in edges)
        + "".join(rf"\intbl {text}\cell" for text in texts)
        + r"\row"
        for left, edges, texts in rows
    )
    record = record_of(rf"{{\rtf1{content}}}".encode(), "a.rtf")
    assert outline_of(record) == ["table 1 [[2, 0, 1, 2]]: a\tb\tc\n\td\te\nf\t\tg"]


def test_a_table_that_only_frames_others_gives_what_it_holds():
    framed = table([styled("Costs", "Heading2"), table("ab", "12")])
    assert outline(framed) == ["heading 2: Costs", "table 1 []: a\tb\n1\t2"]


def equation(version, *records):
    header = b"\3\1\1\3\x0a" if version == 3 else b"\5\1\0\6\x09DSMT6\0\1"
    return compound_file({"Equation Native": struct.pack("<H26x", 28) + header + b"".join(records)})


@pytest.mark.parametrize(
    ("content", "status", "text"),
    [
        (equation(3, b"\1\3\x0e\0\0", b"\1\2\x881\0\0", b"\1\2\x888\0\0", b"\0\0\0"), "ok", "Add 1/8"),
        (equation(5, b"\1\0\2\0\x83x\0", b"\3\0\x1c\0\0\x0b\1\1", b"\1\0\2\0\x882\0\0", b"\0\0\0"), "ok", "Add x²"),
        (equation(3, b"\1\3\x7f\0\0"), "partial", "Add"),
    ],
    ids=["Equation Editor", "MathType", "unknown"],
)
def test_an_equation_object_takes_its_place(content, status, text):
    body = f'<w:p>{run("Add ")}<w:object><OLEObject r:id="r0"/></w:object></w:p>'
    data = word_file(body, [("oleObject", "embeddings/1.bin")], {"word/embeddings/1.bin": content})
    assert [(record.status, record.text) for record in records_of(data, "a.docx")] == [(status, text)]


@pytest.mark.parametrize(
    "lost",
    [
        '<w:sectPr><w:headerReference r:id="r7"/></w:sectPr>',
        '<w:p><w:r><w:footnoteReference w:id="2"/></w:r></w:p>',
        '<w:p><w:r><w:commentReference w:id="2"/></w:r></w:p>',
        '<w:p><a:graphicData uri="chart"><c:chart r:id="r7"/></a:graphicData></w:p>',
    ],
)
def test_a_word_file_that_has_lost_one_relationship_is_partial(lost):
    assert record_of(word_file(paragraph("Body") + lost, [("theme", "t.xml")]), "a.docx").status == "partial"


def test_comments_that_no_sheet_refers_to_make_the_record_partial():
    assert sheet_record("<row><c><v>7</v></c></row>", parts={"xl/comments1.xml": "<comments/>"}).status == "partial"


def test_a_large_picture_that_is_lost_makes_the_record_partial():
    picture = '<imagedata xmlns="urn:schemas-microsoft-com:vml" r:id="r0"/>'
    for width, target, status in ((400, "media/a.png", "partial"), (40, "media/a.png", "ok"), (400, "NULL", "ok")):
        body = f'<w:p>{run("Body")}<w:pict style="width:{width}pt">{picture}</w:pict></w:p>'
        assert record_of(word_file(body, [("image", target)]), "a.docx").status == status


def test_notes_are_found_when_nothing_refers_to_them():
    notes = xml("w:footnotes", f'<w:footnote w:id="2">{paragraph("Proof")}</w:footnote>')
    body = '<w:p><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    assert outline(body, parts={"word/footnotes.xml": notes}) == ["paragraph: [1]", "note [1]: Proof"]
    orphan = {
        "ppt/notesSlides/n.xml": page(shape("Say this", "body")),
        "ppt/notesSlides/_rels/n.xml.rels": relationships(("slide", "../s0.xml")),
    }
    assert deck([page(shape("A"))], parts=orphan).text == "A\n\nSay this"


def test_a_placeholder_has_the_place_and_the_bullets_of_its_layout():
    def placeholder(index, top=None, text=""):
        frame = f'<a:xfrm><a:off x="0" y="{top}"/><a:ext cx="9" cy="9"/></a:xfrm>' if top else ""
        names = f'<p:nvSpPr><p:nvPr><p:ph idx="{index}"/></p:nvPr></p:nvSpPr>'
        return f"<p:sp>{names}<p:spPr>{frame}</p:spPr><p:txBody>{words(text)}</p:txBody></p:sp>"

    numbered = '<p:bodyStyle><a:lvl1pPr><a:buAutoNum type="romanUcParenR"/></a:lvl1pPr></p:bodyStyle>'
    templates = {
        "ppt/layout.xml": page(placeholder(1, 90), placeholder(2, 10)),
        "ppt/_rels/layout.xml.rels": relationships(("slideMaster", "master.xml")),
        "ppt/master.xml": part("p:sldMaster", f"<p:txStyles>{numbered}</p:txStyles>"),
    }
    slide = page(placeholder(1, text="Low"), placeholder(2, text="High"))
    assert outline_of(deck([slide], [("slideLayout", "layout.xml")], templates)) == [
        "item 1 I): High",
        "item 1 I): Low",
    ]


LONG = "a few words about it"
LAYOUTS = {
    "columns between a lead and a foot": [
        ("Lead", 0, 0, 20), ("Pro", 0, 3, 9), (LONG, 0, 6, 9),
        ("Con", 11, 3, 9), (LONG + "!", 11, 6, 9), ("Foot", 0, 9, 20),
    ],
    "labels beside their texts": [("One", 0, 0, 3), (LONG, 9, 0, 9), ("Two", 0, 3, 3), (LONG + "!", 9, 3, 9)],
    "right to left": [("ימין", 11, 0, 9), ("שמאל", 0, 0, 9)],
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
@given(st.data())
def test_the_order_of_drawing_does_not_change_the_order_of_reading(layout, data):
    shapes = [
        Placed(Box(x, y, x + width, y + 2), [Element("paragraph", text)]) for text, x, y, width in LAYOUTS[layout]
    ]
    assert in_reading_order(data.draw(st.permutations(shapes))) == [parts[0] for _, parts in shapes]


def test_a_sheet_has_its_header_under_a_title_and_its_links_in_place():
    workbook = openpyxl.Workbook()
    area = CellRichText("m", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    for row in (["Plots"], [], ["Name", area, "Rent"], ["North", 4, 9]):
        workbook.active.append(row)
    workbook.active["A4"].hyperlink = "https://a.example/"
    rows = "Name\tm²\tRent\nNorth<https://a.example/>\t4\t9"
    assert outline_of(record_of(saved(workbook), "a.xlsx")) == [
        "heading 1: Sheet",
        "caption: Plots",
        f"table 1 []: {rows}",
    ]


def test_a_long_gap_keeps_a_cell_under_its_heading():
    workbook = openpyxl.Workbook()
    workbook.active.append([f"Day {number}" for number in range(400)])
    workbook.active.append({1: "a", 400: "b", 16000: "stray"})
    [found] = record_of(saved(workbook), "a.xlsx").tables()
    assert (found.rows[0][399], found.rows[1][399], found.rows[1][-1]) == ("Day 399", "b", "stray")
    assert len(found.rows[1]) < 700


CELLS = [
    "><v>1.50</v></c>",
    ' t="s"><v>0</v></c>',
    ' s="1"/>',
    ' t="b"><f>A1&gt;2</f><v>1</v></c>',
    ' t="str"><f>""</f><v></v></c>',
    ' t="inlineStr"><is><t xml:space="preserve">R&amp;amp;D _x0041_\n</t></is></c>',
    ' t="inlineStr"><is><t>&#233;</t></is></c>',
    ' t="str"><f>HYPERLINK("https://a.example/")</f><v>here</v></c>',
    "><f>1+1</f></c>",
]


@given(st.lists(st.dictionaries(st.sampled_from("ABCD"), st.sampled_from(CELLS)), max_size=3))
def test_the_quick_way_through_rows_agrees_with_the_parser(rows):
    markup = "".join(
        f'<row r="{number}">'
        + "".join(f'<c r="{column}{number}"{rest}' for column, rest in sorted(row.items()))
        + "</row>"
        for number, row in enumerate(rows, 1)
    )
    quick, parsed = (sheet_record(start + markup, "<si><t>shared</t></si>") for start in ("", "<!-- unusual -->"))
    assert (quick.status, outline_of(quick)) == (parsed.status, outline_of(parsed))


def test_rows_go_on_in_order_where_the_parser_takes_over():
    cells = ['<c r="A1" t="inlineStr"><is><t>é</t></is></c>'] * 4000
    cells[2500] = cells[2500].replace("é", "&#233;")
    rows = "".join(
        f'<row r="{number}">{cell}<c r="B1"><v>{number}</v></c></row>' for number, cell in enumerate(cells, 1)
    )
    assert sheet_record(rows).text.split("\n")[2:] == [f"é\t{number}" for number in range(1, 4001)]


def test_a_chart_is_a_table_whose_gaps_keep_their_place():
    def points(*pairs):
        return "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in pairs)

    name, months = points((0, "In")), points((0, "May"), (1, "June"))
    series = f"<c:tx><c:strCache>{name}</c:strCache></c:tx><c:cat><c:strCache>{months}</c:strCache></c:cat>"
    series += f"<c:val><c:numCache><c:formatCode>0%</c:formatCode>{points((1, 0.5))}</c:numCache></c:val>"
    body = '<w:p><a:graphicData uri="chart"><c:chart r:id="r0"/></a:graphicData></w:p>'
    chart = {"word/c.xml": xml("c:chartSpace", f"<c:ser>{series}</c:ser>")}
    assert outline(body, [("chart", "c.xml")], chart) == ["table 1 []: \tIn\nMay\nJune\t50%"]


def test_a_chart_takes_the_caption_of_a_figure():
    parts = [Chart([["a"]]), Element("caption", "Figure 1"), Element("figure", "", picture="http://a.test/b.png")]
    chart, picture = arranged([*parts, Element("caption", "Figure 2")], None)
    assert (chart.caption, picture.content) == ("Figure 1", "Figure 2")


@pytest.mark.parametrize("place", [lambda at: divmod(at, 2), lambda at: divmod(at, 3)[::-1]])
def test_numbered_cards_follow_their_numbers(place):
    shapes = []
    for at in range(6):
        left, top = (100 * side for side in place(at))
        shapes.append(Placed(Box(left, top, left + 90, top + 20), [Element("paragraph", f"Step {at + 1}")]))
        shapes.append(Placed(Box(left, top + 20, left + 90, top + 70), [Element("paragraph", "Do this " * (at + 2))]))
    assert in_reading_order(shapes) == [parts[0] for _, parts in shapes]


@pytest.mark.parametrize(
    "places",
    [
        {"9:00": (0, 0), "Nets": (300, 0), "10:00": (0, 30), "Tea": (300, 30), "11:00": (0, 60), "End": (300, 60)},
        {"2019": (0, 50), "Built": (0, 99), "2020": (99, 50), "Sold": (99, 0), "2021": (200, 50), "Sunk": (200, 99)},
    ],
)
def test_an_agenda_or_a_timeline_keeps_each_time_with_its_words(places):
    shapes = [Placed(Box(x, y, x + 90, y + 25), [Element("paragraph", text)]) for text, (x, y) in places.items()]
    assert [part.content for part in in_reading_order(shapes[::-1])] == list(places)


@pytest.mark.parametrize(
    ("lines", "head", "cell"),
    [
        (("12", "500"), "12; 500", "12; 500"),
        (("5%", "-3"), "5%; -3", "5%; -3"),
        (("Net", "Sales"), "Net Sales", "Net; Sales"),
        (("Paid", "in full"), "Paid in full", "Paid in full"),
    ],
)
def test_the_paragraphs_of_a_cell_are_parted_as_on_a_web_page(lines, head, cell):
    both = "".join(map(paragraph, lines))
    assert record_of(word_file(table(("a", both), ("b", both))), "a.docx").text == f"a\t{head}\nb\t{cell}"
    markup = "<table><tr><th>a<th>b<tr><td>c<td><p>{}<p>{}</table>".format(*lines)
    assert record_of(markup.encode(), "a.html").text.endswith(cell)


def test_a_line_break_parts_numbers_in_every_format():
    typed, wanted = "12\n500 in Q1\n2020", "12; 500 in Q1 2020"
    workbook, document = openpyxl.Workbook(), docx.Document()
    workbook.active.append(["a", typed])
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "a", typed
    markup = "<table><tr><th>a<th>b<tr><td>c<td>" + typed.replace("\n", "<br>") + "</table>"
    files = {"xlsx": saved(workbook), "docx": saved(document), "csv": f'a,"{typed}"'.encode(), "html": markup.encode()}
    assert {record_of(data, f"a.{kind}").text.rpartition("\t")[2] for kind, data in files.items()} == {wanted}
    cells[1].paragraphs[0].add_run(" net").bold = True
    assert f"{wanted} **net**" in record_of(saved(document), "a.docx").markdown()


@pytest.mark.parametrize(
    ("alt", "is_kept"),
    [
        ("Ein Bild, das Text enthält.\n\nAutomatisch generierte Beschreibung", False),
        ("Une image contenant texte\n\nLe contenu généré par l’IA peut être incorrect.", False),
        ("图表\n\n描述已自动生成", False),
        ("A gearbox\n\nThe automatic one is on the left", True),
    ],
)
def test_automatic_alt_text_is_known_in_other_languages(alt, is_kept):
    assert bool(figure(alt).content) == is_kept


def test_tracked_deletions_leave_an_equation():
    gone = "<m:r><w:del><m:t>9</m:t></w:del></m:r>"
    root = f"<m:rad><m:radPr><m:ctrlPr><w:del/></m:ctrlPr></m:radPr><m:e>{gone}</m:e></m:rad>"
    math = f'<m:oMath xmlns:m="{BASE}/officeDocument/2006/math"><m:r><m:t>x=3</m:t></m:r>{gone}{root}</m:oMath>'
    assert record_of(word_file(f"<w:p>{math}</w:p>"), "a.docx").text == "x=3"
