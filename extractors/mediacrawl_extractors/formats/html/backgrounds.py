"""Finds the background pictures in CSS."""

import re
from collections.abc import Iterator

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
DECLARATION = re.compile(r"background(?:-image)?\s*+:((?:[^;{}(]++|\([^()]*+\)|\()*+)", re.IGNORECASE)
URL = re.compile(r"""url\(\s*+(?:"([^"]*+)"|'([^']*+)'|((?:[^()\s\\]++|\\[0-9a-f]{1,6}\s?|\\.)*+))""", re.IGNORECASE)
SET_OPTION = re.compile(r"""(?:url\(\s*+)?["']?(?<![^\s"'(,])([^\s"'(),]++)["']?\s*+\)?\s*+([\d.]++)x""")
ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))")


def backgrounds(css: str) -> Iterator[str]:
    if "(" not in css:
        return
    for value in DECLARATION.findall(COMMENT.sub("", css)):
        if "image-set(" in value and "data:" not in value and (options := SET_OPTION.findall(value)):
            yield max(options, key=lambda option: option[1])[0]
        else:
            yield from (ESCAPE.sub(_unescape, "".join(spellings)) for spellings in URL.findall(value))


def _unescape(escape: re.Match[str]) -> str:
    return escape[2] or chr(min(int(escape[1], 16), 0xFFFD))
