import io
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats.video import retrieval
from mediacrawl_extractors.formats.video.contact_sheet import clock
from mediacrawl_extractors.formats.video.pictures import Display
from mediacrawl_extractors.formats.video.shots.picks import Pick
from mediacrawl_extractors.source import Source

OPEN_GROUPS = {"x264-params": "open-gop=1:keyint=12:scenecut=0:b-adapt=0"}
ONE_REFERENCE = {"x264-params": "ref=1:scenecut=0:b-adapt=0"}


def panning(container_format, codec="libx264", options=OPEN_GROUPS, seed=0):
    """Forty frames, no two alike."""
    scenery = np.random.default_rng(seed).integers(0, 255, (48, 104, 3), np.uint8)
    content = io.BytesIO()
    with av.open(content, "w", container_format) as container:
        stream = container.add_stream(codec, rate=25, width=64, height=48, options=dict(options))
        for left in range(40):
            frame = av.VideoFrame.from_ndarray(scenery[:, left : left + 64].copy(), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return content.getvalue()


def played(data):
    with av.open(io.BytesIO(data)) as container:
        frames = list(container.decode(video=0))
    return [(Pick(n / 25, frame.pts, n, 1), frame.to_ndarray().tobytes()) for n, frame in enumerate(frames)]


def retrieved(data, picks):
    found = retrieval.retrieve(Source("film", data=data), picks, lambda: None)
    return {pick: frame.to_ndarray().tobytes() for pick, frame in found}


@pytest.mark.parametrize(
    "make",
    [
        lambda: panning("mp4"),
        lambda: panning("mp4", options=ONE_REFERENCE),
        lambda: panning("mpegts", options=ONE_REFERENCE) + panning("mpegts", seed=1),
        lambda: panning("flv"),
        lambda: panning("avi", "mpeg4", {"bf": "2"}),
        lambda: panning("webm", "libvpx-vp9", {"g": "12", "deadline": "realtime"}),
        lambda: panning("matroska", "libx265", {"x265-params": "keyint=12:log-level=none"}),
        lambda: panning("mpegts") + panning("mpegts", seed=1),
    ],
    ids=["mp4", "one reference", "one reference and then more", "flv", "avi", "vp9", "hevc", "repeating timestamps"],
)
def test_any_frames_come_back_exactly(make):
    data = make()
    frames = played(data)

    @settings(max_examples=12)
    @given(st.sets(st.integers(0, len(frames) - 1), min_size=1))
    def check(numbers):
        expected = dict(frames[number] for number in sorted(numbers))
        assert retrieved(data, list(expected)) == expected

    check()


def test_close_picks_share_their_decoding(monkeypatch):
    data, fed, decoded = panning("mp4"), [], retrieval.decoded
    monkeypatch.setattr(retrieval, "decoded", lambda stream, packet: fed.append(packet) or decoded(stream, packet))
    assert len(retrieved(data, [pick for pick, _ in played(data)[25:29]])) == 4
    numbers = [packet.pts for packet in fed if packet is not None]
    assert len(numbers) == len(set(numbers)) < 12


@pytest.mark.parametrize(
    ("width", "pixel_format", "colorspace", "color_range", "yuv"),
    [
        (64, "yuv444p", 2, 0, (97, 106, 194)),
        (1280, "yuv444p", 2, 0, (86, 113, 194)),
        (64, "yuv444p", 1, 1, (86, 113, 194)),
        (64, "yuv444p", 1, 2, (82, 111, 203)),
        (64, "yuv444p10le", 1, 1, (345, 451, 776)),
        (64, "yuv444p", 3, 0, (97, 106, 194)),
        (64, "yuv444p", 8, 1, (91, 95, 194)),
        (64, "yuv444p", 8, 2, (88, 90, 203)),
        (64, "yuv444p", 10, 1, (93, 110, 194)),
    ],
)
def test_colours(width, pixel_format, colorspace, color_range, yuv):
    frame = av.VideoFrame(width, 16, pixel_format)
    depth = np.uint16 if "10" in pixel_format else np.uint8
    for plane, level in zip(frame.planes, yuv, strict=True):
        np.frombuffer(plane, depth)[:] = level
    frame.colorspace, frame.color_range = colorspace, color_range
    assert Display(Fraction(1), frame).picture(frame).getpixel((8, 8)) == pytest.approx((200, 50, 50), abs=4)


def test_grey_stays_grey_in_ictcp():
    frame = av.VideoFrame.from_ndarray(np.full((3, 16, 16), 128, np.uint8), "yuv444p")
    frame.colorspace = 14
    assert Display(Fraction(1), frame).picture(frame).getpixel((8, 8)) == pytest.approx((130, 130, 130), abs=2)


def test_an_interlaced_frame_loses_its_comb():
    fields = np.zeros((64, 64, 3), np.uint8)
    fields[0::2, :24] = fields[1::2, :40] = 255
    content = io.BytesIO()
    with av.open(content, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate=25, width=64, height=64, options={"flags": "+ildct", "qp": "4"})
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(fields, "rgb24")), *stream.encode()])
    with av.open(io.BytesIO(content.getvalue())) as container:
        frame = next(container.decode())
    shown = np.array(Display(Fraction(1), frame).picture(frame), int)
    assert np.abs(shown - fields[:1]).max() < 20


def test_clock():
    assert [clock(time) for time in (0, 7.48, 59.97, 3723)] == ["0:00.0", "0:07.5", "1:00.0", "1:02:03.0"]
