"""Parses a message, and reads its headers as mailers really write them."""

import re
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime
from functools import partial

from mediacrawl_extractors.errors import TooLarge
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.decoding import decode_labelled
from mediacrawl_extractors.text.mail_headers import ENCODED_WORD, mail_of

ENCODED_RUN = re.compile(rf"{ENCODED_WORD}(?:\s*{ENCODED_WORD})*", re.IGNORECASE)


class Verbatim(Compat32):
    """Leaves headers as they are. The default policy is many times slower, and raises on some malformed ones."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value

    def fold_binary(self, name: str, value: str) -> bytes:
        return f"{name}: {value}\n".encode(errors="surrogateescape")


def parse(data: bytes) -> Message:
    try:
        return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=Verbatim(mangle_from_=False))
    except RecursionError as error:
        raise TooLarge("its parts are nested too deeply") from error


def header_text(value: str, charset: str | None = None) -> str:
    """`charset` is for bytes outside ASCII, which headers should not hold but do."""
    if re.search("[\udc80-\udcff]", value):
        value = decode_labelled(value.encode(errors="surrogateescape"), charset)
    return ENCODED_RUN.sub(_decode_run, " ".join(value.split()))


def all_headers(message: Message) -> dict[str, list[str]]:
    charset = _body_charset(message)
    found: dict[str, list[str]] = {}
    for name, value in message.items():
        found.setdefault(name.lower(), []).append(header_text(value, charset))
    return found


def read_headers(message: Message, record: Record) -> None:
    found = all_headers(message)
    first = {name: values[0] for name, values in found.items()}
    record.raw["headers"] = {name: values if len(values) > 1 else values[0] for name, values in found.items()}
    record.title = first.get("subject")
    record.authors = _senders(message)
    record.keywords = ",".join(found.get("keywords", ())).split(",")
    record.created = _date(first.get("date", ""))
    # Names are decoded only after the list is split, since they may hold commas.
    encoded: dict[str, list[str]] = {}
    for name, value in message.items():
        encoded.setdefault(name.lower(), []).append(value)
    record.mail = mail_of(encoded, partial(header_text, charset=_body_charset(message)))


def _senders(message: Message) -> list[str]:
    senders = message.get_all("from") or message.get_all("sender") or []
    # A browser that saves a page as MHTML names itself as the sender.
    if any(sender.lstrip(' <"').startswith("Saved by") for sender in senders):
        return []
    pairs = getaddresses(senders)
    # "Doe, Jane <jane@example.org>" without its quotes is still one person.
    if len(pairs) > 1 and senders[0].count("@") <= 1:
        pairs = [(senders[0].partition("<")[0], "")]
    charset = _body_charset(message)
    return [header_text(name or address, charset).strip("\"'") for name, address in pairs]


def _body_charset(message: Message) -> str | None:
    return next(filter(None, (part.get_content_charset() for part in message.walk())), None)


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
