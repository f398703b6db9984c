import io
import re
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


def subtitled(folder, end=b"00:00:00,900", **options):
    """A Matroska film with a chapter, sound, English subtitles and, as the default, German ones."""
    tracks = {
        "eng": ("srt", b"1\n00:00:00,200 --> %s\n<i>Good</i> day\n" % end),
        "ger": (
            "ass",
            b"[Script Info]\nScriptType: v4.00+\n[Events]\n"
            b"Dialogue: 0,0:00:00.10,0:00:00.80,Default,,0,0,0,,{\\b1}Tag,{aside}\\NAna{\\p1}m 0 0 l 9 9\n",
        ),
    }
    content = io.BytesIO()
    with av.open(content, "w", "matroska", options) as container:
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
    assert record.transcript.origin == "captions"
    assert [(each.title, each.start, each.end) for each in record.video.chapters] == [("Dawn", 0, 0.5)]
    assert (record.audio.codec, record.audio.sample_rate, record.audio.duration) == ("pcm_s16le", 8000, 1)


@pytest.mark.parametrize("how", [{"end": b"13:00:00,000"}, {"output_ts_offset": "5280"}])
def test_neither_a_long_subtitle_nor_a_late_clock_makes_it_longer(tmp_path, how):
    record = read(subtitled(tmp_path, **how))
    assert (record.status, record.video.duration, record.audio.duration) == ("ok", 1, 1)


def test_two_frames_lost_at_a_cut_do_not_make_the_rate_variable(tmp_path):
    assert not read(film(tmp_path, [RED] * 30, [*range(28), 29, 31])).video.variable_fps


def test_fields_that_have_a_packet_each_are_not_frames():
    """No encoder at hand writes field pictures, so this is H.264 by hand: one grey macroblock, and its repeats."""

    def unit(kind, bits):
        bits += "1" + "0" * (-(len(bits) + 1) % 8)
        return b"\0\0\0\1" + kind + re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", int(bits, 2).to_bytes(len(bits) // 8))

    sequence = f"{77:08b}{40:016b}1001010110110110010100001{1:032b}{50:032b}10000"
    first = unit(b"g", sequence) + unit(b"h", "1100111000111000") + unit(b"e", f"100010001{0:08b}10100100100111")
    fields = [first, *(unit(b"A", f"1001101{at // 2:08b}1{at % 2}0001010") for at in range(1, 20))]
    with av.open(io.BytesIO(b"".join(fields))) as raw, av.open(content := io.BytesIO(), "w", "matroska") as container:
        stream = container.add_stream_from_template(raw.streams[0], rate=50)
        for at, packet in enumerate(map(av.Packet, fields)):
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 50), not at
            packet.pts, packet.dts, packet.duration = at, at, 1
            container.mux(packet)
    record = read(content.getvalue())
    assert (record.status, record.video.fps) == ("ok", 25)


def test_picture_subtitles_make_it_partial(tmp_path):
    record = read(subtitled(tmp_path).replace(b"S_TEXT/UTF8", b"S_HDMV/PGS\0"))
    assert (record.status, record.text) == ("partial", "Tag,\nAna")
    assert "pictures" in record.error.message


def test_an_unknown_codec_keeps_facts_and_subtitles(tmp_path):
    record = read(subtitled(tmp_path).replace(b"V_MPEG4/ISO/AVC", b"V_MPEG4/ISO/XYZ"))
    assert (record.status, record.error.code, record.video.duration) == ("partial", "unsupported", 1)
    assert "Good day" in record.text


@pytest.mark.parametrize("muxer", ["mp4", "matroska", "mpegts", "flv"])
def test_times_count_from_the_start_of_the_sound(tmp_path, muxer):
    content = io.BytesIO()
    with av.open(content, "w", muxer) as container:
        pictures = container.add_stream("libx264", rate=10, width=64, height=48)
        sound = container.add_stream("aac", rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 6 * 8000), np.int16), layout="mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux([*sound.encode(silence), *sound.encode()])
        for tenth, colour in enumerate([RED] * 10 + [BLUE] * 10, 20):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), colour, np.uint8), format="rgb24")
            frame.pts, frame.time_base = tenth, TENTH
            container.mux(pictures.encode(frame))
        container.mux(pictures.encode())
    record = read(content.getvalue(), folder=str(tmp_path))
    video = record.video
    assert (record.status, video.fps) == ("ok", 10)
    assert [video.duration, *(each.time for each in video.keyframes)] == pytest.approx([6, 2, 3], abs=0.25)
    with Image.open(tmp_path / video.keyframes[1].path) as picture:
        assert picture.getpixel((9, 9)) == pytest.approx(BLUE, abs=10)


def test_the_default_track_is_the_one_that_is_read():
    content = io.BytesIO()
    with av.open(content, "w", "matroska") as container:
        streams = [container.add_stream("libx264", rate=10, width=width, height=48) for width in (32, 64)]
        streams[1].disposition = av.stream.Disposition.default.value
        for stream in streams:
            container.mux([*stream.encode(av.VideoFrame(stream.width, 48)), *stream.encode()])
    assert read(content.getvalue()).video.width == 64


def captioned(triples):
    """A broadcast whose pictures, stored out of order, carry one triple of closed captions each."""
    content = io.BytesIO()
    with av.open(content, "w", "mpegts") as container:
        stream = container.add_stream("libx264", rate=25, width=64, height=48, options={"x264-params": "b-adapt=0"})
        frames = [av.VideoFrame.from_ndarray(np.full((48, 64, 3), RED, np.uint8), format="rgb24") for _ in triples]
        for packet in [packet for frame in (*frames, None) for packet in stream.encode(frame)]:
            message = b"\xb5\0\x31GA94\x03\x41\xff" + triples[packet.pts] + b"\xff"
            start = re.search(b"\0\0\1[\x01\x21\x41\x61\x65]", data := bytes(packet)).start()
            marked = av.Packet(data[:start] + b"\0\0\1\6\4%c%b\x80" % (len(message), message) + data[start:])
            marked.stream, marked.time_base, marked.pts, marked.dts = stream, packet.time_base, packet.pts, packet.dts
            marked.is_keyframe = packet.is_keyframe
            container.mux(marked)
    return content.getvalue()


def pop_on(words, frames, control=b"\x14"):
    """CEA-608: load the words out of sight, and show them on the last of so many frames."""
    codes = (control.join([b"", b"\x20", b"\x2e", b"\x70"]) + words).ljust(2 * frames - 2, b"\0") + control + b"\x2f"
    with_parity = bytes(code | (0 if code.bit_count() % 2 else 0x80) for code in codes)
    return [b"\xfc" + with_parity[at : at + 2] for at in range(0, len(codes), 2)]


def test_closed_captions_are_read_even_where_frames_would_be_skimmed(monkeypatch):
    monkeypatch.setattr("mediacrawl_extractors.formats.video.shots.playback.SKIM_PIXELS", 0)
    record = read(captioned(pop_on(b"Fog at dawn", 26) + pop_on(b"Clear by noon", 25) + [b"\xfc\x80\x80"] * 24))
    assert (record.status, record.text, record.transcript.origin) == ("ok", "Fog at dawn\n\nClear by noon", "captions")
    assert [(each.time, each.end_time) for each in record.segments] == [(1, 2), (2, 3)]


def test_two_channels_of_closed_captions_stay_apart():
    english, spanish = pop_on(b"Fog at dawn", 12), pop_on(b"Niebla", 12, b"\x1c")
    record = read(captioned(english[:-1] + spanish[:-1] + english[-1:] + spanish[-1:] + [b"\xfc\x80\x80"] * 9))
    assert (record.text, [each.name for each in record.segments]) == ("Fog at dawn\n\nNiebla", ["CC1", "CC2"])


def test_a_backspace_takes_a_letter_back_and_the_text_service_is_no_caption():
    words = b"It is not\0\x14\x21\x14\x21w safe\x14\x2aPage 1\x14\x20"
    assert read(captioned(pop_on(words, 25) + [b"\xfc\x80\x80"] * 5)).text == "It is now safe"


def test_closed_captions_that_are_only_digital_are_reported_and_padding_is_not():
    record = read(captioned([b"\xff\x04\x26", b"\xfeHe", b"\xfell", b"\xfeo!"]))
    assert (record.status, record.error.code) == ("partial", "unsupported")
    record = read(captioned([b"\xfc\x80\x80", b"\xfa\0\0"] * 3))
    assert (record.status, record.transcript) == ("ok", None)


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


def test_an_m4a_gives_its_subtitles():
    with av.open(content := io.BytesIO(), "w", "ipod") as container:
        sound, words = container.add_stream("aac", rate=8000, layout="mono"), container.add_stream("mov_text")
        words.codec_context.subtitle_header, words.time_base = b"[Script Info]\n", TENTH
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 16000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        cue = av.Packet(b"\0\x08Good day")
        cue.stream, cue.time_base, cue.pts, cue.dts, cue.duration = words, TENTH, 0, 0, 10
        container.mux([*sound.encode(frame), *sound.encode(), cue])
    [record] = extract(Source("a.m4a", content.getvalue()))
    assert (record.kind, record.status, record.text) == ("audio", "ok", "Good day")


def test_sound_that_cannot_be_decoded_is_reported(tmp_path):
    record = read(re.sub(rb"(?<=\x86.)A_[A-Z]", b"A_X", subtitled(tmp_path), flags=re.DOTALL))
    assert (record.status, record.audio.codec, record.video.codec) == ("partial", None, "h264")
    assert "its sound cannot be decoded" in record.error.message


def test_xmp_fills_in_what_the_tags_lack(tmp_path):
    packet = (
        b'<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        b'<r:Description dc:title="Other" dc:description="At dawn" dc:subject="boats"/></r:RDF>'
    )
    box = b"uuid" + bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + packet
    record = read(film(tmp_path, [RED] * 2) + (len(box) + 4).to_bytes(4) + box)
    assert (record.title, record.description, record.keywords) == ("Harbour", "At dawn", ["boats"])
