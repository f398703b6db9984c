"""What mail in every format shares: bodies in plain text and in HTML."""

import codecs
import io
import re
from contextlib import suppress
from functools import partial
from typing import IO

from ada_url import join_url
from w3lib.encoding import html_body_declared_encoding

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.html.content.fragments import read_fragment, text_of
from mediacrawl_extractors.formats.html.dom.parsing import parse
from mediacrawl_extractors.text.decoding import decode_labelled, shared_encoding

# How files were sent before MIME, and how scripts still send them.
UUENCODED = re.compile(r"^begin [0-7]{3,4} (.{1,255}?)\r?\n((?:[ -`]{0,90}\r?\n)++)end\r?$", re.MULTILINE)
PGP_MESSAGE = re.compile(r"^-----BEGIN PGP MESSAGE-----.*?(?:^-----END PGP MESSAGE-----|\Z)", re.DOTALL | re.MULTILINE)


def decode_html(data: bytes, label: str | None) -> str:
    own = html_body_declared_encoding(data)
    # Scripts label all their mail as Latin-1, but a page's own label may be stale too.
    if own not in (None, "cp1252", "utf-8") and label == "iso-8859-1":
        label = shared_encoding([data], label)
    return decode_labelled(data, label or own)


def write_html(
    markup: str, draft: Draft, base_url: str | None = None, sheets: dict[str, str] | None = None
) -> tuple[str, str | None]:
    """Returns its text and its title. `sheets` are those that were saved with it, by their addresses."""

    def find_sheet(address: str) -> str:
        with suppress(ValueError):
            address = join_url(base_url, address) if base_url else address
        return (sheets or {}).get(address, "")

    parts, title = read_fragment(parse(markup), draft, base_url, find_sheet=find_sheet, is_on_white=True)
    return write_parts(parts, draft), title


def write_parts(parts: list[Part], draft: Draft) -> str:
    """Returns their text."""
    if PGP_MESSAGE.search(text := text_of(parts)):
        write_plain(text, draft)
    draft.add(*parts)
    draft.link_bare_urls(text)
    return text


def write_plain(text: str, draft: Draft) -> None:
    readable, locked = PGP_MESSAGE.subn("", text)
    pieces = UUENCODED.split(readable)
    draft.write(readable := "".join(pieces[::3]))
    draft.link_bare_urls(readable)
    for name, lines in zip(pieces[1::3], pieces[2::3], strict=True):
        draft.embed(Member(name, partial(_uudecoded, lines)))
    if locked:
        raise Encrypted("it is encrypted with PGP")


def _uudecoded(lines: str) -> IO[bytes]:
    try:
        return io.BytesIO(codecs.decode(f"begin 644 file\n{lines.rstrip()}\nend\n".encode(), "uu"))
    except ValueError as error:
        raise Corrupt("its uuencoding is damaged") from error
