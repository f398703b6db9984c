"""What mail in every format shares: plain-text bodies, and the charset of HTML ones."""

import re

from w3lib.encoding import html_body_declared_encoding

from mediacrawl_extractors.decoding import decode_labelled
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Encrypted

BARE_URL = re.compile(r"""\bhttps?://[^\s<>"\[\]]*[^\s<>"\[\].,;:!?')]""")
PGP_MESSAGE = re.compile(r"^-----BEGIN PGP MESSAGE-----.*?(?:^-----END PGP MESSAGE-----|\Z)", re.DOTALL | re.MULTILINE)


def decode_html(data: bytes, label: str | None) -> str:
    return decode_labelled(data, label or html_body_declared_encoding(data))


def write_plain(text: str, draft: Draft) -> None:
    readable, locked = PGP_MESSAGE.subn("", text)
    draft.write(readable)
    link_bare_urls(readable, draft)
    if locked:
        raise Encrypted("it is encrypted with PGP")


def link_bare_urls(text: str, draft: Draft) -> None:
    for url in BARE_URL.findall(text):
        draft.link(url + ")" if url.count("(") > url.count(")") else url)
