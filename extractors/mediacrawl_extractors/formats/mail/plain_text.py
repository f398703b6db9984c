"""What mail in every format shares: bodies in plain text and in HTML."""

import re
from contextlib import suppress

from ada_url import join_url
from w3lib.encoding import html_body_declared_encoding

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Encrypted
from mediacrawl_extractors.formats.html.content.fragments import read_fragment, text_of
from mediacrawl_extractors.formats.html.dom.parsing import parse
from mediacrawl_extractors.text.decoding import decode_labelled

BARE_URL = re.compile(r"""\bhttps?://[^\s<>"\[\]]*[^\s<>"\[\].,;:!?')]""")
PGP_MESSAGE = re.compile(r"^-----BEGIN PGP MESSAGE-----.*?(?:^-----END PGP MESSAGE-----|\Z)", re.DOTALL | re.MULTILINE)


def decode_html(data: bytes, label: str | None) -> str:
    return decode_labelled(data, label or html_body_declared_encoding(data))


def write_html(
    markup: str, draft: Draft, base_url: str | None = None, sheets: dict[str, str] | None = None
) -> str | None:
    """Returns its title. `sheets` are those that were saved with it, by their addresses."""

    def find_sheet(address: str) -> str:
        with suppress(ValueError):
            address = join_url(base_url, address) if base_url else address
        return (sheets or {}).get(address, "")

    parts, title = read_fragment(parse(markup), draft, base_url, find_sheet=find_sheet, is_on_white=True)
    if PGP_MESSAGE.search(text := text_of(parts)):
        write_plain(text, draft)
    draft.add(*parts)
    link_bare_urls(text, draft)
    return title


def write_plain(text: str, draft: Draft) -> None:
    readable, locked = PGP_MESSAGE.subn("", text)
    draft.write(readable)
    link_bare_urls(readable, draft)
    if locked:
        raise Encrypted("it is encrypted with PGP")


def link_bare_urls(text: str, draft: Draft) -> None:
    for url in BARE_URL.findall(text):
        draft.link(url + ")" if url.count("(") > url.count(")") else url)
