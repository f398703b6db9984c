"""The data that a chart in an Office Open XML file keeps a copy of."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.ooxml import integer, is_on
from mediacrawl_extractors.formats.office.tables import Chart
from mediacrawl_extractors.io.safe_xml import Element, local_name

PIES = ("pieChart", "pie3DChart", "ofPieChart", "doughnutChart")
CACHES = tuple("{*}" + name for name in ("strCache", "numCache", "strLit", "numLit", "lvl"))
# A column's values, by their place.
Points = dict[int, str]


def chart_tables(chart: Element) -> Iterator[Part]:
    """A row for each category and a column for each series. Series with other categories get another table."""
    tables: dict[str, list[tuple[str, Points]]] = {}
    for series in chart.iter("{*}ser", "{*}data"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        # The outermost level of categories is stored last.
        levels = _columns(series, "cat", "xVal", "strDim", fallback=_category_format(series))
        categories = [("", points) for points in reversed(levels)]
        columns = tables.setdefault(repr(categories), categories)
        columns += _values(series, name)
        if not columns and name:
            columns.append((name, {}))
    for cache in chart.iter(*CACHES):
        if next(cache.iterancestors("{*}ser", "{*}data"), None) is None or cache.getparent().tag.endswith("Range"):
            yield Block("paragraph", "\t".join(_points(cache).values()))
    for columns in tables.values():
        places = sorted({place for _, points in columns for place in points})
        rows = [[points.get(place, "") for _, points in columns] for place in places]
        yield Chart([[name for name, _ in columns], *rows], header_rows=1)


def _values(series: Element, name: str) -> list[tuple[str, Points]]:
    """As its labels show them. Those of a pie may show shares, and their format is then meant for these."""
    plot = series.getparent()
    labels = next(chain(series.iterchildren("{*}dLbls"), plot.iterchildren("{*}dLbls")), series)
    code = _own_format(labels)
    switch = labels.find("{*}showPercent")
    if switch is None or not is_on(switch.get("val", "1")) or local_name(plot) not in PIES:
        return [(name, points) for points in _columns(series, "val", "yVal", "bubbleSize", "numDim", code=code)]
    columns = [(name, points) for points in _columns(series, "val")]
    with suppress(ValueError, ArithmeticError):
        for points in _columns(series, "val", code="General"):
            sizes = {place: abs(float(text)) for place, text in points.items()}
            total, percent = sum(sizes.values()), code if code and "%" in code else "0%"
            shares = {place: _shown(str(size / total), percent) for place, size in sizes.items()}
            columns += [("%", shares)] if shares != columns[0][1] else []
    return columns


def _category_format(series: Element) -> str | None:
    """That of the series' axis, which may be all that makes its numbers dates."""
    plot = series.getparent()
    ids = {each.get("val") for each in plot.iterchildren("{*}axId")}
    for axis in plot.itersiblings("{*}catAx", "{*}dateAx"):
        if any(each.get("val") in ids for each in axis.iterchildren("{*}axId")):
            return _own_format(axis)
    return None


def _own_format(holder: Element) -> str | None:
    found = holder.find("{*}numFmt[@sourceLinked='0']")
    return None if found is None else found.get("formatCode")


def _columns(series: Element, *names: str, code: str | None = None, fallback: str | None = None) -> list[Points]:
    """The number format `code` overrules that of the data, and `fallback` is for numbers that have none."""
    holders = series.iterchildren(*("{*}" + name for name in names))
    return [_points(cache, code, fallback) for holder in holders for cache in holder.iter(*CACHES)]


def _points(cache: Element, code: str | None = None, fallback: str | None = None) -> Points:
    code = code or cache.findtext("{*}formatCode")
    if code in (None, "General") and local_name(cache).startswith("num"):
        code = fallback or code
    return {
        integer(point.get("idx", str(count))): _shown("".join(point.itertext()).strip(), code)
        for count, point in enumerate(cache.iterchildren("{*}pt"))
    }


def _shown(text: str, code: str | None) -> str:
    from mediacrawl_extractors.formats.office.excel.number_formats import formatter

    with suppress(ValueError, ArithmeticError):
        return formatter(code)(float(text)) if code else text
    return text
