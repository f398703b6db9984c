"""Records of other sites' players."""

import json

from mediacrawl.runner.players import known_endpoint
from tests.crawler.sites import Answer, page, text


def test_a_player_gets_a_record_from_all_that_may_be_asked(serve):
    head = """<title>Tube</title><meta name="description" content="At high water.">
        <link rel="alternate" type="application/json+oembed" href="/oembed?id=1"><video src="/film.mp4"></video>Play"""
    tube = serve({
        "/robots.txt": text("User-agent: *\nDisallow: /embed/2"),
        "/embed/1": Answer(head.encode()),
        "/oembed?id=1": text(json.dumps({"type": "video", "title": "The launch", "author_name": "Bo Li"})),
    })  # fmt: skip
    frames = (
        f'<figure><iframe src="{tube.url}/embed/{n}" allow="autoplay"></iframe><figcaption>Film {n}' for n in (1, 2)
    )
    site = serve({"/": page("Home", body="</figure>".join(frames))})
    assert list(site.crawl(allow_private=True)) == ["/"]

    records = site.crawl(allow_private=True, players=True)
    first, second = (records[f"{tube.url}/embed/{n}"] for n in (1, 2))
    assert {(each.kind, each.status, each.error.code) for each in (first, second)} == {("video", "partial", "player")}
    assert (first.title, first.authors, first.description, first.text) == (
        "The launch",
        ["Bo Li"],
        "At high water.",
        None,
    )
    assert (first.fetch.caption, second.description) == ("Film 1", "Film 2")
    assert set(tube.paths) == {"/robots.txt", "/embed/1", "/oembed?id=1"}


def test_a_well_known_player_has_an_endpoint_without_its_page():
    endpoint = known_endpoint("https://www.youtube-nocookie.com/embed/abcdefghijk?rel=0")
    assert endpoint.endswith("/oembed?url=https%3A%2F%2Fwww.youtube.com%2Fwatch%3Fv%3Dabcdefghijk&format=json")


def test_another_sites_page_in_a_large_frame_gets_a_record_and_leads_no_further(serve):
    agent = serve({"/flats": page("Flats", "/about", body="<iframe src=/more width=100%></iframe>")})
    frames = f"<iframe src={agent.url}/flats width=100% height=900></iframe><iframe src={agent.url}/badge></iframe>"
    records = serve({"/": page("Home", body=frames)}).crawl(allow_private=True)
    assert {path: record.title for path, record in records.items()} == {"/": "Home", f"{agent.url}/flats": "Flats"}
