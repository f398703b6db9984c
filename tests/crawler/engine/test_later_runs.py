"""What one run leaves behind must not mislead the next."""

import pytest

import mediacrawl
from mediacrawl.errors import Error
from mediacrawl.store.folder import Store, open_to_write
from mediacrawl_extractors.errors import StorageError
from tests.crawler.sites import NOT_FOUND, Answer, moved, page, sample, sequence, text


def sitemap(*addresses):
    listed = "".join(f"<url><loc>{address}</loc></url>" for address in addresses)
    return text(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>', "application/xml")


def test_a_failed_download_behind_a_redirect_to_another_host_is_retried(serve):
    store = serve({"/file": sequence(NOT_FOUND, sample(".pdf"))})
    site = serve({"/": page("Home", "/download"), "/download": moved(store.url + "/file")})
    assert site.crawl(allow_private=True)[store.url + "/file"].status == "error"
    assert site.crawl(allow_private=True, retry_failed=True)[store.url + "/file"].status == "ok"


def test_a_failure_is_forgotten_when_it_turns_out_to_be_a_sitemap(serve):
    site = serve({"/": page("Home", "/map"), "/hidden": page("Hidden")})
    assert site.crawl()["/map"].status == "error"
    site.routes["/map"] = sitemap(site.url + "/hidden")
    assert set(site.crawl(retry_failed=True)) == {"/", "/hidden"}


def test_a_failure_is_forgotten_when_it_turns_out_to_be_of_another_kind(serve):
    site = serve({"/": page("Home", "/get"), "/get": sequence(NOT_FOUND, sample(".mp3"))})
    assert set(site.crawl(kinds=["pdf"])) == {"/get"}
    assert site.crawl(kinds=["pdf"], retry_failed=True) == {}


def test_wider_kinds_bring_back_what_was_left_out(serve):
    site = serve({"/": page("Home", "/a.pdf", "/b.txt"), "/a.pdf": sample(".pdf"), "/b.txt": text("Some words")})
    assert set(site.crawl(kinds=["pdf"])) == {"/a.pdf"}
    assert set(site.crawl()) == {"/", "/a.pdf", "/b.txt"}


def test_a_page_at_which_the_guessed_sitemap_ends_still_gets_its_record(serve):
    site = serve({"/": page("Home"), "/sitemap.xml": moved("/sitemap"), "/sitemap": page("All pages")})
    assert set(site.crawl()) == {"/"}
    site.routes["/"] = page("Home", "/sitemap")
    assert set(site.crawl(refresh=True)) == {"/", "/sitemap"}


def test_a_resource_that_is_queued_anew_has_all_its_tries(serve):
    busy = Answer(status=500)
    site = serve(
        {"/": page("Home", "/a"), "/a": sequence(busy, busy, busy, moved("/a", Set_Cookie="a=1"), busy, page("A"))}
    )
    assert site.crawl()["/a"].status == "ok"


def test_a_crawl_and_an_extract_share_a_folder(serve, tmp_path):
    site = serve({"/": page("Home", "/a"), "/a": page("A")})
    (note := tmp_path / "note.txt").write_text("Some words")
    site.crawl(limit=1)
    mediacrawl.extract(note, site.output).wait()
    assert set(site.crawl(refresh=True)) == {"/", "/a", str(note)}


def test_a_failed_snapshot_does_not_hide_why_the_run_stopped(tmp_path, monkeypatch):
    def fail_with(error):
        def fail(*_):
            raise error

        return fail

    monkeypatch.setattr(Store, "write_snapshot", fail_with(OSError("second")))
    with pytest.raises(Error, match="second"):
        mediacrawl.extract(b"words", tmp_path).wait()
    monkeypatch.setattr(Store, "commit", fail_with(StorageError("first")))
    with pytest.raises(Error, match="first"):
        mediacrawl.extract(b"words", tmp_path).wait()


def test_clearing_a_store_empties_every_table(serve):
    site = serve({"/": page("Home")})
    site.crawl()
    with open_to_write(site.output) as store:
        store.database.execute("INSERT INTO payloads VALUES ('digest', 'capture')")
        store.clear()
        for (table,) in store.database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            assert not store.database.execute(f"SELECT * FROM {table}").fetchall(), table
