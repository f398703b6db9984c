import json
import random

import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.model.links import Facts
from mediacrawl_extractors.source import Source

SITE = "https://example.org"
FILM = {"id": f"{SITE}/film", "type": "Video"}
CAPTIONS = {"id": f"{SITE}/film.vtt", "type": "Text", "format": "text/vtt"}
CROP = {"type": "SpecificResource", "source": {"id": f"{SITE}/xray.jpg", "type": "Image"}}
CHOICE = {"type": "Choice", "items": [{"id": f"{SITE}/day.jpg", "type": "Image"}, CROP]}
MANIFEST = {
    "@context": ["http://www.w3.org/ns/anno.jsonld", "http://iiif.io/api/presentation/3/context.json"],
    "type": "Manifest",
    "label": {"de": ["Logbuch"], "en": ["Logbook"]},
    "rights": "https://creativecommons.org/licenses/by/4.0/",
    "metadata": [
        {"label": {"de": ["Hersteller"], "en": ["Creator"]}, "value": {"none": ["<a href='/'>Ines Marr</a>", "Bo Li"]}},
        {"label": {"en": ["Date"]}, "value": {"en": ["ca. 1890-1895"]}},
    ],
    "items": [
        {"label": {"none": ["fol. 2r"]}, "items": [{"items": [{"body": CHOICE}]}]},
        {
            "label": {"en": ["Launch"]},
            "items": [{"items": [{"body": FILM}]}],
            "annotations": [{"items": [{"body": CAPTIONS}]}],
        },
    ],
}
WIKI = {"batchcomplete": True, "query": {"allimages": [{"title": "File:Pier.jpg", "url": f"{SITE}/Pier.jpg"}]}}
BLOG = [{"source_url": f"{SITE}/a.jpg", "media_details": {"image_meta": {"created_timestamp": "86400"}}}]
INFO = {"@context": "http://iiif.io/api/image/2/context.json", "width": 900, "profile": ["level1", {"maxArea": 99}]}


def read(content, path="/list"):
    data = content if isinstance(content, str) else json.dumps(content)
    return extract(Source("list", data.encode(), url=path and SITE + path))[0]


def test_a_manifest_gives_each_body_of_each_canvas():
    record = read(MANIFEST)
    links = {link.url.removeprefix(SITE): link for link in record.links}
    assert (record.title, list(links)) == ("Logbuch", ["/day.jpg", "/xray.jpg", "/film", "/film.vtt"])
    authors = ["Ines Marr", "Bo Li"]
    assert links["/xray.jpg"].facts == Facts("Logbuch, fol. 2r", None, authors, [], "1890", MANIFEST["rights"])
    assert (links["/film"].role, links["/film"].text, links["/film"].track) == ("video", "Launch", CAPTIONS["id"])


def test_a_service_with_a_limit_is_asked_for_its_largest_size():
    assert read(INFO, "/a%2Fb/info.json").links[0].url == f"{SITE}/a%2Fb/full/max/0/default.jpg"


@pytest.mark.parametrize(
    ("fields", "roles"),
    [
        ({"identifier": f"{SITE}/item/1", "relation": f"{SITE}/1.pdf"}, ["link", "download"]),
        ({"identifier": "https://handle.test/1"}, ["download"]),
        ({"identifier": "urn:isbn:1"}, []),
    ],
)
def test_an_items_files_are_told_from_its_pages(fields, roles):
    fields = {"title": "Pier", "date": "2020-03-01T10:00:00Z", "issued": "1931", **fields}
    core = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    item = f"<record><header><identifier>i</identifier></header><metadata><dc>{core}</dc></metadata></record>"
    record = read(f"<OAI-PMH><ListRecords>{item}</ListRecords></OAI-PMH>", "/oai?verb=ListRecords")
    assert [(link.role, link.text, link.date) for link in record.links] == [(role, "Pier", "1931") for role in roles]
    assert record.catalogue.unlinked == (not roles)


def test_a_saved_catalogue_keeps_its_text_and_its_links():
    record = read(WIKI, path=None)
    assert "File:Pier.jpg" in record.text and [link.facts.title for link in record.links] == ["Pier"]


def damaged(value, chance):
    if chance.random() < 0.06:
        return chance.choice([None, 7, "", "http://[", [], {}, [[value]], {"id": value}, True, 1e99])
    if isinstance(value, dict):
        return {key: damaged(item, chance) for key, item in value.items()}
    return [damaged(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("catalogue", [MANIFEST, WIKI, BLOG, INFO])
def test_no_shape_of_json_stops_a_reader(catalogue):
    for seed in range(60):
        record = read(damaged(catalogue, random.Random(seed)), "/wp-json/wp/v2/media" if catalogue is BLOG else "/list")
        assert "exception" not in record.raw, seed
