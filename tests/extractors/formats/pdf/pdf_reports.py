"""Seeded reports whose blocks are known, for a browser to print."""

import random
import re
from typing import NamedTuple

from mediacrawl_extractors.model.views.flow import passages_of

WORDS = [
    "harbour",
    "tide",
    "pilot",
    "channel",
    "buoy",
    "keeper",
    "lamp",
    "ferry",
    "cargo",
    "silt",
    "winter",
    "survey",
    "board",
    "northern",
    "pier",
    "vessel",
    "anchor",
    "crew",
    "weather",
    "signal",
    "rope",
    "chart",
    "market",
    "island",
    "morning",
    "engine",
    "bridge",
    "repair",
    "season",
    "office",
    "the",
    "of",
    "and",
    "with",
    "near",
    "under",
    "from",
    "carries",
    "needs",
    "meets",
    "follows",
    "passes",
    "leaves",
    "quiet",
    "heavy",
    "narrow",
    "early",
]
RULINGS = {
    "grid": "td, th { border: 1px solid #333 }",
    "booktabs": "table { border-block: 2px solid } thead { border-bottom: 1px solid }",
    "rows": "tr { border-bottom: 1px solid #888 }",
    "zebra": "thead { background: #9bd } tbody tr:nth-child(even) { background: #e4e4e4 }",
    "plain": "",
}


class Report(NamedTuple):
    html: str
    # Kind, level and text of each.
    blocks: list[tuple]
    ruling: str


def report(seed, sections=4):
    chance = random.Random(seed)
    ruling = list(RULINGS)[seed % len(RULINGS)]
    columns = chance.choice([1, 1, 2])
    html, blocks = [], []

    def words(least, most):
        return " ".join(chance.choices(WORDS, k=chance.randint(least, most))).capitalize()

    def add(tag, kind, level, text):
        html.append(f"<{tag}>{text}</{tag}>")
        blocks.append((kind, level, text))

    def paragraph():
        add("p", "paragraph", None, " ".join(words(6, 16) + "." for _ in range(chance.randint(2, 7))))

    def items(level):
        tag = chance.choice(["ol", "ol", "ul style='list-style: \"• \"'"])
        html.append(f"<{tag}>")
        for _ in range(chance.randint(2, 4)):
            html.append(f"<li>{(text := words(2, 22))}")
            blocks.append(("item", level, text))
            if level < 2 and chance.random() < 0.25:
                items(level + 1)
        html.append(f"</{tag[:2]}>")

    def table():
        kinds = ["label", *chance.choices(["figure", "figure", "word", "text"], k=chance.randint(2, 6 // columns - 1))]
        makers = {
            "label": lambda: words(1, 2),
            "figure": lambda: f"{chance.randint(1, 10 ** chance.randint(1, 5)):,}",
            "word": lambda: words(1, 1),
            "text": lambda: words(2, 12 // columns),
        }
        rows = [[words(1, 2) for _ in kinds]]
        rows += [[makers[kind]() for kind in kinds] for _ in range(chance.choice([3, 5, 8, 30 // columns]))]
        cells = [
            "".join(f"<{tag} class={kind}>{text}" for kind, text in zip(kinds, row, strict=True))
            for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
        ]
        kept = "style='break-inside: avoid'" if len(rows) < 20 else ""
        html.append(f"<table {kept}><thead><tr>{cells[0]}</thead><tbody><tr>{'<tr>'.join(cells[1:])}</table>")
        blocks.append(("table", None, "\n".join(map("\t".join, rows))))

    add("h1", "heading", 1, words(2, 4))
    html.append("<main>")
    for _ in range(sections):
        add("h2", "heading", 2, words(2, 4))
        for _ in range(chance.randint(1, 2)):
            paragraph()
            chance.choice([table, table, lambda: items(1), paragraph])()
            paragraph()
            if chance.random() < 0.4:
                add("h3", "heading", 3, words(2, 4))
                paragraph()
    spacing = chance.choice(["p { margin: 0.8em 0 }", "p { margin: 0 } p + p { text-indent: 2em }"])
    size, leading = chance.choice([9, 10, 11]), chance.choice([1.2, 1.35, 1.5])
    style = f"""
        body {{ font: {size}pt/{leading} {chance.choice(["serif", "sans-serif"])} }}
        main {{ columns: {columns}; column-gap: 2.5em; text-align: {chance.choice(["left", "justify"])} }}
        h1, h2, h3 {{ break-after: avoid; text-align: left }} h3 {{ font-size: 1em }} tr {{ break-inside: avoid }}
        table {{ border-collapse: collapse; margin: 1.3em 0; font-size: 90% }} .figure {{ text-align: right }}
        td, th {{ padding: 0.25em 0.7em; text-align: left; vertical-align: {chance.choice(["top", "middle"])} }}
        {spacing} {RULINGS[ruling]}"""
    return Report(f"<!doctype html><meta charset=utf-8><style>{style}</style>{''.join(html)}", blocks, ruling)


def printed(page, html, tagged=False):
    page.set_content(html)
    line = "<div style='font-size: 8pt; margin: 0 2cm'>{}</div>"
    return page.pdf(
        format="A4",
        tagged=tagged,
        print_background=True,
        margin=dict.fromkeys(("top", "right", "bottom", "left"), "2.2cm"),
        display_header_footer=True,
        header_template=line.format("Skerrow harbour board"),
        footer_template=line.format("Page <span class=pageNumber></span>"),
    )


def blocks_of(record):
    """As a report lists them."""
    return [
        (
            found.block.kind,
            found.block.level,
            found.text if found.block.kind == "table" else re.sub(r"\s+", " ", found.text),
        )
        for found in passages_of(record)
    ]
