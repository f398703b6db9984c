import html
import io
import json
import re
import shlex
import signal
import socket
import subprocess
import zipfile
from urllib.parse import quote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mediacrawl
from mediacrawl import invocation
from mediacrawl.cli.serve import address_of
from mediacrawl.store.folder import open_to_write
from mediacrawl.web import passages
from mediacrawl.web.guard import is_loopback
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.blocks import Segment
from tests.crawler.commands import COMMAND, run
from tests.crawler.serving import Client, showing
from tests.crawler.sites import page, sample_path, text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files, output = tmp_path_factory.mktemp("files"), tmp_path_factory.mktemp("out")
    with zipfile.ZipFile(files / "notes.zip", "w") as archive:
        for number in range(30):
            archive.writestr(f"note{number}.txt", f"Note {number} is about puffins.")
    (files / "long.txt").write_text("".join(f"Line {number} of a long log.\n" for number in range(3000)))
    mediacrawl.extract([files, sample_path(".pdf")], output, mediacrawl.Settings(keep_files=True, workers=1)).wait()
    return output


@pytest.fixture(scope="module")
def client(folder):
    with showing(folder) as client:
        yield client


def record_of(folder, ending):
    return next(record for record in mediacrawl.read(folder) if record.source.endswith(ending))


def cards(answer):
    assert answer.status == 200
    return re.findall(r'<a href="(/records/[^"]+)" dir', answer.text)


def test_paging_reaches_every_record_once(client, folder):
    found = cards(client.get("/browse")) + cards(client.get("/browse?page=2"))
    assert found == [f"/records/{record.id}" for record in mediacrawl.read(folder)]
    assert all(client.get(url).status == 200 for url in found)
    assert len({*cards(client.get("/browse?q=puffins")), *cards(client.get("/browse?q=puffins&page=2"))}) >= 30


def test_filters_and_children(client, folder):
    archive = record_of(folder, "notes.zip")
    assert cards(client.get("/browse?kind=archive&status=ok&host=local+files")) == [f"/records/{archive.id}"]
    assert "Holds 30 files" in client.get(f"/records/{archive.id}").text
    assert "30 records" in client.get(f"/browse?parent={archive.id}").text
    assert f"/records/{archive.id}" in client.get(f"/records/{record_of(folder, 'note7.txt').id}").text
    assert "Nothing matches" in client.get("/browse?kind=video").text


@pytest.mark.parametrize("query", ["page=-1", "page=x", "page=" + "9" * 30, "kind=%27", "q=%22(*", "q=%00", "q=%ff"])
def test_odd_parameters_give_a_page(client, query):
    assert client.get(f"/browse?{query}").status == 200


def test_long_text_is_paged(client, folder):
    url = f"/records/{record_of(folder, 'long.txt').id}"
    parts = [re.findall(r"Line (\d+) ", client.get(f"{url}?page={number}").text) for number in (1, 2, 3)]
    assert all(parts)
    assert [int(line) for part in parts for line in part] == list(range(3000))


@settings(max_examples=60)
@given(st.text("ab \n", max_size=80), st.lists(st.integers(0, 80), max_size=6))
def test_passages_lose_nothing_and_parts_stay_short(content, starts):
    segments = [Segment("page", start, start + 3, number) for number, start in enumerate(starts, 1)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "PART_LENGTH", 10)
        parts = passages.parts_of(Record(id="", source="", text=content, segments=segments))
    joined = ["".join(piece.passage.text for piece in part) for part in parts]
    assert "".join("".join(joined).split()) == "".join(content.split())
    assert all(len(part) <= 11 for part in joined)


def test_a_hit_leads_to_its_word_in_a_long_text(client):
    (url,) = cards(client.get("/browse?q=2917"))
    address, anchor = html.unescape(url).split("#")
    assert f'<mark id="{anchor}" tabindex="-1">2917</mark>' in client.get(address).text


def test_a_search_keeps_its_filters_and_says_what_it_found(client, folder):
    answer = client.get(f"/browse?q=puffins+zeppelin&parent={record_of(folder, 'notes.zip').id}").text
    assert "30 results" in answer
    assert "No record has all the words" in answer
    assert re.search(r'role="search">.*?name="parent".*?</form>', answer, re.DOTALL)
    assert "0 results" in client.get("/browse?q=puffins&host=a.test").text


def test_each_problem_has_a_command_that_mends_it(tmp_path):
    (tmp_path / "big one.txt").write_text("word " * 100)
    mediacrawl.extract(tmp_path / "big one.txt", tmp_path / "out", max_size=10, keep_files=True).wait()
    with showing(tmp_path / "out") as client:
        command = html.unescape(re.search(r'class="command"[^>]*>(.*)</pre>', client.get("/problems").text)[1])
        words = shlex.split(command)
        run(*words[words.index("extract") :])
        assert "0 records not ok" in client.get("/problems").text
    assert "--keep-files" in words


def test_a_record_leads_to_its_duplicates(tmp_path):
    for name in ("a.txt", "copy.txt"):
        mediacrawl.extract(b"Same words", tmp_path, name=name).wait()
    mediacrawl.analyze(tmp_path)
    with showing(tmp_path) as client:
        assert cards(client.get(f"/records/{record_of(tmp_path, 'a.txt').id}")) == [
            f"/records/{record_of(tmp_path, 'copy.txt').id}"
        ]


def test_only_a_viewer_on_this_machine_may_name_a_folder(tmp_path):
    with open_to_write(tmp_path / "out"):
        pass
    with showing(tmp_path / "out", token="sesame") as client:
        headers = {"Cookie": "mediacrawl-80=sesame", "Host": "box.test", "Origin": "http://box.test"}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        answer = client.ask("POST", "/actions/seeds", f"seeds={quote(str(tmp_path))}", headers)
        assert (answer.status, "Only a viewer on the machine" in answer.text) == (400, True)


def test_the_overview_leads_to_errors_and_skips(serve):
    site = serve({"/": page("Home", "/lost", "/private"), "/robots.txt": text("User-agent: *\nDisallow: /private")})
    site.crawl()
    with showing(site.output) as client:
        assert {"/problems?error=http", "/skipped/robots"} <= set(re.findall('href="(.*?)"', client.get("/").text))
        (lost,) = cards(client.get("/problems?error=http"))
        assert re.search("Found on</h2><a [^>]+>Home", client.get(lost).text)
        assert f"{site.url}/private" in client.get("/skipped/robots").text


def test_an_empty_folder_says_so(tmp_path):
    with open_to_write(tmp_path), showing(tmp_path) as client:
        assert "Add a site or a local folder" in client.get("/").text
        assert "No records yet" in client.get("/browse").text
        assert client.get("/records/none").status == 404


def test_originals_are_downloads_with_ranges(client, folder):
    original = next(asset for asset in record_of(folder, ".pdf").assets if asset.role == "original")
    answer = client.get(f"/{original.path}", Range="bytes=1-3")
    assert (answer.status, answer.body, answer.headers["Content-Disposition"]) == (206, b"PDF", "attachment")
    assert answer.headers["Content-Security-Policy"].startswith("sandbox")
    assert answer.headers["X-Content-Type-Options"] == "nosniff"


def test_assets_come_only_from_their_directory(client, folder):
    (folder / "assets" / "link.jpg").symlink_to(folder / "store.sqlite")
    absolute = quote(str(folder / "store.sqlite"), safe="")
    for name in ("../store.sqlite", "%2e%2e%2fstore.sqlite", absolute, "link.jpg", "%00", "."):
        assert client.get(f"/assets/{name}").status == 404, name


def test_export_honours_its_filters(client):
    answer = client.post("/export", format="jsonl", kind="pdf", status="")
    assert json.loads(answer.body)["kind"] == "pdf"
    assert client.post("/export", format="../x.csv").status == 400
    files = zipfile.ZipFile(io.BytesIO(client.post("/export", view="markdown", format="zip", kind="pdf").body))
    assert [name for name in files.namelist() if name.endswith(".pdf.md")]


def test_a_refused_seed_is_explained_and_kept(client):
    answer = client.post("/actions/seeds", seeds="ftp://127.0.0.1/<b>")
    assert answer.status == 400
    assert 'role="alert"' in answer.text
    assert "&lt;b&gt;</textarea>" in answer.text


def test_other_hosts_and_origins_are_refused(client):
    assert client.get("/", Host=f"localhost:{client.port}").status == 200
    assert client.get("/", Host=f"[::1]:{client.port}").status == 200
    for host in ("other.test", "127.0.0.1.other.test", "other.test:x"):
        assert client.get("/", Host=host).status in (400, 403)
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://other.test"}, {"Origin": "http://127.0.0.1"}):
        assert client.ask("POST", "/actions/pause", None, headers).status == 403
    assert client.get("/actions/pause").headers["Location"] == "/"
    assert client.post("/actions/pause").status == 303
    assert "default-src 'none'" in client.get("/missing").headers["Content-Security-Policy"]


def test_a_token_becomes_a_cookie(folder):
    with showing(folder, token="sesame") as client:
        for path in ("/", "/?token=wrong", "/?token=%C3%A9", "/static/style.css", "/assets/x", "/live"):
            assert client.get(path).status == 403
        assert client.post("/export", format="csv").status == 403
        answer = client.get("/?token=sesame")
        assert (answer.status, answer.headers["Location"]) == (303, "/")
        assert "HttpOnly" in answer.headers["Set-Cookie"]
        cookie = answer.headers["Set-Cookie"].split(";")[0]
        assert client.get("/", Cookie=cookie, Host=f"box.test:{client.port}").status == 200


def test_only_loopback_goes_without_a_token():
    assert all(map(is_loopback, ("127.0.0.1", "::1", "LocalHost")))
    assert not any(map(is_loopback, ("0.0.0.0", "", "::", "192.0.2.1", "localhost.test")))
    assert address_of("2001:db8::1", 80, "sesame") == "http://[2001:db8::1]:80/?token=sesame"


def test_the_command_opens_a_new_folder_and_stops_cleanly(tmp_path):
    folder = tmp_path / "new"
    with subprocess.Popen([*COMMAND, "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert Client(urlsplit(process.stdout.readline().strip()).port).get("/").status == 200
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_the_command_explains_a_wrong_folder_or_a_taken_port(folder, tmp_path):
    (tmp_path / "own.txt").touch()
    assert "not a mediacrawl output folder" in run("serve", tmp_path, status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("serve", folder, "--port", taken.getsockname()[1], status=1).stderr


def test_the_demo_names_a_command_that_can_be_typed(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(invocation.CHECKOUT)
    assert invocation._program() == ["scripts/run"]
    monkeypatch.chdir(tmp_path)
    assert invocation._program() == [str(invocation.CHECKOUT / "scripts" / "run")]
    (tmp_path / "mediacrawl").touch(0o755)
    assert invocation._program() == ["mediacrawl"]
