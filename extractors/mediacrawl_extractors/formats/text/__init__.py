"""Plain text, CSV, Markdown, JSON and XML, in any common encoding."""

import re

from mediacrawl_extractors.detect.textual import is_sitemap
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.text import delimited, json_text, xml_text
from mediacrawl_extractors.formats.text.whole_file import BAD_ENCODING, read_text
from mediacrawl_extractors.registry import SPREADSHEET_XML
from mediacrawl_extractors.source import Source

# Saved terminal output is full of these.
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")


def _write_xml(text: str, draft: Draft) -> None:
    if is_sitemap(text):
        from mediacrawl_extractors.formats.feeds import sitemap

        sitemap.write(text, draft)
    else:
        from mediacrawl_extractors.formats import catalogues

        xml_text.write(text, draft)
        catalogues.read_xml(text, draft)


def _write_json(text: str, draft: Draft) -> None:
    from mediacrawl_extractors.formats import catalogues

    json_text.write(text, draft)
    catalogues.read_json(text, draft)
    if not draft.record.catalogue:
        json_text.guess_links(text, draft)


def _write_markdown(text: str, draft: Draft) -> None:
    from mediacrawl_extractors.formats.text import markdown

    markdown.write(text, draft)


def _write_workbook(text: str, draft: Draft) -> None:
    from mediacrawl_extractors.formats.text.spreadsheet_xml import write_workbook

    xml_text.note_entities(text, draft)
    try:
        write_workbook(text, draft)
    except Corrupt as error:
        draft.missing(error.code, f"{error}, so its cells are given without their rows and formats")
        xml_text.write(text, draft)


WRITERS = {
    SPREADSHEET_XML: _write_workbook,
    "text/csv": delimited.write_csv,
    "text/tab-separated-values": delimited.write_tsv,
    "text/markdown": _write_markdown,
    "application/json": _write_json,
    "application/xml": _write_xml,
}


def read(source: Source, draft: Draft) -> None:
    text, is_decoded = read_text(source)
    text = COLOUR_CODE.sub("", text)
    if write := WRITERS.get(draft.record.mime or ""):
        write(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), draft)
    else:
        draft.write(text)
        if draft.record.mime == "text/plain":
            draft.link_bare_urls(text)
    if not is_decoded:
        draft.missing(*BAD_ENCODING)
