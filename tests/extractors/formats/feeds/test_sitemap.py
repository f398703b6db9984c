import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.model.links import Facts, Link
from mediacrawl_extractors.source import Source

SITE = "https://example.org/"


def read(markup, **fields):
    return extract(Source("map", data=markup.encode(), url=SITE + "sitemap.xml", **fields))[0]


@pytest.mark.parametrize("namespace", ["", 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'])
@pytest.mark.parametrize("declared_type", ["text/xml", "text/html", "text/plain"])
def test_pages_and_their_media(namespace, declared_type):
    markup = f"""\n<urlset {namespace} xmlns:i="urn:i" xmlns:v="urn:v"><url><loc>\n {SITE}p?a=1&b=2 </loc>
        <lastmod>2024-03-05</lastmod><i:image><i:loc>i.jpg</i:loc><i:caption>A gull</i:caption></i:image>
        <v:video><v:title>Tides</v:title><v:content_loc>v.mp4</v:content_loc><v:player_loc>play</v:player_loc>
        <v:publication_date>2023</v:publication_date></v:video></url><url><loc>http://[bad</loc></url></urlset>"""
    record = read(markup, declared_type=declared_type)
    assert (record.status, record.mime, record.sitemap) == ("ok", "application/xml", True)
    assert record.links == [
        Link(SITE + "p?a=1&b=2", None, "link", date="2024-03-05"),
        Link(SITE + "i.jpg", None, "image", caption="A gull"),
        Link(SITE + "v.mp4", "Tides", "video", date="2023", facts=Facts("Tides", created="2023")),
    ]


def test_an_index_cut_short_keeps_what_it_has():
    record = read('<?xml version="1.0"?><sitemapindex><sitemap><loc>1.xml.gz</loc></sitemap><sitemap>')
    assert (record.status, record.links) == ("partial", [Link(SITE + "1.xml.gz", None, "sitemap")])


def test_other_xml_is_no_sitemap():
    assert read("<list><urlset/><url><loc>p</loc></url></list>").raw == {}
