"""The data that a chart in an Office Open XML file keeps a copy of."""

from collections.abc import Iterator
from contextlib import suppress

from mediacrawl_extractors.blocks import Element as Block
from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.ooxml import integer
from mediacrawl_extractors.formats.office.tables import Chart
from mediacrawl_extractors.io.safe_xml import Element

CACHES = tuple("{*}" + name for name in ("strCache", "numCache", "strLit", "numLit", "lvl"))
# A column's values, by their place.
Points = dict[int, str]


def chart_tables(chart: Element) -> Iterator[Part]:
    """A row for each category and a column for each series. Series with other categories get another table."""
    tables: dict[str, list[tuple[str, Points]]] = {}
    for series in chart.iter("{*}ser", "{*}data"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        # The outermost level of categories is stored last.
        categories = [("", points) for points in _columns(series, "cat", "xVal", "strDim")][::-1]
        columns = tables.setdefault(repr(categories), categories)
        labels = series.find("{*}dLbls/{*}numFmt[@sourceLinked='0']")
        code = None if labels is None else labels.get("formatCode")
        columns += [(name, points) for points in _columns(series, "val", "yVal", "bubbleSize", "numDim", code=code)]
        if not columns and name:
            columns.append((name, {}))
    for cache in chart.iter(*CACHES):
        if next(cache.iterancestors("{*}ser", "{*}data"), None) is None or cache.getparent().tag.endswith("Range"):
            yield Block("paragraph", "\t".join(_points(cache).values()))
    for columns in tables.values():
        places = sorted({place for _, points in columns for place in points})
        rows = [[points.get(place, "") for _, points in columns] for place in places]
        yield Chart([[name for name, _ in columns], *rows], header_rows=1)


def _columns(series: Element, *names: str, code: str | None = None) -> list[Points]:
    """`code` is the number format of the series' labels."""
    holders = series.iterchildren(*("{*}" + name for name in names))
    return [_points(cache, code) for holder in holders for cache in holder.iter(*CACHES)]


def _points(cache: Element, code: str | None = None) -> Points:
    from mediacrawl_extractors.formats.office.excel.number_formats import formatter

    points, code = {}, code or cache.findtext("{*}formatCode")
    for count, point in enumerate(cache.iterchildren("{*}pt")):
        text = "".join(point.itertext()).strip()
        with suppress(ValueError, ArithmeticError):
            text = formatter(code)(float(text)) if code else text
        points[integer(point.get("idx", str(count)))] = text
    return points
