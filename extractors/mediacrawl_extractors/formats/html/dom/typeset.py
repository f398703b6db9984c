"""Reads formulas: MathML, the LaTeX that a script would typeset, and what MathJax has drawn."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.lines import Lines
from mediacrawl_extractors.formats.html.dom.names import Name
from mediacrawl_extractors.formats.html.dom.pictures import Attributes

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


class Formulas(Lines):
    """The handlers of formulas."""

    def _mathml(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        from mediacrawl_extractors.formulas.mathml import from_mathml

        formula = from_mathml(node.html or "")
        self._formula(formula.text, formula.latex, attributes.get("display") == "block")
        yield False

    def _drawing(self, node: LexborNode, name: Name, attributes: Attributes) -> Iterator[bool]:
        """A formula that MathJax has typeset. Its source, if that is there, says more than the drawing."""
        if in_script(node.next):
            yield False
        elif mathml := node.css_first("math"):
            yield from self._mathml(mathml, name, mathml.attributes)
        else:
            if name.tag == "mjx-container":
                self._typeset(in_drawing(node))
            yield name.tag != "mjx-container"

    def _typeset(self, formula: Typeset) -> None:
        self._formula(formula.text, formula.latex, formula.stands_alone)
        self.layout.has_unread_formula |= not formula.is_whole

    def _formula(self, text: str, latex: str | None, stands_alone: bool) -> None:
        if not (text := text.strip()):
            return
        if not stands_alone:
            self.add(text, len(text), latex)
            return
        self.end()
        outer, self.kind, self.notation = self.kind, "formula", latex
        self.add(text, len(text))
        self.end()
        self.kind, self.notation = outer, None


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
