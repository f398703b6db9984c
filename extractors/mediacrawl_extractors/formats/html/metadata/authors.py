"""Finds who wrote a page, in its metadata or in what it shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.formats.html.dom.boxes import BREAK, LayoutBlock
from mediacrawl_extractors.formats.html.metadata.ownership import is_elsewhere
from mediacrawl_extractors.text.dates import without_dates

MARKED = '[itemprop~="author"], a[rel~="author"], #byline, #author'
NAMED = '[class*="author" i], [class*="byline" i], [class*="username" i]'
LABEL = (
    r"(?:(?:(?:written|posted|published|submitted|started|authored|story|words|analysis|opinion|article)\s+)?by"
    r"|(?:(?:écrit|publié|escrito|geschrieben|geschreven)\s+)?(?:par|por|von|door)|thread starter)(?:[\s:]+|$)"
    r"|(?:authors?|contributors?|autor(?:in)?|auteur|автор)(?:\s*:\s*|$)|(?:作者|著者|记者|記者|撰文|文)\s*[:：/|]\s*"
)
LEAD_IN = re.compile(rf"\A(?:{LABEL})", re.IGNORECASE)
# It opens the line or one of its parts, so "Photo by" and "Powered by" are none.
BYLINE = re.compile(rf"(?:^|[|•·●⋅\n,—–-]|\b(?:post|was|ago|[ap]m)\s|(?=written|started))\s*(?:{LABEL})", re.IGNORECASE)
CONJUNCTION = re.compile(r"\s(?:and|et|und|&)\s|[;；、]")
AFTER_NAME = re.compile(
    r"\s[–—/-]\s|\s(?:on|in|for|at|updated|published|posted|last)\b|\s(?:mon|tues|wednes|thurs|fri|satur|sun)day,"
    r"|[(（|•·●⋅»\n]|\s[@\d]",
    re.IGNORECASE,
)
NOT_A_NAME = re.compile(
    r"[:：?!©=]|\b(?:authors?|about|more|all|follow|posts?|posted|profile|share|by|sign|log|login|read|reading|mins?"
    r"|ago|updated|published|written|reviewed|comments?|subscribe|home|blog|view|contents|back|your?|my|our|us|via|humans|experts|get"
    r"|mon|tue|wed|thu|fri|sat)\b",
    re.IGNORECASE,
)
# Some of those words are names too. The second kind is believed only where the page says that a name follows.
ALSO_A_NAME = re.compile(r"\b(?:Min|Mon|Thu|Tue|Sat)\b")
MAYBE_A_NAME = re.compile(r"\b(?:My|You)\b|(?<= )(?:Read|Reading|Post|Back|Home|More)\b")
WEEKDAY = re.compile(r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\.?,? ?(?=\||\d|[A-Z][a-z]+\.? \d)")
PROFILE = re.compile(
    r"/(?:authors?|users?|u|members?|profiles?|people|person|contributors?|staff|team)/.|/@|profile\.php"
)
PERSON = re.compile(r"(?:(?:Dr|Prof)\.? )?[^\W\d_][\w'’.-]+(?: (?:[A-Z]\.|de|van|von|der|da|del))* [^\W\d_][\w'’-]+")
LABELLED_NAME = re.compile(r"(?:作者|撰文|著者)\s*[:：]\s*([\u3040-\u30ff\u4e00-\u9fff、]{2,12})(?![\u4e00-\u9fff：:])")
MAX_BYLINE, MAX_TRIES = 200, 16


def stated_names(values: Iterable[str]) -> list[str]:
    """The names in metadata, which may hold a whole byline or a profile's address."""
    names: list[str] = []
    for value in values:
        if not value.startswith(("http://", "https://", "/", "@", "www.")) and not value.isdigit():
            line = LEAD_IN.sub("", " ".join(value.split()))
            parts = [part.strip() for group in CONJUNCTION.split(line) for part in group.split(",")]
            # "Roy, Anne" and "Marks & Spencer" are one name each.
            names += parts if all(" " in part or "、" in line for part in parts) else [line]
    return list(filter(None, names))


def credited(lines: list[LayoutBlock]) -> list[str]:
    """The names after a word such as "By", in the same line or in the next."""
    for at, block in enumerate(lines):
        line = _undated(_parted(block))
        if block.kind not in ("figure", "quote", "table") and (label := BYLINE.search(line)):
            rest = line[label.end() :].strip(" |\n:") or "".join(map(_parted, lines[at + 1 : at + 2]))
            # "By the way" opens a sentence, and "By Price" a way to sort.
            names = _names_in(rest, is_announced=True)
            if names and all(" " not in name or name.split()[-1][0].isupper() for name in names):
                return names
    return []


def marked(page: LexborHTMLParser, is_dated: bool) -> list[str]:
    """The names in elements that are marked as an author's. On an undated page, a mere class is too little."""
    for node in page.css(f"{MARKED}, {NAMED if is_dated else '.byline, .author'}")[:MAX_TRIES]:
        if node.tag not in ("html", "body", "link") and (names := _names_of(node)) and not is_elsewhere(node):
            is_listed = node.parent and ("rel" in node.attributes or "itemprop" in node.attributes)
            others = node.parent.css('[itemprop~="author"], a[rel~="author"]') if node.parent and is_listed else []
            return list(dict.fromkeys(names + [name for other in others[:MAX_TRIES] for name in _names_of(other)]))
    return []


def with_profile(lines: list[LayoutBlock]) -> list[str]:
    """The first name that links to a person's page."""
    for block in lines:
        for at, (href, _, _) in block.styles.items():
            if href and PROFILE.search(href) and (names := _names_in(block.pieces[at], is_announced=True)):
                return names
    return []


def beside_date(lines: list[LayoutBlock], text: str) -> list[str]:
    """Two capitalized words that stand alone, unless the text also uses one as a common word, as it would a topic."""
    for block in lines:
        for part in re.split(r"[|•·●⋅,\n]| - | in ", _undated(_parted(block))):
            words = (part := part.strip()).split()
            is_name = PERSON.fullmatch(part) and words[0].istitle() and words[-1][0].isupper() and _is_name(part)
            if is_name and not any(f" {word.lower().removesuffix('s')}" in text for word in (words[0], words[-1])):
                return [part]
    return []


def labelled_in_chinese(blocks: list[LayoutBlock]) -> list[str]:
    found = (LABELLED_NAME.search(block.text) for block in blocks if not block.text.isascii())
    return next((match[1].split("、") for match in found if match), [])


def _undated(text: str) -> str:
    return WEEKDAY.sub("| ", without_dates(text))


def _parted(block: LayoutBlock) -> str:
    """Its text with a bar where an element ends, unless a conjunction or a comma carries the line on."""
    pieces = [" ".join(piece.split()) for piece in block.pieces if piece.strip() and piece != BREAK]
    return re.sub(r"\| (,|and\b|&) ?\|?", r"\1", " | ".join(pieces)).replace(" ,", ",")


def _names_of(node: LexborNode) -> list[str]:
    inner = node.css_first('[itemprop~="name"], .fn, [class*="name" i]') or node
    if content := inner.attributes.get("content"):
        return _names_in(content)
    if len(" ".join(inner.text().split())) > MAX_BYLINE:
        return []
    # Two capitals are the initials in an avatar.
    found = (_names_in(text) for text in islice(_texts(inner), 4) if len(text) > 2 or not text.isupper())
    return next(filter(None, found), [])


def _texts(node: LexborNode) -> Iterator[str]:
    texts = (inner.text_content or "" for inner in node.traverse(include_text=True) if inner.tag == "-text")
    return filter(None, map(str.strip, texts))


def _names_in(line: str, is_announced: bool = False) -> list[str]:
    line = _undated(" ".join(line.split())).strip(" |")
    is_announced = is_announced or bool(LEAD_IN.match(line))
    line = AFTER_NAME.split(LEAD_IN.sub("", line))[0].strip(" ,.")
    # After a comma may come a title, such as "Head of Marketing and Sales", and only a list goes on with names.
    parts = [part.strip() for group in CONJUNCTION.split(line) for part in group.split(",")]
    is_list = "," not in line or (CONJUNCTION.search(line) and all(map(PERSON.fullmatch, parts)))
    return [name for name in (stated_names([line]) if is_list else parts[:1]) if _is_name(name, is_announced)]


def _is_name(text: str, is_announced: bool = False) -> bool:
    if not (2 <= len(text) <= 50 and len(text.split()) <= 5 and text[0].isalpha()):
        return False
    rest = ALSO_A_NAME.sub("", MAYBE_A_NAME.sub("", text) if is_announced else text) if text.istitle() else text
    return bool(rest.strip()) and not NOT_A_NAME.search(rest)
