import html

import pytest
from playwright.sync_api import expect

import mediacrawl
from mediacrawl.loaders.access import tls_context
from mediacrawl.store.folder import is_in_use, open_to_write
from tests.crawler.serving import showing
from tests.crawler.sites import HANG_UP, NOT_FOUND, page, text, wait_until


def test_crawled_markup_never_runs_or_loads(serve, tab):
    script = "<script>fetch('/ran')</script>"
    title = f'"><img src=/ran>{script}' + "W" * 200
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="300" height="300">{script}<circle r="99"/></svg>'
    body = f'<p>puffin {html.escape(title)}</p>{script}<a href="javascript:void(0)">x</a>'
    site = serve(
        {"/": page(html.escape(title), "/drawing.svg", body=body), "/drawing.svg": text(drawing, "image/svg+xml")}
    )
    site.crawl(keep_files=True, render="never")
    records, requested = list(mediacrawl.read(site.output)), []
    assert {record.mime for record in records} == {"text/html", "image/svg+xml"}
    tab.on("request", lambda request: requested.append(request.url))
    tab.set_viewport_size({"width": 360, "height": 700})
    with showing(site.output) as client:
        for path in ("/", "/browse", "/browse?q=puffin", *(f"/records/{record.id}" for record in records)):
            tab.goto(client.url + path)
            expect(tab.locator("main")).to_contain_text(title)
            assert tab.locator("main script, [src='/ran'], [href^=javascript]").count() == 0
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        for record in records:
            tab.goto(f"{client.url}/records/{record.id}")
            original = tab.get_by_text("Download original").get_attribute("href")
            with tab.expect_download() as download:
                tab.evaluate("address => { location.href = address }", original)
            assert script in download.value.path().read_text()
    assert all(url.startswith(client.url + "/") and not url.endswith("/ran") for url in requested)


def test_a_crawl_is_steered_from_the_page(serve, tab):
    site = serve({"/": page("Home", "/flaky"), "/flaky": NOT_FOUND, "/robots.txt": NOT_FOUND})
    site.crawl(render="never", delay=0.05, workers=1)
    with showing(site.output) as client:
        tab.goto(client.url)
        state = tab.locator(".state")
        site.routes["/flaky"] = page("Mended")
        tab.get_by_role("button", name="Retry").click()
        expect(tab.get_by_role("link", name="Mended")).to_be_visible()
        expect(state).to_have_text("Finished")

        site.routes["*"] = lambda request: page(request.path, f"/{int(request.path[1:]) + 1}")
        tab.get_by_label("Add a site").fill(f"{site.url}/1")
        tab.get_by_role("button", name="Crawl").click()
        wait_until(lambda: site.asked("/2"))
        tab.get_by_role("button", name="Pause").click()
        expect(state).to_have_text("Paused")
        site.routes["*"] = page("The end")
        tab.get_by_role("button", name="Resume").click()
        expect(state).to_have_text("Finished")
        expect(tab.get_by_role("link", name="The end")).to_be_visible()

        tab.get_by_label("Format").select_option("csv")
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Download").click()
        assert download.value.suggested_filename == "records.csv"
        assert "Mended" in download.value.path().read_text("utf-8")
    expect(tab.locator("#offline")).to_be_visible()
    expect(state).to_have_text("No connection")
    assert not is_in_use(site.output)


def test_a_new_user_starts_with_a_typo_and_a_site_that_is_down(serve, tab, tmp_path):
    site = serve({"*": HANG_UP})
    with open_to_write(site.output):
        pass
    with showing(site.output) as client:
        tab.goto(client.url)
        box, state = tab.get_by_label("Add a site"), tab.locator(".state")
        box.fill("http//host")
        tab.get_by_label("Depth").fill("0")
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.get_by_role("alert")).to_contain_text("http//host")
        expect(box).to_have_value("http//host")

        box.fill(site.url)
        box.press("Enter")
        expect(tab.locator(".toast")).to_be_visible()
        tab.reload()
        expect(tab.locator(".toast")).to_have_count(0)
        for routes in (site.routes, {"/": page("Home", "/deeper")}):
            expect(state).to_have_text("Unfinished")
            expect(tab.locator(".sources")).to_contain_text("unreachable")
            site.routes = routes
            tab.get_by_role("button", name="Retry").click()
        expect(state).to_have_text("Finished")
        expect(tab.locator("main")).not_to_contain_text("The last run stopped")
        assert list(site.records()) == ["/"]

        box.fill(site.url)
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.locator(".toast")).to_contain_text("crawled already")
        site.routes["/"] = page("Edited")
        tab.get_by_role("button", name="Refresh").click()
        tab.get_by_role("link", name="1 changed").click()
        tab.locator("#changed").get_by_role("link", name="Edited").click()
        expect(tab.locator(".things del").first).to_have_text("Home")

        tab.goto(client.url)
        tab.get_by_role("button", name="Remove").click()
        (tmp_path / "note.txt").write_text("Some words")
        box.fill(str(tmp_path / "note.txt"))
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.get_by_role("link", name="note.txt")).to_be_visible()
        expect(tab.locator(".sources li")).to_have_count(1)


def test_an_https_site_is_crawled_from_a_page_that_wants_a_token(secure, tab, monkeypatch):
    site, authority = secure
    # As if the system trusted it. aiohttp reads the system's authorities when it is imported.
    monkeypatch.setattr("aiohttp.connector._SSL_CONTEXT_VERIFIED", tls_context(authority))
    site.routes = {"/": page("Safe harbour")}
    with open_to_write(site.output):
        pass
    with showing(site.output, token="sesame", host="127.0.0.2") as client:
        assert tab.goto(client.url).status == 403
        tab.goto(client.url + "/?token=sesame")
        tab.get_by_label("Add a site").fill(site.url)
        tab.get_by_role("button", name="Crawl").click()
        expect(tab.get_by_role("link", name="Safe harbour")).to_be_visible()


def test_a_hit_in_a_long_sheet_is_in_view_under_its_header(tmp_path, tab):
    rows = "".join(f"Row {number},,{'puffin' if number == 4321 else 'gull'}\n" for number in range(6000))
    mediacrawl.extract(f"Name,Note,Bird\n{rows}".encode(), tmp_path, name="birds.csv").wait()
    mediacrawl.extract("Hello\n\nمرحبا بالعالم".encode(), tmp_path, name="greeting.txt").wait()
    with showing(tmp_path) as client:
        tab.goto(client.url + "/browse?q=puffins")
        tab.locator(".hits a").click()
        expect(tab.locator("td mark")).to_be_in_viewport()
        assert (
            tab.locator("td mark").evaluate(
                "it => it.closest('table').rows[0].cells[it.parentNode.cellIndex].innerText"
            )
            == "Bird"
        )
        tab.goto(client.url + "/browse?q=hello")
        tab.locator(".hits a").click()
        expect(tab.locator(".prose p:dir(rtl)")).to_have_text("مرحبا بالعالم")


def test_arabic_sits_at_the_right_and_tab_goes_on_from_a_hit(tmp_path, tab):
    body = (
        "<p><a href='http://127.0.0.1/a'>before</a> the others</p><p>Python هي لغة برمجة عالية المستوى</p>"
        "<table><tr><th>ID<th>الاسم الكامل<tr><td>1<td>محمد علي</table><p><a href='http://127.0.0.1/b'>after</a> it</p>"
    )
    mediacrawl.extract(f"<meta charset=utf-8>{body}".encode(), tmp_path, name="a.html", whole_page=True).wait()
    with showing(tmp_path) as client:
        tab.goto(client.url + "/browse?q=python")
        tab.locator(".hits a").click()
        expect(tab.locator("#hit")).to_be_focused()
        whole = tab.locator(".prose").bounding_box()
        for box in (tab.locator("#hit").bounding_box(), tab.locator("table").bounding_box()):
            assert box["x"] + box["width"] == pytest.approx(whole["x"] + whole["width"], abs=3)
