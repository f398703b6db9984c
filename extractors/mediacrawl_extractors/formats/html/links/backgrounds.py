"""Finds the background pictures in CSS."""

import re
from collections.abc import Iterator

from mediacrawl_extractors.formats.html.dom.css import COMMENT, unescaped
from mediacrawl_extractors.formats.html.links.decoration import PHOTOGRAPHS, is_named_as_decoration
from mediacrawl_extractors.urls.addresses import ending_of

# The bracket of `url(` or `image-set(`. A pattern that starts with a fixed character is found much faster.
PICTURE = re.compile(r"\((?<=[rRe][lLt]\()")
PROPERTY = re.compile(r"background(?:-image)?\s*+:", re.IGNORECASE)
VALUE = re.compile(r"(?:[^;{}(]++|\([^()]*+\)|\()*+")
URL = re.compile(r"""url\(\s*+(?:"([^"]*+)"|'([^']*+)'|((?:[^()\s\\]++|\\[0-9a-f]{1,6}\s?|\\.)*+))""", re.IGNORECASE)
SET_OPTION = re.compile(r"""(?:url\(\s*+)?["']?(?<![^\s"'(,])([^\s"'(),]++)["']?\s*+\)?\s*+([\d.]++)x""")
FILLING, GENERATED = re.compile(r"[\s:/]cover\b"), re.compile(r"::?(?:before|after)\b")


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


def pictures_in_sheet(css: str) -> Iterator[tuple[str, str]]:
    """Each selector with a background that may be content: a photograph, or a picture that fills its element."""
    for piece in COMMENT.sub("", css).split("}"):
        head, _, body = piece.rpartition("{")
        for target in backgrounds(body):
            is_picture = ending_of(target) in PHOTOGRAPHS or FILLING.search(body)
            if is_picture and not target.startswith("data:") and not is_named_as_decoration(target):
                yield GENERATED.sub("", head.rpartition("{")[2].rpartition(";")[2]).strip(), target
