import pytest

import mediacrawl
from mediacrawl.settings.topic import Topic
from mediacrawl_extractors.model.links import Link
from tests.crawler.sites import page, sample, sample_path, text, wait_until
from tests.extractors.archives import zipped


def test_kinds_spare_downloads_and_can_be_widened(serve):
    site = serve({"/": page("Home", "/a.mp4", "/more", body='<img src="/picture">'), "/more": page("More", "/get")})
    site.routes |= {"/get": sample(".pdf"), "/a.mp4": sample(".mp4"), "/picture": sample(".jpg")}
    assert set(site.crawl(kinds="pdf")) == {"/get"}
    assert not site.asked("/a.mp4") + site.asked("/picture")
    assert set(site.crawl(kinds=["pdf", "html", "image"])) == {"/", "/more", "/get", "/picture"}


def test_a_video_gets_its_captions_though_their_kind_is_not_kept(serve):
    site = serve({"/": page("Home", body='<video src="/a.mp4"><track src="/a.vtt"></video>'), "/a.mp4": sample(".mp4")})
    site.routes["/a.vtt"] = text("WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n")
    assert {path: record.text for path, record in site.crawl(kinds="video").items()} == {"/a.mp4": "Hello"}


def test_kinds_keep_the_containers_of_what_is_wanted():
    box = zipped({"a.txt": "Words", "a.pdf": sample_path(".pdf").read_bytes()})
    assert [r.kind for r in mediacrawl.extract(box, settings=mediacrawl.Settings(kinds="pdf"))] == ["archive", "pdf"]


def test_patterns_judge_all_but_seeds(serve):
    site = serve({"/": page("Home", "/blog/a", "/blog/tag/b", "/shop"), "*": lambda request: page(request.path)})
    assert set(site.crawl(include="/blog/", exclude="/tag/")) == {"/", "/blog/a"}
    assert site.skipped() == {"/blog/tag/b": "pattern", "/shop": "pattern"}


def test_among_equals_the_most_linked_goes_first(serve):
    def slow(_):
        wait_until(lambda: len(site.records()) == 3)
        return page("Slow")

    site = serve(
        {"/": page("Home", "/a", "/b", "/slow"), "/a": page("A", "/rare", "/popular"), "/b": page("B", "/popular")}
    )
    site.routes |= {"/slow": slow, "/rare": page("Rare"), "/popular": page("Popular")}
    site.crawl(per_host=1)
    assert site.paths.index("/popular") < site.paths.index("/rare")


def test_a_topic_goes_before_breadth(serve):
    site = serve({"/": page("Home", "/soup", "/bread", "/volcanoes"), "*": lambda request: page(request.path)})
    assert set(site.crawl(topic="volcano", limit=2)) == {"/", "/volcanoes"}


def test_links_rank_by_text_url_page_and_weight():
    topic = Topic('lava:3 "ash cloud", 火山 tours:-1')

    def priority(text, path="", relevance=0):
        return topic.priority(Link(f"http://lava.test/{path}", text, "link"), relevance, 1)

    order = [priority("Lavas"), priority("x", "lava_1"), priority("Ash-cloud"), priority("x", relevance=0.5)]
    order += [priority("Baklava"), priority("Tours")]
    assert order == sorted(set(order), reverse=True)
    assert priority("活火山") == priority("Ash cloud")


def test_a_wrong_weight_is_refused():
    with pytest.raises(mediacrawl.UsageError, match="not a weight"):
        Topic("lava:much")


@pytest.mark.embedded_only
def test_pages_that_are_only_passed_through_leave_no_original(serve):
    site = serve({"/": page("Home", "/a.pdf"), "/a.pdf": sample(".pdf")})
    site.crawl(kinds="pdf", keep_files=True)
    assert {path.suffix for path in site.output.glob("assets/*/*")} == {".pdf", ".jpg"}
