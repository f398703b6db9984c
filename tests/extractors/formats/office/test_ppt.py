import struct
import zlib

from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.office.ole.writer import compound_file
from mediacrawl_extractors.formats.office.ppt.records import Type
from mediacrawl_extractors.source import ReadOptions, Source
from tests.extractors.formats.office.ooxml_files import paragraph, word_file


def node(kind, *content, instance=0):
    body = b"".join(content)
    return struct.pack("<HHI", instance << 4, kind, len(body)) + body


def numbers(*values):
    return struct.pack(f"<{len(values)}I", *values)


def string(value, instance):
    return node(Type.STRING, value.encode("utf-16-le"), instance=instance)


def text(value, kind=4):
    return node(Type.TEXT_HEADER, numbers(kind)) + node(Type.TEXT_CHARS, value.encode("utf-16-le"))


def shape(*content, extra=b""):
    return node(Type.SHAPE, extra, node(Type.TEXT_BOX, *content))


def page(*shapes, master=0, notes=0, extra=b""):
    atom = node(Type.SLIDE_ATOM, bytes(12), numbers(master, notes, 1))
    return node(1006, atom, node(Type.DRAWING, node(Type.SHAPE_TREE, node(Type.GROUP, *shapes))), extra)


def listing(*ids, instance=0, outline=b""):
    entries = (node(Type.SLIDE_PERSIST, numbers(each, 0, 0, each, 0)) for each in ids)
    return node(Type.SLIDE_LIST, *entries, outline, instance=instance)


def saved(*edits, key=b""):
    """Each edit maps ids to records; the document's id is 1."""
    stream, last_edit = b"", 0
    for edit in edits:
        entries = b""
        for persist_id, content in edit.items():
            entries += numbers(1 << 20 | persist_id, len(stream))
            stream += content
        atom = node(Type.USER_EDIT, numbers(0, 0, last_edit, len(stream), 1, 0, 0), key)
        stream += node(Type.PERSIST_DIRECTORY, entries)
        last_edit = len(stream)
        stream += atom
    return {"PowerPoint Document": stream, "Current User": node(4086, numbers(20, 0xE391C05F, last_edit))}


def read(streams, **options):
    return extract(Source("deck.ppt", data=compound_file(streams), filename="deck.ppt"), ReadOptions(**options))


def one_slide(slide, *document, others=None):
    return saved({1: node(Type.DOCUMENT, listing(2), *document), 2: slide} | (others or {}))


def test_only_the_last_edit_counts():
    first = {1: node(Type.DOCUMENT, listing(2, 3, 4))}
    first |= {at: page(shape(text(word))) for at, word in enumerate(("Stale", "Kept", "Deleted"), 2)}
    (record,) = read(saved(first, {1: node(Type.DOCUMENT, listing(3, 2)), 2: page(shape(text("Fresh")))}))
    assert (record.status, record.text, record.document.pages) == ("ok", "Kept\n\nFresh", 2)


def test_the_title_comes_first_from_the_outline():
    slide = page(shape(text("Box")), shape(node(Type.OUTLINE_REFERENCE, numbers(0))))
    (record,) = read(saved({1: node(Type.DOCUMENT, listing(2, outline=text("Heading", 0))), 2: slide}))
    assert (record.text, record.segments[0].name, record.title) == ("Heading\n\nBox", "Heading", None)


def test_a_table_is_rows():
    frame = node(Type.SHAPE, node(Type.MORE_PROPERTIES, struct.pack("<HI", 0x39F, 1), instance=1))
    cells = [
        shape(text(word), extra=node(Type.CHILD_ANCHOR, numbers(left, top, left + 1, top + 1)))
        for word, left, top in (("d", 1, 1), ("", 0, 1), ("b", 1, 0), ("a", 0, 0))
    ]
    assert read(one_slide(page(node(Type.GROUP, frame, *cells))))[0].text == "a\tb\n\td"


def test_master_footer_notes_and_comments_without_prompts_or_field_marks():
    comment = node(Type.BINARY_TAG_DATA, node(Type.COMMENT, string("Ann", 0), string("Check it", 1)))
    slide = page(shape(text("Body")), master=3, notes=4, extra=node(Type.TAGS, node(Type.BINARY_TAG, comment)))
    master = page(shape(text("Click to edit", 0)), shape(text("Motto")), shape(text("*"), node(4056, numbers(0))))
    flags = node(Type.HEADERS_FOOTERS_ATOM, struct.pack("<HH", 0, 0x20))
    margins = node(Type.HEADERS_FOOTERS, flags, string("Off", 0), string("Footer", 2), instance=3)
    others = {3: master, 4: page(shape(text("Say this", 2)))}
    (record,) = read(one_slide(slide, listing(3, instance=1), listing(4, instance=2), margins, others=others))
    assert record.text == "Body\n\nFooter\n\nMotto\n\nSay this\n\nCheck it"


def test_links_and_embedded_objects():
    link = node(Type.HYPERLINK, string("Site", 0), string("https://example.org/", 1))
    embedded = node(Type.EMBEDDED_OBJECT, node(Type.OBJECT_ATOM, numbers(0, 0, 0, 0, 3)))
    content = compound_file({"Package": word_file(paragraph("Inside"))})
    storage = node(4113, numbers(len(content)), zlib.compress(content), instance=1)
    streams = one_slide(page(shape(text("A"))), node(Type.OBJECT_LIST, link, embedded), others={3: storage})
    record, child = read(streams)
    assert [(link.url, link.text) for link in record.links] == [("https://example.org/", "Site")]
    assert (child.parent, child.text) == (record.id, "Inside")


def test_a_missing_slide_leaves_the_others():
    (record,) = read(saved({1: node(Type.DOCUMENT, listing(9, 2)), 2: page(shape(text("Whole")))}))
    assert (record.status, record.text) == ("partial", "Whole")


def test_encrypted():
    assert read(saved({1: bytes(range(40))}, key=numbers(2)))[0].status == "encrypted"


@given(st.data())
def test_damage_gets_a_plain_message(data):
    streams = one_slide(page(shape(text("Body"))))
    stream = bytearray(streams["PowerPoint Document"])
    stream[data.draw(st.integers(0, len(stream) - 1))] = data.draw(st.integers(0, 255))
    (record,) = read(streams | {"PowerPoint Document": bytes(stream)})
    assert record.error is None or "cannot be read as" not in record.error.message
