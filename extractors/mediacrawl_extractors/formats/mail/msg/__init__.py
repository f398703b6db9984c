"""Outlook messages, and the appointments, contacts and notes that are saved in the same way."""

from compressed_rtf import decompress

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.html.content.fragments import html_parts, text_of
from mediacrawl_extractors.formats.mail.eml.headers import header_text, parse, read_headers
from mediacrawl_extractors.formats.mail.eml.parts import read_parts, read_smime
from mediacrawl_extractors.formats.mail.msg.items import write_item
from mediacrawl_extractors.formats.mail.msg.properties import Properties
from mediacrawl_extractors.formats.mail.plain_text import decode_html, write_html, write_parts, write_plain
from mediacrawl_extractors.formats.office.ole import embed_storage, open_ole
from mediacrawl_extractors.model import Mail
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.mail_headers import message_id, people_in, recipient
from mediacrawl_extractors.text.normalize import clean_lines

MESSAGE_CLASS, SUBJECT, TOPIC, TRANSPORT_HEADERS = 0x001A, 0x0037, 0x0070, 0x007D
SUBMITTED, DELIVERED, CREATED, MODIFIED = 0x0039, 0x0E06, 0x3007, 0x3008
PLAIN_BODY, RTF_BODY, HTML_BODY = 0x1000, 0x1009, 0x1013
DISPLAY_NAME, ADDRESS, SMTP_ADDRESS, RECIPIENT_TYPE = 0x3001, 0x3003, 0x39FE, 0x0C15
DISPLAY_TO, DISPLAY_CC, DISPLAY_BCC, MESSAGE_ID, IN_REPLY_TO = 0x0E04, 0x0E03, 0x0E02, 0x1035, 0x1042
CONTENT, SHORT_FILENAME, FILENAME, MIME_TYPE = 0x3701, 0x3704, 0x3707, 0x370E
# An attached message, and an OLE object.
ATTACH_METHOD, OBJECT_METHODS = 0x3705, (5, 6)
# Whom it was sent for, and by whom: the name, the Internet address, and the address of any kind.
SENDERS = ((0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F))
RECIPIENT_TYPES = {1: "to", 2: "cc", 3: "bcc"}
ATTACHMENTS, RECIPIENTS, NESTED = "__attach_version1.0_", "__recip_version1.0_", "__substg1.0_3701000d"


def read(source: Source, draft: Draft) -> None:
    with open_ole(source, draft) as ole:
        message = Properties(ole, ole.root)
        _read_envelope(message, draft)
        message_class, attachments = message.text(MESSAGE_CLASS).lower(), message.children(ATTACHMENTS)
        if ".smime" in message_class and len(attachments) == 1 and (content := attachments[0].binary(CONTENT)):
            # The one attachment is the whole message: in ASN.1, which starts with a sequence, or else in MIME.
            if content.startswith(b"\x30"):
                read_smime(content, draft)
            else:
                read_parts(parse(content), draft)
            return
        if any(each.text(FILENAME).lower().endswith(".rpmsg") for each in attachments):
            raise Encrypted("it is protected by rights management")
        if any(each.text(MIME_TYPE) == "application/pgp-encrypted" for each in attachments):
            raise Encrypted("it is encrypted with PGP")
        write_item(message, message_class, draft)
        try:
            _write_body(message, draft)
        except Corrupt as error:
            draft.missing(error.code, str(error))
        for number, attachment in enumerate(attachments, 1):
            _embed(attachment, number, draft)


def _read_envelope(message: Properties, draft: Draft) -> None:
    record = draft.record
    if headers := message.text(TRANSPORT_HEADERS):
        # Exchange puts a line of its own before them.
        headers = headers.removeprefix("Microsoft Mail Internet Headers Version 2.0")
        read_headers(parse(headers.encode()), record)
    record.title = message.text(SUBJECT) or record.title or message.text(TOPIC)
    record.keywords = message.texts(message.tag_of("Keywords")) or record.keywords
    record.created = record.created or next(filter(None, map(message.time, (SUBMITTED, DELIVERED, CREATED))), None)
    record.modified = message.time(MODIFIED)
    record.raw["message_class"] = message.text(MESSAGE_CLASS) or None
    listed: dict[str, list[str]] = {"to": [], "cc": [], "bcc": []}
    for row in message.children(RECIPIENTS):
        name, address = header_text(row.text(DISPLAY_NAME)), row.text(SMTP_ADDRESS) or row.text(ADDRESS)
        kind = RECIPIENT_TYPES.get(row.number(RECIPIENT_TYPE) & 3, "to")
        record.raw.setdefault(kind, []).append({"name": name or None, "address": address or None})
        listed[kind].append(recipient(name, address))
    # The headers come first: they have Internet addresses where the table may have only Exchange's.
    mail = record.mail = record.mail or Mail()
    name, address = _sender(message)
    record.authors = [name] if name else record.authors or [address]
    mail.sender = mail.sender if "@" in (mail.sender or "") else recipient(name, address) or mail.sender
    mail.to = mail.to or clean_lines(listed["to"] or message.text(DISPLAY_TO).split(";"))
    mail.cc = mail.cc or clean_lines(listed["cc"] or message.text(DISPLAY_CC).split(";"))
    mail.bcc = mail.bcc or clean_lines(listed["bcc"] or message.text(DISPLAY_BCC).split(";"))
    mail.message_id = mail.message_id or message_id(message.text(MESSAGE_ID))
    mail.in_reply_to = mail.in_reply_to or message_id(message.text(IN_REPLY_TO))


def _sender(message: Properties) -> tuple[str, str]:
    """Programs that convert mail leave the name as its header had it: encoded, or with the address."""
    people = [
        (header_text(message.text(name)), message.text(smtp) or message.text(other)) for name, smtp, other in SENDERS
    ]
    name, address = next(filter(any, people), ("", ""))
    if "@" not in address:
        address = next((other for same, other in people if same == name and "@" in other), address)
    if name.endswith(">") and "@" in name:
        return next(filter(any, people_in(name, str)))
    return name, address


def _write_body(message: Properties, draft: Draft) -> None:
    """Prefers HTML, then RTF, then plain text, which has lost its tables and lists."""
    markup = message.text(HTML_BODY) or decode_html(message.binary(HTML_BODY) or b"", message.internet_charset())
    if markup and text_of(html_parts(markup)):
        write_html(markup, draft)
        return
    text = message.text(PLAIN_BODY).strip() and message.text(PLAIN_BODY)
    try:
        if (compressed := message.binary(RTF_BODY)) and _write_rtf(_expanded(compressed), bool(text), draft):
            return
    except Corrupt:
        if not text:
            raise
    write_plain(text, draft)


def _write_rtf(rtf: bytes, has_plain_body: bool, draft: Draft) -> bool:
    """Returns False, and writes nothing, if the RTF has no more than the plain body."""
    from mediacrawl_extractors.formats.mail.msg.wrapped_html import unwrap_html
    from mediacrawl_extractors.formats.office.rtf import rtf_parts

    if b"\\fromtext" in rtf[:200] and has_plain_body:
        return False
    if b"\\fromhtml" in rtf[:200] and text_of(html_parts(markup := unwrap_html(rtf))):
        write_html(markup, draft)
        return True
    return bool(write_parts(rtf_parts(rtf, draft), draft))


def _expanded(compressed: bytes) -> bytes:
    try:
        return bytes(decompress(compressed))
    except Exception as error:
        # The library raises nothing more particular.
        raise Corrupt("its RTF body is cut short or damaged") from error


def _embed(attachment: Properties, number: int, draft: Draft) -> None:
    name = next(filter(None, map(attachment.text, (FILENAME, SHORT_FILENAME, DISPLAY_NAME))), f"attachment-{number}")
    if nested := attachment.children(NESTED):
        embed_storage(draft, attachment.ole, list(nested[0].path), name)
    elif (content := attachment.binary(CONTENT)) is not None:
        draft.embed(Member(name, content, declared_type=attachment.text(MIME_TYPE) or None))
    elif attachment.number(ATTACH_METHOD) in OBJECT_METHODS:
        draft.missing("unsupported", f"the attached item {name} cannot be taken out of its mailbox")
    else:
        draft.missing("external", f"the attachment {name} is not stored in the message")
