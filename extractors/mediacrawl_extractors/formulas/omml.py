"""Office Math, the equations of Word and PowerPoint. RTF spells the same elements as control words."""

from mediacrawl_extractors.formulas import Formula, terms
from mediacrawl_extractors.formulas.terms import Term
from mediacrawl_extractors.io.safe_xml import Element, local_name

# Deeper elements are read as if they stood side by side.
MAX_DEPTH = 100
REMOVED = ("del", "moveFrom")
OFF = ("0", "off", "false")


def from_omml(math: Element) -> Formula:
    """`math` is an oMath element, or an oMathPara of several."""
    return terms.finished(_term(math, 0))


def _term(element: Element, depth: int) -> Term:
    tag = local_name(element)
    if tag.endswith("Pr") or tag in REMOVED:
        return Term()
    if tag == "r" or depth > MAX_DEPTH:
        return _run(element)

    def parts(name: str, parent: Element = element) -> list[Term]:
        return [_term(child, depth + 1) for child in parent.iterchildren("{*}" + name)]

    def part(name: str) -> Term:
        return Term() if _setting(element, name + "Hide", "0", "1") not in OFF else terms.row(parts(name))

    # A tracked deletion may take a whole fraction or root.
    is_removed = element.find(f"{{*}}{tag}Pr/{{*}}ctrlPr/{{*}}del") is not None
    match "" if is_removed else tag:
        case "f":
            divide = terms.stack if _setting(element, "type", "bar") == "noBar" else terms.fraction
            return divide(part("num"), part("den"))
        case "rad":
            return terms.root(part("e"), part("deg"))
        case "sSub" | "sSup" | "sSubSup":
            return terms.scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return terms.row([terms.scripts(Term(), part("sub"), part("sup")), part("e")])
        case "nary":
            operator = terms.symbols(_setting(element, "chr", "∫"))
            return terms.row([terms.scripts(operator, part("sub"), part("sup")), terms.argument(part("e"))])
        case "d":
            separator = terms.symbols(_setting(element, "sepChr", "|"))
            inside = terms.row([term for each in parts("e") for term in (separator, each)][1:])
            return terms.fenced(_setting(element, "begChr", "("), inside, _setting(element, "endChr", ")"))
        case "func":
            return terms.row([part("fName"), terms.argument(part("e"))])
        case "limLow":
            return terms.limits(part("e"), part("lim"), Term())
        case "limUpp":
            return terms.limits(part("e"), Term(), part("lim"))
        case "acc":
            return terms.limits(part("e"), Term(), terms.symbols(_setting(element, "chr", "\u0302")))
        case "bar" | "groupChr":
            sign = terms.symbols("¯" if tag == "bar" else _setting(element, "chr", "⏟"))
            below, above = (Term(), sign) if _setting(element, "pos", "bot") == "top" else (sign, Term())
            return terms.limits(part("e"), below, above)
        case "m":
            return terms.matrix([parts("e", row) for row in element.iterchildren("{*}mr")])
        case "eqArr" | "oMathPara":
            return terms.matrix([[line] for line in parts("e" if tag == "eqArr" else "oMath")])
        case "phant" if _setting(element, "show", "1", "1") in OFF:
            return Term()
    return terms.row(_term(child, depth + 1) for child in element.iterchildren("*"))


def _run(run: Element) -> Term:
    text = "".join(piece.text or "" for piece in run.iter("{*}t") if local_name(piece.getparent()) not in REMOVED)
    if run.find("{*}rPr/{*}nor") is not None:
        return terms.words(text)
    # In an array of equations, an ampersand marks where they align.
    return terms.symbols(text.replace("&", "") if next(run.iterancestors("{*}eqArr"), None) is not None else text)


def _setting(element: Element, name: str, default: str, bare: str = "") -> str:
    """`bare` is what a setting means that has no value."""
    setting = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    return default if setting is None else next(iter(setting.attrib.values()), bare)
