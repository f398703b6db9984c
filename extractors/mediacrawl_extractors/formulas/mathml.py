"""MathML, as web pages, EPUB and OpenDocument have it."""

import re
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser

from mediacrawl_extractors.formulas import Formula, terms
from mediacrawl_extractors.formulas.terms import Term

# Deeper elements are read as if they stood side by side.
MAX_DEPTH = 100
UNSEEN = frozenset(("annotation", "annotation-xml", "mphantom", "none", "mprescripts", "maligngroup", "malignmark"))
TEX_ENCODINGS = ("application/x-tex", "application/x-latex", "tex", "latex")
DISPLAY_STYLE = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
NO_THICKNESS = re.compile(r"0*\.?0+[a-z%]*")
# The operators of Content MathML that stand between their arguments.
INFIXES = {"plus": "+", "minus": "−", "times": "×", "eq": "=", "neq": "≠", "lt": "<", "gt": ">", "leq": "≤", "geq": "≥"}


@dataclass(slots=True)
class Node:
    tag: str
    attributes: dict[str, str | None]
    content: list["Node | str"] = field(default_factory=list)

    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text() for part in self.content)

    def children(self) -> list["Node"]:
        return [part for part in self.content if isinstance(part, Node)]


class Tree(HTMLParser):
    """Takes XML and HTML alike: prefixes, named entities and missing end tags."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.root = Node("mrow", {})
        self._open = [self.root]
        # The parser drops the text of CDATA, and raises at what only starts like it.
        self.feed(CDATA.sub(lambda found: escape(found[1]), markup).replace("<![", "&lt;!["))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        node = Node(tag.rpartition(":")[2], {name.rpartition(":")[2]: value for name, value in attrs})
        del self._open[MAX_DEPTH:]
        self._open[-1].content.append(node)
        self._open.append(node)

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag == tag.rpartition(":")[2]:
                del self._open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self._open[-1].content.append(data)


def from_mathml(markup: str) -> Formula:
    """The author's own LaTeX is kept where the markup has it."""
    root = Tree(markup).root
    text, latex = terms.finished(_term(root))
    math = next(iter(root.children()), root)
    alternative = " ".join((math.attributes.get("alttext") or "").split())
    source = _tex_annotation(math) or (alternative if "\\" in alternative else "")
    if styled := DISPLAY_STYLE.fullmatch(source):
        source = styled[1].strip()
    # A comment would swallow the rest once the lines are joined.
    is_usable = source and not re.search(r"(?<!\\)%", source)
    return Formula(text or alternative or source, source if is_usable else latex)


def _tex_annotation(node: Node) -> str:
    """The TeX annotation that covers the whole formula, if there is one."""
    children = node.children()
    for child in children:
        if child.tag == "annotation" and (child.attributes.get("encoding") or "").lower() in TEX_ENCODINGS:
            return " ".join(re.sub(r"(?<!\\)%\n", "", child.text()).split())
    return _tex_annotation(children[0]) if len(children) == 1 else ""


def _term(node: Node) -> Term:
    match node.tag:
        case tag if tag in UNSEEN:
            return Term()
        case "mi" | "ci" | "csymbol" | "mo" | "mn" | "cn":
            text = node.text().strip()
            return terms.name(text) if len(text) > 1 and text.isalpha() else terms.symbols(text)
        case "mtext":
            return terms.words(node.text())
        case "ms":
            return terms.words(f'"{node.text()}"')
        case "mspace":
            return Term(" ", r"\ ")
        case "mtable":
            return terms.matrix([[_term(cell) for cell in row.children()] for row in node.children()])
        case "mmultiscripts":
            return _multiscripts(node.children())
        case "apply" if node.children():
            return _applied(*node.children())
        case "maction" | "semantics" if node.children():
            return _term(node.children()[0])
    parts = [
        _term(part) if isinstance(part, Node) else terms.symbols(part.strip())
        for part in node.content
        if isinstance(part, Node) or part.strip()
    ]
    return _laid_out(node, parts)


def _laid_out(node: Node, parts: list[Term]) -> Term:
    match node.tag, parts:
        case "mfrac", [above, below]:
            has_no_bar = NO_THICKNESS.fullmatch(node.attributes.get("linethickness") or "")
            return terms.stack(above, below) if has_no_bar else terms.fraction(above, below)
        case "msqrt", _:
            return terms.root(terms.row(parts), Term())
        case "mroot", [base, degree]:
            return terms.root(base, degree)
        case "msub", [base, below]:
            return terms.scripts(base, below, Term())
        case "msup", [base, above]:
            return terms.scripts(base, Term(), above)
        case "msubsup", [base, below, above]:
            return terms.scripts(base, below, above)
        case "munder", [base, below]:
            return terms.limits(base, below, Term())
        case "mover", [base, above]:
            return terms.limits(base, Term(), above)
        case "munderover", [base, below, above]:
            return terms.limits(base, below, above)
        case "mfenced", _:
            given = {"open": "(", "close": ")", "separators": ","} | node.attributes
            inside = _separated(parts, "".join((given["separators"] or "").split()))
            return terms.fenced(given["open"] or "", inside, given["close"] or "")
        case "menclose", _ if node.attributes.get("notation") == "radical":
            return terms.root(terms.row(parts), Term())
        case _, [first, *inside, last] if _are_tall_brackets(first, inside, last):
            return terms.fenced(first.text, terms.row(inside), last.text)
    return terms.row(parts)


def _are_tall_brackets(first: Term, inside: list[Term], last: Term) -> bool:
    is_pair = first.text + last.text in ("()", "[]", "{}", "{", "||") and len(first.text) == 1
    return is_pair and len(inside) == 1 and any(tall in inside[0].latex for tall in (r"\frac", r"\begin", r"\atop"))


def _separated(parts: list[Term], separators: str) -> Term:
    """The last separator serves for all that remain."""
    spaced = parts[:1]
    for index, part in enumerate(parts[1:]):
        spaced += [terms.symbols(separators[index : index + 1] or separators[-1:]), part]
    return terms.row(spaced)


def _multiscripts(children: list[Node]) -> Term:
    split = next((index for index, child in enumerate(children) if child.tag == "mprescripts"), len(children))
    after, before = ([_term(child) for child in side] for side in (children[1:split], children[split + 1 :]))
    base = terms.row(map(_term, children[:1]))
    leading = terms.scripts(Term(), terms.row(before[::2]), terms.row(before[1::2]))
    return terms.row([leading, terms.scripts(base, terms.row(after[::2]), terms.row(after[1::2]))])


def _applied(operator: Node, *operands: Node) -> Term:
    parts = [_term(operand) for operand in operands]
    match operator.tag, parts:
        case "divide", [above, below]:
            return terms.fraction(above, below)
        case "power", [base, above]:
            return terms.scripts(base, Term(), above)
        case "root", [*degree, base]:
            return terms.root(base, terms.row(degree))
        case tag, _ if tag in INFIXES:
            if tag in ("minus", "times"):
                is_sum = [any(child.tag in ("plus", "minus") for child in each.children()) for each in operands]
                parts = [terms.fenced("(", part, ")") if is_sum[at] else part for at, part in enumerate(parts)]
            return _separated([Term(), *parts] if len(parts) == 1 else parts, INFIXES[tag])
    function = _term(operator) if operator.content else terms.name(operator.tag)
    return terms.row([function, terms.fenced("(", _separated(parts, ","), ")")])
