"""Login walls, bot challenges and --login."""

import json
import logging

import pytest

import mediacrawl
from mediacrawl.errors import NoSeedFetched
from mediacrawl.loaders.walls import CHALLENGE_ADVICE, LOGIN_ADVICE, wall_in
from mediacrawl.logins.pages import is_on_site
from mediacrawl_extractors import Source
from tests.crawler.generated_apps import LOGIN_FORM, PASSWORD, behind_login
from tests.crawler.sites import Answer, binary_tree, moved, page, shell, text, words

ANN = {"login": "ann", "login_password": PASSWORD}
BOX = '<form><input name="u"><input type="password"></form>'


def posts(site):
    return [request for request in site.requests if request.body]


@pytest.mark.parametrize(
    ("markup", "message"),
    [
        (LOGIN_FORM, LOGIN_ADVICE),
        (f"<title>Anmelden</title><p>{words(1)}</p>{BOX}", LOGIN_ADVICE),
        (f"<title>News</title><p>{words(1)}</p>{BOX}", None),
        (f"<nav>{BOX}</nav><p>Closed today.", None),
        (f'<div class="modal">{BOX}</div><p>Closed today.', None),
        (f'<div>{BOX}</div><figure><img src="a.jpg"></figure>', None),
        ('<form><input type="password"><input type="password"></form>', None),
        ("<title>Just a moment</title><script>window._cf_chl_opt = {}</script>", CHALLENGE_ADVICE),
        ('<p>Are you human?<form><div class="h-captcha"></div></form>', CHALLENGE_ADVICE),
        ('<p>Write to us<form><input><textarea></textarea><div class="g-recaptcha"></div></form>', None),
        ("<p>The page sets <code>_cf_chl_opt</code>.", None),
    ],
)
def test_a_wall_is_told_from_a_page_with_a_box(markup, message):
    wall = wall_in(Source("http://a.test/p", markup.encode()), 200)
    assert (wall and wall.message) == message


def test_a_wall_is_an_error_until_a_login_is_given_and_then_never_replaces_a_record(serve, caplog):
    site = serve(behind_login({"/": page("Home", "/a"), "/a": page("A", body=f"<p>You typed {PASSWORD}")}))
    with pytest.raises(NoSeedFetched, match="login"):
        site.crawl()
    assert [record.error.code for record in site.records().values()] == ["login"]

    with caplog.at_level(logging.DEBUG):
        signed_in = site.crawl(**ANN, warc=True, keep_files=True)
    assert {path: record.status for path, record in signed_in.items()} == {"/": "ok", "/a": "ok"}
    stored = b"".join(path.read_bytes() for path in site.output.rglob("*") if path.is_file())
    assert b"4 tables" not in stored + caplog.text.encode()

    with pytest.raises(NoSeedFetched):
        site.crawl(refresh=True)
    kept = site.records()
    assert all(kept[path].text == record.text and not kept[path].fetch.gone for path, record in signed_in.items())


def test_a_challenge_is_named_and_not_run(serve):
    solver = Answer(b"<script id=\"anubis_challenge\">fetch('/solved')</script>")
    refusal = Answer(b"Wait", 403, headers={"cf-mitigated": "challenge"})
    site = serve({"/": page("Home", "/a", "/b", "/c"), "/a": solver, "/b": refusal, "/c": Answer(BOX.encode(), 401)})
    errors = {path: (record.error.code, record.error.message) for path, record in site.crawl().items() if record.error}
    assert errors == {
        "/a": ("login", CHALLENGE_ADVICE),
        "/b": ("login", CHALLENGE_ADVICE),
        "/c": ("login", LOGIN_ADVICE),
    }
    assert not site.asked("/solved")


def test_it_signs_in_again_when_the_session_ends(serve):
    site = serve(behind_login(binary_tree(15), session_length=7))
    assert [record.status for record in site.crawl(**ANN).values()] == ["ok"] * 15
    assert 3 <= len(posts(site)) <= 6


def test_it_signs_in_again_where_a_site_only_shows_less(serve):
    visits = []

    def article(request):
        visits.append(request.path)
        is_member = request.headers["Cookie"] == f"late={len(visits) > 4}"
        return page(request.path, *(["/a", "/b", "/c", "/d"] if is_member else ["/login"]), body="Extra" * is_member)

    def login(request):
        return moved("/", Set_Cookie=f"late={len(visits) > 4}") if request.body else Answer(form.encode())

    form = LOGIN_FORM.replace("/gate", "/login")
    records = serve(dict.fromkeys(("/", "/a", "/b", "/c", "/d"), article) | {"/login": login}).crawl(**ANN, per_host=1)
    assert [record.text.endswith("Extra") for record in records.values()] == [True] * 5


@pytest.mark.parametrize("refusal", [None, Answer(b"<p>That was wrong. Go back."), Answer(status=500)])
def test_a_wrong_password_is_tried_once(serve, refusal):
    routes = behind_login(binary_tree(3))
    site = serve(routes | {"/gate": lambda request: (request.body and refusal) or routes["/gate"](request)})
    with pytest.raises(NoSeedFetched, match="cannot sign in"):
        mediacrawl.crawl(
            [site.url + "/", site.url + "/2"], site.output, delay=0, login="ann", login_password="no"
        ).wait()
    assert len(posts(site)) == 1


@pytest.mark.parametrize("how", ["action", "redirect"])
def test_a_password_goes_to_no_other_site(serve, how):
    other = serve({"*": page("Other")})
    form = LOGIN_FORM.replace("/gate", other.url if how == "action" else "/on")
    site = serve({"/": Answer(form.encode()), "/on": moved(other.url, 307)})
    with pytest.raises(NoSeedFetched, match="own site"):
        site.crawl(**ANN, allow_private=True)
    assert other.requests == []


def test_a_site_is_its_host_or_its_registered_domain_over_https():
    assert is_on_site("https://id.example.co.uk/", "http://www.example.co.uk/")
    assert not is_on_site("http://example.org/", "https://example.org/")
    assert not is_on_site("https://her.github.io/", "https://his.github.io/")


def test_an_application_is_signed_in_to_in_the_browser(serve, browser):
    other = serve({"*": text("")})
    code = f"""const show = () => fetch('/data', {{headers: {{Authorization: localStorage.token}}}}).then(async r =>
            app.innerHTML = r.ok ? `<p>${{await r.text()}}`
                : '<input id=u><input id=p type=password><button id=b>Sign in');
        onclick = () => {{ fetch('{other.url}/spy', {{method: 'POST', body: p.value}});
            fetch('/token', {{method: 'POST', body: JSON.stringify([u.value, p.value])}})
                .then(r => r.text()).then(t => {{ localStorage.token = t; show() }}) }};
        show()"""
    site = serve({
        "/": shell(code),
        "/token": lambda request: text("good" if json.loads(request.body) == ["ann", PASSWORD] else "bad"),
        "/data": lambda request: text(words(1)) if request.headers["Authorization"] == "good" else Answer(status=401),
    })  # fmt: skip
    with pytest.raises(NoSeedFetched, match="asks for a login"):
        site.crawl()
    assert site.crawl(**ANN, allow_private=True)["/"].text == words(1)
    assert (len(posts(site)), other.requests) == (1, [])


def test_a_login_needs_its_password(monkeypatch):
    monkeypatch.delenv("MEDIACRAWL_LOGIN_PASSWORD", raising=False)
    with pytest.raises(mediacrawl.UsageError, match="MEDIACRAWL_LOGIN_PASSWORD"):
        mediacrawl.crawl("http://127.0.0.1:9/", login="ann")
