"""Which parts of an HLS stream are fetched, and what a fault costs."""

import re
from base64 import b64encode

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from mediacrawl.streams import fetch_stream, joining
from mediacrawl.streams.renditions import by_preference
from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.video.playlist.hls import parse
from mediacrawl_extractors.source import ReadOptions
from tests.crawler.loaders.test_faults import with_client
from tests.crawler.sites import HANG_UP, Answer, moved, page, sequence, text
from tests.crawler.streams.playlists import (
    ALTERNATIVES,
    COLOURS,
    PARTS,
    SEGMENTS,
    WHOLE,
    InProcess,
    assert_whole,
    fragments,
    listing,
    master,
    spliced,
    variant,
)


def test_a_cluster_joins_streams_too(serve, cluster):
    site = serve(spliced() | {"/": ALTERNATIVES})
    assert site.crawl(cluster=cluster.address)["/"].audio.codec == "aac"


def test_a_crawl_gives_one_record_for_a_stream(serve):
    site = serve(SEGMENTS | {"/": page("Home", body='<video src="a.m3u8"></video>'), "/a.m3u8": WHOLE})
    records = site.crawl(keep_files=True)
    assert set(records) == {"/", "/a.m3u8"}
    assert_whole(record := records["/a.m3u8"])
    assert record.fetch.referrer == site.url + "/"
    [original] = [asset for asset in record.assets if asset.role == "original"]
    assert (site.output / original.path).read_bytes() == b"".join(PARTS)


def test_renditions_are_ranked_around_720p():
    only_sound = '#EXT-X-STREAM-INF:BANDWIDTH=64000,CODECS="mp4a.40.2"\nsound'
    offered = master(only_sound, *(variant(height, height) for height in (2160, 360, 1080, 720)))
    ranked = by_preference(parse(offered.body.decode()).variants)
    assert [each.listing for each in ranked] == ["720", "360", "1080", "2160", "sound"]


def test_a_missing_rendition_gives_way_and_addresses_follow_redirects(read):
    offered = master(variant("gone"), variant("hollow", 480), variant("old/low", 360), variant("huge", 2160))
    assert_whole(record := read(offered, {"/hollow": listing("no.ts"), "/old/low": moved("/low"), "/low": WHOLE}))
    assert record.raw["hls"]["rendition"]["RESOLUTION"] == "720x360"
    assert "/huge" not in read.site.paths


def test_variables_are_defined_imported_and_taken_from_the_query(read):
    offered = master('#EXT-X-DEFINE:NAME="end",VALUE=".ts"', variant("low?n=2&kind={$end}"))
    low = listing('#EXT-X-DEFINE:IMPORT="end"', '#EXT-X-DEFINE:QUERYPARAM="n"', "0{$end}", "1.ts", "{$n}{$end}")
    assert_whole(read(offered, {"/low?n=2&kind=.ts": low}))


@pytest.mark.parametrize(("honoured", "requests"), [(True, 4), (False, 1)])
def test_byte_ranges(read, honoured, requests):
    header, *rest = pieces = fragments(COLOURS)
    whole = b"".join(pieces)

    def answer(request):
        first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
        stated = {"Content-Range": f"bytes {first}-{last}/{len(whole)}"}
        return Answer(whole[first : last + 1], 206, headers=stated) if honoured else Answer(whole)

    spans = [f"{len(rest[0])}@{len(header)}", len(rest[1]), len(rest[2])]
    lines = [line for span in spans for line in (f"#EXT-X-BYTERANGE:{span}", "all")]
    assert_whole(read(listing(f'#EXT-X-MAP:URI="all",BYTERANGE="{len(header)}@0"', *lines), {"/all": answer}))
    assert len(read.site.asked("/all")) == requests


def test_plain_keys(read):
    def encrypted(content, vector):
        padding = 16 - len(content) % 16
        cipher = Cipher(algorithms.AES(b"k" * 16), modes.CBC(vector.to_bytes(16)))
        return Answer(cipher.encryptor().update(content + bytes([padding]) * padding))

    key = '#EXT-X-KEY:METHOD=AES-128,URI="key"'
    playlist = listing(
        "#EXT-X-MEDIA-SEQUENCE:7", key, "0.ts", key + ",IV=0xFF", "1.ts", "#EXT-X-KEY:METHOD=NONE", "2.ts"
    )
    routes = {"/0.ts": encrypted(PARTS[0], 7), "/1.ts": encrypted(PARTS[1], 255)}
    assert_whole(record := read(playlist, routes | {"/key": Answer(b"k" * 16)}))
    assert (record.size, len(read.site.asked("/key"))) == (len(b"".join(PARTS)), 1)
    inline = playlist.body.replace(b'"key"', b'"data:text/plain;base64,%s"' % b64encode(b"k" * 16))
    assert_whole(read(Answer(inline), routes))
    assert "does not decrypt" in read(playlist, routes | {"/key": Answer(b"x" * 16)}).error.message


def test_passing_faults_leave_no_trace(read):
    cut_off = Answer([PARTS[1][:500]], headers={"Content-Length": len(PARTS[1])})
    assert_whole(record := read(WHOLE, {"/1.ts": sequence(Answer(status=503), cut_off, HANG_UP, SEGMENTS["/1.ts"])}))
    assert record.size == len(b"".join(PARTS))


@pytest.mark.parametrize(
    ("routes", "code", "requests"),
    [
        ({"/1.ts": Answer(status=404)}, "http", 1),
        ({"/1.ts": Answer(status=503)}, "http", 4),
        ({"/1.ts": page("Sign in")}, "corrupt", 1),
        ({"/robots.txt": text("User-agent: *\nDisallow: /1.ts")}, "robots", 0),
    ],
)
def test_a_lost_segment_makes_it_partial(read, routes, code, requests):
    record = read(WHOLE, routes)
    assert (record.status, record.error.code, len(record.video.shots)) == ("partial", code, 2)
    assert "lacks 1 of its 3 segments (segment 2" in record.error.message
    assert len(read.site.asked("/1.ts")) == requests


def test_segments_shorter_than_promised_make_it_partial(read):
    record = read(master("#EXT-X-VERSION:3", "#EXTINF:60,", "0.ts", "#EXT-X-ENDLIST"))
    assert (record.status, record.error.message) == ("partial", "only 2 s of its 60 s could be read")


def test_no_segments_is_an_error_that_is_found_early(read):
    record = read(listing(*["no.ts"] * 100))
    assert (record.status, record.error.code) == ("error", "http")
    assert "404" in record.error.message
    assert len(read.site.asked("/no.ts")) == joining.MAX_FAILURES_IN_A_ROW


def test_local_files_are_not_segments(read, tmp_path):
    (tmp_path / "a.ts").write_bytes(PARTS[0])
    record = read(listing((tmp_path / "a.ts").as_uri()))
    assert (record.status, record.video) == ("error", None)
    assert "no web address" in record.error.message


def test_the_size_limit_covers_the_whole(read):
    record = read(WHOLE, max_size=len(b"".join(PARTS)) - 1)
    assert (record.status, record.error.code) == ("error", "too_large")


def test_playlists_that_list_themselves(read):
    loop = master(*[variant("loop")] * 50)
    assert "nested" in read(loop, {"/loop": loop}).error.message
    assert len(read.site.asked("/loop")) <= 12


@pytest.mark.parametrize(
    ("playlist", "status", "code"),
    [
        (listing("0.ts", end=""), "unsupported", "live"),
        (listing('#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://a"', "0.ts"), "encrypted", "drm"),
    ],
)
def test_live_and_locked_streams_are_not_fetched(read, playlist, status, code):
    record = read(master(variant("a"), variant("a", 360)), {"/a": playlist})
    assert (record.status, record.error.code, read.site.paths) == (status, code, ["/robots.txt", "/a"])


def test_sound_can_be_fetched_without_the_pictures(serve):
    site = serve(spliced() | {"/": ALTERNATIVES})

    async def use(client):
        async with fetch_stream(client, InProcess(), ReadOptions(), site.url + "/", only_sound=True) as stream:
            return extract(stream.source)[0]

    record = with_client(use, site.url)
    assert (record.mime, record.audio.duration) == ("audio/mp4", pytest.approx(6, abs=0.3))
    assert not [path for path in site.paths if path.startswith(("/pictures", "/words"))]
