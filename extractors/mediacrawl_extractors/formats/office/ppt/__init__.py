"""PowerPoint 97 to 2003: the slides in their shown order, with notes, comments, links and embedded objects."""

import zlib

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, TooLarge, Unsupported
from mediacrawl_extractors.formats.office.art import Node
from mediacrawl_extractors.formats.office.ole import embed_object, equation_in, open_ole, read_stream
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formats.office.ppt.deck import LINK_TARGET, LINK_TEXT, Deck
from mediacrawl_extractors.formats.office.ppt.records import Directory, Type, strings_of
from mediacrawl_extractors.formats.office.slides import Slide, describe_deck
from mediacrawl_extractors.formulas import Formula
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.source import Source

MAIN_STREAM, USER_STREAM, PICTURES = "PowerPoint Document", "Current User", "Pictures"
# A file saved for both PowerPoint 95 and 97 keeps the later version here.
DUAL_STORAGE = "PP97_DUALSTORAGE/"
MAX_OBJECT = 200 * MB


def read(source: Source, draft: Draft) -> None:
    directory, pictures = _open(source, draft)
    if directory.encrypted:
        directory, pictures = _open(decrypt(source, draft), draft)
    document = directory.load(directory.document_id)
    if document.type != Type.DOCUMENT:
        raise Corrupt("its list of slides is missing")
    objects = Objects(directory, document, draft)
    deck = Deck(directory, document, pictures, objects.equation, draft)
    describe_deck(draft, len(deck.slides))
    for number, entry in enumerate(deck.slides, 1):
        slide = Slide()
        try:
            deck.fill(slide, entry)
        except Corrupt as error:
            draft.missing(error.code, f"slide {number} is damaged: {error}")
        slide.write(draft, number)
    for link in document.all(Type.OBJECT_LIST, Type.HYPERLINK):
        strings = strings_of(link)
        target, label = strings.get(LINK_TARGET, ""), strings.get(LINK_TEXT)
        draft.link(target, label if label != target else None)
    objects.embed_others()


class Objects:
    def __init__(self, directory: Directory, document: Node, draft: Draft) -> None:
        self._directory, self._draft = directory, draft
        self._atoms = list(document.all(Type.OBJECT_LIST, Type.EMBEDDED_OBJECT, Type.OBJECT_ATOM))
        self._numbers = {atom.number(8): number for number, atom in enumerate(self._atoms, 1)}
        self._storages: dict[int, Node] = {}
        self._equations: dict[int, Formula | None] = {}

    def equation(self, object_id: int) -> Formula | None:
        number = self._numbers.get(object_id, 0)
        if number and number not in self._equations:
            self._equations[number] = equation_in(self._content(number))
        return self._equations.get(number)

    def embed_others(self) -> None:
        for number in range(1, len(self._atoms) + 1):
            if not self._equations.get(number) and (content := self._content(number)):
                embed_object(self._draft, f"object{number}", content)

    def _content(self, number: int) -> bytes:
        try:
            if number not in self._storages:
                self._storages[number] = self._directory.load(self._atoms[number - 1].number(16))
            return _inflate(self._storages[number], self._draft)
        except (Corrupt, TooLarge) as error:
            self._draft.missing(error.code, f"embedded object {number} is left out: {error}")
            return b""


def _open(source: Source, draft: Draft) -> tuple[Directory, bytes]:
    """With the stream of its pictures."""
    with open_ole(source, draft) as ole:
        folder = DUAL_STORAGE if ole.exists(DUAL_STORAGE + MAIN_STREAM) else ""
        if not folder and (ole.exists("PersistentStorage Directory") or ole.exists("PP40")):
            raise Unsupported("it is from PowerPoint 95 or earlier, which is not read; save it in a later version")
        user_stream = folder + USER_STREAM if ole.exists(folder + USER_STREAM) else USER_STREAM
        edit_offset = int.from_bytes(read_stream(ole, user_stream)[16:20], "little")
        pictures = read_stream(ole, folder + PICTURES) if ole.exists(folder + PICTURES) else b""
        return Directory(read_stream(ole, folder + MAIN_STREAM), edit_offset), pictures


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
