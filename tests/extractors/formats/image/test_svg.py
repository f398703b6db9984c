import pytest
from PIL import Image

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source

WORK = """<metadata><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:c="http://creativecommons.org/ns#"
xmlns:d="http://purl.org/dc/elements/1.1/"><c:Work><d:creator><c:Agent><d:title>Ana</d:title></c:Agent></d:creator>
<d:date>2020-02-29</d:date><c:license r:resource="https://example.org/by"/></c:Work></r:RDF></metadata>"""


def read(body="", attributes='width="40" height="20"', prolog="", folder=None):
    drawing = f'{prolog}<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{body}</svg>'
    return extract(Source("drawing", drawing.encode(), filename="a.svg"), ReadOptions(folder=folder and str(folder)))[0]


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('width="1in" height="36pt"', (96, 48)),
        ('width="100%" height="100%" viewBox="0,0,30,20"', (30, 20)),
        ('width="60" viewBox="-5 -5 30 20"', (60, 40)),
        ("", (None, None)),
    ],
)
def test_displayed_size(attributes, size):
    record = read('<circle r="9"/>', attributes)
    assert (record.status, record.image.width, record.image.height) == ("ok", *size)


def test_metadata_text_and_links():
    text = '<text y="1"><tspan y="1">No</tspan>rth<tspan y="9">light</tspan></text>'
    record = read(f'<title>Map</title><desc>Isle</desc>{WORK}<style>a{{}}</style><a href="b.html">{text}</a>')
    assert (record.title, record.description, record.authors, record.text) == ("Map", "Isle", ["Ana"], "North light")
    assert (record.created, record.license) == ("2020-02-29", "https://example.org/by")
    assert [(link.url, link.text) for link in record.links] == [("b.html", "North light")]


def test_it_is_drawn_without_what_it_refers_to(tmp_path):
    Image.new("RGB", (9, 9), "red").save(picture := tmp_path / "red.png")
    (note := tmp_path / "note.txt").write_text("private")
    body = f'<rect width="40" height="20" fill="blue"/><image href="{picture}" width="40" height="20"/><text>&e;</text>'
    record = read(body, prolog=f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{note.as_uri()}">]>', folder=tmp_path)
    assert record.text is None
    with Image.open(tmp_path / record.assets[0].path) as thumbnail:
        assert thumbnail.size == (512, 256)
        assert thumbnail.getpixel((256, 128)) == pytest.approx((0, 0, 255), abs=3)


@pytest.mark.parametrize(
    ("body", "text", "hidden"),
    [
        (
            "<foreignObject><p>CO<sub>2</sub> 10<sup>3</sup></p><p>12<br/>500</p></foreignObject>",
            "CO₂ 10³ 12; 500",
            None,
        ),
        ('<text>10<tspan style="baseline-shift:super">6</tspan></text>', "10⁶", None),
        ('<text>10<tspan dy="-5" font-size="8">4</tspan><tspan dy="5" font-size="12">Pa</tspan></text>', "10⁴Pa", None),
        ('<g style="display:none"><text>Draft</text></g><text>Final</text>', "Final", "Draft"),
        ('<switch><g requiredFeatures="#Extensibility"/><a><text>Cannot display</text></a></switch>', None, None),
    ],
)
def test_text_is_read_as_it_is_drawn(body, text, hidden):
    record = read(body)
    assert (record.text, record.hidden) == (text, hidden)
