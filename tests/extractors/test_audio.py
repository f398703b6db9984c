import io

import pytest
from mutagen import id3
from PIL import Image

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Options, Source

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
    return extract(Source("song", data=data, filename="song.mp3"), Options(**options))[0]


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
