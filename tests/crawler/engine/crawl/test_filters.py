"""Crawls lists with the real plan and the real readers, and no network."""

from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest

from mediacrawl import Settings
from mediacrawl.engine.crawl import Crawl
from mediacrawl.jobs import Extracted, Failed, ReadRobots, RobotsRead
from mediacrawl.store.folder import open_to_write
from mediacrawl_extractors import Source, extract
from tests.crawler.generated_lists import FilteredList
from tests.crawler.sites import NOT_FOUND, Answer, page, words

ORIGIN = "http://site.test"


def crawl(folder, site, seed, most=3000, **settings):
    """Gives the paths that were requested, the records, and the evidence for what was stopped."""
    paths = []
    with open_to_write(folder) as store:
        store.frontier.resume()
        plan = Crawl([ORIGIN + seed], store, Settings(delay=0, per_host=4, **settings))
        list(plan.prepare())
        while len(paths) < most and ((claims := list(iter(plan.claim, None))) or plan.pause() is not None):
            for claim in claims:
                plan.settle(claim, _outcome(site, claim.job, paths))
                plan.release(claim)
        store.commit()
        return paths, list(store.records), store.frontier.count_cuts()


def _outcome(site, job, paths):
    if isinstance(job, ReadRobots):
        return RobotsRead("")
    paths.append(path := job.url.removeprefix(ORIGIN))
    if path.startswith("/sitemap") or (answer := site(SimpleNamespace(path=path))) is NOT_FOUND:
        return Failed("http", "not found", 404)
    return Extracted(extract(Source(job.url, answer.body, declared_type=answer.type, url=job.url)))


def lost_from(shop, records):
    said = "\n".join(record.text or "" for record in records)
    return [phrase for phrase in shop.phrases if phrase not in said]


@pytest.mark.parametrize("seed", range(4))
def test_a_generated_list_is_whole_at_a_small_cost(tmp_path, seed):
    paths, records, _ = crawl(tmp_path, shop := FilteredList(seed, most_items=20), "/list")
    assert not lost_from(shop, records), shop
    assert len(paths) < 250, shop


def test_columns_that_only_reorder_stop_on_the_whole_host_and_get_no_record(tmp_path):
    def site(request):
        path, _, order = request.path.partition("?")
        names = [f"{words((path, n), 1)}/" for n in range(12 if path == "/" else 3)]
        rows = [f'<a href="{name}">{name}</a>' if path == "/" else name for name in sorted(names, reverse="D" in order)]
        heads = " ".join(f'<a href="?C={column};O={way}">{column}</a>' for column in "NMS" for way in "AD")
        return Answer(f"<title>Index of {path}</title><pre>{heads}\n{'<br>'.join(rows)}</pre>".encode())

    paths, records, stopped = crawl(tmp_path, site, "/")
    assert len(records) == 13 and len(paths) < 25
    assert "site.test/…?c= only reorders" in stopped
    assert len(crawl(tmp_path, site, "/", follow_traps=True)[1]) == 13 * 7


def test_a_wikis_tools_stop_and_a_rare_tab_does_not(tmp_path):
    def site(request):
        query = dict(parse_qsl(request.path.partition("?")[2]))
        name = int(query["id"][1:])
        if "do" in query:
            return page(request.path, head='<meta name="robots" content="noindex,nofollow">')
        links = [f"?id=a{name}&{more}" for more in ("do=revisions", "do=backlink", "tab=notes")]
        notes = f"<p>{words('notes')}</p>" * ("tab" in query and name == 44)
        return page(f"Article {name}", f"?id=a{min(name + 1, 44)}", *links, body=notes)

    paths, records, stopped = crawl(tmp_path, site, "/doku.php?id=a0")
    assert sum("do=" in path for path in paths) < 12
    assert "site.test/…?do=revisions gives only pages that say noindex" in stopped
    assert any(words("notes") in record.text for record in records)
