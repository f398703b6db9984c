"""Small films, sounds and playlists, of which the tests make streams."""

import io
import re

import av
import numpy as np

from mediacrawl_extractors.dispatch import extract
from tests.crawler.sites import Answer, text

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


def assert_whole(record):
    assert (record.status, record.error, record.kind) == ("ok", None, "video")
    assert [(shot.start, shot.end) for shot in record.video.shots] == [(0, 2), (2, 4), (4, 6)]
    assert [keyframe.shot for keyframe in record.video.keyframes] == [0, 1, 2]
    assert record.video.duration == 6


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


def plain(start):
    return f"\n00:0{start}.000 --> 00:0{start}.900\nAt {start}"
