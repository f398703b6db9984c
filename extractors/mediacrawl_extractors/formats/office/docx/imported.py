"""Content in another format that Word merges into a document as it opens it (an altChunk)."""

import posixpath

from mediacrawl_extractors.blocks import Element, Part
from mediacrawl_extractors.detect import detect_type
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.formats.office.ooxml import Package
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_text


def imported_parts(package: Package, part: str) -> list[Part]:
    """Web pages, RTF and plain text take their place in the text. A whole document becomes a child."""
    data, name = package.read(part), posixpath.basename(part)
    source = Source(name, data, filename=name)
    mime = detect_type(source) if data else "text/plain"
    if source.suffix in (".mht", ".mhtml") or mime in ("message/rfc822", "multipart/related"):
        return _web_archive(data, package.draft)
    if mime == "application/rtf" or source.suffix == ".rtf":
        from mediacrawl_extractors.formats.office.rtf import rtf_parts

        return rtf_parts(data, package.draft)
    if "html" in mime or "htm" in source.suffix:
        return _web_page(data, None, package.draft)
    if mime.startswith("text/"):
        return [Element("paragraph", line) for line in decode_text(data).splitlines()]
    package.draft.embed(Member(name, data))
    return []


def _web_archive(data: bytes, draft: Draft) -> list[Part]:
    import email

    for part in email.message_from_bytes(data).walk():
        if part.get_content_maintype() == "text" and isinstance(page := part.get_payload(decode=True), bytes):
            return _web_page(page, f"text/html; charset={part.get_content_charset('')}", draft)
    draft.missing("corrupt", "a web archive in it holds no page")
    return []


def _web_page(data: bytes, content_type: str | None, draft: Draft) -> list[Part]:
    from mediacrawl_extractors.formats.html.content.fragments import read_fragment
    from mediacrawl_extractors.formats.html.dom.parsing import decode_page, parse

    return read_fragment(parse(decode_page(data, content_type)), draft).parts
