"""The conditional formats that strike or hide a cell by comparing it, or another of its row, with a fixed value."""

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mediacrawl_extractors.blocks import Run
from mediacrawl_extractors.formats.office.excel.number_formats import Hidden
from mediacrawl_extractors.formats.office.excel.rows import Cells, Merge, column_number
from mediacrawl_extractors.formats.office.excel.styles import Rich, with_content
from mediacrawl_extractors.formats.office.inline import runs_of

# In the order of their numbers in the binary formats.
OPERATORS: dict[str, Callable[..., Any]] = {
    "between": lambda value, *ends: min(ends) <= value <= max(ends),
    "notBetween": lambda value, *ends: not min(ends) <= value <= max(ends),
    "equal": operator.eq,
    "notEqual": operator.ne,
    "greaterThan": operator.gt,
    "lessThan": operator.lt,
    "greaterThanOrEqual": operator.ge,
    "lessThanOrEqual": operator.le,
}
# In the order of their tokens in a compiled formula.
SIGNS = {
    "<": "lessThan", "<=": "lessThanOrEqual", "=": "equal", ">=": "greaterThanOrEqual", ">": "greaterThan",
    "<>": "notEqual",
}  # fmt: skip
COMPARISON = re.compile(r"(\$?)([A-Z]{1,3})(\d{1,9}) *(<[=>]?|>=?|=)(.+)")
# Excel puts every text after every number, and ignores case.
Value = tuple[bool, float | str]


class Test(NamedTuple):
    operator: str
    operands: Sequence[Value | None]
    # The cell that is compared lies this many columns to the right of the formatted one, or of column A.
    column: int = 0
    is_relative: bool = True

    @property
    def is_known(self) -> bool:
        count = 1 + self.operator.lower().endswith("between")
        return self.operator in OPERATORS and len(self.operands) == count and None not in self.operands

    def holds(self, cells: Cells, column: int) -> bool:
        text = cells.get(self.column + column * self.is_relative, "")
        number = getattr(text, "number", None) if text or any(each and each[0] for each in self.operands) else 0
        return bool(
            OPERATORS[self.operator]((True, text.casefold()) if number is None else (False, number), *self.operands)
        )


# For a rule that needs calculating.
UNKNOWN = Test("", ())


class Effect(NamedTuple):
    """None is what it leaves as it is."""

    strikes: bool | None = None
    hides: bool | None = None


class Rule(NamedTuple):
    test: Test
    effect: Effect
    is_last: bool = True
    priority: int = 0
    area: Merge = Merge(0, 0, 0, 0)


def literal(formula: str) -> Value | None:
    formula = formula.strip()
    if formula.startswith('"') and formula.endswith('"') and '"' not in formula[1:-1].replace('""', ""):
        return True, formula[1:-1].replace('""', '"').casefold()
    if (word := formula.casefold().removesuffix("()")) in ("true", "false"):
        return True, word
    with suppress(ValueError):
        return False, float(formula)
    return None


def formula_test(formula: str, row: int, column: int) -> Test:
    """For one such as `$D2="Done"`, which was written for the cell in this row and column."""
    found = COMPARISON.fullmatch(formula.strip())
    if not found or int(found[3]) != row + 1:
        return UNKNOWN
    compared, is_relative = column_number(found[2]) - 1, not found[1]
    return Test(SIGNS[found[4]], [literal(found[5])], compared - column * is_relative, is_relative)


def in_force(rules: list[Rule]) -> list[Rule]:
    """By priority, or none if they can change nothing."""
    matter = any(any(rule.effect) and rule.test.is_known for rule in rules)
    return sorted(rules, key=lambda rule: rule.priority) if matter else []


def formatted_row(rules: list[Rule], row: int, cells: Cells) -> Cells:
    if not (rules := [rule for rule in rules if rule.area.top <= row <= rule.area.bottom]):
        return cells
    return {at: formatted([it for it in rules if it.area.left <= at <= it.area.right], cells, at) for at in cells}


def formatted(rules: list[Rule], cells: Cells, column: int) -> str:
    """A rule that cannot be tested might hold, so it may overrule those after it."""
    text, strikes, hides = cells[column], None, None
    for test, effect, is_last, *_ in rules:
        if not (is_known := test.is_known) or test.holds(cells, column):
            if strikes is None and effect.strikes is not None:
                strikes = effect.strikes and is_known
            if hides is None and effect.hides is not None:
                hides = effect.hides and is_known
            if is_last:
                break
    if not text or isinstance(text, Hidden) or not (strikes or hides):
        return text
    if hides:
        return Hidden(text)
    runs = runs_of(text.content if isinstance(text, Rich) else text)
    return with_content([(Run(run) if isinstance(run, str) else run)._replace(is_struck=True) for run in runs])
