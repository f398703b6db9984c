"""Tables on pages of plain data, where each glyph's column is known."""

import random

import pytest

from mediacrawl_extractors.blocks import plain
from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.layout import TableRegion, segment
from mediacrawl_extractors.formats.pdf.page import Drawing, Page
from mediacrawl_extractors.formats.pdf.page.runs import WIDE_GAP, Style, TextRun
from tests.extractors.formats.pdf.pdf_reports import WORDS

SIZE, GLYPH, PITCH = 10, 5.2, 15


def runs_of(cells, y, has_spaces=True, is_bold=False):
    """As PDFium gives them: cells that stand close together are one run, and it may see no space between them."""
    runs = []
    for text, x in cells:
        starts, last = [x + GLYPH * at for at in range(len(text))], runs[-1] if runs else None
        if last and (x - last.right < SIZE * WIDE_GAP or (not has_spaces and len(text) == 1 and last.text.isdigit())):
            space = " " * (has_spaces or len(text) > 1)
            last.text, last.starts = last.text + space + text, [*last.starts, *[last.right] * len(space), *starts]
            last.right = x + GLYPH * len(text)
        else:
            runs.append(TextRun(text, x, y, x + GLYPH * len(text), y + SIZE, 0, Style(SIZE, "", is_bold), starts))
    return runs


def tables_of(runs, rules=()):
    regions = segment(Page(1, (0, 0, 595, 842), runs=runs, drawing=Drawing(list(rules)))).regions
    return [region for region in regions if isinstance(region, TableRegion)]


def texts(table):
    return [[plain(cell.content) for cell in row] for row in table.rows]


def grid(edges, rows):
    across = [(edges[0], 712 - PITCH * row, edges[-1], 712 - PITCH * row) for row in range(rows + 1)]
    return across + [(x, 712 - PITCH * rows, x, 712) for x in edges]


@pytest.mark.parametrize("seed", range(120))
def test_no_cell_holds_glyphs_of_two_columns(seed):
    chance = random.Random(seed)
    makers = {
        "digit": lambda: str(chance.randint(0, 9)),
        "amount": lambda: f"{chance.random() * 10 ** chance.randint(1, 4):,.2f}",
        "words": lambda: " ".join(chance.choices(WORDS, k=chance.randint(1, 3))).capitalize(),
    }
    kinds = ["words", *chance.choices(list(makers), k=chance.randint(2, 4))]
    rows = [[makers[kind]() for kind in kinds] for _ in range(chance.randint(5, 12))]
    is_ruled, has_spaces = chance.random() < 0.5, chance.random() < 0.5
    padding = chance.uniform(1.5 if is_ruled else 3.2, 12)
    edges = [40]
    for column in zip(*rows, strict=True):
        edges.append(edges[-1] + max(map(len, column)) * GLYPH + 2 * padding)
    runs = []
    for number, row in enumerate(rows):
        lefts = [
            edges[at] + padding if kind == "words" else edges[at + 1] - padding - len(text) * GLYPH
            for at, (kind, text) in enumerate(zip(kinds, row, strict=True))
        ]
        runs += runs_of(zip(row, lefts, strict=True), 700 - PITCH * number, has_spaces)
    assert [texts(table) for table in tables_of(runs, grid(edges, len(rows)) if is_ruled else ())] == [rows]


def test_an_amount_that_a_long_description_touches_stays_in_its_column():
    rows = [["Date", "Description", "Amount"], ["3 May", "Rope", "12.00"], ["4 May", "Paint", "140.50"]]
    rows += [["6 May", "Repair of the northern pier", "1,250.00"], ["", "and its lamp", ""], ["9 May", "Oil", "8.20"]]
    runs = []
    for number, (date, words, amount) in enumerate(rows):
        cells = [(date, 50), (words, 100), (amount, 285 - len(amount) * GLYPH)]
        runs += runs_of([cell for cell in cells if cell[0]], 700 - 13 * number, is_bold=not number)
    [table] = tables_of(runs)
    assert texts(table)[3] == ["6 May", "Repair of the northern pier and its lamp", "1,250.00"]


def test_ages_that_rise_are_no_table_of_contents():
    rows = [["Name", "Age"], ["Ines Marr", "19"], ["Tom Rudd", "24"], ["Ola Berg", "31"], ["Pia Lund", "38"]]
    runs = [run for at, row in enumerate(rows) for run in runs_of(zip(row, (55, 155), strict=True), 700 - PITCH * at)]
    assert [texts(table) for table in tables_of(runs, grid([50, 150, 200], 5))] == [rows]


def test_a_heading_that_is_centred_over_columns_spans_them_all():
    rows = [["Port", *["Cod", "Ling", "Hake"] * 2], *([port, *["120", "340", "560"] * 2] for port in WORDS[:5])]
    runs = runs_of([("2023", 197), ("2024", 377)], 715, is_bold=True)
    for at, row in enumerate(rows):
        runs += runs_of(zip(row, (50, *range(140, 441, 60)), strict=True), 700 - PITCH * at, is_bold=not at)
    [table] = tables_of(runs)
    assert [cell[:3] for cell in table.rows[0][-2:]] == [("2023", 1, 3), ("2024", 1, 3)]
    assert table.header_rows == 2


def test_figures_one_below_the_other_never_share_a_cell(monkeypatch):
    chances = models.chances
    # The model takes every line for the rest of the row above.
    monkeypatch.setattr(models, "chances", lambda *it: [0] * len(it[1]) if it[0] == "row" else chances(*it))
    rows = [["Port", "Boats"], ["Oban", "706"], ["Wick", "418"], ["", "(0.3)"], ["Leith", "56"]]
    runs = []
    for at, row in enumerate(rows):
        runs += runs_of([cell for cell in zip(row, (55, 155), strict=True) if cell[0]], 700 - PITCH * at)
    rules = grid([50, 150, 200], 5)
    [table] = tables_of(runs, rules[:2] + rules[5:])
    assert texts(table)[1:] == [["Oban", "706"], ["Wick", "418 (0.3)"], ["Leith", "56"]]


def test_a_figure_that_is_centred_beside_two_lines_keeps_its_column():
    runs = runs_of([("Port", 50), ("Mean", 150), ("Boats", 250), ("Tons", 350)], 720, is_bold=True)
    runs[2].bottom, runs[2].top = 713, 723
    for at, port in enumerate(["Oban", "Wick", "Leith", "Ayr"]):
        y = 690 - 32 * at
        runs += runs_of([(port, 50)], y) + runs_of([(f"4{at}.32", 150)], y + 7) + runs_of([("(0.3)", 150)], y - 7)
        runs += runs_of([(f"13{at}", 250), (f"{at}8", 350)], y)
    [table] = tables_of(runs, [(45, y, 400, y) for y in (735, 711, 679, 647, 615, 583)])
    assert texts(table)[1] == ["Oban", "40.32 (0.3)", "130", "08"]


def test_a_first_record_of_words_stays_out_of_the_header():
    rows = [["Port", "Open", "Fuel", "Crane"], ["Oban", "Yes", "No", "No"], ["Wick", "No", "Yes", "n/a"]]
    rows += [[port, "12", "340", "7"] for port in ("Leith", "Ayr", "Troon", "Largs")]
    runs = []
    for at, row in enumerate(rows):
        runs += runs_of(zip(row, (50, 150, 250, 350), strict=True), 700 - PITCH * at)
    [table] = tables_of(runs)
    assert (texts(table), table.header_rows) == (rows, 1)


def test_prose_that_flows_around_a_table_stays_out_of_it():
    rows = [["Port", "Boats"], *([port, "120"] for port in WORDS[:7])]
    runs = [run for at, row in enumerate(rows) for run in runs_of(zip(row, (315, 415), strict=True), 700 - PITCH * at)]
    runs += [run for at in range(14) for run in runs_of([(" ".join(WORDS[at : at + 9])[:42], 70)], 730 - 13 * at)]
    assert [texts(table) for table in tables_of(runs, grid([310, 410, 500], 8))] == [rows]
