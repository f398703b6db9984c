"""Rules for the URLs of one site or section, where they differ from the run's settings."""

import dataclasses
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, get_args

from mediacrawl.errors import UsageError

When = Literal["auto", "always", "never"]
WHEN: tuple[str, ...] = get_args(When)
BROWSER_KEYS = ("wait_for", "click")


@dataclass(frozen=True, kw_only=True)
class SiteRule:
    """Applies to the URLs in which `url`, a regular expression, is found. None leaves a setting as it is."""

    url: str = ""
    min_depth: int | None = None
    max_depth: int | None = None
    delay: float | None = None
    per_host: int | None = None
    render: When | None = None
    # A CSS selector that must appear before a rendered page is read.
    wait_for: str | None = None
    # A CSS selector for what to press on a rendered page, beside its pagers and buttons for more.
    click: str | None = None
    # Patterns for the pages that a matching page may lead to.
    follow: Sequence[str] | None = None
    # Names for the record's `fields`, each with its CSS selector.
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        self._check_numbers()
        self._check_patterns()
        self._check_fields()
        self._check_rendering()

    def applies_to(self, url: str, depth: int) -> bool:
        is_in_reach = (self.min_depth or 0) <= depth and (self.max_depth is None or depth <= self.max_depth)
        return is_in_reach and self._url_pattern.search(url) is not None

    def follows(self, url: str) -> bool:
        return self.follow is None or any(re.search(pattern, url) for pattern in self.follow)

    @cached_property
    def _url_pattern(self) -> re.Pattern[str]:
        return re.compile(self.url)

    def _check_numbers(self) -> None:
        for name, least in {"min_depth": 0, "max_depth": 0, "delay": 0, "per_host": 1}.items():
            check_number(name, getattr(self, name), least, whole=name != "delay")
        if self.max_depth is not None and (self.min_depth or 0) > self.max_depth:
            raise UsageError("min_depth is above max_depth, so the rule would never apply")

    def _check_patterns(self) -> None:
        check_pattern("url", self.url)
        if self.follow is not None:
            patterns = tuple(self.follow) if isinstance(self.follow, list | tuple) else (self.follow,)
            object.__setattr__(self, "follow", patterns)
            for pattern in patterns:
                check_pattern("follow", pattern)

    def _check_fields(self) -> None:
        if not isinstance(self.fields, Mapping):
            raise UsageError('fields takes names with their selectors, such as fields.price = ".price"')
        for name, selector in self.fields.items():
            from mediacrawl_extractors import split_selector

            if not isinstance(name, str) or not isinstance(selector, str):
                raise UsageError(f"the field {name!r} takes one CSS selector, as text")
            try:
                split_selector(selector)
            except ValueError as error:
                raise UsageError(f"the field {name!r} cannot use {selector!r}: {error}") from None

    def _check_rendering(self) -> None:
        if self.render is not None and self.render not in WHEN:
            raise UsageError(f"render takes {', '.join(WHEN)}, not {self.render!r}")
        for key in BROWSER_KEYS:
            if (selector := getattr(self, key)) is None:
                continue
            from mediacrawl_extractors import is_css

            if (
                key == "click"
                and isinstance(selector, list | tuple)
                and all(isinstance(each, str) for each in selector)
            ):
                object.__setattr__(self, key, selector := ", ".join(selector))
            if not isinstance(selector, str) or not is_css(selector):
                raise UsageError(f"{key} takes a CSS selector, not {selector!r}")
            if self.render == "never":
                raise UsageError(f"{key} needs a browser, but render is never")
            object.__setattr__(self, "render", "always")


def check_number(name: str, value: object, least: float, *, whole: bool) -> None:
    """None passes."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and least <= value < math.inf
    if value is not None and not (is_number and (isinstance(value, int) or not whole)):
        raise UsageError(f"{name} must be a {'whole ' if whole else ''}number of at least {least}, not {value!r}")


def check_pattern(name: str, pattern: object) -> None:
    if not isinstance(pattern, str):
        raise UsageError(f"{name} takes a regular expression, as text")
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        advice = "; any characters are written .* and not *" if pattern.startswith("*") else ""
        raise UsageError(f"{name} takes a regular expression, and {pattern!r} is not one: {error}{advice}") from None


NO_RULE = SiteRule()
RULE_KEYS = tuple(key.name for key in dataclasses.fields(SiteRule))
MERGED_KEYS = ("delay", "per_host", "render", "follow", *BROWSER_KEYS)


def rule_for(rules: Sequence[SiteRule], url: str, depth: int) -> SiteRule:
    """All the rules that apply, as one. Later ones win, and fields add up."""
    applying = [rule for rule in rules if rule.applies_to(url, depth)]
    if len(applying) > 1:
        return _merged(*applying)
    return applying[0] if applying else NO_RULE


@lru_cache(maxsize=1024)
def _merged(*rules: SiteRule) -> SiteRule:
    values: dict[str, Any] = {"fields": {}}
    for rule in rules:
        if rule.render in ("auto", "never"):
            values |= dict.fromkeys(BROWSER_KEYS)
        values |= {key: getattr(rule, key) for key in MERGED_KEYS if getattr(rule, key) is not None}
        values["fields"].update(rule.fields)
    return SiteRule(**values)
