import io
import random

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.video.truncation import is_cut
from mediacrawl_extractors.source import ReadOptions, Source

FRAGMENTS = {"movflags": "empty_moov+skip_trailer", "frag_duration": "300000"}


class Pipe:
    """A muxer cannot go back to fill in lengths here."""

    def __init__(self):
        self.getvalue = (content := io.BytesIO()).getvalue
        self.write = content.write


def recording(muxer, sound, pictures=None, target=io.BytesIO, options=None):
    noise, content = np.random.default_rng(0), target()
    with av.open(content, "w", muxer, options=dict(options or {})) as container:
        view = pictures and container.add_stream(pictures, rate=25, width=64, height=48)
        track = container.add_stream(sound, rate=48000, layout="mono", bit_rate=64000)
        for number in range(25):
            frame = av.AudioFrame.from_ndarray(noise.integers(-999, 999, (1, 1920), np.int16), layout="mono")
            frame.sample_rate, frame.pts = 48000, 1920 * number
            container.mux(track.encode(frame))
            if view:
                container.mux(view.encode(av.VideoFrame.from_ndarray(noise.integers(0, 9, (48, 64, 3), np.uint8))))
        container.mux([*track.encode(), *(view.encode() if view else ())])
    return content.getvalue()


def read(data):
    return extract(Source("recording", data=data), ReadOptions(max_keyframes=0))[0]


@pytest.mark.parametrize(
    "recipe",
    [
        ("mp3", "libmp3lame"),
        ("mp3", "libmp3lame", None, Pipe),
        ("adts", "aac"),
        ("flac", "flac"),
        ("flac", "flac", None, Pipe),
        ("ipod", "aac", None, Pipe, FRAGMENTS),
        ("webm", "libopus"),
        ("webm", "libopus", None, Pipe),
        ("asf", "wmav2", None, Pipe),
        ("mpegts", "aac"),
        ("asf", "wmav2", "wmv2"),
        ("avi", "pcm_s16le", "mpeg4"),
        ("avi", "pcm_s16le", "mpeg4", Pipe),
        ("flv", "aac", "flv", Pipe),
        ("matroska", "flac", "mpeg4", Pipe),
        ("mp4", "aac", "mpeg4", Pipe, FRAGMENTS),
        ("mpeg", "mp2", "mpeg1video"),
        ("mpegts", "aac", "mpeg2video"),
        ("ogg", "libopus", "libvpx"),
    ],
    ids=lambda recipe: "-".join(getattr(each, "__name__", each) for each in recipe[:4] if each),
)
def test_a_recording_is_ok_only_while_it_is_whole(recipe):
    data = recording(*recipe)
    assert [read(whole).status for whole in (data, data + b"\n")] == ["ok", "ok"]
    for lost in (101, *random.Random(1).sample(range(102, len(data) // 2), 3)):
        record = read(data[:-lost])
        assert (record.status, lost) == ("partial", lost)


def test_an_mp3_that_lacks_whole_frames_of_those_promised():
    assert read(recording("mp3", "libmp3lame")[: -2 * 192]).error.code == "truncated"


def test_a_transport_stream_that_stops_between_two_packets():
    assert read(recording("mpegts", "aac")[:-188]).error.code == "truncated"


def test_fragments_that_an_index_lists_must_be_there():
    data = recording("mp4", "aac", None, Pipe, FRAGMENTS)
    start = data.index(b"moof") - 4
    index = b"\0\0\0\x2csidx" + bytes(22) + b"\0\1" + (len(data) - start).to_bytes(4) + bytes(8)
    data = data[:start] + index + data[start:]
    assert [is_cut(io.BytesIO(each)) for each in (data, data[: data.rindex(b"moof") - 4])] == [False, True]


def test_amr():
    data = b"#!AMR\n" + (b"\x3c" + bytes(31)) * 50
    assert [read(each).status for each in (data, data[:-9])] == ["ok", "partial"]


@settings(max_examples=200)
@given(
    st.sampled_from([b"\0\0\0\x08ftyp", b"RIFF", b"\x1a\x45\xdf\xa3", b"FLV", b"OggS\0", b"\0\0\1\xba", b"#!AMR\n"]),
    st.binary(max_size=80),
)
def test_any_bytes_get_a_verdict(signature, rest):
    assert is_cut(io.BytesIO(signature + rest)) in (True, False)
