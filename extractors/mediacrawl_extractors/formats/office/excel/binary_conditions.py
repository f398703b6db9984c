"""The conditional formats of .xls and .xlsb, whose formulas are compiled."""

import re
import struct

from mediacrawl_extractors.formats.office.excel.conditions import OPERATORS, SIGNS, UNKNOWN, Effect, Rule, Test, Value
from mediacrawl_extractors.formats.office.excel.values import DOUBLE, truth

BY_VALUE, BY_FORMULA = 1, 2
STRING, BOOLEAN, INTEGER, NUMBER, MINUS = b"\x17", b"\x1d", b"\x1e", b"\x1f", b"\x13"
# A cell in the same row, a value, and a comparison. Spaces that were typed between them are tokens too.
SPACES = rb"(?:\x19\x40..)*+"
COMPARISON = re.compile(
    rb"%b[\x2c\x4c\x6c](?:\0\0){1,2}(.[\x80-\xff])%b(.+?)%b([\x09-\x0e])" % ((SPACES,) * 3), re.DOTALL
)
RELATIVE_COLUMN = 0x4000
# In .xls: which blocks a format has, and the bit of a strike.
HAS_NUMBER_FORMAT, HAS_FONT, STRUCK_OUT = 1 << 25, 1 << 26, 0x80
# In .xlsb: two of a format's properties.
STRIKE, NUMBER_FORMAT = 0x1D, 0x26
HIDING_CODE = re.compile(rb"\x03\0(?:\0;;;|\x01?;\0;\0;\0)")


def xls_rule(data: bytes) -> Rule:
    """From a CF record."""
    kind, operator, first, second, blocks, flags = struct.unpack_from("<2B2HIH", data)
    at, strikes, hides = 12, None, None
    if blocks & HAS_NUMBER_FORMAT:
        hides = HIDING_CODE.match(data, at + 2) is not None
        at += int.from_bytes(data[at : at + 2], "little") if flags & 1 else 2
    if blocks & HAS_FONT and not data[at + 88] & STRUCK_OUT:
        strikes = bool(data[at + 68] & STRUCK_OUT)
    formulas = data[len(data) - first - second :]
    return Rule(_test(kind, operator, [formulas[:first], formulas[first:]], is_xls=True), Effect(strikes, hides))


def xlsb_rule(data: bytes, effects: list[Effect]) -> Rule:
    """From a BrtBeginCFRule record."""
    kind, format, priority, operator, flags, *sizes, length = struct.unpack_from("<I4x3I8xH2I4xi", data)
    at, formulas = 46 + 2 * max(length, 0), []
    for _ in filter(None, sizes):
        [size] = struct.unpack_from("<I", data, at)
        formulas.append(data[at + 4 : at + 4 + size])
        at += 8 + size + struct.unpack_from("<I", data, at + 4 + size)[0]
    effect = effects[format] if format < len(effects) else Effect()
    return Rule(_test(kind, operator, formulas, is_xls=False), effect, bool(flags & 2), priority)


def xlsb_effect(data: bytes) -> Effect:
    """From a BrtDXF record."""
    at, effect = 6, Effect()
    while at + 4 < len(data):
        kind, size = struct.unpack_from("<2H", data, at)
        if kind == STRIKE:
            effect = effect._replace(strikes=bool(data[at + 4]))
        elif kind == NUMBER_FORMAT:
            effect = effect._replace(hides=HIDING_CODE.match(data, at + 4) is not None)
        at += max(size, 4)
    return effect


def _test(kind: int, operator: int, formulas: list[bytes], is_xls: bool) -> Test:
    if kind == BY_VALUE and 0 < operator <= len(OPERATORS):
        return Test(list(OPERATORS)[operator - 1], [_literal(each, is_xls) for each in formulas if each])
    if kind != BY_FORMULA or not formulas or not (found := COMPARISON.fullmatch(formulas[0])):
        return UNKNOWN
    bits, columns = int.from_bytes(found[1], "little"), 256 if is_xls else 16384
    column, is_relative = bits % columns, bool(bits & RELATIVE_COLUMN)
    column -= columns * (is_relative and 2 * column >= columns)
    return Test(list(SIGNS.values())[found[3][0] - 9], [_literal(found[2], is_xls)], column, is_relative)


def _literal(tokens: bytes, is_xls: bool) -> Value | None:
    kind, rest = tokens[:1], tokens[1:]
    if kind == STRING and len(rest) >= 2:
        length, width = (rest[0], 1 + rest[1] % 2) if is_xls else (int.from_bytes(rest[:2], "little"), 2)
        text = rest[2:].decode("utf-16-le" if width == 2 else "latin-1", "replace")
        return (True, text.casefold()) if len(rest) == 2 + length * width else None
    if kind == BOOLEAN and len(rest) == 1:
        return True, truth(rest[0]).casefold()
    size = {INTEGER: 2, NUMBER: 8}.get(kind)
    if not size or len(rest) < size or rest[size:] not in (b"", MINUS):
        return None
    number = int.from_bytes(rest[:2], "little") if kind == INTEGER else DOUBLE.unpack_from(rest)[0]
    return False, -number if rest[size:] else number
