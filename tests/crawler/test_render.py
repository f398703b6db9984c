from tests.crawler.sites import moved, page, shell, text, words

STORY = f"Told by script. {words('story')}"
FILL = "fetch('/data').then(r => r.text()).then(t => { app.innerHTML = `<p>${t}</p><a href=/next>next</a>` })"


def test_a_shell_is_rendered_and_its_links_are_followed(serve, browser):
    site = serve({"/": shell(FILL), "/data": text(STORY), "/next": page("Next")})
    records = site.crawl()
    assert STORY in records["/"].text
    assert {path: (r.status, r.fetch.rendered) for path, r in records.items()} == {
        "/": ("ok", True),
        "/next": ("ok", False),
    }
    assert len(site.asked("/")) == 1


def test_without_a_browser_a_shell_is_partial_and_says_what_to_run(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("MEDIACRAWL_BROWSER", str(tmp_path / "none"))
    record = serve({"/": shell(FILL)}).crawl()["/"]
    assert (record.status, record.error.code) == ("partial", "missing_program")
    assert "install" in record.error.message


def test_a_shell_that_may_not_be_rendered_is_partial(serve):
    record = serve({"/": shell(FILL)}).crawl(render="never")["/"]
    assert (record.status, record.error.code) == ("partial", "needs_rendering")


def test_the_browser_keeps_to_robots_txt_and_the_address_policy(serve, browser):
    inside = serve({"*": text("secret")}, host="127.0.0.2")
    script = f"""app.textContent = '{STORY}'; fetch('/private'); fetch('/hop'); fetch('{inside.url}/a');
        new WebSocket('{inside.url.replace("http", "ws")}/b'); navigator.sendBeacon('{inside.url}/c');"""
    site = serve({"/": shell(script), "/hop": moved(inside.url), "/robots.txt": text("User-agent: *\nDisallow: /priv")})
    assert STORY in site.crawl()["/"].text
    assert site.asked("/hop")
    assert not site.asked("/private") + inside.requests
