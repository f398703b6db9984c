"""Finds, on the page that a thumbnail leads to, the file that the thumbnail stands for."""

import re
from urllib.parse import unquote

from mediacrawl import urls
from mediacrawl.engine.crawl.scope import role_of
from mediacrawl_extractors import Record, role_by_name

SIZES = "thumb(?:nail)?|tn|th|sm|small|med|medium|large|lg|big|full|orig|original|preview|scaled|default|image"
# What site software adds to the name of a smaller copy, or of its original.
SIZE_MARKS = re.compile(
    rf"\A(?:[a-z]+-)?(?:page\d+-)?\d+px-+|\A(?:{SIZES}|t|s)[_-]"
    rf"|(?:[_.@-](?:{SIZES}|\d+x\d*|\d+w|w\d+)){{1,3}}\Z|(?<=\d)_[tsmlbo]\Z"
)
ENDINGS = re.compile(r"(?:\.[a-z][a-z0-9]{1,3}){1,2}\Z")
SIZE_PARAMETERS = re.compile(r"(?:\A|&)(?:size|thumb|type|mode|w|h|width|height)=[^&]*")
# A page with more characters than this is about more than its one picture.
LONGEST_FILE_PAGE = 1000


def originals_on(page: Record, thumbnail: str) -> tuple[list[str], bool]:
    """The URLs of the file in all its sizes, and whether their names prove them to be the thumbnail's."""
    links = [(url, link) for link in page.links if not link.decoration and (url := urls.canonical(link.url))]
    files = [(url, link) for url, link in links if role_of(link, url) == "file"]
    name = picture_name(thumbnail)
    shown = {link.url for url, link in files if picture_name(url) == name}
    originals = (url for url, link in files if link.url in shown or link.thumbnail in shown)
    if named := [url for url in dict.fromkeys(originals) if url != page.source]:
        return named, True
    # A thumbnail that links elsewhere shows a neighbouring picture, not this one.
    leading = {link.thumbnail for _, link in links}
    pictures = [
        (url, link)
        for url, link in files
        if (link.role == "image" or role_by_name(url) == "image") and not (link.guessed or link.url in leading)
    ]
    if len({url for url, _ in pictures}) == 1 and len(page.text or "") <= LONGEST_FILE_PAGE:
        url, link = pictures[0]
        return list(filter(None, (url, link.thumbnail and urls.canonical(link.thumbnail)))), False
    return [], False


def work_on(page: Record) -> str | None:
    """The one document or recording that an item's page describes, or else offers in its main text."""
    offered = [
        (url, link)
        for link in page.links
        if (url := urls.canonical(link.url)) and role_of(link, url) == "file" and link.role not in ("image", "track")
    ]
    described = {url for url, link in offered if link.facts and link.facts.title}
    works = described or {url for url, link in offered if link.text and link.text in (page.text or "")}
    return works.pop() if len(works) == 1 else None


def picture_name(url: str) -> str:
    """The name without its marks of size, so that it is the same for all sizes of one picture."""
    path, _, query = url.partition("?")
    folder, _, filename = unquote(path).lower().rpartition("/")
    if role_by_name(filename) in (None, "link") and query:
        return f"{filename}?{SIZE_PARAMETERS.sub('', query).lstrip('&')}"
    name = SIZE_MARKS.sub("", ENDINGS.sub("", filename))
    return folder if re.fullmatch(rf"{SIZES}|\d+x\d+|", name) else name
