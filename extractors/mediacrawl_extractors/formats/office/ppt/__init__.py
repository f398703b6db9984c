"""PowerPoint 97 to 2003: the slides in their shown order, with notes, comments, links and embedded objects."""

import zlib

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, TooLarge, Unsupported
from mediacrawl_extractors.formats.office.ole import embed_object, open_ole, read_stream
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formats.office.ppt.deck import Deck
from mediacrawl_extractors.formats.office.ppt.records import Directory, Node, Type
from mediacrawl_extractors.formats.office.slides import Slide, describe_deck
from mediacrawl_extractors.sizes import MB
from mediacrawl_extractors.source import Source

MAIN_STREAM, USER_STREAM = "PowerPoint Document", "Current User"
# A file saved for both PowerPoint 95 and 97 keeps the later version here.
DUAL_STORAGE = "PP97_DUALSTORAGE/"
MAX_OBJECT = 200 * MB
LINK_TEXT, LINK_TARGET = 0, 1


def read(source: Source, draft: Draft) -> None:
    directory = _open(source, draft)
    if directory.encrypted:
        directory = _open(decrypt(source, draft), draft)
    document = directory.load(directory.document_id)
    if document.type != Type.DOCUMENT:
        raise Corrupt("its list of slides is missing")
    deck = Deck(directory, document)
    describe_deck(draft, len(deck.slides))
    for number, entry in enumerate(deck.slides, 1):
        slide = Slide()
        try:
            deck.fill(slide, entry)
        except Corrupt as error:
            draft.missing(error.code, f"slide {number} is damaged: {error}")
        slide.write(draft, number)
    for link in document.all(Type.OBJECT_LIST, Type.HYPERLINK):
        strings = link.strings()
        target, label = strings.get(LINK_TARGET, ""), strings.get(LINK_TEXT)
        draft.link(target, label if label != target else None)
    for number, atom in enumerate(document.all(Type.OBJECT_LIST, Type.EMBEDDED_OBJECT, Type.OBJECT_ATOM), 1):
        try:
            embed_object(draft, f"object{number}", _inflate(directory.load(atom.number(16)), draft))
        except (Corrupt, TooLarge) as error:
            draft.missing(error.code, f"embedded object {number} is left out: {error}")


def _open(source: Source, draft: Draft) -> Directory:
    with open_ole(source, draft) as ole:
        folder = DUAL_STORAGE if ole.exists(DUAL_STORAGE + MAIN_STREAM) else ""
        if not folder and (ole.exists("PersistentStorage Directory") or ole.exists("PP40")):
            raise Unsupported("it is from PowerPoint 95 or earlier, which is not read; save it in a later version")
        user_stream = folder + USER_STREAM if ole.exists(folder + USER_STREAM) else USER_STREAM
        edit_offset = int.from_bytes(read_stream(ole, user_stream)[16:20], "little")
        return Directory(read_stream(ole, folder + MAIN_STREAM), edit_offset)


def _inflate(storage: Node, draft: Draft) -> bytes:
    if not storage.instance:
        return bytes(storage.body)
    limit = draft.options.max_size or MAX_OBJECT
    try:
        content = zlib.decompressobj().decompress(storage.body[4:], limit + 1)
    except zlib.error as error:
        raise Corrupt("it is damaged") from error
    if len(content) > limit:
        raise TooLarge.over(limit)
    return content
