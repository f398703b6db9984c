"""Takes out the HTML that Outlook has wrapped in RTF, as [MS-OXRTFEX] defines it."""

import re
from collections.abc import Iterator
from itertools import groupby

from mediacrawl_extractors.formats.office.code_pages import codec_of
from mediacrawl_extractors.formats.office.rtf.syntax import TOKEN, font_pages, group_end, setting, unescape

SKIPPED = re.compile(rb"\s*\\(?:\*\s*\\(?!htmltag)|(?:fonttbl|colortbl|stylesheet|info|pict)\b)")
SIGNS = {
    b"par": "\n", b"line": "\n", b"tab": "\t", b"lquote": "‘", b"rquote": "’",
    b"ldblquote": "“", b"rdblquote": "”", b"bullet": "•", b"endash": "–", b"emdash": "—", b"\\~": "\xa0", b"\\_": "-",
}  # fmt: skip


def unwrap_html(rtf: bytes) -> str:
    # The bytes of one character may lie in two tokens.
    runs = groupby(_pieces(rtf), key=lambda piece: piece[1])
    return "".join(b"".join(data for data, _ in run).decode(codec, "replace") for codec, run in runs)


def _pieces(rtf: bytes) -> Iterator[tuple[bytes, str]]:
    """Each with its encoding."""
    usual = setting(rtf[:200], b"ansicpg") or 1252
    table = rtf.find(b"\\fonttbl")
    pages = font_pages(rtf[table : group_end(rtf, table)]) if table >= 0 else {}
    # A stand-in follows each Unicode character, for readers that know none.
    page, is_rtf_only, stand_in_size = usual, False, 1
    outer: list[tuple[int, bool, int]] = []
    at = to_skip = 0
    while token := TOKEN.search(rtf, at):
        at, word, value = token.end(), token["word"] or token["mark"], int(token["value"] or 1)
        if word == b"{":
            outer.append((page, is_rtf_only, stand_in_size))
            at = group_end(rtf, at) if SKIPPED.match(rtf, at) else at
        elif word == b"}" and outer:
            (page, is_rtf_only, stand_in_size), to_skip = outer.pop(), 0
        elif word == b"htmltag":
            page, is_rtf_only = usual, False
        elif word == b"htmlrtf":
            is_rtf_only = value != 0
        elif word == b"f":
            page = max(pages.get(value) or 0, 0) or usual
        elif word == b"uc":
            stand_in_size = max(value, 0)
        elif is_rtf_only:
            to_skip = 0
        elif word == b"u":
            yield (value % 0x10000).to_bytes(2), "utf-16-be"
            to_skip = stand_in_size
        elif word in SIGNS:
            yield SIGNS[word].encode(), "utf-8"
        elif token["text"] and (text := unescape(token["text"])):
            if text[to_skip:]:
                yield text[to_skip:], codec_of(page)
            to_skip = max(to_skip - len(text), 0)
