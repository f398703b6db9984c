"""Sorts the parts of a MIME message into its body and its attachments."""

import io
import re
from collections.abc import Iterator
from email import errors
from email.message import Message

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Encrypted
from mediacrawl_extractors.formats.html.dom.parsing import is_unclosed
from mediacrawl_extractors.formats.mail.eml.headers import header_charset, header_text, parse
from mediacrawl_extractors.formats.mail.eml.signed import signed_content
from mediacrawl_extractors.formats.mail.eml.transfer import children_of, content_of, transfer_encoding, unflow
from mediacrawl_extractors.formats.mail.plain_text import decode_html, write_html, write_plain
from mediacrawl_extractors.registry import suffix_of
from mediacrawl_extractors.text.decoding import decode_labelled

BODY_TYPES = ("text/plain", "text/html", "text/enriched", "text/rfc822-headers")
BODY_NAME = re.compile(r"[^.]*|.*\.(?:txt|html?)", re.IGNORECASE)
# In text/enriched, "<<" stands for the sign itself.
ENRICHED_MARKUP = re.compile(r"<(<)|<param>[^<]*</param>|</?[\w-]{1,60}>", re.IGNORECASE)
REPORT_TYPES = ("message/delivery-status", "message/disposition-notification", "message/feedback-report")
# Signatures, and the Finder's attributes of a file.
SKIPPED_TYPES = (
    "application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature",
    "application/applefile",
)  # fmt: skip
SMIME_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
SIGNED_DATA_OID = bytes.fromhex("2a864886f70d010702")


def read_parts(message: Message, draft: Draft) -> None:
    reader = _Reader(draft)
    named = [part for part in _opening(message) if part.get_content_type() in BODY_TYPES and not _is_body(part)]
    if named and not any(map(_is_body, message.walk())):
        # Some mailers give the body a name, as if it were a file.
        for part in named:
            if part.get_content_disposition() != "attachment" and BODY_NAME.fullmatch(part.get_filename("")):
                part.del_param("name")
                del part["content-disposition"]
    try:
        reader.visit(message)
    finally:
        charset = header_charset(message) if reader.attachments else None
        for number, part in enumerate(reader.attachments, 1):
            _embed(part, number, charset, draft)


def ends_early(message: Message) -> bool:
    """Whether a message of one part, which has no boundary to end it, shows in some other way that it was cut."""
    if message.is_multipart():
        return False
    content, written = content_of(message), str(message.get_payload())
    # Sloppy mailers leave their HTML open too, but every mailer ends its last line.
    if written.endswith(("\n", "\r")):
        return False
    encoding = transfer_encoding(message)
    return (
        (encoding == "base64" and len("".join(written.split())) % 4 > 0)
        or (encoding == "quoted-printable" and "=" in written[-2:])
        or (message.get_content_type() == "text/html" and is_unclosed(content.decode("latin-1")))
    )


def read_smime(content: bytes, draft: Draft) -> None:
    if SIGNED_DATA_OID not in content[:32]:
        raise Encrypted("it is encrypted with S/MIME")
    read_parts(parse(signed_content(content)), draft)


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.attachments: list[Message] = []
        self.sheets: dict[str, str] = {}
        self.bodies_with_text = 0

    def visit(self, part: Message) -> None:
        mime = part.get_content_type()
        if mime == "multipart/encrypted":
            raise Encrypted("it is encrypted with PGP")
        if mime in SMIME_TYPES and not self.draft.has_text:
            read_smime(content_of(part), self.draft)
        elif mime in REPORT_TYPES:
            lines = (line for block in children_of(part) for line in block.as_string().strip().splitlines())
            self.draft.write("\n".join(map(header_text, lines)))
        elif mime.startswith("multipart/") and part.is_multipart():
            self._multipart(part)
        elif mime.startswith("multipart/"):
            self.draft.missing("corrupt", "the boundary between its parts is missing")
            self._write(part)
        elif _is_body(part):
            self._write(part)
        elif mime not in SKIPPED_TYPES:
            self.attachments.append(part)

    def _multipart(self, part: Message) -> None:
        if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in part.defects):
            self.draft.missing("corrupt", "it is cut short: its last part never ends")
        children = children_of(part)
        if part.get_content_subtype() == "alternative":
            self._alternatives(children)
        elif part.get_content_subtype() == "related" and children:
            start = part.get_param("start")
            root = next((each for each in children if start and each["content-id"] == start), children[0])
            for sheet in (each for each in children if each.get_content_type() == "text/css"):
                addresses = sheet.get("content-location", "").strip(), f"cid:{sheet.get('content-id', '').strip('<> ')}"
                self.sheets |= dict.fromkeys(addresses, decode_labelled(content_of(sheet), sheet.get_content_charset()))
            if root.get_content_type() in BODY_TYPES:
                self._write(root)
            else:
                self.visit(root)
            for other in (each for each in children if each is not root and each.get_content_type() != "text/css"):
                if other.get_content_maintype() == "multipart":
                    self.visit(other)
                else:
                    self.attachments.append(other)
        else:
            for child in children:
                self.visit(child)

    def _alternatives(self, children: list[Message]) -> None:
        """HTML with text is preferred, since the plain version is often a stub. Files in any alternative are kept."""
        before = self.bodies_with_text
        for child in sorted(children, key=_richness, reverse=True):
            if self.bodies_with_text == before:
                self.visit(child)
            else:
                self.attachments += _files_in(child)

    def _write(self, part: Message) -> None:
        content, charset = content_of(part), part.get_content_charset()
        is_html = part.get_content_type() == "text/html"
        text = decode_html(content, charset) if is_html else decode_labelled(content, charset)
        if "\ufffd" in text and "\ufffd".encode() not in content:
            self.draft.missing("encoding", "some of its bytes are not valid in its encoding")
        if is_html:
            location = part.get("content-location", "").strip()
            base_url = location if location.startswith(("http://", "https://")) else None
            text, title = write_html(text, self.draft, base_url, self.sheets)
            if location:
                self.draft.record.title = self.draft.record.title or title
        elif str(part.get_param("format")).lower() == "flowed":
            write_plain(unflow(text, str(part.get_param("delsp")).lower() == "yes"), self.draft)
        elif part.get_content_subtype() == "enriched":
            write_plain(ENRICHED_MARKUP.sub(r"\1", text), self.draft)
        else:
            write_plain(text, self.draft)
        self.bodies_with_text += bool(text.strip())


def _opening(part: Message) -> list[Message]:
    """The part that a mail program shows first, in each of its alternatives."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return [part]
    children = children_of(part)[: None if part.get_content_subtype() == "alternative" else 1]
    return [each for child in children for each in _opening(child)]


def _richness(alternative: Message) -> int:
    """2 for HTML, 1 for other text, else 0."""
    return max(
        (1 + (part.get_content_type() == "text/html") for part in alternative.walk() if _is_body(part)), default=0
    )


def _is_body(part: Message) -> bool:
    is_file = part.get_content_disposition() == "attachment" or part.get_filename()
    return part.get_content_type() in BODY_TYPES and not is_file


def _files_in(part: Message) -> Iterator[Message]:
    """Unlike `walk`, it leaves an attached message whole."""
    if part.get_content_maintype() == "multipart":
        yield from (file for child in children_of(part) for file in _files_in(child))
    elif not _is_body(part) and "html" not in part.get_content_type():
        yield part


def _filename(part: Message, charset: str | None) -> str:
    name = part.get_param("filename", header="content-disposition") or part.get_param("name")
    if isinstance(name, tuple) and max(name[2], default="") <= "\xff":
        # The library would take a label such as GB2312 at its word.
        return header_text(decode_labelled(name[2].encode("latin-1"), name[0]))
    return header_text(part.get_filename() or "", charset)


def _embed(part: Message, number: int, charset: str | None, draft: Draft) -> None:
    name = _filename(part, charset) or f"attachment-{number}{suffix_of(part.get_content_type())}"
    if "x-mozilla-altered" in part or "x-mozilla-external-attachment-url" in part:
        draft.missing("external", f"the attachment {name.removeprefix('Deleted: ')} is not stored in the message")
    else:
        declared = header_text(part.get("content-type", "")) or None
        draft.embed(Member(name, lambda: io.BytesIO(content_of(part)), declared_type=declared))
