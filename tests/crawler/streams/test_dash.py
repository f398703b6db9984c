"""DASH manifests and their periods."""

import re

import av
import numpy as np
import pytest

from tests.crawler.sites import Answer, page, text
from tests.crawler.streams.playlists import COLOURS, PARTS, assert_whole, fragments, plain, played


def packaged(folder, colours, width=64, **options):
    """Routes for FFmpeg's own DASH packaging of a film whose sound is heard from the second colour on."""
    folder.mkdir()
    with av.open(str(folder / "film.mpd"), "w", "dash", options={"seg_duration": "2"} | options) as container:
        pictures = container.add_stream("libx264", rate=10, width=width, height=48, options={"g": "20"})
        tone = container.add_stream("aac", rate=16000, layout="mono")
        tone.metadata["language"] = "deu"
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
    assert (record.stream, record.filename, record.audio.codec, record.language) == ("dash", "film.mp4", "aac", "de")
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
