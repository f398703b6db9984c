"""Rich Text Format: the body in sections, then notes, comments, headers and footers."""

import io

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.detect.containers import OLE_SIGNATURE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.rtf.reader import Reader
from mediacrawl_extractors.formats.office.word import write_margin, write_sections
from mediacrawl_extractors.normalize import KEYWORD_GAP
from mediacrawl_extractors.source import Source

MARGINS = ("Footnotes", "Endnotes", "Comments", "Header", "Footer")
EMBEDDED_OBJECT = b"\x02\0\0\0"


def read(source: Source, draft: Draft) -> None:
    data = source.read()
    if b"{\\rt" not in data[:1024]:
        raise Corrupt("it does not start as RTF does")
    reader, record = _parse(data, draft), draft.record
    info = {name: value for name, value in reader.info.items() if value}
    if info:
        record.raw["info"] = info
    record.title = info.get("title")
    record.authors = info.get("author", "").split(";")
    record.description = info.get("subject") or info.get("doccomm")
    record.keywords = KEYWORD_GAP.split(info.get("keywords", ""))
    record.created, record.modified = iso_date(info.get("creatim")), iso_date(info.get("revtim"))
    write_sections(reader.body.blocks(), draft)
    for name in MARGINS:
        write_margin(name, reader.margins[name], draft)
    _embed_objects(reader, draft)


def rtf_to_text(data: bytes, draft: Draft | None = None) -> str:
    """The text of RTF that is part of another file. A draft gets its links, its objects and what is missing.

    Outlook wraps HTML mail in RTF that shows the same text, so that needs nothing more.
    """
    reader = _parse(data, draft)
    if draft:
        _embed_objects(reader, draft)
    margins = (text for name in MARGINS for text in dict.fromkeys(reader.margins[name]) if text)
    return "\n\n".join([*(block.text for block in reader.body.blocks()), *margins])


def _parse(data: bytes, draft: Draft | None) -> Reader:
    reader = Reader(data[max(data.find(b"{\\rt"), 0) :], draft.link if draft else lambda target, text: None)
    reader.read()
    if draft and reader.problem:
        draft.missing(*reader.problem)
    return reader


def _embed_objects(reader: Reader, draft: Draft) -> None:
    """Each is an OLE 1 object: a version and a kind, then its class, two more names and its content."""
    for count, data in enumerate(reader.objects, 1):
        if data[4:8] != EMBEDDED_OBJECT:
            continue
        from mediacrawl_extractors.formats.office import ole

        stream = io.BytesIO(data[8:])
        kind, _, _, content = (ole.read_counted(stream) for _ in range(4))
        if ole.pass_over_object(draft, kind):
            continue
        if content.startswith(OLE_SIGNATURE):
            ole.embed_object(draft, f"object{count}", content)
        else:
            ole.embed_streams(draft, f"object{count}", {ole.PACKAGER_STREAM: bytes(4) + content})
