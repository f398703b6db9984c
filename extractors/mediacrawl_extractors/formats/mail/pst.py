"""Outlook's PST and OST files, through libpff. Each item is written out as a .msg file, and read as one."""

import io
import os
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, MissingProgram, Moved
from mediacrawl_extractors.formats.mail.msg import ATTACHMENTS, MESSAGE_CLASS, RECIPIENTS, SUBJECT
from mediacrawl_extractors.formats.mail.msg.properties import (
    BINARY,
    ENTRY,
    NAME_ENTRIES,
    NAME_STRINGS,
    NAMES,
    NUMBERS,
    TEXT,
    WIDE_TEXT,
    stream_name,
)
from mediacrawl_extractors.formats.office.ole.writer import Storage, compound_file
from mediacrawl_extractors.source import Slot, Source

MESSAGE_HEADER, OTHER_HEADER = bytes(32), bytes(8)
MAIL_CLASSES = (None, b"IPM.Note", "IPM.Note".encode("utf-16-le"))
NUMBER_TYPES = (0x02, 0x03, 0x0B, 0x14, 0x40)
# The low bits of an item's id give its type. A search folder only shows the messages of others.
TYPE_BITS, SEARCH_FOLDER = 0x1F, 3
DEEPEST = 100
DAMAGED = "it is damaged or cut short"


def read(source: Source, draft: Draft) -> None:
    _mailbox(source)
    for slot in () if source.is_shallow else slots(source, None):
        draft.embed(member_at(source, slot))


def slots(source: Source, after: list[int] | None) -> Iterator[Slot]:
    """A slot's place is the index of each folder on the way to it, then -1, and its own index."""
    yield from _slots_in(_mailbox(source).root_folder, [], [], after or [])


def member_at(source: Source, slot: Slot) -> Member:
    return Member(slot.name, partial(_open, source, slot), folder=slot.folder)


def _slots_in(folder: Any, place: list[int], names: list[str], after: list[int]) -> Iterator[Slot]:
    # The topmost is "Top of Personal Folders", in some language, which Outlook does not show.
    path = "/".join(names[1:] or names)
    try:
        messages, folders = folder.number_of_sub_messages, folder.number_of_sub_folders if len(place) < DEEPEST else 0
    except (OSError, AttributeError):
        # Its slot gives a record that says so, and the other folders are still read.
        yield from [Slot(f"{path}/", [*place, -1, 0], "", path)] * ([*place, -1, 0] > after)
        return
    for index in range(messages):
        if (own := [*place, -1, index]) > after:
            try:
                message = folder.get_sub_message(index)
                yield Slot(f"{path}/{message.identifier}.msg".lstrip("/"), own, _fingerprint(message), path or None)
            except (OSError, AttributeError):
                yield Slot(f"{path}/item-{index + 1}.msg", own, "", path)
    for index in range(folders):
        if (own := [*place, index]) >= after[: len(own)]:
            try:
                child = folder.get_sub_folder(index)
                name, is_search = child.name or "", child.identifier & TYPE_BITS == SEARCH_FOLDER
            except (OSError, AttributeError):
                child, name, is_search = None, f"folder-{index + 1}", False
            yield from () if is_search else _slots_in(child, own, [*names, name], after)


def _fingerprint(message: Any) -> str:
    return f"{message.identifier} {message.get_modification_time_as_integer()}"


def _open(source: Source, slot: Slot) -> IO[bytes]:
    *path, _, index = slot.place
    try:
        message = _folder(_mailbox(source), tuple(path)).get_sub_message(index)
        if _fingerprint(message) != slot.fingerprint:
            raise Moved
        return io.BytesIO(compound_file(_as_msg(message, _mailbox(source))))
    except (OSError, ValueError, AttributeError) as error:
        raise Corrupt("this part of the mailbox is damaged or cut short") from error


def _as_msg(message: Any, mailbox: Any) -> Storage:
    storage = _properties(message.get_record_set(0), MESSAGE_HEADER)
    # The table is large, and only appointments, contacts and tasks need it.
    message_class = storage.get(stream_name(MESSAGE_CLASS, WIDE_TEXT)) or storage.get(stream_name(MESSAGE_CLASS, TEXT))
    if message_class not in MAIL_CLASSES:
        storage[NAMES] = _names(mailbox)
    # A PST puts two control characters before the subject.
    storage[stream_name(SUBJECT, WIDE_TEXT)] = (message.subject or "").encode("utf-16-le", "replace")
    for number, row in enumerate(message.recipients.record_sets if message.recipients else ()):
        storage[f"{RECIPIENTS}#{number:08X}"] = _properties(row, OTHER_HEADER)
    for number, attachment in enumerate(message.attachments):
        storage[f"{ATTACHMENTS}#{number:08X}"] = _properties(attachment.get_record_set(0), OTHER_HEADER)
    return storage


def _properties(record_set: Any, header: bytes) -> Storage:
    storage: Storage = {}
    table = [header]
    for entry in record_set.entries:
        tag, kind = entry.entry_type, entry.value_type
        if tag is None:
            continue
        data = entry.data or b""
        if kind in (TEXT, WIDE_TEXT, BINARY):
            storage[stream_name(tag, kind)] = data
            table.append(ENTRY.pack(kind, tag, len(data)))
        elif kind in NUMBER_TYPES:
            table.append(ENTRY.pack(kind, tag, int.from_bytes(data[:8], "little")))
    return storage | {NUMBERS: b"".join(table)}


def _mailbox(source: Source) -> Any:
    """The last mailbox stays open, since each of its messages is read by a job of its own."""
    facts = source.path and Path(os.fsdecode(source.path)).stat()
    return _opened(source.data, source.path, facts and (facts.st_ino, facts.st_size, facts.st_ctime_ns))


@lru_cache(maxsize=1)
def _opened(data: bytes | None, path: bytes | None, _version: object) -> Any:
    try:
        import pypff
    except ImportError:
        raise MissingProgram("PST and OST files need the pst extra: run `pip install libpff-python`") from None
    try:
        mailbox = pypff.open_file_object(Source("", data, path).open())
        if mailbox.root_folder is None:
            raise Corrupt(DAMAGED)
    except OSError as error:
        raise Corrupt(DAMAGED) from error
    return mailbox


@lru_cache(maxsize=1)
def _names(mailbox: Any) -> Storage:
    """The table of named properties. Its other entries are only an index to these two."""
    table = _properties(mailbox.name_to_id_map.get_record_set(0), b"") if mailbox.name_to_id_map else {}
    return {name: table.get(name, b"") for name in (stream_name(tag, BINARY) for tag in (NAME_ENTRIES, NAME_STRINGS))}


@lru_cache(maxsize=1)
def _folder(mailbox: Any, path: tuple[int, ...]) -> Any:
    folder = mailbox.root_folder
    for index in path:
        folder = folder.get_sub_folder(index)
    return folder
