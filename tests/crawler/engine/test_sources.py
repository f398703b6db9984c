"""Each source keeps its own options, and changes belong to what the user asked for."""

import pytest

import mediacrawl
from tests.crawler.sites import NOT_FOUND, binary_tree, changes_in, page, wait_until


@pytest.fixture
def sites(serve):
    one, other = serve(binary_tree(7)), serve(binary_tree(7))
    other.output = one.output
    return one, other


def paths_of(site):
    return {path for path in site.records() if path.startswith("/")}


def steer(folder, action):
    steering = mediacrawl.Folder(folder).steering
    getattr(steering, action)()
    wait_until(lambda: steering.state() == "idle")
    assert steering.failure is None


def test_a_second_site_leaves_the_first_ones_options_alone(sites):
    one, other = sites
    one.crawl(depth=1, keep_files=True)
    other.crawl()
    one.routes["/2"] = page("Edited", "/4")
    other.crawl(refresh=True)
    assert (paths_of(one), len(paths_of(other))) == ({"/", "/2", "/3"}, 7)
    assert one.changes() == {"/2": "changed"}
    assert [asset.role for asset in one.records()["/2"].assets] == ["original"]


def test_a_site_that_stopped_at_its_limit_stays_there(sites):
    one, other = sites
    one.crawl(limit=3)
    other.crawl()
    assert (len(paths_of(one)), len(paths_of(other))) == (3, 7)
    assert mediacrawl.Folder(one.output).status().queued == 4


def test_a_source_that_needs_a_header_is_not_sent_anothers(sites, caplog):
    one, other = sites
    one.crawl(header="X-Key: first-secret")
    asked = len(one.requests)
    other.crawl(header="X-Key: second-secret", refresh=True)
    assert len(one.requests) == asked and "its own command has --header" in caplog.text


def test_another_sources_hook_does_not_undo_a_redaction(sites):
    class Redact(mediacrawl.Hooks):
        def finish_record(self, record):
            record.text = "*****"
            return record

    class Label(mediacrawl.Hooks):
        def finish_record(self, record):
            record.keywords = ["second"]
            return record

    one, other = sites
    one.crawl(hooks=Redact(), depth=0)
    other.crawl(hooks=Label(), depth=0, refresh=True)
    assert one.records()["/"].text == "*****"


def test_a_later_seed_takes_over_the_pages_that_it_reaches(sites):
    site, _ = sites
    site.crawl(depth=1)
    site.crawl("/2")
    assert paths_of(site) == {"/", "/2", "/3", "/4", "/5"}
    site.crawl()
    assert len(paths_of(site)) == 7 and len(site.asked("/2")) == 1


def test_what_was_not_checked_is_not_unchanged(sites, tmp_path):
    site, _ = sites
    site.crawl()
    (note := tmp_path / "note.txt").write_text("Words")
    assert mediacrawl.extract(note, site.output).wait().changes == (1, 0, 0, 0)
    assert mediacrawl.extract(note, site.output).wait().changes == (0, 0, 0, 1)


def test_a_refresh_of_all_sources_is_one_run_and_a_retry_adds_to_it(sites, tmp_path):
    site, _ = sites
    (note := tmp_path / "note.txt").write_text("Words")
    site.routes["/7"] = NOT_FOUND
    site.crawl()
    mediacrawl.extract(note, site.output).wait()
    site.routes["/4"] = page("Edited")
    note.write_text("Other words")
    steer(site.output, "refresh")
    changed = {site.url + "/4": "changed", str(note): "changed"}
    assert changes_in(site.output) == changed
    site.routes["/7"] = page("Back")
    for retry in (lambda: steer(site.output, "retry_failures"), lambda: site.crawl(retry_failed=True), site.crawl):
        retry()
        assert changes_in(site.output) == changed | {site.url + "/7": "new"}
