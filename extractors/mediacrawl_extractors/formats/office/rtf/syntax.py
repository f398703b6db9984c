"""RTF's tokens, and the groups that are read whole: fonts, styles, times and objects."""

import re
from datetime import datetime

from mediacrawl_extractors.formats.office.code_pages import CHARSET_PAGES
from mediacrawl_extractors.formats.office.paragraphs import BODY, Role, role_named
from mediacrawl_extractors.formats.office.word import MAX_INHERITANCE
from mediacrawl_extractors.formats.office.word.numbering import Level, NoteNumbering
from mediacrawl_extractors.text.symbol_fonts import symbol_font

TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<value>-?\d{1,10})? ?"
    rb"|(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)"
    rb"|(?P<mark>[{}]|\\.?)",
    re.DOTALL,
)
ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]+")
BRACE = re.compile(rb"[{}]|\\(?:bin(\d{1,10}) ?|[\\{}])")
FONT = re.compile(rb"\\f(\d{1,10})((?:(?!\\f\d)[^;])*+)")
STYLE = re.compile(rb"\\s(\d{1,10})((?:(?!\\s\d)[^;])*+)")
CONTROLS = re.compile(rb"\{\\\*[^{}]*\}|\\[a-zA-Z]+-?\d* ?|[{}]")
AROUND_NUMBER = re.compile(rb"\\pntxt([ab]) ?([^{}]{0,50})\}")
LIST_FORMATS = {b"pnucltr": "upperLetter", b"pnlcltr": "lowerLetter", b"pnucrm": "upperRoman", b"pnlcrm": "lowerRoman"}
NOTE_FORMATS = {
    b"ar": "decimal", b"alc": "lowerLetter", b"auc": "upperLetter", b"rlc": "lowerRoman", b"ruc": "upperRoman",
    b"chi": "chicago",
}  # fmt: skip
NOT_HEXADECIMAL = bytes(set(range(256)) - set(b"0123456789abcdefABCDEF"))
SYMBOL_CHARSET = 2
# Stand-ins for a code page: the symbol fonts that we know, and the others.
SYMBOLS, PICTURES = -1, -2
# Fonts from before character sets had numbers name theirs, as in "Arial Cyr".
NAMED_PAGES = {b" CE": 1250, b" Cyr": 1251, b" Greek": 1253, b" Tur": 1254, b" Baltic": 1257}


def unescape(text: bytes) -> bytes:
    return ESCAPE.sub(lambda found: bytes([int(found[1], 16)]) if found[1] else found[2] or b"", text)


def group_end(data: bytes, at: int) -> int:
    """Where the brace is that closes the group around `at`."""
    depth = 0
    while found := BRACE.search(data, at):
        at = found.end() + int(found[1] or 0)
        depth += (found[0] == b"{") - (found[0] == b"}")
        if depth < 0:
            return found.start()
    return len(data)


def setting(group: bytes, word: bytes) -> int | None:
    found = re.search(rb"\\%b(\d{1,10})" % word, group)
    return int(found[1]) if found else None


def font_pages(table: bytes) -> dict[int, int | None]:
    """Each font's code page, or None where it is the document's."""
    return {int(number): _font_page(font) for number, font in FONT.findall(table)}


def _font_page(font: bytes) -> int | None:
    charset = setting(font, b"fcharset")
    if symbol_font(_name(font)):
        return SYMBOLS
    if charset == SYMBOL_CHARSET:
        return PICTURES
    if charset is None:
        return setting(font, b"cpg") or next((page for name, page in NAMED_PAGES.items() if font.endswith(name)), None)
    return setting(font, b"cpg") or CHARSET_PAGES.get(charset)


def font_names(table: bytes) -> dict[int, str]:
    return {int(number): _name(font) for number, font in FONT.findall(table)}


def style_roles(sheet: bytes) -> dict[int, Role]:
    styles = {int(number): style for number, style in STYLE.findall(sheet)}

    def role_of(number: int | None, depth: int) -> Role:
        if number is None or number not in styles or depth == MAX_INHERITANCE:
            return BODY
        role = role_named(_name(styles[number])) or role_of(setting(styles[number], b"sbasedon"), depth + 1)
        return role.outlined(setting(styles[number], b"outlinelevel"))

    return {number: role_of(number, 0) for number in styles}


def list_level(group: bytes) -> Level | None:
    """From the group that defines a simple list, as Word 6 and WordPad write it."""
    if b"\\pnlvlblt" in group:
        return Level(format="bullet")
    if b"\\pnlvlbody" not in group:
        return None
    format = next((name for word, name in LIST_FORMATS.items() if word in group), "decimal")
    around = {side: unescape(text).decode("latin-1") for side, text in AROUND_NUMBER.findall(group)}
    return Level(setting(group, b"pnstart") or 1, format, f"{around.get(b'b', '')}%1{around.get(b'a', '')}")


def note_numbering(document: bytes, is_endnote: bool) -> NoteNumbering:
    prefix = b"aftn" if is_endnote else b"ftn"
    stated = re.search(rb"\\s?%bn(%b)\b" % (prefix, b"|".join(NOTE_FORMATS)), document)
    restarts = re.search(rb"\\s?%brestart\b" % prefix, document) is not None
    return NoteNumbering(NOTE_FORMATS[stated[1]] if stated else None, setting(document, prefix + b"start"), restarts)


def white_colours(table: bytes) -> set[int]:
    entries = enumerate(table.split(b";"))
    return {at for at, entry in entries if all(part in entry for part in (b"red255", b"green255", b"blue255"))}


def _name(definition: bytes) -> str:
    return CONTROLS.sub(b"", definition).decode("latin-1").strip()


def moment(group: bytes) -> str | None:
    year, month, day, hour, minute, second = (setting(group, word) for word in b"yr mo dy hr min sec".split())
    try:
        time = datetime(year or 0, month or 0, day or 0, hour or 0, minute or 0, second or 0)
    except (ValueError, OverflowError):
        return None
    if hour is None and minute is None:
        return time.date().isoformat()
    return time.isoformat(timespec="minutes" if second is None else "seconds")


def object_bytes(group: bytes) -> bytes:
    """The content of an object or a picture, which is in hexadecimal, binary or both."""
    content, at = bytearray(), 0
    while token := TOKEN.search(group, at):
        at = token.end()
        if token["word"] == b"bin":
            size = max(int(token["value"] or 0), 0)
            content += group[at : at + size].hex().encode()
            at += size
        elif token["text"]:
            content += token["text"].translate(None, NOT_HEXADECIMAL)
    return bytes.fromhex(content[: len(content) // 2 * 2].decode())
