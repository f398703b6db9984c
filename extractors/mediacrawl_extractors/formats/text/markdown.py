"""Markdown as it is written, with a segment for each section, its links, and its title."""

import html
import re

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.text.front_matter import take_front_matter

# Fenced code and comments, in which nothing is a heading or a link.
INERT = re.compile(
    r"^ {0,3}(`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:\n {0,3}\1[`~]*+[ \t]*$|\Z)|^<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE
)
HEADING = re.compile(
    r"^ {0,3}#{1,6}[ \t]+(?P<marked>.+)|(?:\A|(?<=\n\n)|(?<=\A\n))(?P<underlined>[^\s>|*+-].*+)\n(?:=+|--+)[ \t]*$",
    re.MULTILINE,
)
CODE_SPAN = re.compile(r"`[^`\n]++`")
TARGET = r"""\(\s*+(?:<([^<>\n]*+)>|((?:[^\s()]|\([^\s()]*+\))*+))(?:\s++(?:"[^"\n]*+"|'[^'\n]*+'))?\s*+\)"""
IMAGE, LINK = re.compile(r"!\[([^\[\]]*+)\]" + TARGET), re.compile(r"\[([^\[\]]*+)\]" + TARGET)
DEFINITION = re.compile(r"""^ {0,3}\[(?!\^)([^\[\]\n]++)\]:[ \t]*+<?([^\s<>]++)>?(?:[ \t]++["'(].*)?[ \t]*$""", re.M)
BARE_URL = re.compile(r"""https?://(?:[^\s<>()\[\]"`]|\([^\s<>()]*+\))++""")
TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*+(?:\s[^<>]*+|/)?>")
EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}+|_{1,3}+)([^*_]++)\1(?!\w)")


def write(text: str, draft: Draft) -> None:
    text = take_front_matter(text, draft.record)
    # Blanked rather than removed, so that offsets hold for both.
    prose = INERT.sub(lambda found: "\n" * len(found[0]), text)
    headings = list(HEADING.finditer(prose))
    starts = [heading.start() for heading in headings] + [len(text)]
    draft.write(text[: starts[0]])
    for heading, end in zip(headings, starts[1:], strict=True):
        draft.write(text[heading.start() : end], "section", name=_name(heading))
    # Badges and a logo often come before the title.
    if headings and not _plain(prose[: starts[0]]):
        draft.record.title = draft.record.title or _name(headings[0])
    _add_links(prose, draft)


def _name(heading: re.Match[str]) -> str:
    name = (heading["marked"] or heading["underlined"]).rstrip()
    unclosed = name.rstrip("#")
    return _plain(unclosed if unclosed.endswith(" ") else name)


def _plain(text: str) -> str:
    words = TAG.sub("", LINK.sub(r"\1", IMAGE.sub("", text)))
    return html.unescape(EMPHASIS.sub(r"\2", words).replace("`", "")).strip()


def _add_links(prose: str, draft: Draft) -> None:
    # In code, brackets and addresses are only examples. Its words may still be a link's text.
    prose = CODE_SPAN.sub(lambda code: "" if "](" in code[0] or "://" in code[0] else code[0], prose)
    for label, bracketed, target in IMAGE.findall(prose):
        draft.link(bracketed or target, label, "image")
    prose = IMAGE.sub(r"\1", prose)
    for label, bracketed, target in LINK.findall(prose):
        draft.link(bracketed or target, _plain(label))
    for label, target in DEFINITION.findall(prose):
        draft.link(target, label)
    for url in BARE_URL.findall(LINK.sub(" ", prose)):
        draft.link(url.rstrip(".,;:!?*_'"))
