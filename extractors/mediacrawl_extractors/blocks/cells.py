"""A cell is written on one line. These say where a semicolon must part what stood on two: 12 and 500 are not 12 500."""

import re

from mediacrawl_extractors.text.currencies import CURRENCIES

SIGNS = "".join(CURRENCIES)
# A number that ends a line, where another starts the next.
STACKED_NUMBER = re.compile(
    rf"(?<![\w.,])\d[\d.,]*+(?<=\d)[%){SIGNS}]?(?=[ \r]*+\n\s*+[-−+(]?[{SIGNS}]?\d)",
)


def with_numbers_parted(text: str) -> str:
    """Other line breaks mostly wrap a phrase."""
    return STACKED_NUMBER.sub(r"\g<0>;", text)


def are_numbers(before: str, after: str) -> bool:
    """Whether one paragraph ends with a number, and the next starts with one."""
    return STACKED_NUMBER.search(f"{before[-40:].rpartition(chr(10))[2]}\n{after[:3]}") is not None


def are_values(before: str, after: str) -> bool:
    """Whether two paragraphs are separate values that no punctuation parts. One in lower case continues the other."""
    last, first = before[-1], after[0]
    return (last.isalnum() or last in f")%{SIGNS}") and (
        (first.isalnum() and not first.islower()) or first in CURRENCIES
    )
