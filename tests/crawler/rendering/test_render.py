import io
import json
from base64 import b64encode
from hashlib import sha1

import pytest
from PIL import Image

import mediacrawl
from tests.crawler.sites import Answer, moved, page, shell, text, words

STORY = f"Told by script. {words('story')}"
FILL = "fetch('/data').then(r => r.text()).then(t => { app.innerHTML = `<p>${t}</p><a href=/next>next</a>` })"
SHOW = f"app.textContent = '{STORY}';"
ROBOTS = text("User-agent: *\nDisallow: /priv")


def script(code):
    return text(code, "text/javascript")


def framed(title, source):
    return page(title, body=f'<div id="app"></div><script src="{source}"></script>')


def crawl_all(serve, pages, others=None, **options):
    site = serve({"/": page("Home", *pages)} | pages | (others or {}))
    return site, site.crawl(**options)


def test_a_shell_is_rendered_and_its_links_are_followed(serve, browser):
    trusted = "trustedTypes.createPolicy('app', {createHTML: it => it}).createHTML(`<p>${t}</p><a href=/next>next</a>`)"
    strict = shell(f"fetch('/data').then(r => r.text()).then(t => app.innerHTML = {trusted})")
    policy = b"""<meta http-equiv=Content-Security-Policy content="require-trusted-types-for 'script'">"""
    strict.body = policy + strict.body
    site = serve({"/": strict, "/data": text(STORY), "/next": page("Next")})
    records = site.crawl()
    assert STORY in records["/"].text
    assert {path: (r.status, r.fetch.rendered) for path, r in records.items()} == {
        "/": ("ok", True),
        "/next": ("ok", False),
    }
    assert len(site.asked("/")) == 1


@pytest.mark.embedded_only
def test_without_a_browser_only_a_shell_is_partial_and_says_what_to_run(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("MEDIACRAWL_BROWSER", str(tmp_path / "none"))
    _, records = crawl_all(serve, {"/app": shell(FILL), "/story": framed("Story", "/stats.js")})
    assert (records["/app"].status, records["/app"].error.code) == ("partial", "missing_program")
    assert "install" in records["/app"].error.message
    assert records["/story"].status == "ok"


def test_a_shell_that_may_not_be_rendered_is_partial(serve):
    record = serve({"/": shell(FILL)}).crawl(render="never")["/"]
    assert (record.status, record.error.code) == ("partial", "needs_rendering")


@pytest.mark.embedded_only
def test_pages_without_executable_scripts_never_start_the_browser(serve, monkeypatch):
    monkeypatch.setattr("mediacrawl.rendering.Renderer.browser", None)
    assert (
        serve({"/": page("Plain", head='<script type="application/ld+json">{}</script>')}).crawl()["/"].status == "ok"
    )


def test_late_lazy_and_hidden_content_is_read(serve, browser, held):
    slots = f"""app.innerHTML = '<b slot=who>Ada</b><i slot=none>unshown</i>';
        app.attachShadow({{mode: 'closed'}}).innerHTML = `<style>b, h2 {{ display: none }}</style><h2>Failed</h2>
            <p>Dear <slot name=who>nobody</slot>, {STORY}</p>`"""
    late = f"app.innerHTML = '<p>{words(1)}</p>'; setTimeout(() => app.append('{STORY}'), 9000)"
    endless = f"""const more = () => app.insertAdjacentHTML('beforeend', '<p style="height:1500px">{STORY}</p>');
        more(); onscroll = () => scrollY + innerHeight > app.offsetHeight - 50 && app.children.length < 3 && more()"""
    pages = {
        "/timer": shell(late),
        "/slots": shell(slots),
        "/scroll": shell(endless),
        "/dialogs": shell(f"alert(1); confirm(2); open('/popup'); {SHOW}"),
        "/live": shell(f"{SHOW} setInterval(() => fetch('/tick?' + Date.now()), 50); fetch('/poll')"),
        "/away": shell("location.href = '/target'"),
    }
    others = {"/poll": held, "/target": page("Target"), "/popup": page("Popup")}
    _, records = crawl_all(serve, pages, others, timeout=600)
    assert {path: record.error for path, record in records.items() if record.status != "ok"} == {}
    assert all(STORY in records[path].text for path in pages if path != "/away")
    assert records["/slots"].text == f"Dear Ada, {STORY}"
    assert records["/scroll"].text.count(STORY) == 3
    assert [link.role for link in records["/away"].links] == ["refresh"]
    assert {"/target", "/popup"} < set(records)


def test_the_record_says_what_the_browser_shows(serve, browser):
    questions = "".join(f"<h3 onclick=unfold(this)>Why {n}?</h3><p class=a>Since {words(n, 9)}</p>" for n in range(5))
    code = f"""window.unfold = question => question.nextSibling.style.display = 'block';
        const make = (tag, ...kids) => {{ const it = document.createElement(tag); it.append(...kids); return it }};
        app.append(make('table', ...['ab', 'cd'].map(row => make('x-row', ...[...row].map(it => make('td', it))))));
        menu.addEventListener('mouseenter', () => menu.innerHTML = `<a href=/${{'bo' + 'ats'}}>Boats</a>`);
        window.MathJax = {{startup: {{
            document: {{math: [{{typesetRoot: drawn}}]}}, toMML: () => '<math><mi>x</mi></math>'}}}};
        box.checked = true; frame.contentDocument.write('<p>Written {words(7, 20)}')"""
    markup = f"""<link rel=stylesheet href=/site.css><style>.a {{ display: none }}</style>
        <nav><b id=menu>Shop</b></nav><main><p>{STORY}<p>Let <mjx-container id=drawn><svg></svg></mjx-container> be
        <p><span class=line>one</span>two <i class=was>ten</i><p class=error>It failed.
        <p><input type=checkbox id=box> Rope</p>
        <iframe id=frame></iframe><div id=app></div>{questions}</main><script>{code}</script>
        <div style="position:fixed;bottom:0"><p>We use cookies.</p><button>Accept</button></div>"""
    sheet = text(".line { display: block } .error { display: none } .was { text-decoration: line-through }", "text/css")
    record = serve({"/": Answer(markup.encode()), "/site.css": sheet}).crawl()["/"]
    shown = [
        "Let x be",
        "one two ~~ten~~",
        "☒ Rope",
        "Written",
        "a\tb\nc\td",
        *(f"Since {words(n, 9)}" for n in range(5)),
    ]
    assert [each for each in shown if each not in record.text] == []
    assert [link.text for link in record.links] == ["Boats"]
    assert ("It failed" in record.hidden, "cookies" in record.hidden) == (True, True)


def test_waiting_for_the_hosts_pace_does_not_count_against_the_timeout(serve, browser):
    tags = "".join(f"<script src=/{n}.js></script>" for n in range(16))
    site = serve({"/": Answer(f"<div id=app></div>{tags}<script>{SHOW}</script>".encode()), "*": script("")})
    record = site.crawl(delay=0.25, timeout=2.5)["/"]
    assert (record.status, record.text) == ("ok", STORY)


def test_a_shell_whose_content_could_not_be_had_is_partial(serve, browser, held):
    pages = {f"/needs-{name}": shell(f"fetch('/{name}')") for name in ("private", "missing", "held")}
    pages |= {"/throws": shell("undefined.fill()"), "/idle": shell("app.innerHTML = '<div></div>'")}
    pages["/frame-only"] = shell("app.innerHTML = '<header><img src=/logo.png>The Potters</header><main></main>'")
    pages["/consent"] = shell("app.innerHTML = '<h1>Shop</h1><dialog open>Cookies? <button>I agree</button></dialog>'")
    pages["/events"] = shell(f"app.innerHTML = '<p>{STORY}</p><p>Loading…</p>'; new EventSource('/scores')")
    _, records = crawl_all(serve, pages, {"/robots.txt": ROBOTS, "/held": held}, timeout=2)
    assert {records[path].status for path in pages} == {"partial"}
    assert "robots.txt" in records["/needs-private"].error.message
    assert "404" in records["/needs-missing"].error.message


def test_another_sites_script_that_hangs_does_not_hold_up_the_page(serve, browser, held):
    other = serve({"/widget.js": held}, host="127.0.0.2")
    markup = f"<div id=app></div><script src={other.url}/widget.js></script><script>{SHOW}</script>"
    record = serve({"/": Answer(markup.encode())}).crawl(timeout=3, allow_private=True)["/"]
    assert (record.status, record.text) == ("ok", STORY)


def test_work_that_no_timer_shows_is_waited_for(serve, browser):
    start = f"app.textContent = '{words(2)}'; const until = Date.now() + 700, done = () => app.append('{STORY}');"
    worker = "const until = Date.now() + 700; while (Date.now() < until); postMessage(0)"
    pages = {
        "/messages": shell(f"{start} (onmessage = () => Date.now() < until ? postMessage(0) : done())()"),
        "/worker": shell(f"{start} new Worker('/worker.js').onmessage = done"),
        "/trickle": shell(f"""{start} let n = 0; const timer = setInterval(() => {{
            app.append(' and another line of the story'); if (++n == 3) {{ clearInterval(timer); done() }} }}, 400)"""),
    }
    _, records = crawl_all(serve, pages, {"/worker.js": script(worker)})
    assert [(records[path].status, STORY in records[path].text) for path in pages] == [("ok", True)] * 3


def test_a_page_with_text_is_partial_only_if_the_data_that_failed_was_content(serve, browser):
    answers = {"/prices": Answer(status=500), "/me": Answer(status=401), "/analytics/hit": Answer(status=500)}
    pages = {f"/needs{path}": shell(f"{SHOW} fetch('{path}')") for path in answers}
    _, records = crawl_all(serve, pages, answers)
    assert [records[path].status for path in pages] == ["partial", "ok", "ok"]


@pytest.mark.embedded_only
def test_a_rendered_page_is_read_and_kept_as_any_other(serve, browser):
    data = {"items": [{"title": "Grüße", "original": "/full/1.jpg"}], "help": {"url": "/nowhere"}}
    code = f"""document.querySelector('[name=robots]').remove();
        fetch('/data').then(r => r.json()).then(d => app.innerHTML = `<p>${{d.items[0].title}} {STORY}</p>`)"""
    markup = f"<meta charset=latin1><meta name=robots content=noarchive><div id=app></div><script>{code}</script>"
    site = serve({"/app.html": text(markup, "text/html"), "/data": text(json.dumps(data), "application/json")})
    record = site.crawl("/app.html", keep_files=True, limit=1)["/app.html"]
    assert (record.robots, record.filename) == (["noarchive"], "app.html")
    assert [(link.url, link.role, link.guessed) for link in record.links] == [
        (site.url + "/full/1.jpg", "image", True),
        (site.url + "/nowhere", "link", True),
    ]
    (original,) = record.assets
    assert next(iter(mediacrawl.extract(site.output / original.path))).text == record.text == f"Grüße {STORY}"


def test_requested_media_is_noted_and_left_to_the_crawl(serve, browser):
    code = f"""{SHOW} new Audio('/song.mp3').load(); new Image().src = '/photo.jpg'; new Image().src = '/p.gif?id=1';
        for (const path of ['/film.m3u8', '/seg1.ts', '/paper.pdf', '/report']) fetch(path).catch(() => 0)"""
    code += "; app.append(Object.assign(new Audio(), {onplay: () => fetch('/radio.m3u8').catch(() => 0)}))"
    # Encoded, so that the addresses cannot be guessed from the script.
    hidden = f"eval(atob('{b64encode(code.encode()).decode()}'))"
    site = serve({"/": shell(hidden), "/report": text("%PDF", "application/pdf")})
    assert {link.url.removeprefix(site.url): link.role for link in site.crawl(limit=1)["/"].links} == {
        "/song.mp3": "audio", "/photo.jpg": "image", "/film.m3u8": "video", "/paper.pdf": "download",
        "/report": "download", "/radio.m3u8": "audio",
    }  # fmt: skip
    assert set(site.paths) == {"/robots.txt", "/", "/report"}


def test_a_screenshot_shows_the_page_with_its_pictures(serve, browser):
    red = io.BytesIO()
    Image.new("RGB", (300, 300), "red").save(red, "PNG")
    code = f"app.innerHTML = '<img src=/red.png><p>{STORY}</p>'"
    site = serve({"/": shell(code), "/red.png": Answer(red.getvalue(), type="image/png")})
    (asset,) = site.crawl(screenshots=True)["/"].assets
    assert asset.role == "screenshot"
    with Image.open(site.output / asset.path) as picture:
        assert picture.convert("RGB").getpixel((100, 100)) == (255, 0, 0)


def test_the_browser_keeps_to_robots_txt_and_the_address_policy(serve, browser):
    inside = serve({"*": text("secret")}, host="127.0.0.2")
    code = f"""{SHOW} fetch('/private'); fetch('/hop'); fetch('/turn'); fetch('{inside.url}/a');
        new WebSocket('{inside.url.replace("http", "ws")}/b'); navigator.sendBeacon('{inside.url}/c');
        for (const path of ['/private', '/socket']) new WebSocket(`ws://${{location.host}}${{path}}`)"""
    hops = {"/hop": moved(inside.url), "/socket": moved(inside.url), "/turn": moved("/private")}
    site = serve({"/": shell(code), "/robots.txt": ROBOTS} | hops)
    assert STORY in site.crawl()["/"].text
    assert all(map(site.asked, hops))
    assert not site.asked("/private") + inside.requests


def test_redirects_cookies_bodies_and_sockets_work_as_in_a_browser(serve, browser):
    def greet(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = b64encode(sha1(key.encode()).digest()).decode()
        headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
        return Answer(b"\x81\x05Hello", 101, headers=headers)

    module = """import story from './story.js'; document.cookie = 'script=2'; await fetch('/login');
        await fetch('/post', {method: 'POST', body: new Uint8Array([0, 255])});
        new WebSocket(`ws://${location.host}/socket`).onmessage = e => {
            app.innerHTML = `<p>${e.data} ${story}</p><a href=/next>next</a>` }"""
    site = serve({
        "/": text("<div id=app></div><script type=module src=/app.js></script>", "text/html", Set_Cookie="page=1"),
        "/app.js": moved("/v2/app.js"), "/v2/app.js": script(module),
        "/v2/story.js": script(f"export default '{STORY}'"),
        "/login": moved("/in", Set_Cookie="answer=3"), "/post": moved("/posted", 307), "/socket": greet, "*": text("-"),
    })  # fmt: skip
    assert f"Hello {STORY}" in site.crawl()["/"].text
    assert site.asked("/posted")[0].body == b"\0\xff"
    for path in ("/posted", "/socket", "/next"):
        assert sorted(site.asked(path)[0].headers["Cookie"].split("; ")) == ["answer=3", "page=1", "script=2"]


def test_another_origin_is_read_only_where_cors_allows(serve, browser):
    site = serve({"/open": text("shared", Access_Control_Allow_Origin="*"), "/closed": text("secret")})
    code = f"""const read = (path, how) => fetch('{site.url}' + path, how).then(r => r.text(), () => 'refused');
        Promise.all([read('/open'), read('/closed'), read('/put', {{method: 'PUT'}})])
            .then(all => {{ app.textContent = all.join(' ') + ' {STORY}' }})"""
    other = serve({"/": shell(code)})
    site.routes["/"] = moved(other.url)
    records = site.crawl(header="X-Key: 1", allow_private=True)
    assert records[other.url + "/"].text.startswith("shared refused refused")
    assert not any(request.headers["X-Key"] for request in other.requests)


def test_the_browser_reads_a_page_in_the_encoding_that_the_static_pass_found(serve, browser):
    samples = {
        "gbk": "这是一个用脚本写出来的页面。",
        "shift_jis": "これは①日本語のページです。",
        "euc-kr": "한국어 문서입니다.",
        "utf-8": "Grüße aus Köln.",
        "utf-16": "Grüße aus Köln.",
    }
    pages = {}
    for name, sample in samples.items():
        declared = "" if name.startswith("utf") else f"<!--{' ' * 1500}--><meta charset={name}>"
        markup = f"{declared}<div id=app></div><script>app.textContent = '{sample}'</script>"
        pages[f"/{name}"] = Answer(markup.encode(name.replace("shift_jis", "cp932")), type="text/html")
    _, records = crawl_all(serve, pages)
    assert {name: records[f"/{name}"].text for name in samples} == samples


@pytest.mark.embedded_only
def test_a_rendered_page_replays_from_its_warc_as_rendered(serve, browser):
    site = serve({"/": shell(f"app.textContent = 'Built ' + 'late. {words('late')}'")})
    crawled = site.crawl(warc=True)["/"]
    replayed = {record.source: record for record in mediacrawl.extract(site.output / "warc")}[site.url + "/"]
    assert "Built late" in replayed.text == crawled.text
