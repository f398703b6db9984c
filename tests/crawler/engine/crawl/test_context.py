import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import mediacrawl
from mediacrawl.engine.crawl.context.mentions import Mention, add_mention, description_of
from mediacrawl.engine.crawl.context.originals import picture_name
from mediacrawl.store.frontier import Entry
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.model.links import Facts
from tests.crawler.sites import Answer, changes_in, moved, page, text

BY, ZERO = "https://creativecommons.org/licenses/by/4.0/", "https://creativecommons.org/publicdomain/zero/1.0/"


def picture(seed, size=(60, 40), **options):
    content = io.BytesIO()
    Image.frombytes("L", size, random.Random(seed).randbytes(size[0] * size[1])).save(content, "JPEG", **options)
    return Answer(content.getvalue(), type="image/jpeg")


def figure(target, caption, thumbnail="/small.jpg"):
    image = f'<img src="{thumbnail}" alt="A gull">'
    return f'<figure><a href="{target}">{image}</a><figcaption>{caption}</figcaption></figure>'


def described(**facts):
    return f'<script type="application/ld+json">{json.dumps(facts)}</script>'


def sound():
    header = b"RIFF\x64\x1f\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x40\x1f\0\0"
    return header + bytes(8000)


def test_a_file_borrows_what_it_lacks_from_each_place_that_describes_it(serve):
    item = "<title>Fog</title><description>On diaphones</description><enclosure url='/get'/>"
    site = serve(
        {
            "/": page("Home", "/1.wav", "/a.jpg", "/episode", "/feed"),
            "/episode": page("Episode", body=described(contentUrl="/1.wav", license=BY, transcript="Hear it.")),
            "/feed": text(f"<rss><channel><title>Show</title><item>{item}</item></channel></rss>", "text/xml"),
            "/get": moved("/1.wav"),
            "/1.wav": Answer(sound()),
            "/a.jpg": picture(1, comment="Its own words"),
        }
    )
    site.routes["/episode"].body += described(contentUrl="/a.jpg", name="Gull", description="Others").encode()
    records = site.crawl()
    episode, photo = records["/1.wav"], records["/a.jpg"]
    assert (episode.title, episode.description, episode.license) == ("Fog", "On diaphones", BY)
    assert (episode.text, episode.transcript.origin) == ("Hear it.", "page")
    assert {name: source.removeprefix(site.url) for name, source in episode.borrowed.items()} == {
        "title": "/feed", "description": "/feed", "license": "/episode", "text": "/episode",
    }  # fmt: skip
    assert (photo.title, photo.description, list(photo.borrowed)) == ("Gull", "Its own words", ["title"])


def test_a_plain_transcript_that_a_feed_names_becomes_the_text_of_its_episode(serve):
    item = "<enclosure url='/1.wav'/><p:transcript url='/said' type='text/plain'/>"
    feed = f"<rss xmlns:p='https://podcastindex.org/namespace/1.0'><channel><item>{item}</item></channel></rss>"
    site = serve({"/": text(feed, "text/xml"), "/1.wav": Answer(sound()), "/said": text("Good evening.")})
    episode = site.crawl()["/1.wav"]
    assert (episode.text, episode.transcript.origin) == ("Good evening.", "page")
    assert episode.borrowed == {"text": site.url + "/said"}


@pytest.mark.parametrize(
    ("target", "file_first"), [("/big.jpg", False), ("/moved", True), ("/photo/1", False), ("/photo/1", True)]
)
def test_a_correction_reaches_the_record_on_a_refresh(serve, target, file_first):
    def gallery(caption):
        return page("Gallery", body=figure(target, caption, "/big-150x100.jpg"))

    own_page = page("Photo", body='<a href="/big.jpg">Original file</a><img src="/other.jpg">')
    routes = {"/gallery": gallery(f'Dusk <a href="{BY}">BY</a>'), "/moved": moved("/big.jpg"), "/photo/1": own_page}
    routes |= {"/big.jpg": picture(1), "/big-150x100.jpg": picture(2), "/other.jpg": picture(3)}
    routes |= {
        "/": page("Home", *(("/big.jpg", target) if file_first else ()), "/more"),
        "/more": page("More", "/gallery"),
    }
    site = serve(routes)
    records = site.crawl(per_host=1)
    big = records["/big.jpg"]
    assert (big.fetch.caption, big.fetch.anchor, big.description, big.license) == ("Dusk BY", "A gull", "Dusk BY", BY)
    assert big.borrowed["license"] == site.url + "/gallery"
    assert not any(record.borrowed for path, record in records.items() if not path.startswith("/big"))

    routes["/gallery"] = gallery(f'Dawn <a href="{ZERO}">0</a>')
    big = site.crawl(refresh=True, per_host=1)["/big.jpg"]
    assert (big.fetch.caption, big.description, big.license) == ("Dawn 0", "Dawn 0", ZERO)
    assert site.changes()["/big.jpg"] == "changed"

    routes["/gallery"], routes["/big.jpg"] = gallery(""), picture(4)
    big = site.crawl(refresh=True, per_host=1)["/big.jpg"]
    assert (big.fetch.caption, big.description, big.license) == (None, None, None)
    site.crawl(refresh=True)
    assert site.changes() == {}


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([None, "x", "y"]), st.sampled_from([None, BY, ZERO])))
)
def test_a_file_has_only_what_some_page_said_last(visits):
    entry, latest = Entry("https://example.org/a.jpg", "example.org", "file"), {}
    for source, title, licence in visits:
        latest[source] = Facts(title, license=licence)
        add_mention(entry, Mention(source, facts=latest[source] or None))
        record = new_record(entry.url)
        description_of(entry).apply(record)
        assert all(getattr(record, name) == getattr(latest[by], name) for name, by in record.borrowed.items())
        assert (record.title or not title) and (record.license or not licence)


def test_a_page_with_one_picture_passes_on_a_caption_but_no_licence(serve):
    around = '<img src="/logo.png"><a href="/photo/2"><img src="/t/b.jpg"></a>'
    routes = {"/": page("Gallery", body=figure("/photo/1", "Dusk (CC BY)", "/t/a.jpg")), "/77.jpg": picture(1)}
    big = serve(routes | {"/photo/1": page("Photo", body=f'{around}<img src="/77.jpg">')}).crawl()["/77.jpg"]
    assert (big.fetch.caption, big.license) == ("Dusk (CC BY)", None)


@pytest.mark.parametrize(
    ("thumbnail", "original", "other"),
    [
        ("/thumb/a/North_light.svg/220px-North_light.svg.png", "/a/North_light.svg", "/archive/1!North_light.svg"),
        ("/gull-2-300x200.jpg", "/gull-2-scaled.jpg", "/gull-3.jpg"),
        ("/tn_gull.JPG", "/gull.jpg", "/gulls.jpg"),
        ("/12/thumb.jpg", "/12/large.jpg", "/13/large.jpg"),
        ("/image.php?id=3&size=s", "/image.php?id=3", "/image.php?id=4"),
    ],
)
def test_the_sizes_of_a_picture_share_a_name(thumbnail, original, other):
    assert picture_name(thumbnail) == picture_name(original) != picture_name(other)


def test_furniture_is_marked_by_markup_or_by_size_unless_a_page_captions_it(serve):
    body = '<a href="/"><img src="/top.jpg"></a><img src="/rule.jpg"><img src="/gull.jpg"><img src="/logo.jpg">'
    routes = {"/": page("Home", "/press", body=body), "/press": page("Press", body=figure("/", "Ours", "/logo.jpg"))}
    routes |= {f"/{name}.jpg": picture(name) for name in ("top", "gull", "logo")} | {"/rule.jpg": picture(0, (300, 2))}
    assert {path for path, record in serve(routes).crawl().items() if record.decoration} == {"/top.jpg", "/rule.jpg"}


def subtitles(path, words):
    path.write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{words}\n")


def extracted(path, out, **settings):
    records = mediacrawl.extract(path, out, mediacrawl.Settings(**settings))
    return [(record.source.rpartition("/")[2], record.text) for record in records]


def test_subtitles_beside_a_recording_stay_joined_to_it(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "Talk.wav").write_bytes(sound())
    subtitles(folder / "talk.fr.srt", "Bonjour")
    subtitles(folder / "talk.part2.srt", "Other")
    out = tmp_path / "out"

    def talk():
        extracted(folder, out)
        return next(record for record in mediacrawl.read(out) if record.kind == "audio")

    assert [found for found in extracted(folder, out) if found[0] == "Talk.wav"] == [("Talk.wav", "Bonjour")]
    subtitles(folder / "Talk.SRT", "Hello")
    assert (talk().text, talk().borrowed) == ("Hello", {"text": str(folder / "Talk.SRT")})
    subtitles(folder / "Talk.SRT", "Hello again")
    assert talk().text == "Hello again"
    assert changes_in(out)[str(folder / "Talk.wav")] == "changed"
    (folder / "Talk.SRT").unlink()
    assert talk().text == "Bonjour"
    (folder / "talk.fr.srt").unlink()
    assert (talk().text, talk().transcript, talk().borrowed) == (None, None, {})


@pytest.mark.parametrize(("name", "settings"), [("a.wav", {}), ("", {"kinds": ["audio"]}), ("", {"include": ["wav$"]})])
def test_subtitles_that_were_not_asked_for_are_joined_and_get_no_record(tmp_path, name, settings):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.wav").write_bytes(sound())
    subtitles(folder / "a.wav.srt", "Hello")
    assert extracted(folder / name, tmp_path / "out", **settings) == [("a.wav", "Hello")]
    assert extracted(folder / name, tmp_path / "out", **settings) == []
    assert extracted(folder, tmp_path / "out") == [("a.wav.srt", "Hello")]


def test_damaged_subtitles_say_so_even_if_they_were_not_asked_for(tmp_path):
    (tmp_path / "a.wav").write_bytes(sound())
    (tmp_path / "a.srt").touch()
    assert [record.status for record in mediacrawl.extract(tmp_path / "a.wav")] == ["error", "ok"]
