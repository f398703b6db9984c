"""Turns a cell's stored value into what the person sees, with the workbook's strings and styles."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cache, cached_property

from mediacrawl_extractors.blocks import plain
from mediacrawl_extractors.formats.office.excel.conditions import Effect
from mediacrawl_extractors.formats.office.excel.number_formats import BUILT_IN
from mediacrawl_extractors.formats.office.excel.styles import (
    CellStyle,
    Stretches,
    cell_font,
    one_line,
    rich,
    with_number,
)
from mediacrawl_extractors.formats.office.excel.times import serial_of
from mediacrawl_extractors.formats.office.inline import (
    EMPHASIS,
    PLAIN,
    SHIFTS,
    STRONG,
    STRUCK,
    Font,
    in_fonts,
)
from mediacrawl_extractors.formats.office.ooxml import Package, is_on
from mediacrawl_extractors.formats.office.xlsx.rich_values import RichValue, rich_values
from mediacrawl_extractors.io.safe_xml import Element, local_name

GENERAL = CellStyle()
BUILT_IN_CODES = {str(number): code for number, code in BUILT_IN.items()}
SWITCHES = {"b": STRONG, "i": EMPHASIS, "strike": STRUCK}
ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class Cells:
    def __init__(self, package: Package, main: str, workbook: Element) -> None:
        self._draft = package.draft
        settings = workbook.find("{*}workbookPr")
        self._from_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        self._package, self._main = package, main
        self._is_calculated_on_load = any(is_on(each.get("fullCalcOnLoad")) for each in workbook.iterfind("{*}calcPr"))
        self._strings: list[str] = []
        self.style: Callable[[str], CellStyle] = lambda _: GENERAL
        # What each conditional format does, by its number.
        self.effects: list[Effect] = []
        self.has_conditions = False
        with package.surviving_damage():
            for part in package.companions(main, "sharedStrings"):
                self._strings.extend(rich_text(item) for item in package.stream(part, "si"))
        with package.surviving_damage():
            for part in package.companions(main, "styles"):
                self._read_formats(package.tree(part))

    @cached_property
    def rich_values(self) -> dict[str, RichValue]:
        return rich_values(self._package, self._main)

    @cached_property
    def has_stand_in_results(self) -> bool:
        """Scripts save 0 as the result of every formula, and ask Excel to calculate them when it opens the file."""
        sheets = self._package.related(self._main, "worksheet")
        formulas = (each for part in sheets for row in self._package.stream(part, "row") for each in row.iter("{*}f"))
        with self._package.surviving_damage():
            results = (each.getparent().findtext("{*}v") for each in formulas)
            return self._is_calculated_on_load and all(result in ("0", "", None) for result in results)
        return False

    def shown(self, value: str, kind: str | None, index: str) -> str:
        style = self.style(index)
        if kind == "inlineStr" and style.is_plain and value.isprintable() and "_x" not in value:
            return value
        try:
            if kind == "s":
                return style.text(self._strings[int(value)])
            if kind is None or kind == "n":
                text = style.number(float(value))
                return with_number(text, float(value)) if self.has_conditions else text
            if kind == "d" and style.has_format:
                return style.number(serial_of(datetime.fromisoformat(value), self._from_1904))
        except IndexError:
            self._draft.missing("corrupt", "some cells refer to text that the workbook lacks")
            return ""
        except (ValueError, ArithmeticError):
            # No format can show it, so it stays as it is stored.
            return one_line(value)
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        return one_line(value) if kind == "e" else style.text(one_line(_unescape(value)))

    def _read_formats(self, styles: Element) -> None:
        codes = dict(BUILT_IN_CODES)
        for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[custom.get("numFmtId")] = custom.get("formatCode", "")
        fonts = {str(index): font for index, font in enumerate(styles.iterfind("{*}fonts/{*}font"))}
        self.effects = list(map(_effect, styles.iterfind("{*}dxfs/{*}dxf")))
        self.has_conditions = any(map(any, self.effects))
        formats = {str(index): each for index, each in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}
        alike, font_at = cache(CellStyle), cache(lambda index: _font(fonts.get(index, ())))

        def style(index: str) -> CellStyle:
            own = formats.get(index, {})
            return alike(codes.get(own.get("numFmtId"), ""), font_at(own.get("fontId")), self._from_1904)

        # Most styles are those of empty cells, and are never asked for.
        self.style = cache(style)


def rich_text(item: Element) -> str:
    """The text of all its runs on one line, without their phonetic guides."""
    if len(item) == 1 and not len(only := item[0]):
        return one_line(_unescape(only.text or ""))
    return rich(_stretches(item))


def whole_text(item: Element) -> str:
    """The same with its lines, and no styles."""
    return plain(in_fonts((text, font or PLAIN) for text, font in _stretches(item)))


def _stretches(item: Element) -> Stretches:
    runs = ((text.text or "", text.getparent()) for text in item.iter("{*}t"))
    return [
        (_unescape(text), next(map(_font, run.iterchildren("{*}rPr")), None))
        for text, run in runs
        if not run.tag.endswith("rPh")
    ]


def _font(settings: Element) -> Font:
    font = PLAIN
    for setting in settings:
        name, value = local_name(setting), setting.get("val", "on")
        if name in SWITCHES:
            font = font.switched(SWITCHES[name], is_on(value))
        elif name in ("name", "rFont"):
            font = font.named(value)
        elif name == "vertAlign":
            font = font.shifted(SHIFTS.get(value, 0))
    return cell_font(font)


def _effect(format: Element) -> Effect:
    strikes = (is_on(each.get("val", "on")) for each in format.iterfind("{*}font/{*}strike"))
    hides = (each.get("formatCode") == ";;;" for each in format.iterchildren("{*}numFmt"))
    return Effect(next(strikes, None), next(hides, None))


def _unescape(text: str) -> str:
    if "_x" not in text:
        return text
    units = ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
