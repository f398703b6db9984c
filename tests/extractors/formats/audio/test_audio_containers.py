import base64
import io
import struct
from fractions import Fraction

import av
import mutagen
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mutagen import asf, flac, id3, mp4
from PIL import Image

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.model.media import Chapter
from mediacrawl_extractors.source import Source

RATE, SECONDS = 48000, 2
TAGS = {"title": "Nuit d'été", "artist": "AC/DC", "album": "Été", "genre": "Jazz", "date": "2004", "copyright": "CC0"}
# FFmpeg's muxer and encoder, and the codec that the record names.
FORMATS = [
    ("mp3", "libmp3lame", "mp3"),
    ("flac", "flac", "flac"),
    ("ogg", "libopus", "opus"),
    ("ogg", "flac", "flac"),
    ("ipod", "aac", "aac"),
    ("mp4", "alac", "alac"),
    ("wav", "pcm_s16le", "pcm_s16le"),
    ("wav", "pcm_s24le", "pcm_s24le"),
    ("asf", "wmav2", "wmav2"),
    ("webm", "libopus", "opus"),
    ("matroska", "flac", "flac"),
]


def recording(muxer, encoder, tags=TAGS, chapters=(), **options):
    saved = io.BytesIO()
    with av.open(saved, "w", format=muxer, options=options) as container:
        container.metadata.update(tags)
        container.set_chapters(
            [
                {
                    "id": at + 1,
                    "start": at * 1000,
                    "end": at * 1000 + 1000,
                    "time_base": Fraction(1, 1000),
                    "metadata": {"title": title},
                }
                for at, title in enumerate(chapters)
            ]
        )
        stream = container.add_stream(encoder, rate=RATE, layout="mono")
        stream.bit_rate = 64000
        noise = np.random.default_rng(0).integers(-9000, 9000, (1, RATE * SECONDS), dtype=np.int16)
        frame = av.AudioFrame.from_ndarray(noise, format="s16", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return saved.getvalue()


def retagged(data, tags):
    content = io.BytesIO(data)
    opened = mutagen.File(content)
    opened.update(tags)
    content.seek(0)
    opened.save(content)
    return content.getvalue()


def read(data):
    return extract(Source("song", data=data))[0]


@pytest.mark.parametrize(("muxer", "encoder", "codec"), FORMATS)
def test_every_container_gives_the_same_fields(muxer, encoder, codec):
    record = read(recording(muxer, encoder))
    audio = record.audio
    assert (record.status, record.kind, record.title, record.authors) == ("ok", "audio", "Nuit d'été", ["AC/DC"])
    assert (record.created, record.license, audio.album, audio.genres) == ("2004", "CC0", "Été", ["Jazz"])
    assert (audio.codec, audio.sample_rate, audio.channels) == (codec, RATE, 1)
    assert audio.duration == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize(("muxer", "encoder", "_"), [each for each in FORMATS if each[0] not in ("ogg", "ipod", "mp4")])
def test_half_a_file_is_partial_and_keeps_its_tags(muxer, encoder, _):
    data = recording(muxer, encoder)
    record = read(data[: len(data) // 2])
    assert (record.status, record.error.code, record.title) == ("partial", "truncated", "Nuit d'été")


def test_an_mp4_cut_after_its_index_is_partial():
    data = recording("ipod", "aac", movflags="empty_moov", frag_duration="500000")
    assert read(data).audio.duration == pytest.approx(SECONDS, abs=0.1)
    assert read(data[: len(data) // 2 + 500]).error.code == "truncated"


def test_an_ogg_that_stops_inside_a_page_says_so():
    data = recording("ogg", "libopus")
    assert [read(each).raw["ogg"]["ends_mid_page"] for each in (data, data[:-99])] == [False, True]


def test_aiff_has_text_chunks_of_its_own():
    record = read(recording("aiff", "pcm_s16be", {"title": "Bell", "author": "Bo Ek"}))
    assert (record.title, record.authors, record.audio.duration) == ("Bell", ["Bo Ek"], SECONDS)


def test_an_id3_chunk_wins_over_info_tags():
    record = read(retagged(recording("wav", "pcm_s16le"), {"TIT2": id3.TIT2(text="Newer")}))
    assert (record.title, record.authors) == ("Newer", ["AC/DC"])


def test_a_wavs_named_markers_are_chapters():
    def chunk(name, body):
        return name + struct.pack("<I", len(body)) + body

    points = chunk(b"cue ", struct.pack("<I", 2) + struct.pack("<I16xII16xI", 7, 0, 8, RATE))
    labels = chunk(b"LIST", b"adtl" + chunk(b"labl", b"\7\0\0\0Ebb\0") + chunk(b"labl", b"\x08\0\0\0Flood\0"))
    chapters = read(recording("wav", "pcm_s16le") + points + labels).audio.chapters
    assert chapters == [Chapter("Ebb", 0, 1), Chapter("Flood", 1, SECONDS)]


def test_the_first_of_two_id3_chunks_wins_and_the_second_fills_its_gaps():
    plain = recording("wav", "pcm_s16le", {})
    first = retagged(plain, {"TIT2": id3.TIT2(text="First")})
    second = retagged(plain, {"TIT2": id3.TIT2(text="Second"), "TPE1": id3.TPE1(text="Bo Ek")})
    record = read(first + second[len(plain) :])
    assert (record.title, record.authors) == ("First", ["Bo Ek"])


@pytest.mark.parametrize(("muxer", "options"), [("mov", {}), ("mp4", {"movflags": "use_metadata_tags"})])
def test_an_mp4_with_quicktimes_tags(muxer, options):
    record = read(recording(muxer, "aac", {"title": "Bell", "artist": "Bo Ek"}, **options))
    assert (record.title, record.authors) == ("Bell", ["Bo Ek"])


@pytest.mark.parametrize("options", [{"rf64": "always"}, {"write_bext": "1"}])
def test_the_studio_forms_of_wav(options):
    record = read(recording("wav", "pcm_f32le", **options))
    assert (record.status, record.title, record.audio.duration) == ("ok", "Nuit d'été", SECONDS)


def test_raw_aac_is_counted_and_has_id3():
    record = read(recording("adts", "aac", write_id3v2="1"))
    assert (record.status, record.mime, record.title, record.audio.codec) == ("ok", "audio/aac", "Nuit d'été", "aac")
    assert record.audio.duration == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize(
    ("muxer", "encoder", "options"),
    [
        ("mp3", "libmp3lame", {}),
        ("ipod", "aac", {}),
        ("ipod", "aac", {"movflags": "disable_chpl"}),
        ("ogg", "libopus", {}),
        ("matroska", "flac", {}),
    ],
)
def test_chapters(muxer, encoder, options):
    first, second = read(recording(muxer, encoder, chapters=["Début", "Fin"], **options)).audio.chapters
    assert (first, second.title, second.start) == (Chapter("Début", 0, 1), "Fin", 1)
    assert second.end == pytest.approx(SECONDS, abs=0.1)


def test_cover_art():
    saved, picture = io.BytesIO(), flac.Picture()
    Image.new("RGB", (4, 4)).save(saved, "PNG")
    png = picture.data = saved.getvalue()
    wma = b"\3" + len(png).to_bytes(4, "little") + "image/png\0\0".encode("utf-16-le") + png
    for data in (
        retagged(recording("ogg", "libopus"), {"metadata_block_picture": base64.b64encode(picture.write()).decode()}),
        retagged(recording("ipod", "aac"), {"covr": [mp4.MP4Cover(png)]}),
        retagged(recording("asf", "wmav2"), {"WM/Picture": [asf.ASFByteArrayAttribute(wma)]}),
    ):
        assert [(asset.role, asset.mime) for asset in read(data).assets] == [("cover", "image/png")]


@pytest.mark.parametrize(("muxer", "encoder"), [("wav", "pcm_u8"), ("aiff", "pcm_s8")])
def test_any_bytes_after_the_format_chunk_leave_the_facts_readable(muxer, encoder):
    data = recording(muxer, encoder, {})

    @settings(max_examples=30)
    @given(st.sampled_from([b"LIST", b"id3 ", b"NAME", b"bext", b"\0"]), st.binary(max_size=40))
    def check(name, junk):
        record = read(data + name + junk)
        assert (record.status in ("ok", "partial"), record.audio.duration) == (True, SECONDS)

    check()


def test_an_mp4s_channels_are_those_of_its_codec():
    content = bytearray(recording("mp4", "eac3"))
    content[content.rindex(b"ec-3") + 21] = 2
    assert extract(Source("a.m4a", bytes(content)))[0].audio.channels == 1


def test_an_mp4_lasts_as_long_as_its_edits_play():
    content = bytearray(recording("mp4", "aac"))
    for name, offset in ((b"mvhd", 20), (b"elst", 12)):
        at = content.rindex(name) + offset
        content[at : at + 4] = (int.from_bytes(content[at : at + 4]) // 2).to_bytes(4)
    assert extract(Source("a.m4a", bytes(content)))[0].audio.duration == pytest.approx(1, abs=0.05)


def test_an_ogg_that_is_chained_or_starts_late():
    song = recording("ogg", "libopus")
    assert read(song + recording("ogg", "libopus")).audio.duration == pytest.approx(2 * SECONDS, abs=0.1)
    assert read(recording("ogg", "libopus", output_ts_offset="900")).audio.duration == pytest.approx(SECONDS, abs=0.1)


def test_a_flac_behind_padding_that_its_id3_tag_does_not_count():
    record = read(b"ID3\3\0\0\0\0\0\x10" + bytes(500) + recording("flac", "flac"))
    assert (record.status, record.title, record.audio.duration) == ("ok", TAGS["title"], SECONDS)


def test_a_cue_sheet_gives_chapters():
    tracks = [(0, 1, [(0, 1)]), (RATE // 2, 2, [(0, 0), (RATE // 2, 1)]), (2 * RATE, 170, [])]
    block = bytes(395) + bytes([len(tracks)])
    for start, number, indexes in tracks:
        block += struct.pack(">QB26xB", start, number, len(indexes))
        block += b"".join(struct.pack(">QB3x", *index) for index in indexes)
    data = recording("flac", "flac")
    data = data[:42] + b"\5" + len(block).to_bytes(3) + block + data[42:]
    assert read(data).audio.chapters == [Chapter(None, 0, 1), Chapter(None, 1, 2)]
    sheet = 'TITLE "Été"\n TRACK 01 AUDIO\n  TITLE "Dawn"\n  INDEX 01 00:00:00\n TRACK 02 AUDIO\n  INDEX 01 00:01:15'
    assert read(retagged(data, {"CUESHEET": sheet})).audio.chapters == [Chapter("Dawn", 0, 1.2), Chapter(None, 1.2, 2)]


@pytest.mark.parametrize(("muxer", "codec"), [("ipod", "aac"), ("mp3", "libmp3lame")])
def test_a_description_comes_before_a_comment(muxer, codec):
    assert read(recording(muxer, codec, {"comment": "Ripped", "description": "A talk"})).description == "A talk"


def test_matroska_tags_may_have_a_language():
    record = read(recording("webm", "libopus", {"TITLE-eng": "Bell", "ARTIST-ger": "Bo Ek"}))
    assert (record.title, record.authors) == ("Bell", ["Bo Ek"])
