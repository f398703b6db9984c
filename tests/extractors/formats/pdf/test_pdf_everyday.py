"""Bills, standards and manuscripts, each as a small page."""

import pytest

from tests.extractors.formats.pdf.test_pdf_as_shown import line, shown

PROSE = "the ferry leaves the harbour at seven and is back before dark"


def put(text, x, y, font="F", size=10):
    return line(f"/{font} {size} Tf ({text}) Tj", x, y)


def rows(cells, xs, top=700, step=18):
    return "".join(put(it, x, top - step * at) for at, row in enumerate(cells) for x, it in zip(xs, row, strict=True))


def rule(*ends):
    return "{} {} m {} {} l S ".format(*ends)


def blocks(content, **options):
    record = shown(content, **options)
    return [(block.kind, record.text[block.start : block.end]) for block in record.blocks]


def as_table(cells):
    return "table", "\n".join("\t".join(row) for row in cells)


BILL = [("Date", "Details", "Amount"), *((f"0{day}/05/2024", "Corner shop", f"{day}1.50") for day in range(1, 5))]


def test_a_bill_keeps_its_number_its_title_and_columns_that_are_one_space_apart():
    head = put("INV-2024-00871", 500, 785, size=9) + put("Statement", 60, 740, "B", 14)
    closing = put("Please check all of these entries at once.", 60, 590)
    assert blocks(head + rows(BILL, (60, 113, 400)) + closing) == [
        ("paragraph", "INV-2024-00871"),
        ("heading", "Statement"),
        as_table(BILL),
        ("paragraph", "Please check all of these entries at once."),
    ]


def test_a_label_a_little_off_its_row_stays_in_it():
    content = "".join(
        put(row[0], 60, 700 - 15 * at + 4.7 * bool(at)) + rows([row[1:]], (200, 400), 700 - 15 * at)
        for at, row in enumerate(BILL)
    )
    assert blocks(content) == [as_table(BILL)]


def test_a_label_between_two_rows_spans_all_that_no_rule_parts():
    birds = [(name, str(at)) for at, name in enumerate(("Knot", "Ruff", "Snipe", "Curlew"))]
    content = rows([("Group", "Species", "Count")], (55, 155, 255), step=20) + put("Waders", 55, 651.5)
    content += rows(birds, (155, 255), 680, 20) + "".join(rule(x, 614, x, 714) for x in (50, 150, 250, 350))
    content += "".join(rule(150 if 614 < y < 694 else 50, y, 350, y) for y in range(614, 715, 20))
    assert shown(content).markdown().count("| Waders |") == 4


def test_numbered_headings_that_follow_each_other_stay_apart():
    titles = ["3.1 General", "3.1.1 Scope", "3.1.2 Materials"]
    content = "".join(put(title, 60, 600 - 14 * at, "B", 11) for at, title in enumerate(titles))
    prose = "".join(put(PROSE, 60, y) for y in (660, 648, 636, 555, 543, 531))
    assert blocks(content + prose)[1:4] == [("heading", title) for title in titles]


@pytest.mark.parametrize(("rest", "start"), [("fter a storm", "After a storm"), ("ferry and", "A ferry and")])
def test_a_drop_cap_joins_its_paragraph_wherever_it_is_drawn(rest, start):
    lines = put(f"{rest} {PROSE}", 90, 700) + put(PROSE, 90, 688) + put(PROSE, 90, 676) + put(PROSE, 60, 664)
    assert blocks(lines + put("A", 60, 676, size=42)) == [("paragraph", " ".join([start, *[PROSE] * 4]))]


def test_line_numbers_that_count_an_empty_line_are_running_text():
    texts = ["Anna Miller and Tom Reed", "University of Northport", "14 Quay Street", "", *["Keywords: tides"] * 5]
    content = rows([(str(at), text) for at, text in enumerate(texts, 1)], (40, 72), step=24)
    assert blocks(content)[0] == ("running", "1 2 3 4 5 6 7 8 9")


def test_a_word_a_little_off_its_line_is_no_superscript():
    content = (
        put("We knocked.", 60, 700, size=11) + put("It", 126, 702.6, size=9.5) + put("was late.", 134.5, 700, size=11)
    )
    assert shown(content).text == "We knocked. It was late."


def test_a_subscript_under_a_superscript_stays_in_its_line():
    content = put("Let x", 60, 700) + put("2", 82, 704, size=7) + put("1", 82, 697, size=7) + put("be given", 90, 700)
    assert shown(content).text == "Let x²₁ be given"


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("https://example.org/annual-", "report now", "annual-report"),
        ("harbour-", "office@example.org", "harbour-office@"),
        ("pre-", "and post-war", "pre- and"),
    ],
)
def test_the_hyphen_of_an_address_or_before_a_conjunction_stays(end, start, joined):
    assert joined in shown(put(f"{PROSE} {end}", 60, 700) + put(f"{start} {PROSE}", 60, 688)).text


def test_a_slanting_watermark_is_running_text():
    mark = line("/B 70 Tf .7 .7 -.7 .7 150 400 Tm (DRAFT) Tj")
    found = blocks(mark + "".join(put(PROSE, 60, y) for y in range(600, 380, -12)))
    assert [kind for kind, _ in found] == ["paragraph", "running"]


def test_prices_that_are_drawn_last_stay_with_their_dishes():
    dishes = [("Leek soup", "5.50"), ("Crab cakes", "8.00"), ("Fish pie", "14.50")]
    content = "".join(
        put(it[0], 60, 700 - 32 * at, "B") + put("With bread", 60, 688 - 32 * at) for at, it in enumerate(dishes)
    )
    text = shown(content + rows([it[1:] for it in dishes], (400,), step=32)).text
    assert text.index("5.50") < text.index("Crab") < text.index("8.00") < text.index("Fish")


def test_a_line_number_that_is_drawn_after_its_line_is_no_part_of_the_last_word():
    content = "".join(line(f"({PROSE}) Tj -30 0 Td ({at}) Tj", 72, 700 - 12 * at) for at in range(1, 10))
    assert blocks(content) == [("running", "1 2 3 4 5 6 7 8 9"), ("paragraph", " ".join([PROSE] * 9))]


def test_a_printed_sheet_has_its_numbers_under_their_headings_and_apart_from_notes():
    content = put("Sales by region and by month", 60, 726) + rows(
        [("Region", "Jan", "Feb", "Note")], (60, 120, 180, 240)
    )
    cells = [("North", f"{at}10", f"{at}25", "late" * (at % 3 == 0)) for at in range(1, 10)]
    table = shown(content + rows(cells, (60, 161, 221, 240), 687, 13)).text
    assert "Region\tJan\tFeb\tNote\nNorth\t110\t125" in table
    assert "North\t310\t325\tlate" in table
