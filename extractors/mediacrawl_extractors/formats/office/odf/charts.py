"""A chart's own table holds bare numbers, which its axis and series show as dates or percentages."""

from contextlib import suppress

from mediacrawl_extractors.formats.office.excel.number_formats import formatter
from mediacrawl_extractors.formats.office.odf.names import OFFICE, STYLE, TEXT
from mediacrawl_extractors.io.safe_xml import Element, local_name

CHART = "{urn:oasis:names:tc:opendocument:xmlns:chart:1.0}"
DATE_AXIS = f".//{CHART}axis[@{{http://openoffice.org/2010/chart}}axis-type='date']"


def format_numbers(root: Element) -> None:
    styles = {each.get(STYLE + "name"): each for each in root.iterfind(f"{OFFICE}automatic-styles/*")}
    series = (styles.get(each.get(CHART + "style-name"), each) for each in root.iter(CHART + "series"))
    kinds = {local_name(styles.get(each.get(STYLE + "data-style-name"), each)) for each in series}
    of_values = "0.########%" if kinds == {"percentage-style"} else None
    of_categories = None if root.find(DATE_AXIS) is None else "yyyy-mm-dd"
    for paragraph in root.iterfind(f".//*[@{OFFICE}value]/{TEXT}p") if of_categories or of_values else ():
        cell = paragraph.getparent()
        if code := of_categories if cell.getprevious() is None else of_values:
            with suppress(ValueError, ArithmeticError):
                paragraph.text = formatter(code)(float(cell.get(OFFICE + "value")))
