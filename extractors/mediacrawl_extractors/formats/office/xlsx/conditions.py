"""The conditional formats that strike or hide a cell by its own value."""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from mediacrawl_extractors.blocks import Run
from mediacrawl_extractors.formats.office.excel.layout import Merge
from mediacrawl_extractors.formats.office.excel.number_formats import Hidden
from mediacrawl_extractors.formats.office.excel.styles import Rich, with_content
from mediacrawl_extractors.formats.office.inline import runs_of
from mediacrawl_extractors.formats.office.ooxml import integer, is_on
from mediacrawl_extractors.io.safe_xml import Element

OPERATORS: dict[str, Callable[..., Any]] = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
    "between": lambda value, *ends: min(ends) <= value <= max(ends),
    "notBetween": lambda value, *ends: not min(ends) <= value <= max(ends),
}
# Excel puts every text after every number, and ignores case.
Value = tuple[bool, float | str]


class Effect(NamedTuple):
    """None is what it leaves as it is."""

    strikes: bool | None = None
    hides: bool | None = None


class Rule(NamedTuple):
    priority: int
    area: Merge
    # None for a rule that needs calculating.
    holds: Callable[[Value], bool] | None
    effect: Effect
    is_last: bool


def effect_of(format: Element) -> Effect:
    strikes = (is_on(each.get("val", "on")) for each in format.iterfind("{*}font/{*}strike"))
    hides = (each.get("formatCode") == ";;;" for each in format.iterchildren("{*}numFmt"))
    return Effect(next(strikes, None), next(hides, None))


def rule_of(rule: Element, area: Merge, effect: Effect) -> Rule:
    return Rule(integer(rule.get("priority")), area, _test_of(rule), effect, is_on(rule.get("stopIfTrue")))


def applied(rules: list[Rule], number: str | None, text: str) -> str:
    """`rules` are those of the cell, by priority. One that cannot be tested might hold, so it may overrule others."""
    value: Value = (True, text.casefold())
    with suppress(ValueError):
        value = (False, float(number or ""))
    strikes = hides = None
    for _, _, holds, effect, is_last in rules:
        if holds is None or holds(value):
            if strikes is None and effect.strikes is not None:
                strikes = effect.strikes and holds is not None
            if hides is None and effect.hides is not None:
                hides = effect.hides and holds is not None
            if is_last:
                break
    if hides or isinstance(text, Hidden):
        return Hidden(text)
    if not strikes:
        return text
    runs = runs_of(text.content if isinstance(text, Rich) else str(text))
    return with_content([(Run(run) if isinstance(run, str) else run)._replace(is_struck=True) for run in runs])


def _test_of(rule: Element) -> Callable[[Value], bool] | None:
    name = rule.get("operator", "")
    operands = [_literal((each.text or "").strip()) for each in rule.iterchildren("{*}formula")]
    if rule.get("type") != "cellIs" or name not in OPERATORS or None in operands:
        return None
    return (
        (lambda value: bool(OPERATORS[name](value, *operands)))
        if len(operands) == 1 + name.lower().endswith("between")
        else None
    )


def _literal(formula: str) -> Value | None:
    if formula.startswith('"') and formula.endswith('"') and '"' not in formula[1:-1].replace('""', ""):
        return True, formula[1:-1].replace('""', '"').casefold()
    with suppress(ValueError):
        return False, float(formula)
    return None
