import asyncio
import io
import re
from base64 import b64encode

import av
import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from mediacrawl import Settings
from mediacrawl.loaders.client import Client
from mediacrawl.stages.speech import Speech
from mediacrawl.streams import fetch_stream, fetching, joining, read_stream
from mediacrawl.streams.renditions import by_preference
from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.video.playlist.hls import parse
from mediacrawl_extractors.source import ReadOptions, Source
from tests.crawler.loaders.test_faults import with_client
from tests.crawler.sites import HANG_UP, Answer, moved, page, sequence, text

COLOURS = [(220, 0, 0), (0, 0, 220), (255, 255, 255)]
FRAGMENTED = {"movflags": "frag_keyframe+empty_moov+default_base_moof+skip_trailer"}


def film(colours, format="mpegts", start=0, width=64, codec="libx264", **options):
    """Two seconds of each colour."""
    content = io.BytesIO()
    with av.open(content, "w", format, options=options) as container:
        stream = container.add_stream(codec, rate=10, width=width, height=48, options={"bf": "0", "g": "20"})
        for tenth in range(20 * len(colours)):
            frame = av.VideoFrame.from_ndarray(np.full((48, width, 3), colours[tenth // 20], np.uint8), format="rgb24")
            frame.pts = 10 * start + tenth
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return content.getvalue()


def fragments(colours, **options):
    """The header, and then a fragment for each colour."""
    return re.split(rb"(?s)(?=....moof)", film(colours, "mp4", **FRAGMENTED, **options))


def sound(format, rate=16000, start=0, loudness=1):
    """Two seconds of a tone."""
    content = io.BytesIO()
    with av.open(content, "w", format) as container:
        stream = container.add_stream("aac", rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(loudness * np.sin(np.arange(2 * rate, dtype="f4")[None] / 5), "fltp", "mono")
        frame.sample_rate, frame.pts = rate, round(start * rate)
        container.mux(stream.encode(frame) + stream.encode())
    return content.getvalue()


def played(file):
    """Seconds from the first picture to the first sound that can be heard, and the count of pictures."""
    with av.open(file) as container:
        frames = list(container.decode())
    pictures = [frame.time for frame in frames if isinstance(frame, av.VideoFrame)]
    heard = next(each.time for each in frames if isinstance(each, av.AudioFrame) and each.to_ndarray().max() > 0.2)
    return heard - pictures[0], len(pictures)


def listing(*lines, end="#EXT-X-ENDLIST"):
    entries = [line if line.startswith("#") else f"#EXTINF:2,\n{line}" for line in lines]
    return text("\n".join(["#EXTM3U", "#EXT-X-TARGETDURATION:2", *entries, end]))


def master(*lines):
    return text("\n".join(["#EXTM3U", *lines]))


def variant(uri, height=720, more=""):
    return f"#EXT-X-STREAM-INF:BANDWIDTH={height}000,RESOLUTION={height * 2}x{height}{more}\n{uri}"


PARTS = [film([colour], start=2 * n) for n, colour in enumerate(COLOURS)]
SEGMENTS = {f"/{n}.ts": Answer(part) for n, part in enumerate(PARTS)}
WHOLE = listing("0.ts", "1.ts", "2.ts")


class InProcess:
    async def extract(self, source, options):
        return extract(source, options)


@pytest.fixture
def read(serve, monkeypatch):
    """Reads a stream whose first playlist is at the site's root, and keeps the site as `read.site`."""
    monkeypatch.setattr(fetching, "PAUSES", (0, 0, 0))

    async def fetch(url, playlist, options):
        client, source = Client(Settings(delay=0), [url]), Source(url, playlist.body, url=url)
        try:
            return await read_stream(client, InProcess(), options, source, extract(source)[0])
        finally:
            await client.close()

    def read(playlist, routes=None, **options):
        read.site = serve(SEGMENTS | (routes or {}))
        return asyncio.run(fetch(read.site.url + "/film.m3u8", playlist, ReadOptions(**options)))

    return read


def assert_whole(record):
    assert (record.status, record.error, record.kind) == ("ok", None, "video")
    assert [(shot.start, shot.end) for shot in record.video.shots] == [(0, 2), (2, 4), (4, 6)]
    assert [keyframe.shot for keyframe in record.video.keyframes] == [0, 1, 2]
    assert record.video.duration == 6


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


def test_a_clock_that_starts_again(read):
    routes = {f"/{n}.ts": Answer(film([colour])) for n, colour in enumerate(COLOURS)}
    assert_whole(read(listing("0.ts", "#EXT-X-DISCONTINUITY", "1.ts", "#EXT-X-DISCONTINUITY", "2.ts"), routes))


def test_fragments_whose_clock_starts_again(read):
    pieces = [*fragments(COLOURS[:2]), *fragments(COLOURS[2:])]
    lines = ('#EXT-X-MAP:URI="0"', "1", "2", "#EXT-X-DISCONTINUITY", '#EXT-X-MAP:URI="3"', "4")
    assert_whole(read(listing(*lines), {f"/{n}": Answer(piece) for n, piece in enumerate(pieces)}))


def test_an_insert_of_another_size_is_kept(read):
    pieces = [*fragments(COLOURS[:1], width=96), *fragments(COLOURS[1:])]
    lines = ('#EXT-X-MAP:URI="0"', "1", "#EXT-X-DISCONTINUITY", '#EXT-X-MAP:URI="2"', "3", "4")
    assert_whole(record := read(listing(*lines), {f"/{n}": Answer(piece) for n, piece in enumerate(pieces)}))
    assert record.video.width == 64


@pytest.mark.parametrize("tag", ["#EXT-X-DISCONTINUITY", "#"])
@pytest.mark.parametrize("place", [0, 1])
def test_an_advert_with_other_pids_costs_nothing(read, tag, place):
    advert = film([COLOURS[place]], start=500, width=96, mpegts_start_pid="700", mpegts_pmt_start_pid="900")
    assert_whole(read(listing("0.ts", tag, "1.ts", tag, "2.ts"), {f"/{place}.ts": Answer(advert)}))


def test_an_insert_in_another_codec_is_named(read):
    insert = Answer(film(COLOURS[:1], codec="mpeg2video"))
    record = read(listing("ad", "#EXT-X-DISCONTINUITY", "0.ts", "1.ts", "2.ts"), {"/ad": insert})
    assert (record.status, record.video.duration) == ("partial", 6)
    assert "another codec (mpeg2video)" in record.error.message


def test_a_damaged_insert_does_not_cost_the_programme(read):
    header, insert = fragments(COLOURS[:1], width=96)
    pieces = [header, re.sub(rb"(?s)mdat....", b"mdat\x7fbad", insert), *fragments(COLOURS)]
    lines = ('#EXT-X-MAP:URI="0"', "1", "#EXT-X-DISCONTINUITY", '#EXT-X-MAP:URI="2"', "3", "4", "5")
    record = read(listing(*lines), {f"/{n}": Answer(piece) for n, piece in enumerate(pieces)})
    assert (record.status, record.error.code) == ("partial", "corrupt")
    assert [shot.end - shot.start for shot in record.video.shots[-2:]] == pytest.approx([2, 2])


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


@pytest.mark.parametrize("segment", [sound("mpegts"), b"ID3\4\0\0\0\0\0\x0a" + bytes(10) + sound("adts")], ids=len)
def test_sound_alone_is_audio(read, segment):
    record = read(listing("a", "#EXT-X-DISCONTINUITY", "a", "#EXT-X-DISCONTINUITY", "a"), {"/a": Answer(segment)})
    assert (record.error, record.kind, record.audio.codec) == (None, "audio", "aac")
    assert record.audio.duration == pytest.approx(6, abs=0.5)


def test_separate_sound_and_subtitles(read):
    offered = master(
        '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",URI="dubbed"',
        '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",DEFAULT=YES,URI="sound"',
        '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",URI="words"',
        variant("pictures", more=',AUDIO="a",SUBTITLES="s"'),
    )
    across = "WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:0,LOCAL:00:00:00.000\n\n00:01.000 --> 00:03.000\nHigh tide"
    routes = {"/pictures": WHOLE, "/sound": listing("a"), "/a": Answer(sound("mpegts")), "/words": listing("v", "w")}
    routes |= {"/v": text(across), "/w": text(across + "\n\n00:04.000 --> 00:05.000\nLow tide")}
    assert_whole(record := read(offered, routes))
    assert (record.audio.sample_rate, record.text) == (16000, "High tide\n\nLow tide")
    assert [segment.time for segment in record.segments] == [1, 4]
    assert record.audio.sound_tracks == 2

    silent = read(offered, routes | {"/sound": Answer(status=404)})
    assert (silent.status, silent.text) == ("partial", record.text)
    assert "its sound could not be read" in silent.error.message


ALTERNATIVES = master(
    '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",URI="sound"',
    '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",URI="words"',
    variant("pictures", more=',AUDIO="a",SUBTITLES="s"'),
)
SPLICED = ("a", "b", "#EXT-X-DISCONTINUITY", "c")


def spliced(cues=("", "", ""), sounds=None, starts=(100, 102, 7)):
    """Routes for pictures, sound and subtitles whose clock starts anew after four seconds."""
    sounds = sounds or [sound("mpegts", start=start, loudness=n == 2) for n, start in enumerate(starts)]
    kinds = {"pictures": [film([colour], start=start) for colour, start in zip(COLOURS, starts, strict=True)]}
    kinds |= {"sound": sounds, "words": [cue.encode() if "<tt" in cue else f"WEBVTT\n{cue}".encode() for cue in cues]}
    routes = {f"/{kind}": listing(*(line if "#" in line else kind + line for line in SPLICED)) for kind in kinds}
    return routes | {f"/{kind}{n}": Answer(body) for kind in kinds for n, body in zip("abc", kinds[kind], strict=True)}


@pytest.mark.parametrize(
    "sounds",
    [
        None,
        [sound("adts", loudness=n == 2) for n in range(3)],
        [sound("mpegts", rate, start, start == 7) for rate, start in ((16000, 100), (16000, 102), (44100, 7))],
    ],
    ids=["on the same clock", "without a clock", "in two encodings"],
)
def test_the_kept_original_is_one_file_with_its_sound_in_step(read, tmp_path, sounds):
    records = [read(ALTERNATIVES, spliced(sounds=sounds), keep_files=True, folder=str(tmp_path)) for _ in range(2)]
    [original] = [asset for asset in records[0].assets if asset.role == "original"]
    assert (records[0].error, original.mime, records[0].sha256) == (None, "video/mp4", records[1].sha256)
    assert played(tmp_path / original.path) == (pytest.approx(4, abs=0.2), 60)


def test_sound_that_starts_late_stays_late(read, tmp_path):
    routes = spliced() | {"/sound": listing("late"), "/late": Answer(sound("mpegts", start=102))}
    record = read(ALTERNATIVES, routes, keep_files=True, folder=str(tmp_path))
    assert played(tmp_path / record.assets[0].path) == (pytest.approx(2, abs=0.2), 60)


def test_shots_and_subtitles_agree_when_the_sound_starts_first(read):
    routes = spliced((mapped(100, "00:00.000", "00:02"), "", ""))
    routes |= {"/sound": listing("early"), "/early": Answer(sound("mpegts", start=98))}
    record = read(ALTERNATIVES, routes)
    assert [record.segments[0].time, record.video.shots[-2].start] == pytest.approx([4, 4], abs=0.1)


def mapped(clock, local, start):
    return f"X-TIMESTAMP-MAP=MPEGTS:{clock * 90_000},LOCAL:{local}\n\n{start}.000 --> {start}.900\nAt {start}"


def plain(start):
    return f"\n00:0{start}.000 --> 00:0{start}.900\nAt {start}"


def ttml(timing):
    paragraph = f"<p {timing}>At<br/><span>{timing[7]}</span></p>"
    return f'<tt xmlns="http://www.w3.org/ns/ttml"><body><div>{paragraph}</div></body></tt>'


@pytest.mark.parametrize(
    "cues",
    [
        (mapped(100, "00:00:00.000", "00:01"), "", mapped(7, "00:00:00.000", "00:00:01")),
        (mapped(101, "01:00:00.000", "01:00:00"), "", mapped(0, "00:00.000", "00:08")),
        (plain(1), "", plain(5)),
        (plain(1), "", plain(1)),
        (ttml('begin="1s" dur="900ms"'), "", ttml('begin="00:00:05:00" end="00:00:05.9"')),
    ],
    ids=["mapped", "mapped from afar", "from the start", "from the splice", "TTML"],
)
def test_subtitles_follow_the_pictures_clock(read, cues):
    record = read(ALTERNATIVES, spliced(cues))
    assert record.error is None
    assert [(each.time, each.end_time) for each in record.segments] == [(1, 1.9), (5, 5.9)]


def test_sound_can_be_fetched_without_the_pictures(serve):
    site = serve(spliced() | {"/": ALTERNATIVES})

    async def use(client):
        async with fetch_stream(client, InProcess(), ReadOptions(), site.url + "/", only_sound=True) as stream:
            return extract(stream.source)[0]

    record = with_client(use, site.url)
    assert (record.mime, record.audio.duration) == ("audio/mp4", pytest.approx(6, abs=0.3))
    assert not [path for path in site.paths if path.startswith(("/pictures", "/words"))]


def packaged(folder, colours, width=64, **options):
    """Routes for FFmpeg's own DASH packaging of a film whose sound is heard from the second colour on."""
    folder.mkdir()
    with av.open(str(folder / "film.mpd"), "w", "dash", options={"seg_duration": "2"} | options) as container:
        pictures = container.add_stream("libx264", rate=10, width=width, height=48, options={"g": "20"})
        tone = container.add_stream("aac", rate=16000, layout="mono")
        for tenth in range(20 * len(colours)):
            frame = av.VideoFrame.from_ndarray(np.full((48, width, 3), colours[tenth // 20], np.uint8), format="rgb24")
            samples = av.AudioFrame.from_ndarray(
                np.sin(np.arange(1600, dtype="f4")[None]) * (tenth >= 20), "fltp", "mono"
            )
            frame.pts, samples.sample_rate, samples.pts = tenth, 16000, 1600 * tenth
            container.mux(pictures.encode(frame) + tone.encode(samples))
        container.mux(pictures.encode() + tone.encode())
    return {f"/{folder.name}/{path.name}": Answer(path.read_bytes()) for path in folder.iterdir()}


@pytest.mark.parametrize("options", [{}, {"use_timeline": "0"}, {"use_template": "0"}, {"single_file": "1"}], ids=str)
def test_dash_is_read_as_hls_is(serve, tmp_path, options):
    routes = packaged(tmp_path / "dash", COLOURS, **options)
    site = serve(routes | {"/": page("Home", body='<video src="dash/film.mpd"></video>')})
    records = site.crawl(keep_files=True, kinds="video", workers=1)
    assert set(records) == {"/dash/film.mpd"}
    assert_whole(record := records["/dash/film.mpd"])
    assert (record.stream, record.filename, record.audio.codec) == ("dash", "film.mp4", "aac")
    [original] = [asset for asset in record.assets if asset.role == "original"]
    assert played(site.output / original.path) == (pytest.approx(2, abs=0.15), 60)


def test_dash_periods_follow_one_another(read, tmp_path):
    routes = packaged(tmp_path / "ad", COLOURS[:1], width=96) | packaged(tmp_path / "main", COLOURS[1:])
    words = (
        '<AdaptationSet mimeType="text/vtt"><Representation><BaseURL>../w</BaseURL></Representation></AdaptationSet>'
    )

    def period(name, seconds, more=""):
        sets = re.search(r"(?s)<AdaptationSet.*</AdaptationSet>", routes[f"/{name}/film.mpd"].body.decode())[0]
        return f'<Period duration="PT{seconds}S"><BaseURL>{name}/</BaseURL>{sets}{more}</Period>'

    manifest = text(f"<MPD>{period('ad', 2)}{period('main', 4, words)}</MPD>")
    record = read(manifest, routes | {"/w": text("WEBVTT\n" + plain(3))})
    assert (record.error, record.video.width, [each.time for each in record.segments]) == (None, 64, [5])
    assert [shot.start for shot in record.video.shots] == [0, 2, 4]


def adaptation(mime, address, rule=""):
    own = f"<Representation><BaseURL>{address}</BaseURL>{rule}</Representation>"
    return f'<AdaptationSet mimeType="{mime}">{own}</AdaptationSet>'


STEPS = '<Initialization sourceURL="0"/><SegmentTimeline><S t="0" d="2" r="2"/></SegmentTimeline>'


@pytest.mark.parametrize(
    "rule",
    [
        '<SegmentBase presentationTimeOffset="{}"/>',
        f'<SegmentTemplate media="$Number$" presentationTimeOffset="{{}}">{STEPS}</SegmentTemplate>',
    ],
    ids=["one file", "segments"],
)
def test_each_dash_period_plays_only_its_part_of_a_track(read, rule):
    def period(offset):
        words = adaptation("text/vtt", "w", f'<SegmentBase presentationTimeOffset="{offset}"/>')
        return f'<Period duration="PT2S">{adaptation("video/mp4", "all", rule.format(offset))}{words}</Period>'

    pieces = fragments(COLOURS)
    routes = {f"/{n}": Answer(piece) for n, piece in enumerate(pieces)} | {"/all": Answer(b"".join(pieces))}
    routes["/w"] = text("\n".join(["WEBVTT", plain(1), plain(3), plain(5)]))
    assert_whole(record := read(text(f"<MPD>{period(4)}{period(0)}{period(2)}</MPD>"), routes))
    assert (record.text, [each.time for each in record.segments]) == ("At 5\n\nAt 1\n\nAt 3", [1, 3, 5])
    alone = read(text(f"<MPD>{period(2)}</MPD>"), routes)
    assert (alone.error, alone.video.duration, alone.text) == (None, 2, "At 3")


def test_a_short_period_keeps_its_subtitles(read):
    short = f'<Period duration="PT2S">{adaptation("video/mp2t", "0.ts")}{adaptation("text/vtt", "w")}</Period>'
    manifest = text(f'<MPD>{short}<Period duration="PT4S">{adaptation("video/mp2t", "rest")}</Period></MPD>')
    assert_whole(record := read(manifest, {"/w": text("WEBVTT\n" + plain(1)), "/rest": Answer(b"".join(PARTS[1:]))}))
    assert record.text == "At 1"


def test_a_second_base_url_stands_in_and_a_range_may_be_open(read):
    header, *rest = fragments(COLOURS)
    rule = f'<Initialization range="0-{len(header) - 1}"/><SegmentURL mediaRange="{len(header)}-"/>'
    pictures = adaptation("video/mp4", "all", f"<SegmentList>{rule}</SegmentList>")
    bases = "<BaseURL>down/</BaseURL><BaseURL>up/</BaseURL>"

    def answer(request):
        first, last = request.headers["Range"].removeprefix("bytes=").split("-")
        return Answer(b"".join([header, *rest])[int(first) : int(last) + 1 if last else None], 206)

    assert_whole(read(text(f'<MPD>{bases}<Period duration="PT6S">{pictures}</Period></MPD>'), {"/up/all": answer}))
    assert len(read.site.asked("/down/all")) == 1


def box(name, *parts):
    content = b"".join(part.to_bytes(4) if isinstance(part, int) else part for part in parts)
    return (8 + len(content)).to_bytes(4) + name + content


def text_track(codec, handler, samples):
    """An MP4 header, and a fragment whose samples last a second each."""
    entry = box(codec, 0, 1, box(b"vttC", b"WEBVTT") if codec == b"wvtt" else b"http://www.w3.org/ns/ttml\0\0\0")
    tables = box(
        b"stbl", box(b"stsd", 0, 1, entry), *(box(name, 0, 0, 0) for name in (b"stts", b"stsc", b"stsz", b"stco"))
    )
    media = box(
        b"mdia", box(b"mdhd", 0, 0, 0, 1000, 0, 0), box(b"hdlr", 0, 0, handler, bytes(13)), box(b"minf", tables)
    )
    track = box(b"trak", box(b"tkhd", 3, 0, 0, 1, bytes(68)), media)
    header = box(
        b"moov", box(b"mvhd", 0, 0, 0, 1000, bytes(84)), track, box(b"mvex", box(b"trex", 0, 1, 1, 1000, 0, 0))
    )

    def index(offset):
        run = box(b"trun", 0x201, len(samples), offset, *map(len, samples))
        return box(b"moof", box(b"mfhd", 0, 1), box(b"traf", box(b"tfhd", 0x20000, 1), box(b"tfdt", 0, 0), run))

    return box(b"ftyp", b"iso6", 0) + header, index(len(index(0)) + 8) + box(b"mdat", *samples)


@pytest.mark.parametrize(
    "track",
    [
        text_track(b"wvtt", b"text", [box(b"vtte"), box(b"vttc", box(b"payl", b"<i>At</i>\n1"))]),
        text_track(b"stpp", b"subt", [ttml('begin="1s" end="2s"').encode()]),
    ],
    ids=["WebVTT", "TTML"],
)
def test_subtitles_in_mp4_fragments(read, track):
    routes = {"/words": listing('#EXT-X-MAP:URI="head"', "cues"), "/head": Answer(track[0]), "/cues": Answer(track[1])}
    record = read(ALTERNATIVES, spliced(starts=(0, 2, 4)) | routes)
    assert (record.error, record.text) == (None, "At\n1")
    assert [(each.time, each.end_time) for each in record.segments] == [(1, 2)]


@pytest.mark.parametrize(("languages", "count", "status"), [("en fr de", 3, "partial"), ("en en", None, "ok")])
def test_sound_in_other_languages_is_counted_and_known_to_be_unheard(read, languages, count, status):
    tracks = (f'#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",LANGUAGE="{each}",URI="sound"' for each in languages.split())
    routes = {"/pictures": WHOLE, "/sound": listing("a"), "/a": Answer(sound("mpegts"))}
    record = read(master(*tracks, variant("pictures", more=',AUDIO="a"')), routes)
    assert (record.status, record.audio.sound_tracks) == ("ok", count)
    Speech("tiny", made_with="", resume_at=None, track_count=1).apply(record)
    assert record.status == status
