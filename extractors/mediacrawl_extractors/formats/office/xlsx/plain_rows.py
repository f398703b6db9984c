"""Takes a worksheet's rows off the stream for as long as they are spelled in the usual way.

A regular expression reads those three times as fast as a parser builds their elements. The parser gets the rest.
"""

import io
import re
from collections.abc import Callable
from operator import itemgetter
from typing import IO

CHUNK_SIZE, LONGEST_ROW = 1 << 16, 1 << 22
ROWS_START, ROW_END = b"<sheetData>", b"</row>"
ZERO_RESULT = b"</f><v>0</v>"
UNUSUAL_HEAD = re.compile(rb"<!|encoding=.(?!utf-8)", re.IGNORECASE)
TEXT = r"[^<&\r]*+(?:&(?:amp|lt|gt|quot|apos);[^<&\r]*+)*+"
FORMULA = r"<f(?: [^<>]*)?/>|<f(?: [^<>]*)?>(?![^<]*(?i:HYPERLINK))[^<]*</f>"
TOKEN = re.compile(
    r'<(?:c r="([A-Z]{1,3}+)[0-9]++"(?: s="([0-9]++)"|)(?: t="([a-zA-Z]++)"|)'
    rf"(?:>(?:{FORMULA}|)<v>(?!<)({TEXT})</v></c>"
    rf'|(?<="inlineStr")><is><t(?:>| xml:space="preserve">)({TEXT})</t></is></c>| ?/>|></c>'
    rf'|(?<="str")>(?:{FORMULA})?<v(?:/|></v)></c>)(?:</row>|)'
    r'|row r="([0-9]{1,9}+)"([^<>]*+)>|(?<=(<))(?!/row>))'
)
ENTITIES = (("&lt;", "<"), ("&gt;", ">"), ("&quot;", '"'), ("&apos;", "'"), ("&amp;", "&"))
# A cell's column, style, type, value and inline text; a row's number and other attributes; a sign of anything else.
Token = tuple[str, str, str, str, str, str, str, str]


class Remainder(io.BytesIO):
    """Gives its own bytes, and then those of another stream."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        super().__init__(start)
        self._rest = rest

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size) or self._rest.read(-1 if size is None else size)


def skim(content: IO[bytes], take: Callable[[list[Token]], None], doubts_zeros: Callable[[], bool] = bool) -> IO[bytes]:
    """Hands whole rows to `take`, and returns the worksheet without them. A doubted result is left to the parser."""
    head, start, rest = content.read(CHUNK_SIZE).partition(ROWS_START)
    while start and not UNUSUAL_HEAD.search(head) and len(rest) < LONGEST_ROW:
        rows, end, unfinished = rest.rpartition(ROW_END)
        if ZERO_RESULT in rows and doubts_zeros():
            break
        try:
            tokens = TOKEN.findall(rows.decode())
        except UnicodeDecodeError:
            break
        if any(map(itemgetter(-1), tokens)) or (end and not (tokens and tokens[0][-3])):
            break
        take(tokens)
        rest = unfinished + (more := content.read(CHUNK_SIZE))
        if not more:
            break
    return Remainder(head + start + rest, content)


def unescaped(text: str) -> str:
    for entity, character in ENTITIES:
        text = text.replace(entity, character)
    return text
