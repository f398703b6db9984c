"""PDF's dictionaries, arrays, names and numbers. Strings and other values are passed over, and read as None."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

REGULAR = rb"[^\s\0()<>\[\]{}/%]"
TOKEN = re.compile(
    rb"(?:[\s\0]++|%%[^\r\n]*+)*+(?:/(?P<name>%b*)|(?P<reference>\d+)\s+\d+\s+R|(?P<integer>\d+)(?!%b)"
    rb"|(?P<open><<|\[)|(?P<close>>>|\])|(?P<string>\()|<[^<>]*>|%b+)" % (REGULAR, REGULAR, REGULAR)
)
STRING_MARK = re.compile(rb"\\.|[()]", re.DOTALL)


class Reference(NamedTuple):
    number: int


def expect(pattern: re.Pattern[bytes], data: bytes, position: int) -> re.Match[bytes]:
    if found := pattern.match(data, position):
        return found
    raise ValueError(f"unexpected bytes at {position}")


def parse_value(data: bytes, position: int) -> tuple[Any, int]:
    """The value that starts at `position`, and where it ends."""
    return _value(expect(TOKEN, data, position), data)


def _value(token: re.Match[bytes], data: bytes) -> tuple[Any, int]:
    end = token.end()
    match token.lastgroup:
        case "name":
            return unquote(token["name"].replace(b"%", b"%25").replace(b"#", b"%")), end
        case "reference":
            return Reference(int(token["reference"])), end
        case "integer":
            return int(token["integer"]), end
        case "string":
            return None, _string_end(data, end)
        case "open":
            items, end = _items(data, end)
            return items if token["open"] == b"[" else dict(zip(items[::2], items[1::2], strict=True)), end
    return None, end


def _items(data: bytes, position: int) -> tuple[list[Any], int]:
    items = []
    while (token := expect(TOKEN, data, position)).lastgroup != "close":
        item, position = _value(token, data)
        items.append(item)
    return items, token.end()


def _string_end(data: bytes, position: int) -> int:
    depth = 1
    for mark in STRING_MARK.finditer(data, position):
        depth += (mark[0] == b"(") - (mark[0] == b")")
        if not depth:
            return mark.end()
    raise ValueError("a string has no end")
