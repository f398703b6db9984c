"""What an answer's headers say of a file's name and of where to go next, read as browsers read them."""

import re
from contextlib import suppress
from email.errors import MessageError
from email.header import decode_header, make_header
from urllib.parse import parse_qsl, unquote_to_bytes

from ada_url import join_url

from mediacrawl import urls
from mediacrawl_extractors import Link, Record, clean_line

PARAMETER = re.compile(r'(?:^|;)\s*+([\w*-]++)\s*+=\s*+(?:"((?:\\.|[^"\\])*+)"?|([^;]*))')
EXTENDED_VALUE = re.compile(r"([\w-]+)'[\w-]*'(.+)")
NEXT_PAGE = re.compile(r"""<([^<>]*+)>\s*+;\s*+rel="?next\b""")
REFRESH = re.compile(r"""\s*+[\d.]++[\s;,]++(?:url\s*+=\s*+)?+(?:"([^"]+)|'([^']+)|([^"'].*))""", re.IGNORECASE)


def given_name(url: str, disposition: str | None) -> str:
    """The name in a Content-Disposition header, or else in the URL. It is decoded, but not yet safe as a path."""
    stated: dict[str, str] = {}
    for name, quoted, bare in PARAMETER.findall(disposition or ""):
        stated.setdefault(name.lower(), re.sub(r'\\(["\\])', r"\1", quoted) or bare.strip())
    plain = _unescaped(stated.get("filename", ""))
    with suppress(LookupError, ValueError, MessageError):
        if extended := EXTENDED_VALUE.fullmatch(stated.get("filename*", "")):
            plain = unquote_to_bytes(extended[2]).decode(extended[1])
        elif "=?" in plain[:1000]:
            plain = str(make_header(decode_header(plain[:1000])))
    return clean_line(plain) or clean_line(_unescaped(urls.split(url).path.rpartition("/")[2])) or ""


def refresh_target(url: str, header: str | None) -> str | None:
    """Where a Refresh header leads, unless it only reloads."""
    if found := REFRESH.match(header or ""):
        with suppress(ValueError):
            target: str = join_url(url, _text(_bytes(found[1] or found[2] or found[3])))
            return target if urls.canonical(target) not in (None, urls.canonical(url)) else None
    return None


def add_refresh(record: Record, target: str | None) -> None:
    """A Refresh header counts as the meta tag of that name does."""
    if target and (link := Link(target, None, "refresh")) not in record.links:
        record.links.append(link)


def add_next_page(record: Record, header: str) -> None:
    """A catalogue may name its next page in a Link header alone."""
    if record.catalogue and not record.catalogue.next and (found := NEXT_PAGE.search(header)):
        record.catalogue.next = dict(parse_qsl(found[1].partition("?")[2]))


def _unescaped(text: str) -> str:
    return _text(unquote_to_bytes(_bytes(text)))


def _bytes(text: str) -> bytes:
    """Bytes that are not UTF-8 reach us as surrogates."""
    return text.encode(errors="surrogateescape")


def _text(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")
