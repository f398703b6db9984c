"""What the page shows of a record, and where a hit leads."""

import html
import io
import re
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mediacrawl
from mediacrawl.web.differences import changed_text
from mediacrawl.web.wording import direction, moment
from tests.crawler.serving import showing
from tests.crawler.sites import sample_path, wait_until
from tests.crawler.web.test_web import cards, record_of

FILES = {
    "zh.txt": "这是一段很长的文字。\n\n" * 4000 + "我们在2024年发布了GPU芯片。",
    "ko.txt": "이것은 아주 긴 글입니다.\n\n" * 3000 + "우리는 CPU를 만들었다.",
    "rows.csv": "Name,Bird\n" + "gull,gull\n" * 5000 + "tern gull,skua\n",
    "empty.pdf": "",
    "mail.eml": "From: ann@a.test\nTo: bo@a.test\nSubject: Hi\nMessage-ID: <7@a.test>\n\nHello",
    "shop.html": """<!doctype html><title>Kettle</title><meta name="robots" content="noai">
        <script type="application/ld+json">{"@context": "https://schema.org", "@type": "Product", "name": "Kettle",
        "offers": {"@type": "Offer", "price": "19.50"}}</script><p>It costs <s>thirty</s> twenty euros.</p>
        <p><input type="checkbox" checked> In stock</p><p style="display:none">Buy more now</p>""",
    **dict.fromkeys(("one.txt", "two.txt", "three.txt"), "The same words"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files, output = tmp_path_factory.mktemp("files"), tmp_path_factory.mktemp("out")
    for name, content in FILES.items():
        (files / name).write_text(content, "utf-8")
    with zipfile.ZipFile(files / "box.zip", "w") as archive:
        archive.writestr("inner.txt", "Inside")
    mediacrawl.extract(files, output, keep_files=True, workers=1).wait()
    mediacrawl.analyze(output)
    return output


@pytest.fixture(scope="module")
def client(folder):
    with showing(folder) as client:
        yield client


def opened(client, query):
    return client.get(html.unescape(cards(client.get(f"/browse?q={query}"))[0]).partition("#")[0]).text


@pytest.mark.parametrize("word", ["2024", "GPU", "CPU", "skua"])
def test_a_hit_opens_where_it_is_in_any_script(client, word):
    assert re.search(f'<mark id="hit"[^>]*>{word}</mark>', opened(client, word))


def test_a_hit_is_the_match_at_its_offset(client):
    assert re.search('id="hit"[^>]*>tern gull<', opened(client, "%22tern+gull%22"))


def test_a_page_past_the_last_is_the_last(client):
    assert cards(client.get("/problems?page=9")) == cards(client.get("/problems")) != []
    assert cards(client.get("/browse?page=9")) == cards(client.get("/browse"))
    assert "Every record is ok" not in client.get("/problems?error=timeout").text


def test_a_copy_leads_to_the_other_copies_and_a_filter_to_its_archive(client, folder):
    first, second = (record for record in mediacrawl.read(folder) if record.duplicate_of)
    assert f"/records/{second.id}" in cards(client.get(f"/records/{first.id}"))
    box = record_of(folder, "box.zip")
    assert f'Inside <a href="/records/{box.id}"><bdi>box.zip' in client.get(f"/browse?parent={box.id}").text


def test_a_record_shows_more_than_its_words(client, folder):
    shop = client.get(f"/records/{record_of(folder, 'shop.html').id}").text
    for shown in ("<del>thirty</del>", "☒", "Buy more now", "Offer", "19.50", "text mining: noai"):
        assert shown in shop.partition("Raw metadata")[0]
    mail = client.get(f"/records/{record_of(folder, 'mail.eml').id}").text.partition("<aside")[2]
    assert re.search("ann@a.test.*bo@a.test.*&lt;7@a.test&gt;", mail)


def test_shards_come_in_one_download(client):
    whole = tarfile.TarFile(fileobj=io.BytesIO(client.post("/export", view="files", format="tar", kind="text").body))
    shards = zipfile.ZipFile(
        io.BytesIO(client.post("/export", view="files", format="tar", kind="text", shard_size=1).body)
    )
    assert len(shards.namelist()) == sum(name.endswith(".json") for name in whole.getnames()) > 1


def test_assets_in_a_bucket_are_shown(tmp_path, s3):
    [record] = mediacrawl.extract(sample_path(".jpg"), tmp_path, assets=f"{s3.url}/run", keep_files=True)
    s3.put(f"run/assets/00/{'0' * 32}.jpg", b"No record has this")
    with showing(tmp_path) as client:
        picture = client.get(re.search('<img src="(/assets/.*?)"', client.get("/browse").text)[1])
        assert (picture.headers["Content-Type"], picture.body[:2]) == ("image/jpeg", b"\xff\xd8")
        original = re.search('href="(/assets/.*?)" download', client.get(f"/records/{record.id}").text)[1]
        part = client.get(original, Range="bytes=10-19")
        assert (part.status, part.body) == (206, sample_path(".jpg").read_bytes()[10:20])
        assert client.get(f"/assets/00/{'0' * 32}.jpg").status == 404


def test_a_passage_is_found_by_its_meaning(tmp_path):
    (tmp_path / "in").mkdir()
    for name, words in {"a": "physician", "b": "vessel", "c": "ship"}.items():
        (tmp_path / "in" / f"{name}.txt").write_text(words)
    mediacrawl.extract(tmp_path / "in", tmp_path / "out", workers=1).wait()
    ship, vessel = (record_of(tmp_path / "out", name).id for name in ("c.txt", "b.txt"))
    with showing(tmp_path / "out") as client:
        assert "Only words were searched" in client.get("/browse?q=doctor").text
        assert client.post("/actions/seeds", seeds=tmp_path / "in", scope="host", embed="on").status < 400
        wait_until(lambda: "Finished" in client.get("/live").text)
        assert re.search('id="hit"[^>]*>physician<', opened(client, "doctor&passages=on"))
        assert vessel in cards(client.get(f"/browse?like={ship}"))[0]
        assert client.get(f"/browse?like={tmp_path}/in/a.txt").status == 404


@given(st.text("ab 字", max_size=30), st.text("ab 字", max_size=30))
def test_the_differences_of_a_line_give_both_versions(old, new):
    places, is_whole = changed_text(old, new)
    assert is_whole
    assert bool(places) == (old != new)
    for runs in places:
        assert ["".join(run.text for run in runs if run.tag != left_out) for left_out in ("ins", "del")] == [old, new]


def test_directions_and_moments():
    texts = ("iPhone هو هاتف ذكي", "שלום means peace in Hebrew", "12")
    assert list(map(direction, texts)) == ["rtl", "ltr", "auto"]
    assert list(map(moment, (0, 10, 12345.678))) == ["#t0", "#t10", "#t12345.678"]
