"""Turns a cell's stored value into what the person sees, with the workbook's strings and number formats."""

import re
from datetime import datetime

from mediacrawl_extractors.formats.office.excel.layout import one_line
from mediacrawl_extractors.formats.office.excel.number_formats import BUILT_IN, Formatter, formatter, general
from mediacrawl_extractors.formats.office.excel.times import serial_of
from mediacrawl_extractors.formats.office.inline import SHIFTS, shifted_text
from mediacrawl_extractors.formats.office.ooxml import Package
from mediacrawl_extractors.io.safe_xml import Element

ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class Cells:
    def __init__(self, package: Package, main: str, workbook: Element) -> None:
        self._draft = package.draft
        settings = workbook.find("{*}workbookPr")
        self._from_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        self._strings: list[str] = []
        self._formatters: dict[str, Formatter] = {}
        with package.surviving_damage():
            for part in package.companions(main, "sharedStrings"):
                self._strings.extend(one_line(rich_text(item)) for item in package.stream(part, "si"))
        with package.surviving_damage():
            for part in package.companions(main, "styles"):
                self._read_formats(package.tree(part))

    def shown(self, value: str, kind: str | None, style: str) -> str:
        try:
            if kind == "s":
                return self._strings[int(value)]
            if kind is None or kind == "n":
                return self._formatters.get(style, general)(float(value))
            if kind == "d" and style in self._formatters:
                return self._formatters[style](serial_of(datetime.fromisoformat(value), self._from_1904))
        except IndexError:
            self._draft.missing("corrupt", "some cells refer to text that the workbook lacks")
            return ""
        except (ValueError, ArithmeticError):
            # No format can show it, so it stays as it is stored.
            return one_line(value)
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        return one_line(_unescape(value))

    def _read_formats(self, styles: Element) -> None:
        codes = {str(number): code for number, code in BUILT_IN.items()}
        for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[custom.get("numFmtId")] = custom.get("formatCode", "")
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            if code := codes.get(style.get("numFmtId")):
                self._formatters[str(index)] = formatter(one_line(code), self._from_1904)


def rich_text(item: Element) -> str:
    """The text of all its runs, without their phonetic guides."""
    if len(item) == 1 and not len(only := item[0]):
        return _unescape(only.text or "")
    texts = [text for text in item.iter("{*}t") if not text.getparent().tag.endswith("rPh")]
    return shifted_text((_unescape(text.text or ""), _shift(text.getparent())) for text in texts)


def _shift(run: Element) -> int:
    return next((SHIFTS.get(each.get("val"), 0) for each in run.iterfind("{*}rPr/{*}vertAlign")), 0)


def _unescape(text: str) -> str:
    if "_x" not in text:
        return text
    units = ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
