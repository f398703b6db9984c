"""Decodes a part's transfer encoding, and joins flowed lines."""

import binascii
import quopri
import re
from email.message import Message
from typing import cast

BASE64_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
NOT_BASE64 = bytes(set(range(256)) - set(BASE64_LETTERS + b"="))
# A mailing list appends its footer as plain text, even to base64. It starts with a blank line.
FOOTER = re.compile(rb"\n\r?\n(?=[\w+/=]*+(?:[^\s\w+/=]| \S)|__)")
QUOTED_LINE = re.compile(r"^(>*) ?(.*)", re.MULTILINE)


def children_of(part: Message) -> list[Message]:
    return cast(list[Message], part.get_payload()) if part.is_multipart() else []


def transfer_encoding(part: Message) -> str:
    return part.get("content-transfer-encoding", "").partition(";")[0].strip("\"' \t\r\n").lower()


def content_of(part: Message) -> bytes:
    encoding = transfer_encoding(part)
    if part.is_multipart():
        # An attached message has been parsed, even where it was encoded against the rules.
        content = b"".join(child.as_bytes() for child in children_of(part))
        content = quopri.decodestring(content) if encoding == "quoted-printable" else content
    elif encoding == "base64":
        content = str(part.get_payload()).encode(errors="replace")
    else:
        if encoding:
            # The parser does not know an encoding that has anything after it.
            part.replace_header("content-transfer-encoding", encoding)
        content = cast(bytes, part.get_payload(decode=True) or b"")
    if encoding != "base64":
        return content
    encoded, *footer = FOOTER.split(content, 1)
    return (
        b"\n".join([_from_base64(encoded), *footer]) if part.get_content_maintype() == "text" else _from_base64(encoded)
    )


def _from_base64(encoded: bytes) -> bytes:
    """Some mailers encode piece by piece, and the library would stop at the end of the first."""
    pieces = encoded.translate(None, NOT_BASE64).split(b"=")
    return b"".join(binascii.a2b_base64(piece[: len(piece) - (len(piece) % 4 == 1)] + b"==") for piece in pieces)


def unflow(text: str, deletes_space: bool) -> str:
    """Joins the lines of format=flowed (RFC 3676), in which a space at the end says that the paragraph goes on."""
    pieces: list[str] = []
    flowing = None
    for marks, line in QUOTED_LINE.findall(text.replace("\r\n", "\n")):
        if marks != flowing or not line or line == "-- ":
            pieces.append(f"\n{marks} " if marks else "\n")
        flowing = marks if line.endswith(" ") and line != "-- " else None
        pieces.append(line[:-1] if deletes_space and flowing is not None else line)
    return "".join(pieces)[1:]
