import io
import socket
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import open_container
from mediacrawl_extractors.source import Options, Source

RED, BLUE, WHITE, BLACK = (220, 0, 0), (0, 0, 220), (255, 255, 255), (0, 0, 0)
TENTH = Fraction(1, 10)


def film(folder, colours, tenths=None, rotation=0, pixel_aspect=1):
    """An MP4 with a frame for each colour, by default ten a second. The top left corner is always green."""
    path = folder / "film.mp4"
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        container.metadata.update(title="Harbour", artist="Ana", date="2021-05-04")
        stream = container.add_stream("libx264", rate=10, width=64, height=48, options={"bf": "0"})
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        stream.set_display_rotation(rotation)
        for tenth, colour in zip(tenths or range(len(colours)), colours, strict=True):
            pixels = np.full((48, 64, 3), colour, np.uint8)
            pixels[:16, :16] = (0, 255, 0)
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = tenth, TENTH
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path.read_bytes()


def read(data, heartbeat=None, **options):
    return extract(Source("film", data=data, filename="film.mp4"), Options(**options), heartbeat)[0]


def test_facts_shots_and_keyframes(tmp_path):
    record = read(film(tmp_path, [RED] * 10 + [BLUE] * 15 + [WHITE] * 5), folder=str(tmp_path))
    video = record.video
    assert (record.status, record.title, record.authors, record.created) == ("ok", "Harbour", ["Ana"], "2021-05-04")
    assert (video.duration, video.width, video.height, video.fps) == (3, 64, 48, 10)
    assert [(shot.start, shot.end) for shot in video.shots] == [(0, 1), (1, 2.5), (2.5, 3)]
    assert [(keyframe.shot, keyframe.time) for keyframe in video.keyframes] == [(0, 0), (1, 1), (2, 2.5)]
    for keyframe, colour in zip(video.keyframes, (RED, BLUE, WHITE), strict=True):
        with Image.open(tmp_path / keyframe.path) as picture:
            assert picture.format == "JPEG"
            assert picture.getpixel((40, 30)) == pytest.approx(colour, abs=10)


def test_times_come_from_timestamps(tmp_path):
    video = read(film(tmp_path, [RED] * 3 + [BLUE] * 3, tenths=[0, 1, 2, 37, 38, 39])).video
    assert [shot.start for shot in video.shots] == [0, 3.7]


@pytest.mark.parametrize(("limit", "shots"), [(0, []), (1, [0]), (2, [0, 2]), (9, [0, 1, 2, 3])])
def test_the_limit_keeps_the_opening_and_the_strongest_cuts(tmp_path, limit, shots):
    colours = [colour for colour in ((130, 130, 130), BLACK, BLUE, RED) for _ in range(6)]
    video = read(film(tmp_path, colours), max_keyframes=limit).video
    assert len(video.shots) == 4
    assert [keyframe.shot for keyframe in video.keyframes] == shots


@pytest.mark.parametrize(
    ("shape", "size", "corner"),
    [
        ({"rotation": 90}, (48, 64), (4, 60)),
        ({"rotation": -90}, (48, 64), (44, 4)),
        ({"pixel_aspect": 2}, (128, 48), (24, 4)),
    ],
)
def test_keyframes_are_as_displayed(tmp_path, shape, size, corner):
    video = read(film(tmp_path, [RED] * 3, **shape), folder=str(tmp_path)).video
    [keyframe] = video.keyframes
    with Image.open(tmp_path / keyframe.path) as picture:
        assert (video.width, video.height) == picture.size == size
        assert picture.getpixel(corner) == pytest.approx((0, 255, 0), abs=30)


def test_a_truncated_video_keeps_what_could_be_read(tmp_path):
    record = read(film(tmp_path, [RED] * 10 + [BLUE] * 90)[:-600])
    assert (record.status, record.error.code) == ("partial", "truncated")
    assert [keyframe.time for keyframe in record.video.keyframes] == [0, 1]
    assert record.video.shots[-1].end < record.video.duration == 10


def test_a_video_that_lacks_only_its_last_bytes_is_partial(tmp_path):
    assert read(film(tmp_path, [RED] * 10)[:-3]).status == "partial"


def test_an_unreadable_video_is_corrupt():
    record = read(b"\0\0\0\x18ftypmp42" + bytes(200))
    assert (record.status, record.error.code) == ("error", "corrupt")


def test_decoding_renews_the_time_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("mediacrawl_extractors.formats.video.playback.HEARTBEAT_SECONDS", 0)
    beats = []
    read(film(tmp_path, [RED] * 10), lambda record, seconds: beats.append(seconds))
    assert len(beats) >= 10


def test_a_concat_list_cannot_open_another_file(tmp_path, monkeypatch):
    film(tmp_path, [RED] * 3)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Corrupt):
        open_container(io.BytesIO(b"ffconcat version 1.0\nfile film.mp4\n"))


def test_a_playlist_cannot_open_a_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        segment = f"http://127.0.0.1:{server.getsockname()[1]}/0.ts"
        playlist = tmp_path / "list.m3u8"
        playlist.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{segment}\n#EXT-X-ENDLIST\n")
        with playlist.open("rb") as content, pytest.raises(Corrupt):
            open_container(content)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
