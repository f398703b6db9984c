"""Calendars and contacts: iCalendar and vCard, which share their syntax."""

import binascii
import io
import re
from functools import partial
from typing import IO

from mediacrawl_extractors.detect.textual import wide_encoding
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.html.content.fragments import read_fragment, text_of
from mediacrawl_extractors.formats.html.dom.parsing import parse
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_labelled, decode_text

# A long line may be folded anywhere, even within a letter. Quoted-printable values have folds of their own.
FOLD = re.compile(rb"\n[ \t]")
QUOTED_PRINTABLE = re.compile(rb"^[^:\n]{0,200}QUOTED-PRINTABLE(?:.*=\n)++", re.I | re.M)
PROPERTY = re.compile(r'(?:\w+\.)?([A-Za-z][\w-]*)((?:;(?:[^:"]++|"[^"]*")*+)?):(.*)')
PARAMETER = re.compile(r';(?:([\w-]+)=)?((?:[^;"]++|"[^"]*")*+)')
ESCAPE = re.compile(r"\\([\\,;:nN])")
MOMENT = re.compile(r"\b(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(Z?))?\b")
LABELS = {
    "DTSTART": "Start", "DTEND": "End", "RRULE": "Recurrence", "EXDATE": "Except", "RDATE": "Also", "FN": "Name",
    "N": "Name parts", "ORG": "Organization", "ADR": "Address", "TEL": "Telephone", "BDAY": "Birthday", "URL": "URL",
}  # fmt: skip
DATES = ("DTSTART", "DTEND", "DUE", "COMPLETED", "EXDATE", "RDATE", "RRULE", "RECURRENCE-ID", "BDAY", "ANNIVERSARY")
# These are for programs, and no calendar or address book shows them.
UNSHOWN = re.compile(
    r"VERSION|PRODID|CALSCALE|UID|DTSTAMP|CREATED|LAST-MODIFIED|REV|SEQUENCE|TRANSP|CLASS|X-(?:MICROSOFT|MS|MOZ|APPLE)-.*"
)
MOST_FIELDS = 1000
UNSHOWN_COMPONENTS = ("VTIMEZONE", "VALARM")


def read(source: Source, draft: Draft) -> None:
    lines: list[str] = []
    components: list[str] = []
    # The first line of the present entry.
    start = 0
    for line in _unfolded(source, draft).split("\n"):
        if not (found := PROPERTY.match(line)):
            lines += [line] if line.strip() else []
            continue
        name, value = found[1].upper(), found[3].strip()
        if name in ("BEGIN", "END"):
            if name == "BEGIN":
                components.append(value.upper())
                start = start if value.upper() in UNSHOWN_COMPONENTS else len(lines)
            elif components:
                components.pop()
            if value.upper() not in UNSHOWN_COMPONENTS:
                lines.append("")
        elif UNSHOWN.fullmatch(name) or any(each in UNSHOWN_COMPONENTS for each in components[:3]):
            continue
        elif name == "X-ALT-DESC":
            # The description in HTML, which most programs give in plain text too.
            if not any(each.startswith("Description: ") for each in lines[start : start + MOST_FIELDS]):
                lines.append(text_of(read_fragment(parse(_unescaped(value)), draft, None)[0]))
        elif shown := _shown(name, found[2], value, draft):
            lines.append(shown)
    draft.write(text := re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))
    draft.link_bare_urls(text)
    if components:
        draft.missing("corrupt", "it is cut short: its last entry never ends")


def _unfolded(source: Source, draft: Draft) -> str:
    data = source.read()
    if encoding := wide_encoding(data):
        data = data.decode(encoding, "replace").encode()
    data = re.sub(rb"\r+\n?", b"\n", data)
    data = FOLD.sub(b"", QUOTED_PRINTABLE.sub(lambda found: found[0].replace(b"=\n", b""), data))
    text = decode_text(data, source.declared_type)
    if "\ufffd" in text and "\ufffd".encode() not in data:
        draft.missing(*BAD_ENCODING)
    return text


def _shown(name: str, written_parameters: str, value: str, draft: Draft) -> str:
    """A property as a line. One that holds a file becomes a child instead."""
    pairs = [(key.upper() or "TYPE", each.strip('"')) for key, each in PARAMETER.findall(written_parameters)]
    given, words = dict(pairs), [each.upper() for key, each in pairs if key in ("ENCODING", "TYPE")]
    if "B" in words or "BASE64" in words or (name in ("PHOTO", "LOGO") and value.startswith("data:")):
        filename = next((each for key, each in pairs if key.endswith("FILENAME")), name.lower())
        draft.embed(Member(filename, partial(_file, value.rpartition(",")[2])))
        return ""
    if "QUOTED-PRINTABLE" in words:
        value = decode_labelled(binascii.a2b_qp(value.encode()), given.get("CHARSET"))
    if name in ("N", "ADR", "ORG"):
        value = ", ".join(filter(None, re.split(r"(?<!\\);", value)))
    elif name in DATES:
        value = MOMENT.sub(lambda found: found.expand(r"\1-\2-\3 \4:\5\7" if found[4] else r"\1-\2-\3"), value)
    elif name in ("ORGANIZER", "ATTENDEE"):
        value = re.sub("(?i)^mailto:", "", value)
        value = f"{given['CN']} <{value}>" if given.get("CN", value) != value else value
    value = _unescaped(value)
    kinds = [each.lower() for key, each in pairs if key in ("TYPE", "PARTSTAT") and each.upper() != "QUOTED-PRINTABLE"]
    notes = ", ".join(filter(None, [*kinds, given.get("TZID")]))
    label = LABELS.get(name) or name.removeprefix("X-").capitalize()
    return value and f"{label}: {value}" + (f" ({notes})" if notes else "")


def _unescaped(value: str) -> str:
    return ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], value).strip()


def _file(encoded: str) -> IO[bytes]:
    try:
        return io.BytesIO(binascii.a2b_base64(encoded + "=="))
    except ValueError as error:
        raise Corrupt("its base64 is damaged") from error
