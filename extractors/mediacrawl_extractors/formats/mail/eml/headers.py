"""Parses a message, and reads its headers as mailers really write them."""

import re
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from functools import partial

from mediacrawl_extractors.errors import TooLarge
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.decoding import decode_labelled, shared_encoding
from mediacrawl_extractors.text.mail_headers import ENCODED_WORD, mail_of, senders_of

ENCODED_RUN = re.compile(rf"{ENCODED_WORD}(?:\s*{ENCODED_WORD})*", re.IGNORECASE)
UP_TO_LAST_MIME_HEADER = re.compile(rb"(?:(?!--)[^\r\n]++\r?\n){1,1000}(?=content-type:|mime-version:)", re.IGNORECASE)
BROKEN_LINE = re.compile(rb"\n(?![ \t]|[!-9;-~]+:|>?From |\Z)")
RAW_BYTE = re.compile("[\udc80-\udcff]")


class Verbatim(Compat32):
    """Leaves headers as they are. The default policy is many times slower, and raises on some malformed ones."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value

    def fold_binary(self, name: str, value: str) -> bytes:
        return f"{name}: {value}\n".encode(errors="surrogateescape")


def parse(data: bytes) -> Message:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    # A header that was broken without an indent would end the headers, and those below it say how to read the body.
    if (found := UP_TO_LAST_MIME_HEADER.match(data)) and BROKEN_LINE.search(found[0]):
        data = BROKEN_LINE.sub(b"\n ", found[0]) + data[found.end() :]
    try:
        return message_from_bytes(data, policy=Verbatim(mangle_from_=False))
    except RecursionError as error:
        raise TooLarge("its parts are nested too deeply") from error


def header_text(value: str, charset: str | None = None) -> str:
    """`charset` is for bytes outside ASCII, which headers should not hold but do."""
    if RAW_BYTE.search(value):
        value = decode_labelled(value.encode(errors="surrogateescape"), charset)
    return ENCODED_RUN.sub(_decode_run, " ".join(value.split()))


def read_headers(message: Message, record: Record) -> None:
    decode = partial(header_text, charset=header_charset(message))
    written: dict[str, list[str]] = {}
    for name, value in message.items():
        written.setdefault(name.lower(), []).append(value)
    found = {name: list(map(decode, values)) for name, values in written.items()}
    first = {name: values[0] for name, values in found.items()}
    record.raw["headers"] = {name: values if len(values) > 1 else values[0] for name, values in found.items()}
    record.title = first.get("subject")
    record.keywords = ",".join(found.get("keywords", ())).split(",")
    record.created = _date(first.get("date", ""))
    # Names are decoded only after the list is split, since they may hold commas.
    record.authors = [name or address for name, address in senders_of(written, decode)]
    record.mail = mail_of(written, decode)


def header_charset(message: Message) -> str | None:
    """The charset of raw bytes outside ASCII in the headers. The body's charset is the first guess."""
    values = [value for part in message.walk() for value in part.values() if RAW_BYTE.search(value)]
    if not values:
        return None
    label = next(filter(None, (part.get_content_charset() for part in message.walk())), None)
    return shared_encoding((value.encode(errors="surrogateescape") for value in values), label)


def _date(value: str) -> str | None:
    try:
        return iso_date(value) or iso_date(parsedate_to_datetime(value))
    except (ValueError, OverflowError):
        return None


def _decode_run(run: re.Match[str]) -> str:
    try:
        words = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    return "".join(
        word if isinstance(word, str) else decode_labelled(word, (label or "").partition("*")[0])
        for word, label in words
    )
