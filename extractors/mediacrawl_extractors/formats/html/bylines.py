"""Finds the authors and the date that a page shows to its readers."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.dates import iso_date

BYLINES = ('[itemprop~="author"]', 'a[rel~="author"]', '[class*="byline" i]', '[class*="author" i], #author, #byline')
DATES = ("time[pubdate], time.published, abbr.published, .dt-published", "article time")
# Names and dates in these belong to something else.
ELSEWHERE = re.compile(r"(?<![a-z-])comment(?!ary)|related|recommend|sidebar-|teaser", re.IGNORECASE)
LEAD_IN = re.compile(
    r"\A(?:(?:(?:written|posted|story|words|analysis|opinion)\s+)?(?:by|par|por|von|door)[\s:]+"
    r"|(?:authors?|autor|auteur|автор|作者|著者|记者|記者|撰文|文)\s*[:：/|]\s*)",
    re.IGNORECASE,
)
CONJUNCTION = re.compile(r"\s(?:and|et|und|&)\s|[;；、]")
AFTER_NAME = re.compile(
    r"\s[|•·–—-]\s|\s(?:on|in|for|updated|published)\s|\s(?:mon|tues|wednes|thurs|fri|satur|sun)day,|[(（@|\d]",
    re.IGNORECASE,
)
NOT_A_NAME = re.compile(r"[:：?!]|\b(?:authors?|about|more|all|follow|posts?|profile|share|by)\b", re.IGNORECASE)
LABELLED_NAME = re.compile(r"(?:作者|撰文|著者)\s*[:：]\s*([\u3040-\u30ff\u4e00-\u9fff、]{2,12})(?![\u4e00-\u9fff：:])")
MAX_BYLINE, MAX_TRIES = 200, 12


def stated_names(values: Iterable[str]) -> list[str]:
    """The names in metadata, which may hold a whole byline or a profile's address."""
    names: list[str] = []
    for value in values:
        if not value.startswith(("http://", "https://", "/", "@", "www.")) and not value.isdigit():
            line = LEAD_IN.sub("", " ".join(value.split()))
            parts = [part.strip() for group in CONJUNCTION.split(line) for part in group.split(",")]
            # "Roy, Anne" and "Marks & Spencer" are one name each.
            names += parts if all(" " in part or "、" in line for part in parts) else [line]
    return names


def shown_authors(page: LexborHTMLParser, language: str) -> list[str]:
    for selector in BYLINES:
        for node in _own(page, selector):
            if names := _names_in(node):
                siblings = node.parent.css(selector)[:MAX_TRIES] if node.parent and "class" not in selector else []
                return names + [name for sibling in siblings for name in _names_in(sibling)]
    if language[:2].lower() in ("", "zh", "ja") and page.body and (found := LABELLED_NAME.search(page.body.text())):
        return found[1].split("、")
    return []


def shown_date(page: LexborHTMLParser, selectors: Iterable[str] = DATES) -> str | None:
    for selector in selectors:
        for node in _own(page, selector):
            values = (*map(node.attributes.get, ("datetime", "content", "title")), node.text())
            if date := next(filter(None, map(iso_date, values)), None):
                return date
    return None


def _own(page: LexborHTMLParser, selector: str) -> Iterator[LexborNode]:
    return (node for node in page.css(selector)[:MAX_TRIES] if not _is_elsewhere(node))


def _is_elsewhere(node: LexborNode) -> bool:
    holder: LexborNode | None = node
    while holder and holder.tag not in ("body", "main"):
        if holder.tag in ("aside", "nav") or ELSEWHERE.search(f"{holder.id} {holder.attrs.get('class')}"):
            return True
        holder = holder.parent
    return False


def _names_in(node: LexborNode) -> list[str]:
    if node.tag in ("html", "body") or len(" ".join(node.text().split())) > MAX_BYLINE:
        return []
    for parts in (node.css('[itemprop~="name"], .fn'), node.css('a[href*="author"]'), [node], node.css("a")[:1]):
        lines = (part.attrs.get("content") or part.text(separator=" ") for part in parts)
        cut = (AFTER_NAME.split(LEAD_IN.sub("", " ".join(line.split())))[0].strip(" ,") for line in lines)
        if names := [name for stated in stated_names(cut) if _is_name(name := stated.partition(",")[0].strip())]:
            return names
    return []


def _is_name(text: str) -> bool:
    return 2 <= len(text) <= 50 and len(text.split()) <= 5 and text[0].isalpha() and not NOT_A_NAME.search(text)
