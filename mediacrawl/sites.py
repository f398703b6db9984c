"""Rules for the URLs of one site or section, where they differ from the run's settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class SiteRule:
    """Applies to the URLs in which `url`, a regular expression, is found. None leaves a setting as it is."""

    url: str = ""
    min_depth: int | None = None
    max_depth: int | None = None
    delay: float | None = None
    per_host: int | None = None
    render: Literal["auto", "always", "never"] | None = None
    # A CSS selector that must appear before a rendered page is read.
    wait_for: str | None = None
    # Patterns for the pages that a matching page may lead to.
    follow: Sequence[str] | None = None
    # Names for the record's `fields`, each with its CSS selector.
    fields: Mapping[str, str] = field(default_factory=dict)

    def follows(self, url: str) -> bool:
        return self.follow is None or any(re.search(pattern, url) for pattern in self.follow)


NO_RULE = SiteRule()


def rule_for(rules: Sequence[SiteRule], url: str, depth: int) -> SiteRule:
    """All the rules that apply, as one."""
    return next((rule for rule in rules if re.search(rule.url, url)), NO_RULE)
