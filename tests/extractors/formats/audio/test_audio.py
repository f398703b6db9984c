import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mutagen import apev2, id3
from PIL import Image

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source

# MPEG-1 layer 3 at 128 kbit/s and 48 kHz in stereo: 24 ms of silence.
FRAME = b"\xff\xfb\x94\x00".ljust(384, b"\0")
SOUND = FRAME * 100


def id3v1(title, artist):
    fields = (title.ljust(30, b"\0"), artist.ljust(30, b"\0"), bytes(30), b"1997", bytes(29), bytes([7, 8]))
    return b"TAG" + b"".join(fields)


def id3v2(*frames, version=4):
    tags, saved = id3.ID3(), io.BytesIO()
    for frame in frames:
        tags.add(frame)
    if version == 3:
        tags.update_to_v23()
    tags.save(saved, v2_version=version)
    return saved.getvalue()


def read(data, **options):
    return extract(Source("song", data=data, filename="song.mp3"), ReadOptions(**options))[0]


def test_stream_facts_without_tags():
    record = read(SOUND)
    audio = record.audio
    assert (record.status, record.kind, record.title, record.authors) == ("ok", "audio", None, [])
    assert (audio.duration, audio.bitrate, audio.sample_rate, audio.channels) == (2.4, 128000, 48000, 2)


def test_version_1():
    record = read(SOUND + id3v1(b"Caf\xe9", b"Trio"))
    assert (record.title, record.authors, record.created) == ("Café", ["Trio"], "1997")
    assert (record.audio.track, record.audio.genres, record.audio.album) == (7, ["Jazz"], None)


@pytest.mark.parametrize("version", [3, 4])
def test_version_2_wins_and_version_1_fills_its_gaps(version):
    tags = id3v2(
        id3.TIT2(encoding=1, text="夜の歌"),
        id3.TDRC(text="2011-03-25"),
        id3.TRCK(text="3/12"),
        id3.TCON(text="(17)"),
        id3.COMM(desc="iTunNORM", text="0000"),
        id3.COMM(desc="", text="Live"),
        id3.USLT(text="Row\r\nhome"),
        id3.TXXX(desc="mood", text="calm"),
        version=version,
    )
    record = read(tags + SOUND + id3v1(b"Old", b"AC/DC"))
    assert (record.title, record.authors, record.created) == ("夜の歌", ["AC/DC"], "2011-03-25")
    assert (record.audio.track, record.audio.track_total, record.audio.genres) == (3, 12, ["Rock"])
    assert (record.description, record.text, record.raw["id3"]["TXXX:mood"]) == ("Live", "Row\nhome", ["calm"])


def test_the_front_cover_is_saved_under_its_real_type(tmp_path):
    front, back = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (4, 4)).save(front, "PNG")
    Image.new("RGB", (4, 4)).save(back, "GIF")
    pictures = [id3.APIC(type=4, desc="b", data=back.getvalue()), id3.APIC(type=3, mime="jpg", data=front.getvalue())]
    [cover] = read(id3v2(*pictures) + SOUND, folder=str(tmp_path)).assets
    assert (cover.role, cover.mime, (tmp_path / cover.path).read_bytes()) == ("cover", "image/png", front.getvalue())


def test_a_file_shorter_than_its_header_states_is_partial():
    xing = b"Xing" + b"".join(number.to_bytes(4) for number in (3, 100, len(FRAME + SOUND)))
    whole = (FRAME[:36] + xing).ljust(len(FRAME), b"\0") + SOUND
    assert read(whole).status == "ok"
    record = read(whole[: len(whole) // 2])
    assert (record.status, record.error.code) == ("partial", "truncated")


def test_tags_without_sound_are_corrupt():
    record = read(id3v2(id3.TIT2(text="Nothing")) + bytes(500))
    assert (record.status, record.error.code) == ("error", "corrupt")


def test_ape_tags_rank_between_the_versions_of_id3():
    content, tags = io.BytesIO(id3v2(id3.TIT2(text="Two")) + SOUND), apev2.APEv2()
    tags.update({"Title": "Ape", "Artist": ["Ana", "Bo"]})
    tags.save(content)
    record = read(content.getvalue() + id3v1(b"One", b"Old"))
    assert (record.status, record.title, record.authors, record.created) == ("ok", "Two", ["Ana", "Bo"], "1997")
    assert record.audio.duration == 2.4


@pytest.mark.parametrize(
    ("text", "authors"),
    [
        ("AC/DC", ["AC/DC"]),
        ("Ana; Bo", ["Ana", "Bo"]),
        ("Ana Gil/Bo Ek", ["Ana Gil", "Bo Ek"]),
        ("Ana w/ Bo Ek", ["Ana w/ Bo Ek"]),
    ],
)
def test_several_artists(text, authors):
    assert read(id3v2(id3.TPE1(text=text), version=3) + SOUND).authors == authors


@pytest.mark.parametrize(
    "frames",
    [
        [id3.SYLT(format=2, type=1, text=[("Row", 0), (" on", 200), ("\nHome", 1500)]), id3.USLT(text="Row on\nHome")],
        [id3.USLT(text="[ar:Trio]\n[00:00.00]Row on\n[00:01.50]Home")],
    ],
)
def test_synchronized_lyrics_are_timed_segments(frames):
    record = read(id3v2(*frames) + SOUND)
    assert record.text == "Row on\n\nHome"
    assert [(each.time, each.end_time) for each in record.segments] == [(0, 1.5), (1.5, None)]


def test_legacy_bytes_are_repaired_in_both_versions():
    title = id3.TIT2(encoding=0, text="Я".encode("cp1251").decode("latin-1"))
    record = read(id3v2(title) + SOUND + id3v1(b"", "Иван Петров".encode("cp1251")))
    assert (record.title, record.authors) == ("Я", ["Иван Петров"])


@settings(max_examples=15)
@given(st.integers(4, 6000), st.integers(4, 6000), st.binary(max_size=50).filter(lambda junk: 0xFF not in junk))
def test_frames_are_counted_where_no_header_states_the_length(quiet, loud, junk):
    small = b"\xff\xfb\x14\x00".ljust(96, b"\0")
    record = read(small * quiet + junk + FRAME * loud)
    audio = record.audio
    assert (record.status, audio.bitrate_mode, audio.mpeg_version) == ("ok", "variable", "1")
    assert audio.duration == pytest.approx(0.024 * (quiet + loud))
    assert audio.bitrate == pytest.approx((32000 * quiet + 128000 * loud) / (quiet + loud), abs=1)


def test_a_file_that_ends_inside_a_frame_is_partial():
    assert read(SOUND[:-100]).error.code == "truncated"


@pytest.mark.parametrize(
    ("frame", "typed", "date"),
    [(b"TYER", b"2004/2011", "2004"), (b"TYER", b"25.03.2004", "2004-03-25"), (b"TDRC", b"May 6, 2004", "2004-05-06")],
)
def test_a_date_as_people_type_it(frame, typed, date):
    body = frame + (len(typed) + 1).to_bytes(4) + bytes(3) + typed
    assert read(b"ID3\3\0\0" + len(body).to_bytes(4) + body + SOUND).created == date
