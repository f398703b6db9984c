import random

import pytest

import mediacrawl
from mediacrawl.engine.commands import commands_of
from mediacrawl.engine.crawl.topic.learning import learn_topic
from mediacrawl.settings.topic import Topic
from mediacrawl.store.folder import open_to_read
from mediacrawl_extractors.model import new_record
from tests.crawler.sites import Answer, page
from tests.crawler.subjects import article, mixed_site


def learnt(*texts, language="en"):
    records = [new_record(str(n)) for n in range(len(texts))]
    for record, text in zip(records, texts, strict=True):
        record.text, record.language = text, language
    return [term.partition(":")[0] for term in learn_topic(records).split()]


def test_words_that_the_examples_share_weigh_most():
    words = learnt("The volcano and the volcanoes of the island. Ferry, ferry.", "A volcano, at https://lava.test/x")
    assert words == ["volcano", "ferry", "island"]


def test_other_languages_lose_their_common_words_too():
    assert learnt("Der Vulkan und die Lava, die aus dem Vulkan kommt", language="de") == ["vulkan", "lava"]
    assert learnt("这是火山。火山的岩浆很热。", language="zh")[0] == "火山"


def test_a_learnt_word_that_every_page_has_loses_its_weight():
    topic, record = Topic(None, "morning:10 lava:2"), new_record("page")
    assert topic.match("morning") > topic.match("lava")
    record.text = "Good morning. " * 20
    for _ in range(5):
        topic.relevance(record)
    assert topic.match("lava") > 10 * topic.match("morning")


def test_a_file_steers_the_crawl_to_its_subject(serve, tmp_path, caplog):
    pages, subjects = mixed_site(1, 400)
    (example := tmp_path / "example.txt").write_text("\n".join(article("bees", random.Random(1), 400)))
    sites = [serve({path: Answer(markup.encode()) for path, markup in pages.items()}) for _ in range(2)]
    steered, plain = sites[0].crawl(like=str(example), limit=40), sites[1].crawl(limit=40)
    assert [*map(subjects.get, steered)].count("bees") >= 2 * [*map(subjects.get, plain)].count("bees") > 0
    assert "learnt from --like" in caplog.text


def test_a_page_is_read_once_and_gets_no_secret_of_the_seeds(serve):
    other = serve({"/a": page("Lava", "/b", body="<p>Lava, lava and lava.</p><img src=/c.jpg>")})
    site = serve({"/": page("Home", "/soup", "/lava"), "*": lambda request: page(request.path)})
    settings = {"like": other.url + "/a", "header": "X-Token: secret"}
    assert set(site.crawl(limit=2, **settings)) == {"/", "/lava"}
    assert len(site.crawl(**settings)) == 3
    assert other.paths == ["/robots.txt", "/a"] and not any(request.headers["X-Token"] for request in other.requests)
    with open_to_read(site.output) as store:
        [command] = commands_of(store.sources.all())
    assert command.settings.topic.startswith("lava:10") and command.lacks == ["--header"]


def test_an_example_that_cannot_be_read_stops_the_run(serve):
    site = serve({"/": page("Home")})
    with pytest.raises(mediacrawl.UsageError, match="no file"):
        site.crawl(like="example.org/page")
    with pytest.raises(mediacrawl.Error, match=r"nothing can be learnt from .*/gone: .*404"):
        site.crawl(like=site.url + "/gone")
    assert not site.asked("/")
