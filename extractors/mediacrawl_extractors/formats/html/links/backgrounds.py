"""Finds the background pictures in CSS."""

import re
from collections.abc import Iterator

from mediacrawl_extractors.formats.html.dom.css import unescaped

# The bracket of `url(` or `image-set(`. A pattern that starts with a fixed character is found much faster.
PICTURE = re.compile(r"\((?<=[rRe][lLt]\()")
PROPERTY = re.compile(r"background(?:-image)?\s*+:", re.IGNORECASE)
VALUE = re.compile(r"(?:[^;{}(]++|\([^()]*+\)|\()*+")
URL = re.compile(r"""url\(\s*+(?:"([^"]*+)"|'([^']*+)'|((?:[^()\s\\]++|\\[0-9a-f]{1,6}\s?|\\.)*+))""", re.IGNORECASE)
SET_OPTION = re.compile(r"""(?:url\(\s*+)?["']?(?<![^\s"'(,])([^\s"'(),]++)["']?\s*+\)?\s*+([\d.]++)x""")


def backgrounds(css: str) -> Iterator[str]:
    for value in _values(css):
        if "image-set(" in value and "data:" not in value and (options := SET_OPTION.findall(value)):
            yield max(options, key=lambda option: option[1])[0]
        else:
            yield from (unescaped("".join(spellings)) for spellings in URL.findall(value))


def _values(css: str) -> Iterator[str]:
    """Of the backgrounds that name a picture. A sheet has far fewer of these than of others."""
    done = 0
    while found := PICTURE.search(css, done):
        floor, at, done = done, found.start(), found.end()
        if (comment := css.rfind("/*", floor, at)) >= 0 and css.find("*/", comment, at) < 0:
            done = css.find("*/", at) + 1 or len(css)
            continue
        start = max(floor, css.rfind(";", floor, done), css.rfind("{", floor, done))
        if (opening := PROPERTY.search(css, start, done)) and (value := VALUE.match(css, opening.end())):
            done = max(done, value.end())
            # Most pictures in a sheet are written out in it, and long.
            if value[0].count("data:") < value[0].count("rl(") or "data:" not in value[0]:
                yield value[0]
        else:
            done = max(done, css.find(")", done))
