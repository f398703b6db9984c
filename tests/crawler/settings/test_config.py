import json
import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl import Settings, SiteRule, UsageError, load_settings
from mediacrawl.cli import logs
from mediacrawl.cli.demo import _serving
from mediacrawl.settings import OPTIONS
from mediacrawl.settings.site_rules import RULE_KEYS, rule_for
from tests.crawler.commands import run, snapshot
from tests.crawler.sites import Answer, page, shell, words

SAMPLES = Path(__file__).parents[3] / "samples"


def written(folder, content):
    (folder / "crawl.toml").write_bytes(content.encode())
    return folder / "crawl.toml"


def test_a_file_as_windows_saves_it(tmp_path):
    content = (
        '\ufeffmax-size = "5MB"\r\nper_host = 3\r\nkinds = "PDF, video"\r\nca-file = "ca.pem"\r\n[[site]]\r\ndelay = 2'
    )
    assert load_settings(written(tmp_path, content), per_host=4) == Settings(
        max_size=5_000_000, per_host=4, kinds=["pdf", "video"], ca_file=tmp_path / "ca.pem", sites=[SiteRule(delay=2)]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dealy = 1", "nearest is 'delay'"),
        ("[[sites]]", "nearest is 'site'"),
        ("[site]", "double brackets"),
        ("[[site]]\n[[site]]\nwaitfor = 'p'", "number 2: unknown key 'waitfor'; the nearest is 'wait_for'"),
        ("[[site]]\nlimit = 1", "above the first"),
        ("wait-for = 'p'", "belongs in a [[site]]"),
        ("per-host = 1\nper_host = 2", "twice"),
        ("depth = 1.5", "whole number"),
        ("depth = true", "whole number"),
        ("refresh = 'no'", "true or false"),
        ("max-size = 'big'", "not a size"),
        ("max-size = 5MB", "quotes"),
        ('include = "\\.pdf"', "single quotes"),
        ("exclude = '*.pdf'", "regular expression"),
        ("header = {Authorization = 'hush'}", "list of texts"),
        ("header = 'hush'", "Name: value"),
        ("proxy = [['http://a:hush@127.0.0.1']]", "list of texts"),
        ("password = hush", "line 1"),
        ("seeds = [1]", "list of texts"),
        ("[[site]]\nfollow = ['(']", "regular expression"),
        ("[[site]]\nfields.a = '//p'", "not a CSS selector"),
        ("[[site]]\nfields.a = 'a::attr(href), p::text'", "different endings"),
        ("[[site]]\nwait_for = 'p'\nrender = 'never'", "needs a browser"),
        ("[[site]]\nmin_depth = 2\nmax_depth = 1", "never apply"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is(tmp_path, content, message):
    with pytest.raises(UsageError, match=re.escape(message)) as refusal:
        load_settings(written(tmp_path, content))
    assert "hush" not in str(refusal.value)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("ap(*:[5", max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner),
    max_leaves=3,
)
FIELDS = [(Settings, key) for key in (*OPTIONS, "sites")] + [(SiteRule, key) for key in RULE_KEYS]


@settings(max_examples=300)
@given(st.sampled_from(FIELDS), ANYTHING)
def test_any_value_is_refused_clearly_or_settles(field, value):
    kind, key = field
    try:
        made = kind(**{key: value})
    except UsageError:
        return
    assert kind(**{key: getattr(made, key)}) == made


def test_later_rules_win_and_fields_add_up():
    rules = [
        SiteRule(delay=1, per_host=3, wait_for="p", fields={"a": "a", "b": "b"}),
        SiteRule(url="/shop/", delay=0, follow="/item/", fields={"b": "i"}),
        SiteRule(min_depth=2, max_depth=3, render="never"),
    ]
    shop = rule_for(rules, "http://x/shop/", 1)
    assert (shop.delay, shop.per_host, shop.render, shop.fields) == (0, 3, "always", {"a": "a", "b": "i"})
    assert shop.follows("http://x/item/1") and not shop.follows("http://x/cart")
    assert [rule_for(rules, "http://x/", depth).wait_for for depth in (1, 2, 3, 4)] == ["p", None, None, "p"]


def test_the_command_line_wins(serve, tmp_path):
    site = serve({"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B")})
    (tmp_path / "seeds.txt").write_text(site.url)
    config = written(
        tmp_path, "seeds = 'seeds.txt'\noutput = 'o'\nlog-file = 'o/log'\ndelay = 0\ndepth = 0\nkeep-files = true"
    )
    run("crawl", "--config", config, "--depth", 1, "--no-keep-files")
    assert [(record["title"], record["assets"]) for record in snapshot(tmp_path / "o")] == [("Home", []), ("A", [])]
    assert f"{site.url}/a" in (tmp_path / "o" / "log").read_text()
    run("crawl", "--config", config, f"{site.url}/b", "-o", tmp_path / "other")
    assert [record["title"] for record in snapshot(tmp_path / "other")] == ["B"]


def test_extract_passes_over_what_is_for_crawling(tmp_path):
    (tmp_path / "note.txt").write_text("A note.")
    config = written(tmp_path, "paths = ['note.txt']\nseeds = ['http://127.0.0.1']\nscreenshots = true")
    assert json.loads(run("extract", "--config", config).stdout)["text"] == "A note."
    assert "needs a PATH" in run("extract", status=2).stderr


def test_the_samples_crawl_the_sample_site(browser, tmp_path):
    with _serving(SAMPLES / "site") as url:
        run("crawl", url + "index.html", "--config", SAMPLES / "config.toml", "-o", tmp_path / "out")
    records = {record["source"].rpartition("/")[2]: record for record in snapshot(tmp_path / "out")}
    assert {record["status"] for record in records.values()} == {"ok"}
    assert records["aurora.html"]["fields"]["published"] == ["2025-10-21"]
    assert records["sky.html"]["fields"]["heading"] == ["In the Sky This Winter"]
    assert int(records["sky-report-2025.pdf"]["fields"]["words"][0]) > 50
    assert not [name for name in records if name.endswith((".mp3", ".mp4", ".xlsx", ".txt"))]


def test_a_selector_is_waited_for(serve, browser):
    late = page("Late", "/never", body="<script>setTimeout(() => document.body.innerHTML += '<i>9</i>', 3500)</script>")
    rules = [SiteRule(wait_for="i", fields={"price": "i"})]
    record = serve({"/": late}).crawl(sites=rules, depth=0)["/"]
    assert (record.status, record.fields) == ("ok", {"price": ["9"]})
    record = serve({"/": shell(f"app.textContent = '{words(1)}'")}).crawl(sites=rules, timeout=2)["/"]
    assert (record.status, record.error.message, record.text) == ("partial", "'i' did not appear in 2 s", words(1))


def test_a_field_that_a_script_fills_is_reason_to_keep_the_rendering(serve, browser):
    script = "<i id=p></i><script>fetch('/price').then(r => r.text()).then(t => p.innerHTML = t)</script>"
    site = serve({"/": page("Shop", body=script), "/price": Answer(b"9", type="text/plain")})
    assert site.crawl(sites=[SiteRule(fields={"price": "i"})])["/"].fields == {"price": ["9"]}


def test_the_log_rotates_and_no_text_forges_a_line(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(logs, "FILE_BYTES", 300)
    log = logging.getLogger("mediacrawl.engine")
    with logs.logging_to(tmp_path / "log", verbose=False):
        for _ in range(50):
            log.info("got %s", "a\nforged\r\x1b[2J\u2028forged")
        log.warning("waiting")
    lines = [line for file in tmp_path.iterdir() for line in file.read_text().splitlines()]
    assert len(list(tmp_path.iterdir())) == logs.OLD_FILES + 1
    assert all(re.fullmatch(r"\S+ (INFO got|WARNING waiting)[ -~]*", line) for line in lines)
    assert capsys.readouterr().err == "mediacrawl: waiting\n"


def test_help_needs_no_heavy_import():
    command = [sys.executable, "-X", "importtime", "-m", "mediacrawl", "crawl", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.search("selectolax|msgspec|aiohttp|tomllib", imported)
