"""Windows code pages, by the numbers that Office files give for them."""

import codecs
from functools import cache

IRREGULAR = {
    1200: "utf-16-le", 1201: "utf-16-be", 10000: "mac-roman", 10001: "cp932", 10002: "cp950", 10003: "cp949",
    10004: "mac-arabic", 10005: "cp1255", 10006: "mac-greek", 10007: "mac-cyrillic", 10008: "gbk", 10021: "cp874",
    10029: "mac-latin2", 10079: "mac-iceland", 10081: "mac-turkish", 20866: "koi8-r", 21866: "koi8-u",
    32768: "mac-roman", 50220: "iso2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8",
    20932: "euc-jp", 38598: "iso8859-8", 50221: "iso2022-jp", 50222: "iso2022-jp", 50225: "iso2022-kr", 52936: "hz",
    **{28590 + part: f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 9, 13, 15)},
}  # fmt: skip
# A font's character set. Those not listed take the document's code page.
CHARSET_PAGES = {
    0: 1252, 77: 10000, 78: 10001, 79: 10003, 80: 10008, 81: 10002, 83: 10005, 84: 10004, 85: 10006, 86: 10081,
    87: 10021, 88: 10029, 89: 10007, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254,
    163: 1258, 177: 1255, 178: 1256, 179: 1256, 180: 1256, 181: 1255, 186: 1257, 204: 1251, 222: 874, 238: 1250,
    254: 437, 255: 850,
}  # fmt: skip


@cache
def codec_of(code_page: int) -> str:
    """Python's name for it. An unknown one is read as Western European."""
    try:
        return codecs.lookup(IRREGULAR.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return "cp1252"
