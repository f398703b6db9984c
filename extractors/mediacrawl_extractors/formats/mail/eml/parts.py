"""Sorts the parts of a MIME message into its body and its attachments."""

import base64
import io
import quopri
import re
from email import errors
from email.message import Message
from typing import IO, cast

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Encrypted
from mediacrawl_extractors.formats.html.dom.parsing import is_unclosed, parse
from mediacrawl_extractors.formats.mail.eml.headers import header_text
from mediacrawl_extractors.formats.mail.plain_text import decode_html, write_html, write_plain
from mediacrawl_extractors.registry import suffix_of
from mediacrawl_extractors.text.decoding import decode_labelled

BODY_TYPES = ("text/plain", "text/html", "text/enriched", "text/rfc822-headers")
REPORT_TYPES = ("message/delivery-status", "message/disposition-notification", "message/feedback-report")
SIGNATURE_TYPES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
SMIME_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
SIGNED_DATA_OID = bytes.fromhex("2a864886f70d010702")
SOFT_BREAK = re.compile(r"(?<!^--) \r?\n(?![>\r\n])", re.MULTILINE)


def read_parts(message: Message, draft: Draft) -> None:
    reader = _Reader(draft)
    try:
        reader.visit(message)
    finally:
        for number, part in enumerate(reader.attachments, 1):
            _embed(part, number, draft)


def ends_early(message: Message) -> bool:
    """Whether a message of one part, which has no boundary to end it, shows in some other way that it was cut."""
    if message.is_multipart():
        return False
    content, written = _content(message), str(message.get_payload())
    # Sloppy mailers leave their HTML open too, but every mailer ends its last line.
    if written.endswith(("\n", "\r")):
        return False
    encoding = message.get("content-transfer-encoding", "")
    return (
        (encoding == "base64" and len("".join(written.split())) % 4 > 0)
        or (encoding == "quoted-printable" and "=" in written[-2:])
        or (message.get_content_type() == "text/html" and is_unclosed(content.decode("latin-1")))
    )


def read_smime(content: bytes, draft: Draft) -> None:
    if SIGNED_DATA_OID not in content[:32]:
        raise Encrypted("it is encrypted with S/MIME")
    draft.missing("unsupported", "its content is wrapped in an S/MIME signature, which is not opened")


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.attachments: list[Message] = []
        self.sheets: dict[str, str] = {}

    def visit(self, part: Message) -> None:
        mime = part.get_content_type()
        if mime == "multipart/encrypted":
            raise Encrypted("it is encrypted with PGP")
        if mime in SMIME_TYPES and not self.draft.has_text:
            read_smime(_content(part), self.draft)
        elif mime in REPORT_TYPES:
            self.draft.write("\n".join(header_block.as_string().strip() for header_block in _children(part)))
        elif mime.startswith("multipart/") and part.is_multipart():
            self._multipart(part)
        elif mime.startswith("multipart/"):
            self.draft.missing("corrupt", "the boundary between its parts is missing")
            self._write(part)
        elif _is_body(part):
            self._write(part)
        elif mime not in SIGNATURE_TYPES:
            self.attachments.append(part)

    def _multipart(self, part: Message) -> None:
        if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in part.defects):
            self.draft.missing("corrupt", "it is cut short: its last part never ends")
        children = _children(part)
        if part.get_content_subtype() == "alternative":
            self._alternatives(children)
        elif part.get_content_subtype() == "related" and children:
            start = part.get_param("start")
            root = next((each for each in children if start and each["content-id"] == start), children[0])
            for sheet in (each for each in children if each.get_content_type() == "text/css"):
                addresses = sheet.get("content-location", "").strip(), f"cid:{sheet.get('content-id', '').strip('<> ')}"
                self.sheets |= dict.fromkeys(addresses, decode_labelled(_content(sheet), sheet.get_content_charset()))
            if root.get_content_type() in BODY_TYPES:
                self._write(root)
            else:
                self.visit(root)
            self.attachments += [
                each for each in children if each is not root and each.get_content_type() != "text/css"
            ]
        else:
            for child in children:
                self.visit(child)

    def _alternatives(self, children: list[Message]) -> None:
        """HTML is preferred, since the plain version is often a stub. Files in any alternative are kept."""
        chosen = max(children, key=_richness, default=None)
        for child in children:
            if child is chosen:
                self.visit(child)
            else:
                leaves = (each for each in child.walk() if not each.is_multipart())
                self.attachments += [
                    each for each in leaves if not _is_body(each) and "html" not in each.get_content_type()
                ]

    def _write(self, part: Message) -> None:
        content, charset = _content(part), part.get_content_charset()
        if part.get_content_type() == "text/html":
            location = part.get("content-location", "").strip()
            base_url = location if location.startswith(("http://", "https://")) else None
            title = write_html(decode_html(content, charset), self.draft, base_url, self.sheets)
            if location:
                self.draft.record.title = self.draft.record.title or title
            return
        text = decode_labelled(content, charset)
        if str(part.get_param("format")).lower() == "flowed":
            text = SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
        write_plain(text, self.draft)


def _richness(alternative: Message) -> int:
    """2 for HTML that shows text, 1 for other text, else 0."""
    best = 0
    for part in filter(_is_body, alternative.walk()):
        if part.get_content_type() != "text/html":
            best = max(best, bool(_content(part).strip()))
        elif (body := parse(_content(part).decode("latin-1")).body) and body.text().strip():
            return 2
    return best


def _is_body(part: Message) -> bool:
    is_file = part.get_content_disposition() == "attachment" or part.get_filename()
    return part.get_content_type() in BODY_TYPES and not is_file


def _children(part: Message) -> list[Message]:
    return cast(list[Message], part.get_payload()) if part.is_multipart() else []


def _content(part: Message) -> bytes:
    encoding = part.get("content-transfer-encoding", "").strip().lower()
    if not part.is_multipart():
        if encoding:
            # The parser does not know an encoding that has a space after it.
            part.replace_header("content-transfer-encoding", encoding)
        return cast(bytes, part.get_payload(decode=True) or b"")
    # An attached message has been parsed, even where it was encoded against the rules.
    content = b"".join(child.as_bytes() for child in _children(part))
    if encoding == "base64":
        return base64.b64decode(content + b"==")
    return quopri.decodestring(content) if encoding == "quoted-printable" else content


def _embed(part: Message, number: int, draft: Draft) -> None:
    def opened() -> IO[bytes]:
        return io.BytesIO(_content(part))

    name = header_text(part.get_filename() or "") or f"attachment-{number}{suffix_of(part.get_content_type())}"
    draft.embed(Member(name, opened, declared_type=header_text(part.get("content-type", "")) or None))
