"""Shows a number as its Excel format code asks, with a point for decimals and commas for thousands."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial
from itertools import takewhile

from mediacrawl_extractors.formats.office.excel.times import TIME_TOKEN, is_time_token, literal, time_formatter

Formatter = Callable[[float], str]

# Dates whose look depends on the reader's country are given in ISO 8601.
BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
    15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    # Excel saves its currency formats in full. Scripts give only the number, and mean dollars by it.
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys((14, *range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
}  # fmt: skip
MAX_CODE_LENGTH, MAX_COPIES = 255, 4
TOKEN = re.compile(rf'"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[+-]|{TIME_TOKEN.pattern}|.', re.IGNORECASE)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *\]")
COLOUR = re.compile(r"\[[A-Za-z]{3,}\d*\]")
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
PLACES = frozenset("0#?")
EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


class Hidden(str):
    """The value of a cell whose format shows nothing."""

    number: float


def general(value: float) -> str:
    """Excel keeps 15 significant digits."""
    return f"{value:.15G}"


@lru_cache(maxsize=1024)
def formatter(code: str, from_1904: bool = False) -> Formatter:
    """The function may raise ValueError or ArithmeticError for a value that the format cannot show."""
    if code.lower() in ("general", "@") or len(code) > MAX_CODE_LENGTH:
        return general
    # B1 and B2 choose a calendar.
    code = re.sub("^[Bb][12]", "", code).replace("G/通用格式", "General").replace("G/標準", "General")
    sections = [tokens for tokens in _sections(code)[:3] if "@" not in tokens] or [["General"]]
    shows = [_section(tokens, from_1904) for tokens in sections]
    conditions = [next(filter(None, map(CONDITION.fullmatch, tokens)), None) for tokens in sections]
    # Other programs count days before 1900 back from there, where Excel shows no date at all.
    counts_back = (
        len(shows) == 1 and any(token[0] in "yYdD" for token in sections[0]) and PLACES.isdisjoint(sections[0])
    )
    bare = ["".join(map(literal, tokens)).strip() for tokens in sections]
    # Text has no red to tell a negative number by, so it gets a minus sign.
    is_told_by_colour = bare[:1] == bare[1:2] and any(map(COLOUR.fullmatch, sections[1]))

    def section_for(value: float) -> int:
        met = (not each or COMPARISONS[each[1]](value, float(each[2])) for each in conditions)
        return next((at for at, holds in enumerate(met) if holds), -1)

    def show(value: float) -> str:
        if counts_back:
            return shows[0](value).strip()
        if any(conditions):
            if (index := section_for(value)) < 0:
                return general(value)
            # A section for negative numbers alone may mark them in a way of its own.
            is_marked = index != section_for(math.ulp(0)) and _marks(bare[index]) - _marks(bare[section_for(-value)])
            signed = not is_marked and not bare[index].startswith(("-", "("))
        else:
            index = 1 if value < 0 and len(shows) > 1 else 2 if value == 0 and len(shows) > 2 else 0
            signed = index == 0 or is_told_by_colour
        text = shows[index](abs(value)).strip()
        if not text:
            return Hidden(general(value)) if value else ""
        return "-" + text if value < 0 and signed and text != shows[index](0).strip() else text

    return lru_cache(maxsize=1024)(show)


def text_section(code: str) -> list[str]:
    """What the format shows before, between and after the copies of a text."""
    sections = _sections(code[:MAX_CODE_LENGTH])
    tokens = sections[3] if len(sections) > 3 else sections[-1] if "@" in sections[-1] else ["@"]
    pieces = [""]
    for token in tokens:
        if token.lower() in ("@", "general"):
            pieces.append("")
        else:
            pieces[-1] += literal(token)
    pieces[0], pieces[-1] = pieces[0].lstrip(), pieces[-1].rstrip()
    return pieces if len(pieces) <= MAX_COPIES else ["", ""]


def _marks(section: str) -> set[str]:
    """What it shows beside the digits and the letter of a scale."""
    return set(section.replace("General", "")) - PLACES - set(",. kKMB")


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section(tokens: list[str], from_1904: bool) -> Formatter:
    lowered = [token.lower() for token in tokens]
    if "general" in lowered:
        return lambda value: "".join(general(value) if t.lower() == "general" else literal(t) for t in tokens)
    if PLACES.isdisjoint(tokens[: tokens.index(".")] if "." in tokens else tokens) and any(map(is_time_token, tokens)):
        return time_formatter(tokens, from_1904)
    if PLACES.isdisjoint(tokens):
        return lambda _: "".join(map(literal, tokens))
    for sign in ("e+", "e-"):
        if sign in lowered:
            return partial(_scientific, tokens, lowered.index(sign))
    if tokens.count("/") == 1 and tokens[tokens.index("/") - 1] in PLACES:
        return partial(_fraction, tokens)
    return _decimal(tokens)


def _decimal(tokens: list[str]) -> Formatter:
    point = tokens.index(".") if "." in tokens else len(tokens)
    places = [at for at, token in enumerate(tokens) if token in PLACES]
    # Each comma straight after the last digit, or the last before the point, divides by a thousand.
    ends = {places[-1], max((at for at in places if at < point), default=places[-1])}
    commas = sum(len(list(takewhile(",".__eq__, tokens[at + 1 :]))) for at in ends)
    grouped = "," in tokens[places[0] : min(point, *ends)]
    shift = 2 * tokens.count("%") - 3 * commas
    whole, decimals = ([token for token in side if token != ","] for side in (tokens[:point], tokens[point + 1 :]))
    pattern = [token for token in decimals if token in PLACES]
    step = Decimal(1).scaleb(-len(pattern))
    required = len("".join(pattern).rstrip("#?"))
    width = len("".join(token for token in whole if token in PLACES).lstrip("#?"))

    def show(value: float) -> str:
        rounded = EXACT.quantize(Decimal(general(value)).scaleb(shift), step)
        digits, _, fraction = f"{rounded:f}".partition(".")
        digits = digits.lstrip("0").zfill(width)
        fraction = fraction.rstrip("0").ljust(required, "0")
        remaining = iter(fraction)
        after = "".join([next(remaining, "") if token in PLACES else literal(token) for token in decimals])
        return _fill(whole, f"{int(digits):,}" if grouped and digits else digits) + ("." if fraction else "") + after

    return show


def _fill(tokens: list[str], digits: str) -> str:
    """Puts digits into their places from the right. The first place takes all that are left."""
    first = next((at for at, token in enumerate(tokens) if token in PLACES), None)
    pieces = [digits] if first is None else []
    for at in reversed(range(len(tokens))):
        if tokens[at] in PLACES:
            pieces.append(digits if at == first else digits[-1:])
            digits = digits[:-1]
        else:
            pieces.append(literal(tokens[at]))
    return "".join(reversed(pieces))


def _scientific(tokens: list[str], at: int, value: float) -> str:
    mantissa, power = tokens[:at], tokens[at + 1 :]
    if PLACES.isdisjoint(mantissa):
        return general(value)
    point = mantissa.index(".") if "." in mantissa else at
    whole, decimals = (sum(token in PLACES for token in side) for side in (mantissa[:point], mantissa[point:]))
    exponent = int(f"{value:.{decimals}e}".partition("e")[2])
    exponent -= exponent % max(whole, 1)
    sign = "-" if exponent < 0 else tokens[at][1].strip("-")
    digits = str(abs(exponent)).zfill(power.count("0"))
    return _decimal(mantissa)(value / 10.0**exponent) + tokens[at][0] + sign + _fill(power, digits)


def _fraction(tokens: list[str], value: float) -> str:
    shape = re.fullmatch(r"(.*?)(?:[#0?,]+( +|-))?[#0?]+/([1-9]\d*|[#0?]+)(.*)", "".join(map(literal, tokens)))
    if shape is None:
        return general(value)
    before, mixed, below, after = shape.groups()
    value *= 100 ** tokens.count("%")
    if below[0] in PLACES:
        top, bottom = Fraction(value).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    else:
        top, bottom = int(value * int(below) + 0.5), int(below)
    whole, top = divmod(top, bottom) if mixed else (0, top)
    text = (f"{whole}{mixed[0]}" if whole else "") + f"{top}/{bottom}" if top else str(whole)
    return f"{before}{text}{after}"
