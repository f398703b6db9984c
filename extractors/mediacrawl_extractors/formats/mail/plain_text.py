"""What mail in every format shares: its charsets, and plain-text bodies."""

import re
from contextlib import suppress

from w3lib.encoding import html_body_declared_encoding, resolve_encoding

from mediacrawl_extractors.decoding import decode_text
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Encrypted

BARE_URL = re.compile(r"""\bhttps?://[^\s<>"\[\]]*[^\s<>"\[\].,;:!?')]""")
PGP_MESSAGE = re.compile(r"^-----BEGIN PGP MESSAGE-----.*?(?:^-----END PGP MESSAGE-----|\Z)", re.DOTALL | re.MULTILINE)
# Labels that Python does not know, or for which mailers write a larger character set.
ALIASES = {
    "iso-2022-jp": "iso2022_jp_ext",
    "windows-874": "cp874",
    "unicode-1-1-utf-7": "utf-7",
    "iso-8859-8-i": "cp1255",
}


def decode_labelled(data: bytes, label: str | None) -> str:
    """The label is believed if the bytes fit it. Mailers put ASCII or Latin-1 on UTF-8 too."""
    label = (label or "ascii").lower()
    with suppress(ValueError, LookupError):
        encoding = ALIASES.get(label) or resolve_encoding(label) or "ascii"
        if encoding == "cp1252":
            with suppress(UnicodeDecodeError):
                return data.decode()
        return data.decode(encoding)
    return decode_text(data, f"charset={label}")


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
