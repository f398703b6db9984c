"""PowerPoint 97 to 2003: the slides in their shown order, with notes, comments, links and embedded objects."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Unsupported
from mediacrawl_extractors.formats.office.ole import open_ole, read_stream
from mediacrawl_extractors.formats.office.passwords import decrypt
from mediacrawl_extractors.formats.office.ppt.deck import LINK_TARGET, LINK_TEXT, Deck
from mediacrawl_extractors.formats.office.ppt.objects import Objects
from mediacrawl_extractors.formats.office.ppt.records import Directory, Type, strings_of
from mediacrawl_extractors.formats.office.slides import Slide, describe_deck
from mediacrawl_extractors.source import Source

MAIN_STREAM, USER_STREAM, PICTURES = "PowerPoint Document", "Current User", "Pictures"
# A file saved for both PowerPoint 95 and 97 keeps the later version here.
DUAL_STORAGE = "PP97_DUALSTORAGE/"


def read(source: Source, draft: Draft) -> None:
    directory, pictures = _open(source, draft)
    if directory.encrypted:
        directory, pictures = _open(decrypt(source, draft), draft)
    document = directory.load(directory.document_id)
    if document.type != Type.DOCUMENT:
        raise Corrupt("its list of slides is missing")
    objects = Objects(directory, document, draft)
    deck = Deck(directory, document, pictures, objects, draft)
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
