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
from mediacrawl_extractors.source import ReadOptions, Source
from tests.extractors.test_video_frames import panning

RED, BLUE, WHITE = (220, 0, 0), (0, 0, 220), (255, 255, 255)
TENTH = Fraction(1, 10)


def film(folder, colours, tenths=None, rotation=0, mirrored=False, pixel_aspect=1):
    """An MP4 with a frame for each colour, by default ten a second. The top left corner is always green."""
    path = folder / "film.mp4"
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        container.metadata.update(title="Harbour", artist="Ana", date="2021-05-04")
        stream = container.add_stream("libx264", rate=10, width=64, height=48, options={"bf": "0"})
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        stream.set_display_rotation(rotation, hflip=mirrored)
        for tenth, colour in zip(tenths or range(len(colours)), colours, strict=True):
            pixels = np.full((48, 64, 3), colour, np.uint8)
            pixels[:16, :16] = (0, 255, 0)
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = tenth, TENTH
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path.read_bytes()


def read(data, heartbeat=None, **options):
    return extract(Source("film", data=data, filename="film.mp4"), ReadOptions(**options), heartbeat)[0]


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


def test_the_contact_sheet_shows_every_keyframe(tmp_path):
    record = read(film(tmp_path, [RED] * 10 + [BLUE] * 10), folder=str(tmp_path))
    [asset] = record.assets
    assert (asset.role, asset.mime) == ("thumbnail", "image/jpeg")
    with Image.open(tmp_path / asset.path) as sheet:
        for across, colour in ((0.3, RED), (0.8, BLUE)):
            assert sheet.getpixel((int(sheet.width * across), sheet.height // 2)) == pytest.approx(colour, abs=10)


def subtitled(folder):
    """A Matroska film with a chapter, sound, English subtitles and, as the default, German ones."""
    tracks = {
        "eng": ("srt", b"1\n00:00:00,200 --> 00:00:00,900\n<i>Good</i> day\n"),
        "ger": (
            "ass",
            b"[Script Info]\nScriptType: v4.00+\n[Events]\n"
            b"Dialogue: 0,0:00:00.10,0:00:00.80,Default,,0,0,0,,{\\b1}Tag,{aside}\\NAna{\\p1}m 0 0 l 9 9\n",
        ),
    }
    content = io.BytesIO()
    with av.open(content, "w", "matroska") as container:
        inputs = [av.open(io.BytesIO(film(folder, [RED] * 10)))]
        inputs += [av.open(io.BytesIO(data), format=name) for name, data in tracks.values()]
        streams = [container.add_stream_from_template(each.streams[0]) for each in inputs]
        for language, stream in zip(tracks, streams[1:], strict=True):
            stream.metadata["language"] = language
        streams[2].disposition = av.stream.Disposition.default.value
        sound = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        container.set_chapters([{"id": 1, "start": 0, "end": 5, "time_base": TENTH, "metadata": {"title": "Dawn"}}])
        for each, stream in zip(inputs, streams, strict=True):
            for packet in filter(lambda packet: packet.size, each.demux()):
                packet.stream = stream
                container.mux(packet)
            each.close()
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux(sound.encode(silence))
    return content.getvalue()


def test_chapters_sound_and_subtitles(tmp_path):
    record = read(subtitled(tmp_path))
    assert (record.status, record.video.codec, record.text) == ("ok", "h264", "Tag,\nAna\n\nGood day")
    assert [(each.name, each.time, each.end_time) for each in record.segments] == [("ger", 0.1, 0.8), ("eng", 0.2, 0.9)]
    assert [(each.title, each.start, each.end) for each in record.video.chapters] == [("Dawn", 0, 0.5)]
    assert (record.audio.codec, record.audio.sample_rate, record.audio.duration) == ("pcm_s16le", 8000, 1)


def test_picture_subtitles_make_it_partial(tmp_path):
    record = read(subtitled(tmp_path).replace(b"S_TEXT/UTF8", b"S_HDMV/PGS\0"))
    assert (record.status, record.text) == ("partial", "Tag,\nAna")
    assert "pictures" in record.error.message


def test_an_unknown_codec_keeps_facts_and_subtitles(tmp_path):
    record = read(subtitled(tmp_path).replace(b"V_MPEG4/ISO/AVC", b"V_MPEG4/ISO/XYZ"))
    assert (record.status, record.error.code, record.video.duration) == ("partial", "unsupported", 1)
    assert "Good day" in record.text


def test_times_come_from_timestamps(tmp_path):
    video = read(film(tmp_path, [RED] * 3 + [BLUE] * 3, tenths=[0, 1, 2, 37, 38, 39])).video
    assert [shot.start for shot in video.shots] == [0, 3.7]


@pytest.mark.parametrize(("limit", "shots"), [(0, []), (1, [0]), (2, [0, 2]), (9, [0, 1, 2, 3])])
def test_the_limit_keeps_the_opening_and_the_strongest_cuts(tmp_path, limit, shots):
    colours = [colour for colour in ((130, 130, 130), (190, 190, 190), BLUE, (0, 60, 140)) for _ in range(10)]
    video = read(film(tmp_path, colours), max_keyframes=limit).video
    assert len(video.shots) == 4
    assert [keyframe.shot for keyframe in video.keyframes] == shots


@pytest.mark.parametrize(
    ("shape", "size", "corner"),
    [
        ({"rotation": 90}, (48, 64), (4, 60)),
        ({"rotation": -90}, (48, 64), (44, 4)),
        ({"rotation": 180}, (64, 48), (60, 44)),
        ({"mirrored": True}, (64, 48), (60, 4)),
        ({"rotation": 90, "mirrored": True}, (48, 64), (44, 60)),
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


def test_a_transport_stream_that_is_cut_short_is_partial():
    whole = panning("mpegts")
    assert [read(data).status for data in (whole, whole[:-1001])] == ["ok", "partial"]


def test_a_video_container_with_only_sound_is_audio():
    content = io.BytesIO()
    with av.open(content, "w", "flv") as container:
        sound = container.add_stream("pcm_s16le", rate=11025, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 11025), np.int16), layout="mono")
        silence.sample_rate, silence.pts = 11025, 0
        container.mux(sound.encode(silence))
    record = read(content.getvalue())
    assert (record.kind, record.mime, record.video, record.audio.sample_rate) == ("audio", "audio/x-flv", None, 11025)


def test_an_unreadable_video_is_corrupt():
    record = read(b"\0\0\0\x18ftypmp42" + bytes(200))
    assert (record.status, record.error.code) == ("error", "corrupt")


def test_decoding_renews_the_time_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("mediacrawl_extractors.formats.video.shots.playback.HEARTBEAT_SECONDS", 0)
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
