"""What typesetters do with letters, columns and cells, each as a small page."""

import pytest
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.layout import label, segment
from mediacrawl_extractors.formats.pdf.page import Drawing, Page
from mediacrawl_extractors.formats.pdf.page.runs import Style, TextRun
from mediacrawl_extractors.formats.pdf.page.tags import Tag, TaggedCell, TaggedTable
from mediacrawl_extractors.model.blocks import Block
from tests.extractors.formats.pdf.test_pdf_as_shown import line, marks, shown
from tests.extractors.formats.pdf.test_pdf_everyday import BILL, PROSE, as_table, blocks, put, rows, rule
from tests.extractors.formats.pdf.test_pdf_text import HELVETICA, stream

FONTS = "".join(
    f"/{key}{HELVETICA.replace('Helvetica', name)}" for key, name in (("C", "Courier"), ("M", "MathItalic"))
)
BODY = "".join(put(PROSE, 60, 780 - 12 * at) for at in range(5))


def grid(xs, ys):
    return "".join([*(rule(x, ys[0], x, ys[-1]) for x in xs), *(rule(xs[0], y, xs[-1], y) for y in ys)])


def run(text, left, bottom, size=10, **more):
    return TextRun(text, left, bottom, left + len(text) * size, bottom + size, style=Style(size), **more)


@pytest.mark.parametrize(
    ("sign", "x", "rest", "start"),
    [
        ("A", 90, "long time ago", "A long time ago"),
        ("A", 90, "long the shore", "Along the shore"),
        ("A", 90, "great storm", "A great storm"),
        ("A", 90, "Roman road", "A Roman road"),
        ("A", 90, "lthough", "Although"),
        ("I", 74, "remember", "I remember"),
        ("I", 74, "magine", "Imagine"),
        ('"W', 117, "hen", '"When'),
        ("2", 90, "Call when", "2 Call when"),
    ],
)
def test_a_large_sign_opens_the_first_line_beside_it(sign, x, rest, start):
    lines = put(f"{rest} {PROSE}", x, 700) + put(PROSE, x, 688) + put(PROSE, x, 676) + put(PROSE, 60, 664)
    assert blocks(put(sign, 60, 676, size=42) + lines) == [("paragraph", " ".join([start, *[PROSE] * 4]))]


def test_a_drop_cap_that_is_drawn_with_its_last_line_opens_its_first():
    last = line(f"/F 42 Tf (T) Tj /F 10 Tf ({PROSE}) Tj", 60, 676)
    content = put(f"hen {PROSE}", 86, 700) + put(PROSE, 86, 688) + last + put(PROSE, 60, 664)
    assert blocks(content) == [("paragraph", " ".join(["Then", *[PROSE] * 4]))]


def test_two_short_columns_that_are_drawn_across_are_read_down():
    cells = [("The trustees looked at the yearly", "and then passed the budget for the"), ("accounts", "coming year.")]
    text = " ".join(shown(rows(cells, (60, 330), step=12)).text.split())
    assert text == "The trustees looked at the yearly accounts and then passed the budget for the coming year."


def test_the_sides_of_a_court_caption_are_read_one_after_the_other():
    left, right = (
        ["ANNA MILLER,", "Plaintiff,", "v.", "", "HARBOUR LTD,", "Defendant."],
        ["No. 24-871", "", "MOTION TO", "DISMISS", "", ""],
    )
    content = rows([(a, r"\)", b) for a, b in zip(left, right, strict=True)], (60, 290, 300), step=13)
    assert shown(content).text.split() == " ".join(left + right).split()


def test_a_listing_goes_on_after_an_empty_line():
    code = [
        "def outer(items):",
        "    total = 0",
        "    for item in items:",
        "        total += item",
        "",
        "    return total",
    ]
    content = BODY + "".join(put(text, 60, 690 - 13 * at, "C") for at, text in enumerate(code))
    assert blocks(content, fonts=FONTS)[1:] == [("code", "\n".join(code))]


def test_spaced_letters_are_one_word():
    spaced = " -1000 ".join(" -200 ".join(f"({letter})" for letter in word) for word in ("total", "fill"))
    assert shown(line(f"[{spaced}] TJ")).text.split() == ["total", "fill"]


def test_a_listing_whose_letters_are_spaced_into_columns_is_code():
    code = [(60, "total = 0"), (60, "for line in lines:"), (84, "total += line"), (60, "print total")]

    def spaced(text):
        return " -750 ".join(" -190 ".join(f"({letter})" for letter in word) for word in text.split())

    content = BODY + "".join(line(f"[{spaced(text)}] TJ", x, 690 - 12 * at) for at, (x, text) in enumerate(code))
    kind, text = blocks(content)[1]
    assert (kind, [row.split() for row in text.splitlines()]) == ("code", [row.split() for _, row in code])


def test_unnamed_signs_in_a_publishers_font_are_reported():
    signs = "/Encoding<</Differences[1/C0/C1/C2]>>/FirstChar 1/LastChar 3/Widths[500 500 500]"
    font = f"/A<</Type/Font/Subtype/Type1/BaseFont/AdvP4C4E46{signs}/ToUnicode 5 0 R>>"
    table = stream(
        "1 begincodespacerange <00> <ff> endcodespacerange 3 beginbfchar <01> <0000> <02> <0000> <03> <0000> endbfchar"
    )
    record = shown(BODY + put(r"\001\002\003", 60, 700, "A"), table, fonts=font)
    assert (record.status, record.error.code) == ("partial", "garbled")


def test_a_binomial_within_a_line_keeps_its_brackets():
    def sign(text, x, y, size, font):
        return TextRun(text, x, y - size / 5, x + 4.5, y + size * 0.8, style=Style(size, font))

    runs = [run("There are", 60, 698), sign("(", 154, 702.5, 10, "CMEX10"), sign("n", 159, 704.4, 7, "CMMI7")]
    runs += sign("k", 159, 696.5, 7, "CMMI7"), sign(")", 164, 702.5, 10, "CMEX10"), run("ways.", 172, 698)
    assert [it.text for it in segment(Page(1, (0, 0, 600, 800), runs=runs)).regions] == ["There are (n; k) ways."]


def test_mathematics_is_not_emphasis():
    record = shown(line("(It fell by 6) Tj /M 10 Tf (.) Tj /F 10 Tf (2) Tj"), fonts=FONTS)
    assert (record.text, marks(record)) == ("It fell by 6.2", [])


def test_small_type_under_a_short_rule_is_a_note_even_if_it_goes_on_from_the_page_before():
    notes = rule(60, 320, 140, 320) + put(PROSE, 60, 310, size=8) + put(f"{PROSE}.", 60, 300, size=8)
    assert [kind for kind, _ in blocks(BODY + notes)] == ["paragraph", "note"]


def test_furigana_are_left_out():
    runs = [run("図書館で学びました。", 60, 700, 12), run("としょかん", 62, 712, 6), run("まな", 108, 712, 6)]
    assert [region.text for region in segment(Page(1, (0, 0, 600, 800), runs=runs)).regions] == ["図書館で学びました。"]


def test_a_cell_keeps_a_subscript_and_a_superscript_in_their_places():
    water = line("(H) Tj /F 7 Tf -1.5 Ts (2) Tj /F 10 Tf 0 Ts (O) Tj /F 7 Tf 3.6 Ts (3) Tj", 200, 610)
    content = rows([*BILL, ("05/05/2024", "", "9.50")], (60, 200, 400)) + water
    assert blocks(content) == [as_table([*BILL, ("05/05/2024", "H₂O³", "9.50")])]


def test_a_cell_that_overprints_the_next_stays_apart_from_it():
    cells = [
        ("Name", "Unit", "Price"),
        *[("Bolt", "box", "2.10")] * 3,
        ("Galvanised countersunk screws", "bag", "8.90"),
    ]
    assert blocks(rows(cells, (60, 185, 300))) == [as_table(cells)]


def test_slanting_headings_stand_over_the_columns_at_their_feet():
    cells = [
        ("", "Windows", "Linux", "Android"),
        *((name, "yes", "no", "no") for name in ("Editor", "Viewer", "Server")),
    ]
    heads = "".join(f"BT /F 10 Tf .71 .71 -.71 .71 {155 + 40 * at} 685 Tm ({cells[0][at]}) Tj ET " for at in (1, 2, 3))
    content = (
        heads + grid((60, 180, 220, 260, 300), (620, 640, 660, 680)) + rows(cells[1:], (65, 195, 235, 275), 666, 20)
    )
    assert shown(content).markdown().splitlines()[0] == "|  | Windows | Linux | Android |"


def test_a_ruled_table_within_a_cell_is_one_line():
    outer = grid((60, 160, 400), (600, 620, 692, 712)) + rows([("Issuer", "Harbour Bank")], (65, 166), 698)
    inner = grid((166, 240, 320), (626, 646, 666, 686)) + rows(
        [("Name", "Level"), ("Alpha", "101"), ("Beta", "88")], (170, 245), 672, 20
    )
    content = outer + put("Shares", 65, 678) + inner + rows([("Law", "English")], (65, 166), 606)
    cells = [("Issuer", "Harbour Bank"), ("Shares", "Name, Level; Alpha, 101; Beta, 88"), ("Law", "English")]
    assert blocks(content) == [as_table(cells)]


def test_a_tagged_table_within_a_cell_is_one_line():
    outer = TaggedTable([[TaggedCell(1, 1, False) for _ in "ab"] for _ in "ab"])
    inner = TaggedTable([[TaggedCell(1, 1, False) for _ in "ab"] for _ in "ab"], (outer, outer.rows[1][1]))
    tags = [Tag(table=table, cell=cell) for table in (outer, inner) for row in table.rows for cell in row]
    places = {0: (60, 700), 1: (200, 700), 2: (60, 680), 4: (200, 680), 5: (250, 680), 6: (200, 660), 7: (250, 660)}
    runs = [run(f"c{tag}", *place, tag=tag) for tag, place in places.items()]
    [table] = segment(Page(1, (0, 0, 600, 800), runs=runs, tags=dict(enumerate(tags)))).regions
    assert [[cell.content for cell in row] for row in table.rows] == [["c0", "c1"], ["c2", "c4, c5; c6, c7"]]


def test_a_labelled_row_may_hold_much_prose():
    prose = "".join(put(PROSE, 165, 700 - 12 * at) for at in range(30))
    labels = put("Surrender", 65, 700) + rows([("Questions", PROSE), ("Costs", PROSE)], (65, 165), 328, 20)
    assert [kind for kind, _ in blocks(grid((60, 160, 460), (302, 322, 342, 714)) + prose + labels)] == ["table"]


def test_a_note_in_the_margin_does_not_interrupt_its_sentence():
    note = (
        put("Times of the", 340, 700, size=8) + put("winter service", 340, 691, size=8) + put("only", 340, 682, size=8)
    )
    content = put(PROSE, 60, 712) + put(PROSE, 60, 700) + note + put(PROSE, 60, 688) + put(PROSE, 60, 676)
    assert shown(content).text.split() == " ".join([*[PROSE] * 4, "Times of the winter service only"]).split()


def test_a_reference_of_one_full_line_stays_apart_from_the_next():
    entries = [(f"Griffiths, H. {PROSE}", "again."), (f"Hermann, Y. {PROSE}.",), (f"Johnson, P. {PROSE}", "too.")]
    lines = [(text, 60 + 12 * at) for entry in entries for at, text in enumerate(entry)]
    content = "".join(put(text, x, 700 - 12 * at) for at, (text, x) in enumerate(lines))
    assert blocks(content) == [("paragraph", " ".join(entry)) for entry in entries]


def test_a_label_in_another_face_is_a_row_of_its_own():
    cells = [("Rules", "61.2", "40.1"), ("Forest", "70.3", "66.0"), ("Small", "80.1", "77.7")]
    content = rows([("Model", "Found", "Right")], (60, 150, 220)) + put("Baselines", 60, 684, "I")
    content += rows(cells, (60, 150, 220), 672, 12) + "".join(rule(55, y, 260, y) for y in (712, 695, 643))
    assert blocks(content) == [as_table([("Model", "Found", "Right"), ("Baselines",), *cells])]


def test_a_table_ends_at_its_last_rule_though_another_follows_closely():
    upper = rows(BILL, (60, 200, 400), step=12) + "".join(rule(55, y, 450, y) for y in (711, 697, 648))
    scores = [("Name", "Goals", "Games"), *((name, "12", "30") for name in ("Anna", "Tom", "Sara"))]
    lower = rows(scores, (150, 250, 320), 626, 12) + "".join(rule(145, y, 360, y) for y in (637, 623, 586))
    assert blocks(upper + lower) == [as_table(BILL), as_table(scores)]


def test_widely_spaced_capitals_are_words():
    spaced = " -900 ".join(" -300 ".join(f"({letter})" for letter in word) for word in ("ANNA", "MILLER"))
    assert shown(line(f"[{spaced}] TJ")).text.split() == ["ANNA", "MILLER"]


def test_clause_numbers_that_are_drawn_last_open_their_clauses():
    content = "".join(put(PROSE.capitalize(), 100, 700 - 12 * at) for at in range(3))
    content += "".join(put(f"2.{at + 1}", 60, 700 - 12 * at) for at in range(3))
    assert blocks(content) == [("paragraph", f"2.{at + 1} {PROSE.capitalize()}") for at in range(3)]


def test_a_numbered_title_and_a_total_are_not_running_though_each_page_has_them():
    def page(number):
        runs = [replace(run(f"Receipt {100 + number}", 60, 760), style=Style(11, is_bold=True))]
        runs += [run(PROSE[:45], 60, 700 - 12 * at) for at in range(4)]
        runs += run("Total paid: 120.00", 300, 110), run(f"Page {number}", 60, 30)
        return segment(Page(number, (0, 0, 600, 800), runs=runs))

    label(pages := [page(number) for number in (1, 2, 3)], [])
    assert [it.text for it in pages[1].regions if it.kind == "running"] == ["Page 2"]


def test_a_line_well_above_a_table_is_not_its_header():
    cells = [
        ("Check", "Date", "Vendor", "Invoice", "Amount"),
        *((f"510{at}", "01/04/19", "ACME", f"A-8{at}", "12.50") for at in range(6)),
    ]
    head = rows([("CITY OF NORTHPORT", "REGISTER")], (60, 260), 625)
    assert blocks(head + rows(cells, (60, 120, 200, 280, 360), 600, 12))[-1] == as_table(cells)


def test_a_heading_such_as_contents_is_no_title():
    assert shown(put("Contents", 60, 740, "B", 18) + rows([(PROSE,)] * 5, (60,), step=12)).title is None


def test_a_column_that_starts_lower_is_still_read_first():
    left, right = "a " + PROSE[:40], "b " + PROSE[:40]
    content = (
        rows([(right,)] * 5, (310,), step=12)
        + rows([(right,)] * 4, (310,), 628, 12)
        + rows([(left,)] * 4, (60,), 628, 12)
    )
    assert [text[0] for _, text in blocks(content)] == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("tick", "cross"),
    [
        ("0 5 m 3.5 0 l 10 10 l S", "0 0 m 10 10 l S 0 10 m 10 0 l S"),
        ("3 1.5 m .7 4 l 0 3.3 l 3 0 l 10 7 l 9.3 7.7 l f", "0 0 m 10 10 l 0 10 m 10 0 l S"),
    ],
)
def test_drawn_ticks_and_crosses_fill_their_cells(tick, cross):
    cells = [("Plan", "Price", "Backup"), ("Basic", "5", "✗"), ("Team", "12", "✓"), ("Firm", "40", "✓")]
    content = rows(cells[:1], (65, 165, 265)) + rows([row[:2] for row in cells[1:]], (65, 165), 682)
    content += "".join(f"q 1 0 0 1 270 {y} cm {sign} Q " for y, sign in ((681, cross), (663, tick), (645, tick)))
    assert blocks(content + grid((60, 160, 260, 360), (641, 659, 677, 695, 713))) == [as_table(cells)]


@pytest.mark.parametrize(("left", "is_alone"), [(270, True), (178, False)])
def test_cells_that_hold_only_a_round_icon_are_reported(left, is_alone):
    cells = [("Plan", "Price", "Backup"), ("Basic", "5"), ("Team", "12"), ("Firm", "40")]
    content = rows(cells[:1], (65, 165, 265)) + rows(cells[1:], (65, 165), 682)
    content += "".join(f"q 1 0 0 1 {left} {y} cm 5 0 m 11 0 11 10 5 10 c 0 10 0 0 5 0 c f Q " for y in (681, 663))
    record = shown(content + grid((60, 160, 260, 360), (641, 659, 677, 695, 713)))
    assert (record.status, record.error and record.error.code) == (
        ("partial", "unsupported") if is_alone else ("ok", None)
    )


def test_a_formula_keeps_its_overline_its_accents_and_its_words():
    text = "P(A∪B) = β̂ for ū"
    formula = replace(run(text, 200, 600), style=Style(10, "CMMI10"), starts=range(200, 200 + 10 * len(text), 10))
    [paragraph] = segment(Page(1, (0, 0, 600, 800), runs=[formula], drawing=Drawing([(220, 610, 250, 610.4)]))).regions
    assert paragraph.latex == r"P(\overline{A\cup B})=\hat{\beta}\text{ for }\overline{u}"


def test_japanese_goes_on_in_the_next_column_without_a_space():
    words = "港町の歴史は古く新しい防波堤が完成してから漁業が発展"
    record = shown("")
    record.text = f"{words}\n\n{words}"
    record.blocks = [
        Block("paragraph", 0, len(words)),
        Block("paragraph", len(words) + 2, len(record.text), continues=True),
    ]
    assert record.markdown().strip() == words * 2
