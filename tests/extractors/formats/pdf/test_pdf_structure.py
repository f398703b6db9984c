"""The blocks of a PDF: reports that a browser prints, and pages drawn by hand for what it does not."""

import io

import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from mediacrawl.programs import find_browser
from mediacrawl_extractors.formats.pdf.layout import segment
from mediacrawl_extractors.formats.pdf.page import Drawing, Page
from mediacrawl_extractors.formats.pdf.page.runs import Style, TextRun
from tests.extractors.formats.pdf.pdf_reports import blocks_of, printed, report
from tests.extractors.formats.pdf.test_pdf import read, read_all, stream
from tests.extractors.ocr import test_ocr

FONTS = {
    "F": "Helvetica/Encoding/WinAnsiEncoding",
    "B": "Helvetica-Bold/Encoding/WinAnsiEncoding",
    "C": "Courier",
    "T": "Times-Roman/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[31/fi]>>",
}
PROSE = [
    "The board met in the old customs house and agreed that the",
    "work should begin as soon as the weather allows it.",
]
ROWS = [["Harbour", "Boats", "Tons"], ["Oban", "12", "340"], ["Wick", "7", "95"], ["Leith", "31", "1,200"]]


def drawn(*pages, page_entries="", catalog=""):
    fonts = "".join(f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{font}>>" for name, font in FONTS.items())
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for content in pages:
        entries = f"/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R/Resources<</Font<<{fonts}>>>>{page_entries}"
        objects += [f"<</Type/Page/Parent 2 0 R{entries}>>", stream(content)]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n".encode("cp1252")


def at(x, y, text, font="F", size=10, matrix="1 0 0 1"):
    return f"BT /{font} {size} Tf {matrix} {x} {y} Tm ({text}) Tj ET\n"


def lines(y, texts, x=50, **type):
    return "".join(at(x, y - 12 * number, text, **type) for number, text in enumerate(texts))


def cells(y, rows):
    return "".join(at(55 + 100 * c, y - 14 - 20 * r, text) for r, row in enumerate(rows) for c, text in enumerate(row))


def grid(y, rows):
    boxes = (f"{50 + 100 * c} {y - 20 - 20 * r} 100 20 re S\n" for r, row in enumerate(rows) for c in range(len(row)))
    return cells(y, rows) + "".join(boxes)


def kinds(record):
    return [(block.kind, record.text[block.start : block.end]) for block in record.blocks]


def with_picture(data, picture, matrix, as_jpeg=False):
    document = pdfium.PdfDocument(data)
    page, image = document[0], pdfium.PdfImage.new(document)
    if as_jpeg:
        picture.save(encoded := io.BytesIO(), "JPEG")
        image.load_jpeg(encoded, inline=True)
    else:
        image.set_bitmap(pdfium.PdfBitmap.from_pil(picture))
    image.set_matrix(pdfium.PdfMatrix(*matrix))
    page.insert_obj(image)
    page.gen_content()
    document.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_browser()).new_page()


def test_a_list_that_ends_a_column_does_not_take_in_the_paragraph_after_it():
    items = [
        "1. Dredge the channel",
        "2. Paint the buoys that mark the way to the",
        "northern pier and the ferry berth at Leith",
    ]
    record = read(drawn(lines(100, items, x=80), lines(750, PROSE)))
    assert [kind for kind, _ in kinds(record)] == ["item", "item", "paragraph"]
    assert not record.blocks[-1].continues


def test_a_heading_that_wraps_in_a_table_without_rules_stays_in_the_header():
    header = "".join(at(55 + 100 * column, 706, text, "B") for column, text in enumerate(["Home", "Boats", "Tons"]))
    record = read(drawn(header + at(55, 694, "harbour", "B") + cells(690, ROWS[1:])))
    assert record.text.split("\n")[:2] == ["Home harbour\tBoats\tTons", "Oban\t12\t340"]


@pytest.mark.parametrize("tagged", [False, True])
@pytest.mark.parametrize("seed", range(40, 45))
def test_a_printed_report_gives_back_its_blocks(tab, seed, tagged):
    made = report(seed)
    record = read(printed(tab, made.html, tagged))
    found = blocks_of(record)
    # A paragraph cannot be told from two where a column ends with a sentence.
    assert [block for block in found if block[0] != "paragraph"] == [b for b in made.blocks if b[0] != "paragraph"]
    assert sum(block not in found for block in made.blocks) <= 2
    assert [text for *_, block in found for text in block.split()] == " ".join(b[2] for b in made.blocks).split()
    assert record.text.count("Skerrow harbour board") == record.document.pages > 1


def test_links_raised_text_and_merged_cells_keep_their_place(tab):
    html = """<p>See the <a href="https://example.org/tides">tide tables</a>, for 10<sup>6</sup> tons of CO<sub>2</sub>.
    <table border=1 style="border-collapse: collapse" cellpadding=5><tr><th>Season<th colspan=2>Work
    <tr><td rowspan=2>Spring<td>Survey<td>12<tr><td>Dredge<td>84<tr><td>Autumn<td><td>31</table>"""
    for tagged in (False, True):
        record = read(printed(tab, html, tagged))
        assert "See the [tide tables](https://example.org/tides), for 10⁶ tons of CO₂." in record.markdown()
        [table] = record.tables()
        rows = [
            ["Season", "Work", "Work"],
            ["Spring", "Survey", "12"],
            ["Spring", "Dredge", "84"],
            ["Autumn", "", "31"],
        ]
        assert (table.rows, table.header_rows) == (rows, 1)


def test_tags_tell_what_the_type_does_not(tab):
    html = "<style>* { font: 11pt serif; margin: 0 }</style><h2>Tides</h2><p>They turn.<h3>Neaps</h3><p>They are low."
    assert "## Tides\n\nThey turn.\n\n### Neaps\n\nThey are low." in read(printed(tab, html, tagged=True)).markdown()


def test_a_bookmark_makes_a_heading_of_its_level():
    outline = "/Outlines<</First<</Title(Works)/First<</Title(Dredging)/Dest[3 0 R/Fit]>>>>>>"
    record = read(drawn(at(50, 700, "Dredging") + lines(670, PROSE), catalog=outline))
    assert record.markdown() == f"## Dredging\n\n{' '.join(PROSE)}"


@pytest.mark.parametrize(("rotate", "box"), [(0, [50, 92, 73, 102]), (90, [698, 50, 708, 73])])
def test_a_box_is_measured_from_the_top_left_as_the_page_is_shown(rotate, box):
    [block] = read(drawn(at(50, 700, "Wick"), page_entries=f"/Rotate {rotate}")).blocks
    assert (block.page, block.box) == (1, pytest.approx(box, abs=1))


def test_a_paragraph_goes_on_past_a_footnote_and_a_running_head():
    head = at(50, 770, "Harbour board")
    first = head + lines(130, [PROSE[0]] * 3) + at(50, 70, "1 As the minutes show.", size=8) + at(300, 30, "1")
    record = read(drawn(first, head + lines(700, PROSE[1:]) + at(300, 30, "2")))
    assert " ".join(kind for kind, _ in kinds(record)) == "running paragraph note running running paragraph running"
    assert record.markdown() == " ".join([PROSE[0]] * 3 + PROSE[1:]) + "\n\n1 As the minutes show."


def test_a_last_row_on_the_next_page_joins_its_table():
    record = read(drawn(at(50, 150, "Table 1: Landings") + grid(140, ROWS[:3]), grid(750, ROWS[3:])))
    assert [(table.name, table.rows) for table in record.tables()] == [("Table 1: Landings", ROWS)]
    assert kinds(read(drawn(grid(750, ROWS[3:])))) == [("paragraph", "Leith 31 1,200")]


def test_a_row_that_a_page_break_cuts_is_whole():
    rows = [["Harbour", "State", "Tons"], ["Oban", "Open", "340"], ["Wick", "Closed for the", "95"]]
    record = read(drawn(grid(140, rows), grid(750, [["", "winter", ""], ["Leith", "Open", "12"]])))
    assert record.tables()[0].rows[2:] == [["Wick", "Closed for the winter", "95"], ["Leith", "Open", "12"]]


def test_a_header_above_the_first_rule_belongs_to_its_table():
    assert [table.rows for table in read(drawn(cells(720, ROWS[:1]) + grid(700, ROWS[1:]))).tables()] == [ROWS]


def test_sideways_headings_stay_in_their_table():
    heads = "".join(at(65 + 100 * c, 705, text, matrix="0 1 -1 0") for c, text in enumerate(ROWS[0]))
    frames = "".join(f"{50 + 100 * c} 700 100 50 re S\n" for c in range(3))
    assert [table.rows for table in read(drawn(heads + frames + grid(700, ROWS[1:]))).tables()] == [ROWS]


@pytest.mark.parametrize(
    "content",
    [
        cells(700, [["Tides", "", "3"], ["Buoys", "", "9"], ["Lamps", "", "14"], ["Index", "", "30"]]),
        cells(700, [["1.", "Survey the bed"], ["2.", "Lift the silt"], ["3.", "Survey again"]]),
        cells(700, [["40", "", "37"], ["30", "28"], ["20"], ["10", "", "", "9"], ["0", "Oban", "Wick", "Leith"]]),
        lines(700, ["int  boats  = 12;", "long tons   = 340;", "char port   = 7;"], font="C"),
    ],
    ids=["contents", "list", "chart", "code"],
)
def test_what_only_lines_up_is_no_table(content):
    assert not read(drawn(content + lines(500, PROSE * 3))).tables()


def test_code_keeps_its_lines_and_indents():
    record = read(drawn(lines(700, PROSE) + at(50, 650, "if tide:", "C") + at(74, 638, "sail", "C")))
    assert kinds(record)[1] == ("code", "if tide:\n    sail")


def test_a_fraction_is_written_on_its_line():
    content = (
        at(50, 700, "t =") + at(68, 707, "n + 1") + "68 702.3 23 .4 re f " + at(76.7, 693, "8") + at(95, 700, "+ 2")
    )
    assert kinds(read(drawn(content))) == [("formula", "t = (n + 1)/8 + 2")]


def test_a_display_formula_has_latex(tab):
    maths = """<mi>s</mi><mo>=</mo><munderover><mo>∑</mo><mi>k</mi><mi>n</mi></munderover>
        <mfrac><msup><mi>x</mi><mn>2</mn></msup><mrow><mi>k</mi><mo>+</mo><mn>1</mn></mrow></mfrac>
        <mo>+</mo><msub><mi>y</mi><mi>k</mi></msub>"""
    prose = f"<p>{' '.join(PROSE * 3)}"
    record = read(printed(tab, f"{prose}<math display=block style='font-family: serif'>{maths}</math>{prose}"))
    assert [block.latex for block in record.blocks if block.latex] == [r"s=\sum_{k}^{n}\frac{x^{2}}{k+1}+y_{k}"]


def test_a_root_reaches_as_far_as_its_bar():
    runs = [TextRun(text, x, 500, x + 5 * len(text), 510, 0, Style(10), range(x, x + 5 * len(text), 5))
            for text, x in (("r = √", 200), ("a + b − 1", 225))]  # fmt: skip
    [formula] = segment(Page(runs=runs, drawing=Drawing([(225, 510, 250, 510.4)]))).regions
    assert (formula.text, formula.latex) == ("r = √(a + b) − 1", r"r=\sqrt{a+b}-1")


def test_accents_drawn_apart_and_spaces_under_ligatures_break_no_word():
    content = "BT /T 11 Tf 50 700 Td [(La r)-55(´)388(eunion, l´an)]TJ 0 -40 Td [(the \\037)250( rst \\037 rm)]TJ ET"
    assert read(drawn(content)).text == "La réunion, l´an\n\nthe first fi rm"


@pytest.mark.parametrize("as_jpeg", [False, True])
def test_a_figure_comes_at_its_own_size_with_its_caption(tmp_path, as_jpeg):
    page = drawn(lines(700, PROSE) + at(50, 480, "Figure 1: The new lamp"))
    data = with_picture(page, Image.new("RGB", (480, 300), "red"), (227.3, 0, 0, 142.1, 50.4, 500.3), as_jpeg)
    record, child = read_all(data, figures=True, folder=str(tmp_path))
    assert (child.description, child.image.width) == ("Figure 1: The new lamp", 480)
    assert child.mime == ("image/jpeg" if as_jpeg else "image/png")
    assert record.markdown().endswith(f"![Figure 1: The new lamp]({record.blocks[-1].path})")
    assert len(read_all(data)) == 1


def test_a_chart_is_a_figure_only_with_a_caption():
    bars = "0 0 1 rg " + "".join(f"{60 + 30 * n} 500 20 {40 + 17 * n} re f " for n in range(5)) + "0 g "
    assert len(read_all(drawn(lines(700, PROSE) + bars), figures=True)) == 1
    _, child = read_all(drawn(lines(700, PROSE) + bars + at(50, 480, "Figure 2. Landings")), figures=True)
    assert (child.kind, child.description) == ("image", "Figure 2. Landings")


def test_a_picture_of_print_beside_other_text_is_read_or_else_partial(tesseract):
    page, place = drawn(lines(740, PROSE * 5) + lines(200, ["Signed by the clerk."])), (500, 0, 0, 250, 50, 300)
    data = with_picture(page, test_ocr.printed(test_ocr.LINES * 2), place)
    record = read(data)
    assert record.status == "ok"
    assert record.text.index(PROSE[1]) < record.text.index(test_ocr.LINES[0]) < record.text.index("Signed")
    assert read(data, ocr="never").error.code == "needs_ocr"
    chart = Image.new("L", (1200, 600), 255)
    ImageDraw.Draw(chart).line([(20 * n, 100 + 400 * (n % 2)) for n in range(60)], 0, 3)
    for picture in (test_ocr.photograph(), chart):
        assert read(with_picture(page, picture, place, as_jpeg=True), ocr="never").status == "ok"


@pytest.mark.parametrize(("table", "slant"), [(grid, 1), (cells, -0.7)])
def test_a_table_is_found_on_a_slanting_scan(tesseract, table, slant):
    rows = [["Harbour", "Boats", "Tons"], ["Oban", "124", "340"], ["Wick", "275", "956"], ["Leith", "316", "428"]]
    page = pdfium.PdfDocument(drawn(lines(740, PROSE * 2) + table(660, rows)))[0]
    picture = page.render(scale=3, grayscale=True).to_pil().rotate(slant, Image.Resampling.BICUBIC, fillcolor=255)
    record = read(with_picture(drawn(""), picture, (600, 0, 0, 800, 0, 0)))
    assert [table.rows for table in record.tables()] == [rows]


def test_a_fine_scan_is_told_from_blank_paper_without_ocr():
    paper = Image.new("L", (2400, 3000), 255)
    assert read(with_picture(drawn(""), paper, (600, 0, 0, 800, 0, 0)), ocr="never").status == "ok"
    paper.paste(test_ocr.printed(test_ocr.LINES * 2), (300, 300))
    assert read(with_picture(drawn(""), paper, (600, 0, 0, 800, 0, 0)), ocr="never").error.code == "needs_ocr"


column, row = st.integers(0, 5), st.integers(0, 9)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(column, row, st.sampled_from([15, 40, 110]), st.sampled_from("17ax")), max_size=40),
    st.lists(st.tuples(column, row, st.integers(1, 9), st.booleans()), max_size=25),
)
def test_no_run_is_lost_or_repeated_whatever_the_rules(places, strokes):
    runs = [
        TextRun(f"{lead}#{number}#", 50 * c + 3, 14 * r + 2, 50 * c + 3 + width, 14 * r + 12, style=Style(10))
        for number, (c, r, width, lead) in enumerate(places)
    ]
    rules = [(50 * c, 14 * r, 50 * (c + n * across), 14 * (r + n * (not across))) for c, r, n, across in strokes]
    texts = [
        str([cell.content for row in item.rows for cell in row]) if hasattr(item, "rows") else item.text
        for item in segment(Page(runs=runs, drawing=Drawing(rules))).regions
    ]
    assert [" ".join(texts).count(f"#{number}#") for number in range(len(runs))] == [1] * len(runs)
