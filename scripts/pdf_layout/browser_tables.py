"""A table's HTML, in one of many designs."""

from collections.abc import Callable
from html import escape
from itertools import groupby
from operator import attrgetter
from random import Random

from msgspec.structs import replace

from scripts.pdf_layout.truth import Cell

RULINGS = [
    "td, th { border: 1px solid }",
    "td, th { border: 1px solid }",
    "td, th { border: 1px solid #999 } th { background: #ddd }",
    "& { border-block: 2px solid } thead, th[colspan] { border-bottom: 1px solid }",
    "& { border-block: 1px solid } thead { border-bottom: 1px solid }",
    "td, th { border-bottom: 1px solid #888 }",
    "tbody tr + tr td { border-top: 1px solid #aaa } th { background: #246; color: #fff }",
    "th { background: #9bd } tbody tr:nth-child(even) { background: #e4e4e4 }",
    "td, th { border: 2px solid #fff; background: #dde6f0 } th { background: #47a; color: #fff }",
    "& { border: 1px solid } th { border: 1px solid } td { border-inline: 1px solid }",
    "thead { border-bottom: 1px solid }",
    "thead { border-bottom: 1px solid } td:first-child { border-right: 1px solid }",
    "& { border: 1px solid }",
    "& { border: 1px solid } th, td { border-bottom: 1px solid }",
    "& { border-bottom: 1px solid } th { background: #246; color: #fff }",
    "th { text-decoration: underline }",
    "",
    "",
]


def table_html(cells: list[Cell], number: int, chance: Random, label: Callable[[Cell], str]) -> str:
    """`label` notes a cell, and gives the attribute by which its place is found."""
    pick, between = chance.choice, chance.uniform
    ruling = pick(RULINGS)
    if ruling.startswith("td, th { border: 1px") and chance.random() < 0.08:
        # A form, to be filled in by hand.
        cells = [replace(cell, text="") if cell.row and cell.column else cell for cell in cells]
    figures, words = pick(["right", "right", "center", "left"]), pick(["left"] * 5 + ["center", "center", "justify"])
    centres_headings, head, body = chance.random() < 0.67, "", ""
    for _, group in groupby(cells, key=attrgetter("row")):
        row, html = list(group), "<tr>"
        is_header = all(cell.is_header for cell in row) and not body
        for cell in row:
            align = "left" if not cell.column else figures if sum(map(str.isalpha, cell.text)) < 3 else words
            if is_header and (cell.columns > 1 or (centres_headings and cell.column)):
                align = "center"
            spans = f"rowspan={cell.rows}" + f" colspan={cell.columns}" * (cell.columns > 1)
            known = label(replace(cell, is_header=is_header, table=number))
            html += f"<{'th' if is_header else 'td'} {spans} {known} style='text-align: {align}'>"
            html += escape(cell.text).replace("\n", "<br>")
        head, body = (head + html, body) if is_header else (head, body + html)
    style = f"""font-size: {between(0.75, 1)}em; line-height: {pick([1.1, 1.15, 1.2, 1.35])};
        {pick(["width: 100%", "width: 100%", "margin: auto", "", "width: 80%; margin: auto"])};
        td, th {{ padding: {pick([0, 0.1, 0.2, 0.3, 0.5])}em {between(0.35, 1)}em }}
        td {{ vertical-align: {pick(["top", "top", "middle"])} }}
        th {{ font-weight: {pick(["bold", "bold", "normal"])}; vertical-align: {pick(["top", "middle", "bottom"])} }}
        {"td:first-child { font-weight: bold }" * (chance.random() < 0.15)} {ruling}"""
    return f"<style>#t{number} {{ {style} }}</style><table id=t{number}><thead>{head}<tbody>{body}</table>"
