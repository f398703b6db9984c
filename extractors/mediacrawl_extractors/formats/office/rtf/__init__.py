"""Rich Text Format: the body in sections, then notes, comments, headers and footers."""

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.arrangement import arranged
from mediacrawl_extractors.formats.office.rtf.reader import Reader
from mediacrawl_extractors.formats.office.word import margin_parts, write_body, write_margin
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import KEYWORD_GAP

MARGINS = ("Footnotes", "Endnotes", "Comments", "Header", "Footer")


def read(source: Source, draft: Draft) -> None:
    data = source.read()
    if b"{\\rt" not in data[:1024]:
        raise Corrupt("it does not start as RTF does")
    (reader, body), record = _parse(data, draft), draft.record
    info = {name: value for name, value in reader.info.items() if value}
    if info:
        record.raw["info"] = info
    record.title = info.get("title")
    record.authors = info.get("author", "").split(";")
    record.description = info.get("subject") or info.get("doccomm")
    record.keywords = KEYWORD_GAP.split(info.get("keywords", ""))
    record.created, record.modified = iso_date(info.get("creatim")), iso_date(info.get("revtim"))
    write_body(body, draft)
    for name in MARGINS:
        write_margin(name, reader.margins[name], draft)
    _embed_objects(reader, draft)


def rtf_parts(data: bytes, draft: Draft) -> list[Part]:
    """The blocks of RTF that is part of another file. The draft gets its links, its objects and what is missing."""
    reader, body = _parse(data, draft)
    _embed_objects(reader, draft)
    return arranged([*body, *(part for name in MARGINS for part in margin_parts(name, reader.margins[name]))], draft)


def _parse(data: bytes, draft: Draft) -> tuple[Reader, list[Part]]:
    reader = Reader(data[max(data.find(b"{\\rt"), 0) :], draft)
    body = reader.read()
    if reader.problem:
        draft.missing(*reader.problem)
    return reader, body


def _embed_objects(reader: Reader, draft: Draft) -> None:
    for count, embedded in enumerate(reader.objects, 1):
        embedded.embed(draft, f"object{count}")
