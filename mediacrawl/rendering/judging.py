"""Compares a rendered page with its static record: what it gained, and what it is known to lack."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborHTMLParser

from mediacrawl import urls
from mediacrawl.rendering.purposes import is_incidental, is_same_site
from mediacrawl.rendering.templates import Template, Trait, read_template
from mediacrawl.rendering.traffic import Fault
from mediacrawl.rendering.transfers import DATA_TYPES
from mediacrawl_extractors import ENOUGH_TEXT, MEDIA_SELECTOR, Link, Problem, Record

if TYPE_CHECKING:
    from mediacrawl.rendering.render import Rendered

# Text has really grown when its new words have this many characters and this share of it, or else the larger number.
GROWTH, GROWTH_SHARE, SURE_GROWTH = 50, 0.05, 250
FILE_ROLES = ("audio", "video", "image", "download", "embed", "player", "frame", "refresh")
GALLERY = 3
WORD = re.compile(r"\w+")


def is_shell(static: Record) -> bool:
    return static.error is not None and static.error.code == "needs_rendering"


def content_grew(static: Record, record: Record, page: "Rendered", template: Template) -> bool:
    """Whether rendering added content. A few words count only on a shell, in an empty place, or from fetched data."""
    if any(set(values) - set(static.fields.get(name, ())) for name, values in record.fields.items()):
        return True
    words = new_words(static, record)
    size = sum(len(word) * count for word, count in words.items())
    if size >= SURE_GROWTH or size >= max(GROWTH, GROWTH_SHARE * len(static.text or "")) or (size and is_shell(static)):
        return True
    # A counter stands at zero until its script has run.
    if any(word.isdigit() for word in words) and new_words(record, static)["0"]:
        return True
    if words and any(found and found <= words for found in _words_in_places(template, page)):
        return True
    data = b" ".join(body for url, bodies in page.data.items() if is_same_site(url, static.source) for body in bodies)
    return any(len(word) > 1 and word.encode() in data for word in words)


def _words_in_places(template: Template, page: "Rendered") -> Iterator[Counter[str]]:
    tree = LexborHTMLParser(page.source.read())
    for selector in template.places.values():
        yield from (Counter(WORD.findall(node.text(separator=" "))) for node in tree.css(selector))


def new_words(static: Record, record: Record) -> Counter[str]:
    before, after = (Counter(WORD.findall(f"{each.text or ''} {each.comments or ''}")) for each in (static, record))
    return after - before


def new_links(static: Record, record: Record, page: "Rendered") -> list[Link]:
    """The links that rendering added and that a crawl would follow: files anywhere, and pages of the same site."""
    known = {urls.canonical(link.url) for link in static.links} | {static.source, None}
    # A file that a script only named is new once it has a caption.
    bare = {link.url for link in static.links if link.guessed and not (link.caption or link.track)}
    known -= {link.url for link in record.links if link.url in bare and (link.caption or link.track)}
    return [
        link
        for link in record.links
        if urls.canonical(link.url) not in known and link.url not in page.styling
        if is_same_site(link.url, static.source) or link.role in set(FILE_ROLES) - {"frame"}
    ]


def filled_places(template: Template, page: "Rendered") -> list[Trait]:
    """The empty places that now hold content, or have made way for it."""
    content = page.source.read()
    after = read_template(content, page.source.name) or Template()
    tree, filled = LexborHTMLParser(content), []
    for place in template.places.keys() - after.places.keys():
        nodes = tree.css(template.places[place])
        if not nodes or any(
            len(node.text()) >= GROWTH or node.css_first(f"a[href], {MEDIA_SELECTOR}") for node in nodes
        ):
            filled.append(place)
    return filled


def what_it_lacks(page: "Rendered", record: Record, static: Record, was_built: bool, had: int = 0) -> Problem | None:
    """`was_built` says that scripts make, or should make, its content. `had` is its text's length in an earlier run."""
    state, length = page.state, len(record.text or "")
    faults = [fault for fault in page.faults if not is_incidental(fault.request.url)]
    own = [fault for fault in faults if is_same_site(fault.request.url, static.source)]
    links = [link for link in new_links(static, record, page) if not link.guessed]
    # A logo is no content, so only several pictures are.
    files = sum(1 if link.role == "image" else GALLERY for link in links if link.role in FILE_ROLES)
    is_bare = is_shell(static) and files < GALLERY and not any(link.role == "refresh" for link in page.links)
    shows_nothing = state.hollow or state.placeholder or state.spinner or not (length or links or state.media)
    is_empty = is_bare and shows_nothing and (state.text < ENOUGH_TEXT or not new_words(static, record))
    # A few words may be the whole page, or an error message. Another site's failure is likely an advert's.
    is_apology = is_bare and length < ENOUGH_TEXT and record.text != static.text
    causes = [fault for fault in faults if _cost_content(fault, static, was_built) and not _was_probe(fault, page)]
    if is_empty or state.placeholder or (state.parsing and was_built) or length < 0.7 * had:
        causes += own + faults
    elif is_apology or length < had:
        causes += own
    if causes:
        # The query is left out, since it may hold a token.
        url = causes[0].request.url.partition("?")[0][:200]
        return Problem("render", f"its content did not load: {url}: {causes[0].reason}")
    if page.unreached:
        return page.unreached
    if is_bare and state.walled:
        return Problem("render", "it shows nothing but a request for consent, which is not given")
    if is_empty:
        return Problem("render", "it stayed empty after its scripts had run")
    return None


def _was_probe(fault: Fault, page: "Rendered") -> bool:
    """Whether a 404 was harmless: for an optional file, such as _sidebar.md, or one that was then found elsewhere."""
    asked = urls.split(fault.request.url)
    if fault.status != 404 or not asked.suffix:
        return False
    general = {asked.filename, re.split(r"[-_.]", asked.filename)[0] + asked.suffix}
    return asked.filename.startswith("_") or any(urls.split(url).filename in general for url in page.data)


def _cost_content(fault: Fault, static: Record, was_built: bool) -> bool:
    request = fault.request
    if request.type not in ("Script", *DATA_TYPES):
        return False
    if not is_same_site(request.url, static.source):
        return fault.is_outage and is_shell(static) and request.type != "Script" and request.method == "GET"
    # Applications ask who the visitor is, and are refused.
    is_refusal = request.type != "Script" and request.method == "GET" and fault.status != 401 and not fault.is_poll
    return fault.is_outage or (was_built and is_refusal)
