"""Recognizes the well-known licences of pictures and recordings in running text."""

import re

LICENCE = re.compile(
    r"https?://(?:www\.)?(?:creativecommons\.org/(?:licenses|publicdomain)|rightsstatements\.org/(?:vocab|page))/"
    r"[\w./-]*[\w/]"
    r"|\bCC[ -](?:BY(?:[ -](?:NC|ND|SA))*|Zero)\b(?:[ -]\d\.\d)?|\bCC0\b(?: 1\.0)?"
    r"|(?:(?<=[(,.;/|] )|(?<=\()|\A)[Pp]ublic [Dd]omain(?=\s*(?:[),.;/|]|via\b|\Z))"
)


def licence_named_in(text: str) -> str | None:
    found = LICENCE.search(text) if "CC" in text or ".org/" in text or "omain" in text else None
    return found[0] if found else None


def best_licence(statements: list[str]) -> str | None:
    """The first statement that names a licence, or else the first of all, which may be only a copyright notice."""
    return next((text for text in statements if licence_named_in(text)), next(iter(statements), None))
