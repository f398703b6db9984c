"""Our Markdown as cmark-gfm renders it, against the record's own text."""

import subprocess
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from scripts.oracle.comparison import Piece
from scripts.oracle.families import Family, Record

COMMAND = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "-e", "autolink", "-e", "tasklist"]


class Markdown(Family):
    suffixes = (".html", ".htm", ".xhtml", ".epub", ".eml", ".md", ".txt", ".docx", ".odt", ".pptx", ".pdf")

    def shown(self, given: Any, record: Record) -> Iterator[Piece]:
        text = record["text"] or ""
        for block in record["blocks"]:
            kind, words = block["kind"], text[block["start"] : block["end"]]
            is_formula = kind == "formula" or any(mark["kind"] == "formula" for mark in block.get("marks", ()))
            if is_formula or block.get("merges"):
                # LaTeX stands for a formula, and a merged cell is repeated.
                latex = (part.get("latex", "") for part in (block, *block.get("marks", ())))
                yield Piece(" ".join(["$", words, *latex]), kind, "optional")
            if kind != "running":
                shown = f"{block.get('alt', '')} {block.get('marker', '')} {words}\n"
                yield Piece(shown, "formula" if is_formula else kind)

    def told(self, record: Record) -> str:
        page = LexborHTMLParser(subprocess.check_output(COMMAND, input=record["markdown"].encode()))
        for struck in page.css("del"):
            struck.insert_before("~~")
            struck.insert_after("~~")
        for picture in page.css("img"):
            picture.insert_before(picture.attributes.get("alt") or "")
        for ordered in page.css("ol"):
            items = [child for child in ordered.iter() if child.tag == "li"]
            for number, item in enumerate(items, int(ordered.attributes.get("start") or 1)):
                item.insert_before(f"{number}. ")
        return page.text()


FAMILY = Markdown()
