"""Finds what a formula says where a script typesets it, or has already drawn it."""

import re
import unicodedata
from typing import NamedTuple

from selectolax.lexbor import LexborNode

# MathJax 2 draws a formula in one of these, right before the script that holds its LaTeX.
DRAWINGS = frozenset(
    {"MathJax", "MathJax_Display", "MathJax_SVG", "MathJax_SVG_Display", "MathJax_CHTML", "MJXc-display"}
)
SOURCES = ("data-formula", "data-latex", "data-tex")
CDATA_EDGE = re.compile(r"%?\s*(?:<!\[CDATA\[|\]\]>)")
# MathJax 3 gives each sign's code point, in its SVG and in its HTML.
SIGN = re.compile(r'(?:data-c="|\bmjx-c)([0-9A-F]{2,4}|1[0-9A-F]{4})\b')
NOT_IN_A_ROW = re.compile(r'(?:mml-node="|<mjx-)m(?:su[bp]|frac|sqrt|root|under|over|table|multi|enclose)|<text|utext')
REACH = 3


class Typeset(NamedTuple):
    text: str
    latex: str | None
    stands_alone: bool
    # False if only its signs are known, and not how they are arranged.
    is_whole: bool = True


def in_script(node: LexborNode | None) -> Typeset | None:
    if node is None or node.tag != "script" or not (kind := node.attributes.get("type") or "").startswith("math/tex"):
        return None
    latex = " ".join(CDATA_EDGE.sub("", node.text()).split())
    return Typeset(latex, latex, "display" in kind)


def is_drawn_formula(svg: LexborNode) -> bool:
    return bool((last := svg.last_child) and last.tag == "g" and last.css_first("[data-mml-node]"))


def in_drawing(drawing: LexborNode) -> Typeset:
    """The LaTeX that an editor has left on it or around it, or else its signs."""
    holder, stands_alone = drawing, drawing.attributes.get("display") == "true"
    for _ in range(REACH):
        stated = holder.attributes
        if latex := " ".join(next(filter(None, map(stated.get, SOURCES)), "").split()):
            return Typeset(latex, latex, stands_alone or holder.tag in ("section", "div"))
        holder = holder.parent or holder
    markup = drawing.html or ""
    signs = "".join(chr(int(code, 16)) for code in SIGN.findall(markup))
    text = unicodedata.normalize("NFKC", "".join(filter(str.isprintable, signs))) or drawing.text()
    return Typeset(text, None, stands_alone, is_whole=not NOT_IN_A_ROW.search(markup))
