"""Word's EQ field, the oldest way to set a fraction or a root in a line."""

import re

from mediacrawl_extractors.formulas import Formula, terms
from mediacrawl_extractors.formulas.terms import Term

MAX_DEPTH = 50
# A switch with its options and its opening bracket, a character that is escaped, or any other.
TOKEN = re.compile(r"\\([a-z])\s*((?:\\[a-z]{2}\s*(?:-?\d+|\\.)?\s*)*)\(|\\(.)|(.)", re.IGNORECASE | re.DOTALL)
FORMAT_SWITCH = re.compile(r'\\\*\s*(?:"[^"]*"|[^\s\\]+)\s*')
RUBY = re.compile(r"\\o(?:\\a[a-z])?\s*\(\\s\\up ?\d+\(([^()]*)\)[,;]([^()]*)\)")
PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}


def ruby_in(code: str) -> str:
    """The field also sets a reading over East Asian characters."""
    found = RUBY.search(code)
    return f"{found[2]}({found[1]})" if found else ""


def from_field(code: str) -> Formula:
    # Each switch that is open, with its options and its arguments so far.
    opened: list[tuple[str, str, list[list[Term]]]] = [("", "", [[]])]
    for switch, options, escaped, character in TOKEN.findall(FORMAT_SWITCH.sub("", code).strip()):
        if (switch or character == "(") and len(opened) < MAX_DEPTH:
            opened.append((switch.lower(), options.lower(), [[]]))
        elif character == ")" and len(opened) > 1:
            closed = _term(*opened.pop())
            opened[-1][2][-1].append(closed)
        elif character in (",", ";") and opened[-1][0]:
            opened[-1][2].append([])
        else:
            opened[-1][2][-1].append(terms.symbols(escaped or character))
    return terms.finished(terms.row(term for *_, arguments in opened for each in arguments for term in each))


def _term(switch: str, options: str, arguments: list[list[Term]]) -> Term:
    parts = [terms.row(argument) for argument in arguments]
    match switch, parts:
        case "", [inside]:
            return terms.fenced("(", inside, ")")
        case "f", [above, below]:
            return terms.fraction(above, below)
        case "r", [*degree, base]:
            return terms.root(base, terms.row(degree))
        case "s", [script]:
            return terms.scripts(Term(), script, Term()) if "do" in options else terms.scripts(Term(), Term(), script)
        case "s", [above, below]:
            return terms.scripts(Term(), below, above)
        case "i", [below, above, base]:
            sign = "∑" if "su" in options else "∏" if "pr" in options else "∫"
            return terms.row([terms.scripts(terms.symbols(sign), below, above), terms.argument(base)])
        case "b", _:
            signs = dict(re.findall(r"\\([lrb])c\s*\\(.)", options)) or {"b": "("}
            both = signs.get("b", "")
            return terms.fenced(signs.get("l", both), terms.row(parts), signs.get("r", PAIRS.get(both, both)))
        case "a" | "l", _:
            stated = re.search(r"co\s*([1-9]\d?)", options)
            width = int(stated[1]) if stated else 1 if switch == "a" else len(parts)
            return terms.matrix([parts[start : start + width] for start in range(0, len(parts), width)])
    return terms.row(parts)
