import pytest
from lxml import etree

from mediacrawl_extractors.formats.office.charts import chart_tables


def numbers(name, *values):
    points = "".join(f"<pt><v>{value}</v></pt>" for value in values)
    return f"<{name}><numCache><formatCode>General</formatCode>{points}</numCache></{name}>"


def own_format(code):
    return f'<numFmt formatCode="{code}" sourceLinked="0"/>'


def first_row(kind, labels="", plot_labels="", axis=""):
    series = f"<ser>{labels}{numbers('cat', 43831, 43862)}{numbers('val', 30, 90)}</ser>"
    plot = f'<{kind}>{series}{plot_labels}<axId val="1"/></{kind}><dateAx><axId val="1"/>{axis}</dateAx>'
    [table] = chart_tables(etree.fromstring(f'<plotArea xmlns="chart">{plot}</plotArea>'))
    return table.rows[1]


def test_an_axis_makes_its_numbers_dates():
    assert first_row("lineChart", axis=own_format("mmm yyyy")) == ["Jan 2020", "30"]


@pytest.mark.parametrize("place", ["labels", "plot_labels"])
def test_labels_show_values_or_shares(place):
    values, shares = own_format("$0"), own_format("0.0%") + '<showPercent val="1"/>'
    assert first_row("barChart", **{place: f"<dLbls>{values}</dLbls>"})[1:] == ["$30"]
    assert first_row("pieChart", **{place: f"<dLbls>{shares}</dLbls>"})[1:] == ["30", "25.0%"]
