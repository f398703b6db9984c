"""The parts that equations are built of. Each is written both ways at once, with the brackets that a line needs."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from mediacrawl_extractors.blocks.scripts import LOWERED, RAISED
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.formulas.symbols import ACCENTS, FUNCTIONS, LARGE_OPERATORS, joined, readable, spelled

SCRIPTS = re.escape("".join({*RAISED.values(), *LOWERED.values()}))
SINGLE = re.compile(rf"(?:\d+(?:[.,]\d+)?|[^{SCRIPTS}][\u0300-\u036f\u20d0-\u20ff]*)")
SINGLE_WITH_SCRIPTS = re.compile(rf"{SINGLE.pattern}[{SCRIPTS}′]*")
OPENING, CLOSING = "([{⟨⌊⌈", ")]}⟩⌋⌉"
DELIMITERS = OPENING + CLOSING + "|‖〈〉"
BRACES = "⏞⏟︷︸⎴⎵⏜⏝"


class Term(NamedTuple):
    text: str = ""
    latex: str = ""
    # A `name` is a word such as sin. What is `open`, such as x^y, would take in a letter that followed it.
    shape: Literal["closed", "name", "open", "fraction", "rows"] = "closed"


def finished(term: Term) -> Formula:
    return Formula(" ".join(term.text.split()), re.sub(r"^(?:\\ )+|(?:(?<!\\)\\ )+$", "", term.latex).strip())


def symbols(characters: str) -> Term:
    text = re.sub(r"\s+", " ", readable(characters))
    return name(text) if text in FUNCTIONS else Term(text, joined([spelled(character) for character in text]))


def name(word: str) -> Term:
    """An identifier of several letters."""
    if word in FUNCTIONS:
        return Term(word, "\\" + word, "name")
    written = symbols(word)
    return Term(written.text, rf"\mathrm{{{written.latex}}}", "name")


def words(prose: str) -> Term:
    text = re.sub(r"\s+", " ", readable(prose))
    if not any(map(str.isalpha, text)):
        return symbols(text)
    escaped = re.sub(r"[{}#%&_$]", r"\\\g<0>", re.sub(r"[\\^~`]", " ", text)).replace("<", "< ")
    return Term(text, rf"\text{{{escaped}}}", "name")


def row(terms: Iterable[Term]) -> Term:
    parts = [term for term in terms if term.text or term.latex]
    if len(parts) < 2:
        return parts[0] if parts else Term()
    texts, shape = [""], "closed"
    for index, term in enumerate(parts):
        text, before = term.text, texts[-1]
        after = parts[index + 1].text if index + 1 < len(parts) else ""
        is_mixed_number = term.shape == "fraction" and before[-1:].isdecimal() and re.fullmatch(r"\d+/\d+", text)
        is_crowded = _ends_operand(before) or before.endswith(("/", "÷")) or _starts_operand(after) or after == "!"
        if is_mixed_number:
            text = " " + text
        elif (term.shape == "fraction" and is_crowded) or (
            term.shape == "rows" and before[-1:] not in list(DELIMITERS)
        ):
            text, term = f"({text})", term._replace(shape="closed")
        if _needs_space(before, shape, text, term.shape):
            text = " " + text
        texts.append(text)
        shape = term.shape
    return Term("".join(texts), joined([term.latex for term in parts]), "closed" if shape == "closed" else "open")


def fraction(above: Term, below: Term) -> Term:
    return Term(f"{_operand(above)}/{_operand(below)}", rf"\frac{{{above.latex}}}{{{below.latex}}}", "fraction")


def stack(above: Term, below: Term) -> Term:
    """A fraction without its bar, as in a binomial coefficient."""
    return Term(f"{above.text}¦{below.text}", rf"{{{above.latex} \atop {below.latex}}}", "rows")


def root(base: Term, degree: Term) -> Term:
    sign = {"": "√", "2": "√", "3": "∛", "4": "∜"}.get(degree.text)
    radicand = base.text if SINGLE.fullmatch(base.text) or is_bracketed(base.text) else f"({base.text})"
    latex = rf"\sqrt[{degree.latex}]{{{base.latex}}}" if degree.text else rf"\sqrt{{{base.latex}}}"
    text = sign + radicand if sign else f"root({degree.text}, {base.text})"
    return Term(text, latex, "closed" if text.endswith(")") else "open")


def scripts(base: Term, below: Term, above: Term) -> Term:
    if not below.text and not above.text:
        return base
    is_single = base.shape == "name" or SINGLE.fullmatch(base.text.rstrip("′" + "".join(LOWERED.values())))
    text = base.text if is_single or not base.text or is_bracketed(base.text) else f"({base.text})"
    is_operator = base.text in LARGE_OPERATORS or base.text in FUNCTIONS
    latex = base.latex if is_operator or len(base.latex) == 1 else f"{{{base.latex}}}"
    # The limits of a sum are written alike, whatever characters they have.
    has_forms = not is_operator or base.text in FUNCTIONS
    lower = _script(below.text, LOWERED if has_forms else {}, "_")
    upper = _script(above.text, RAISED if has_forms and not lower.startswith("_") else {}, "^")
    latex += f"_{{{below.latex}}}" if lower else ""
    latex += above.latex if not above.latex.strip("'") and not lower else f"^{{{above.latex}}}" if upper else ""
    is_open = is_operator or (upper or lower).startswith(("_", "^"))
    return Term(text + lower + upper, latex, "open" if is_open else "closed")


def limits(base: Term, below: Term, above: Term) -> Term:
    """What stands right under and over a base: an accent, a brace, or the limits of an operator."""
    if base.text in LARGE_OPERATORS or base.text in FUNCTIONS:
        return scripts(base, below, above)
    if above.text in ACCENTS:
        command, mark = ACCENTS[above.text]
        text = base.text + mark if len(base.text) == 1 else f"{command}({base.text})"
        base, above = Term(text, f"\\{command}{{{base.latex}}}"), Term()
    elif above.text and above.text in BRACES:
        base, above = Term(base.text, rf"\overbrace{{{base.latex}}}", base.shape), Term()
    if below.text and below.text in BRACES + "_¯‾\u0332":
        command = "underbrace" if below.text in BRACES else "underline"
        base, below = Term(base.text, f"\\{command}{{{base.latex}}}", base.shape), Term()
    latex = rf"\underset{{{below.latex}}}{{{base.latex}}}" if below.text else base.latex
    latex = rf"\overset{{{above.latex}}}{{{latex}}}" if above.text else latex
    return scripts(base, below, above)._replace(latex=latex)


def argument(term: Term) -> Term:
    """Brackets the argument of a function or a large operator if it is a sum, so that its extent is clear in a line."""
    is_sum = any(sign in term.text[1:] for sign in "+-−±") and not is_bracketed(term.text)
    return Term(f"({term.text})", term.latex) if is_sum else term


def fenced(opening: str, inside: Term, closing: str) -> Term:
    if len(opening) > 1 or len(closing) > 1 or opening not in DELIMITERS or closing not in DELIMITERS:
        return row([symbols(opening), inside, symbols(closing)])
    left, right = (spelled(sign) if sign else "." for sign in (opening, closing))
    return Term(opening + inside.text + closing, joined([rf"\left{left}", inside.latex, rf"\right{right}"]))


def matrix(rows: Sequence[Sequence[Term]]) -> Term:
    """Commas part its cells, and semicolons its rows. The halves of an aligned equation are joined again."""
    if len(rows) == 1 and len(rows[0]) == 1:
        return rows[0][0]
    lines = (", ".join(filter(None, (cell.text.strip().rstrip(",") for cell in cells))) for cells in rows)
    text = re.sub(r", (?=[=<>≤≥≈≡])|(?<=[=<>≤≥≈≡]), ", "", "; ".join(filter(None, lines)))
    latex = r" \\ ".join(" & ".join(cell.latex for cell in cells) for cells in rows)
    return Term(text, rf"\begin{{matrix}} {latex} \end{{matrix}}", "rows")


def _script(text: str, forms: dict[str, str], sign: str) -> str:
    text = text.strip()
    if all(character in forms for character in text):
        return "".join(forms[character] for character in text)
    if sign == "^" and not text.strip("′″‴'°*∗†"):
        return text
    return sign + (text if SINGLE.fullmatch(text) or is_bracketed(text) else f"({text})")


def _operand(term: Term) -> str:
    text = term.text.strip()
    is_whole = SINGLE_WITH_SCRIPTS.fullmatch(text) or is_bracketed(text) or (term.shape == "name" and text.isalpha())
    return text if is_whole else f"({text})"


def is_bracketed(text: str) -> bool:
    """Whether the bracket at its start is closed only by its end."""
    if len(text) < 2 or text[0] not in OPENING or text[-1] not in CLOSING:
        return False
    depth = 0
    for character in text[:-1]:
        depth += (character in OPENING) - (character in CLOSING)
        if depth == 0:
            return False
    return depth == 1


def _starts_operand(text: str) -> bool:
    return bool(text) and (text[0].isalnum() or text[0] in OPENING + "√∛∜∂∞" or text[0] in LARGE_OPERATORS)


def _ends_operand(text: str) -> bool:
    return bool(text) and (text[-1].isalnum() or text[-1] in CLOSING)


def _needs_space(before: str, shape_before: str, text: str, shape: str) -> bool:
    if not _starts_operand(text) or not before or before[-1] == " ":
        return False
    if shape_before == "name":
        return text[0] not in OPENING and before[-1].isalnum()
    # A raised digit before a number would be read as part of it, and so would a name's letters after others.
    touches = shape == "name" or text[:3] in FUNCTIONS or (text[0].isdigit() and not text[0].isdecimal())
    return shape_before == "open" or (touches and _ends_operand(before))
