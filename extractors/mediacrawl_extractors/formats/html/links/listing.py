"""Makes one link of all the pointers to an address."""

import re
from operator import attrgetter

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.links.pointer import SHOWN, Pointer, is_file
from mediacrawl_extractors.model.links import MOST_SAID, Facts, Link
from mediacrawl_extractors.text.normalize import clean_line, clean_lines, clean_text
from mediacrawl_extractors.urls.resolving import resolve

UNFILLED = re.compile(r"[{}]|<%|\[\[|__\w+__")


def list_links(pointers: list[Pointer], draft: Draft) -> None:
    """A guess adds no link to an address that the page names outright."""
    listed: dict[str, Link] = {}
    worths: dict[int, int] = {}
    works: list[tuple[Pointer, Link]] = []
    for pointer in sorted(pointers, key=attrgetter("guessed")):
        if not (target := pointer.target):
            continue
        role, text = pointer.role, pointer.text
        if (
            link := _guess(target, pointer, listed, draft) if pointer.guessed else draft.link(target, None, role)
        ) is None:
            continue
        if text and (text := clean_line(text)):
            # Text that the link came with, such as a feed item's title, counts as shown.
            is_better = link.text and (pointer.text_worth, len(text)) > (worths.get(id(link), SHOWN), len(link.text))
            if not link.text or (is_better and not pointer.guessed):
                link.text, worths[id(link)] = text, pointer.text_worth
        if role != "link" or pointer.thumbnail or pointer.caption or pointer.facts:
            _add_details(pointer, link, draft)
            works.append((pointer, link))
        if link.url not in listed or link.role != "link":
            listed[link.url] = link
    if any(pointer.facts for pointer, _ in works):
        _share_facts(works, draft)


def _guess(target: str, pointer: Pointer, listed: dict[str, Link], draft: Draft) -> Link | None:
    if pointer.decoration or UNFILLED.search(target) or (url := resolve(draft.base_url, target)) is None:
        return None
    known = listed.get(url)
    # A plain link to another host is not followed, unless it is known to lead to a file.
    if known and (known.role != "link" or pointer.role == "link" or is_file(url)):
        return known
    if link := draft.link(url, None, pointer.role):
        link.guessed = True
    return link


def _add_details(pointer: Pointer, link: Link, draft: Draft) -> None:
    if pointer.caption and not link.caption:
        link.caption = clean_line(pointer.caption)
    link.date = link.date or pointer.date
    link.decoration |= pointer.decoration
    if pointer.thumbnail and not link.thumbnail:
        link.thumbnail = resolve(draft.base_url, pointer.thumbnail)
    if pointer.track and not link.track and (captions := draft.link(pointer.track, role="track")):
        link.track = captions.url


def _share_facts(works: list[tuple[Pointer, Link]], draft: Draft) -> None:
    """What is said of an address itself comes before what is said of another size or format of it."""
    base = draft.base_url
    by_url: dict[str | None, Facts] = {}
    # JSON-LD and microdata come after the markup, and are more exact than a caption.
    for pointer, link in sorted(works, key=lambda each: each[0].work is not None):
        if pointer.facts:
            by_url[link.url] = by_url.get(link.url, Facts()) | _cleaned(pointer.facts, base)
    by_work: dict[int | None, Facts] = {}
    for pointer, link in works:
        for url in (link.url, resolve(base, pointer.alias)) if pointer.alias else (link.url,):
            if pointer.work and url in by_url:
                by_work[pointer.work] = by_work.get(pointer.work, Facts()) | by_url[url]
    for pointer, link in works:
        if pointer.work in by_work:
            by_url[link.url] = by_url.get(link.url, Facts()) | by_work[pointer.work]
    room = MOST_SAID
    for _, link in works:
        if facts := by_url.get(link.url):
            if (room := room - facts.length) < 0:
                draft.missing("too_large", f"what it says of its files is left out past {MOST_SAID:,} characters")
                return
            link.facts = link.facts | facts if link.facts else facts


def _cleaned(facts: Facts, base: str | None) -> Facts:
    description, transcript = (clean_text(text or "").strip() or None for text in (facts.description, facts.transcript))
    licence = clean_line(facts.license)
    if licence and licence.startswith(("/", "./", "../")):
        licence = resolve(base, licence)
    authors, keywords = clean_lines(facts.authors), clean_lines(facts.keywords)
    return Facts(clean_line(facts.title), description, authors, keywords, facts.created, licence, transcript)
