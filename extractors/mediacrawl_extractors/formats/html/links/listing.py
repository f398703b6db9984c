"""Makes one link of all the candidates for an address."""

import re
from operator import attrgetter

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.links.candidate import SHOWN, Candidate, is_file
from mediacrawl_extractors.model.links import MOST_SAID, Facts, Link
from mediacrawl_extractors.text.normalize import clean_line, clean_lines, clean_text
from mediacrawl_extractors.urls.resolving import resolve

UNFILLED = re.compile(r"[{}]|<%|\[\[|__\w+__")


def list_links(candidates: list[Candidate], draft: Draft) -> None:
    """A guess adds no link to an address that the page names outright."""
    listed: dict[str, Link] = {}
    worths: dict[int, int] = {}
    works: list[tuple[Candidate, Link]] = []
    for candidate in sorted(candidates, key=attrgetter("guessed")):
        if not (target := candidate.target):
            continue
        role, text = candidate.role, candidate.text
        if (
            link := _guess(target, candidate, listed, draft) if candidate.guessed else draft.link(target, None, role)
        ) is None:
            continue
        if text and (text := clean_line(text)):
            # Text that the link came with, such as a feed item's title, counts as shown.
            is_better = link.text and (candidate.text_worth, len(text)) > (worths.get(id(link), SHOWN), len(link.text))
            if not link.text or (is_better and not candidate.guessed):
                link.text, worths[id(link)] = text, candidate.text_worth
        if role != "link" or candidate.thumbnail or candidate.caption or candidate.facts:
            _add_details(candidate, link, draft)
            works.append((candidate, link))
        if link.url not in listed or link.role != "link":
            listed[link.url] = link
    if any(candidate.facts for candidate, _ in works):
        _share_facts(works, draft)


def _guess(target: str, candidate: Candidate, listed: dict[str, Link], draft: Draft) -> Link | None:
    if candidate.decoration or UNFILLED.search(target) or (url := draft.resolve(target)) is None:
        return None
    known = listed.get(url)
    # A plain link to another host is not followed, unless it is known to lead to a file.
    if known and (known.role != "link" or candidate.role == "link" or is_file(url)):
        return known
    if link := draft.link(url, None, candidate.role):
        link.guessed = True
    return link


def _add_details(candidate: Candidate, link: Link, draft: Draft) -> None:
    if candidate.caption and not link.caption:
        link.caption = clean_line(candidate.caption)
    link.date = link.date or candidate.date
    link.decoration |= candidate.decoration
    if candidate.thumbnail and not link.thumbnail:
        link.thumbnail = draft.resolve(candidate.thumbnail)
    if candidate.track and not link.track and (captions := draft.link(candidate.track, role="track")):
        link.track = captions.url


def _share_facts(works: list[tuple[Candidate, Link]], draft: Draft) -> None:
    """What is said of an address itself comes before what is said of another size or format of it."""
    base = draft.base_url
    by_url: dict[str | None, Facts] = {}
    # JSON-LD and microdata come after the markup, and are more exact than a caption.
    for candidate, link in sorted(works, key=lambda each: each[0].work is not None):
        if candidate.facts:
            by_url[link.url] = by_url.get(link.url, Facts()) | _cleaned(candidate.facts, base)
    by_work: dict[int | None, Facts] = {}
    for candidate, link in works:
        for url in (link.url, draft.resolve(candidate.alias)) if candidate.alias else (link.url,):
            if candidate.work and url in by_url:
                by_work[candidate.work] = by_work.get(candidate.work, Facts()) | by_url[url]
    for candidate, link in works:
        if candidate.work in by_work:
            by_url[link.url] = by_url.get(link.url, Facts()) | by_work[candidate.work]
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
