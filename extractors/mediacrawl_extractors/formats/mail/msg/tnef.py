"""winmail.dat, as [MS-OXTNEF] defines it. It holds the properties of a .msg file, so it is repacked and read as one."""

import io
import struct
from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.mail import msg
from mediacrawl_extractors.formats.mail.msg.properties import (
    BINARY,
    ENTRY,
    FIRST_NAMED,
    MESSAGE_CODE_PAGE,
    MULTIPLE,
    NUMBERS,
    TEXT,
    WIDE_TEXT,
    stream_name,
)
from mediacrawl_extractors.formats.office.ole.writer import Storage, compound_file
from mediacrawl_extractors.source import Source

HEADER_SIZE, GUID_SIZE = 6, 16
ATTRIBUTE = struct.Struct("<BH2xI")
ATTACHMENT_LEVEL = 2
NEW_ATTACHMENT, PROPERTY_LISTS, RECIPIENT_TABLE, CODE_PAGE = 0x9002, (0x9003, 0x9005), 0x9004, 0x9007
INTEGER, OBJECT = 0x03, 0x0D
# Values of the other types with a fixed size take four bytes.
SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: GUID_SIZE}
# The attributes that stand for one property each.
PROPERTIES = {
    0x8004: (msg.SUBJECT, TEXT),
    0x800C: (msg.PLAIN_BODY, TEXT),
    0x800F: (msg.CONTENT, BINARY),
    0x8010: (msg.SHORT_FILENAME, TEXT),
}

# Each value by its tag and its type.
Values = dict[tuple[int, int], bytes]


def read(source: Source, draft: Draft) -> None:
    message: Values = {}
    attachments: list[Values] = []
    recipients: list[Values] = []
    try:
        for level, attribute, data in _attributes(source.read()):
            if attribute == NEW_ATTACHMENT:
                attachments.append({})
            values = attachments[-1] if level == ATTACHMENT_LEVEL and attachments else message
            if attribute in PROPERTIES:
                values[PROPERTIES[attribute]] = data
            elif attribute == CODE_PAGE:
                values[MESSAGE_CODE_PAGE, INTEGER] = data[:4]
            elif attribute in PROPERTY_LISTS:
                values.update(_properties(io.BytesIO(data)))
            elif attribute == RECIPIENT_TABLE:
                recipients += _recipients(data, draft)
    except Corrupt as error:
        draft.missing(error.code, str(error))
    storage = _storage(message)
    storage |= {f"{msg.ATTACHMENTS}#{index:08x}": _storage(values) for index, values in enumerate(attachments)}
    storage |= {f"{msg.RECIPIENTS}#{index:08x}": _storage(values) for index, values in enumerate(recipients)}
    msg.read(Source(source.name, compound_file(storage)), draft)


def _attributes(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    if len(data) <= HEADER_SIZE:
        raise Corrupt("it is cut short or damaged")
    stream = io.BytesIO(data[HEADER_SIZE:])
    # Some mailers add a line end.
    while (header := stream.read(ATTRIBUTE.size)).strip(b"\r\n\0"):
        level, attribute, size = ATTRIBUTE.unpack(header + _take(stream, ATTRIBUTE.size - len(header)))
        # A checksum follows the content.
        yield level, attribute, _take(stream, size + 2)[:size]


def _recipients(table: bytes, draft: Draft) -> Iterator[Values]:
    """Damage here does not cost the body and the attachments, which come later."""
    stream = io.BytesIO(table)
    try:
        for _ in range(_integer(stream)):
            if values := dict(_properties(stream)):
                yield values
    except Corrupt:
        draft.missing("corrupt", "its list of recipients is damaged")


def _properties(stream: io.BytesIO) -> Iterator[tuple[tuple[int, int], bytes]]:
    for _ in range(_integer(stream)):
        tag, kind = divmod(_integer(stream), 0x10000)
        if tag >= FIRST_NAMED:
            _take(stream, GUID_SIZE)
            is_named_by_text = _integer(stream)
            _padded(stream, _integer(stream) if is_named_by_text else 4)
        single = kind & ~MULTIPLE
        is_counted = single in (OBJECT, TEXT, WIDE_TEXT, BINARY)
        for _ in range(_integer(stream) if is_counted or kind & MULTIPLE else 1):
            value = _padded(stream, _integer(stream) if is_counted else SIZES.get(single, 4))
            # An object is a whole file, such as another message, after the id of its interface.
            yield ((tag, BINARY), value[GUID_SIZE:]) if kind == OBJECT else ((tag, kind), value)


def _storage(values: Values) -> Storage:
    storage: Storage = {}
    numbers = []
    for (tag, kind), value in values.items():
        if kind in (TEXT, WIDE_TEXT, BINARY):
            storage[stream_name(tag, kind)] = value
        else:
            numbers.append(ENTRY.pack(kind, tag, int.from_bytes(value[:8], "little")))
    storage[NUMBERS] = b"".join(numbers)
    return storage


def _integer(stream: io.BytesIO) -> int:
    return int.from_bytes(_take(stream, 4), "little")


def _padded(stream: io.BytesIO, size: int) -> bytes:
    return _take(stream, size + -size % 4)[:size]


def _take(stream: io.BytesIO, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise Corrupt("it is cut short or damaged")
    return data
