"""Sound and subtitles that come apart from the pictures."""

import pytest

from mediacrawl.stages.speech import Speech
from tests.crawler.sites import Answer, text
from tests.crawler.streams.playlists import (
    ALTERNATIVES,
    WHOLE,
    assert_whole,
    listing,
    master,
    plain,
    played,
    sound,
    spliced,
    variant,
)


@pytest.mark.parametrize("segment", [sound("mpegts"), b"ID3\4\0\0\0\0\0\x0a" + bytes(10) + sound("adts")], ids=len)
def test_sound_alone_is_audio(read, segment):
    record = read(listing("a", "#EXT-X-DISCONTINUITY", "a", "#EXT-X-DISCONTINUITY", "a"), {"/a": Answer(segment)})
    assert (record.error, record.kind, record.audio.codec) == (None, "audio", "aac")
    assert record.audio.duration == pytest.approx(6, abs=0.5)


def test_separate_sound_and_subtitles(read):
    offered = master(
        '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",LANGUAGE="de",URI="dubbed"',
        '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",DEFAULT=YES,LANGUAGE="fr",URI="sound"',
        '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",LANGUAGE="en-GB",URI="words"',
        variant("pictures", more=',AUDIO="a",SUBTITLES="s"'),
    )
    across = "WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:0,LOCAL:00:00:00.000\n\n00:01.000 --> 00:03.000\nHigh tide"
    routes = {"/pictures": WHOLE, "/sound": listing("a"), "/a": Answer(sound("mpegts")), "/words": listing("v", "w")}
    routes |= {"/v": text(across), "/w": text(across + "\n\n00:04.000 --> 00:05.000\nLow tide")}
    assert_whole(record := read(offered, routes))
    assert (record.audio.sample_rate, record.text) == (16000, "High tide\n\nLow tide")
    assert [segment.time for segment in record.segments] == [1, 4]
    assert (record.audio.sound_tracks, record.language) == (2, "en")
    assert read(offered, routes | {"/words": Answer(status=404)}).language == "fr"

    silent = read(offered, routes | {"/sound": Answer(status=404)})
    assert (silent.status, silent.text) == ("partial", record.text)
    assert "its sound could not be read" in silent.error.message


@pytest.mark.parametrize(
    "sounds",
    [
        None,
        [sound("adts", loudness=n == 2) for n in range(3)],
        [sound("mpegts", rate, start, start == 7) for rate, start in ((16000, 100), (16000, 102), (44100, 7))],
    ],
    ids=["on the same clock", "without a clock", "in two encodings"],
)
def test_the_kept_original_is_one_file_with_its_sound_in_step(read, tmp_path, sounds):
    records = [read(ALTERNATIVES, spliced(sounds=sounds), keep_files=True, folder=str(tmp_path)) for _ in range(2)]
    [original] = [asset for asset in records[0].assets if asset.role == "original"]
    assert (records[0].error, original.mime, records[0].sha256) == (None, "video/mp4", records[1].sha256)
    assert played(tmp_path / original.path) == (pytest.approx(4, abs=0.2), 60)


def test_sound_that_starts_late_stays_late(read, tmp_path):
    routes = spliced() | {"/sound": listing("late"), "/late": Answer(sound("mpegts", start=102))}
    record = read(ALTERNATIVES, routes, keep_files=True, folder=str(tmp_path))
    assert played(tmp_path / record.assets[0].path) == (pytest.approx(2, abs=0.2), 60)


def test_shots_and_subtitles_agree_when_the_sound_starts_first(read):
    routes = spliced((mapped(100, "00:00.000", "00:02"), "", ""))
    routes |= {"/sound": listing("early"), "/early": Answer(sound("mpegts", start=98))}
    record = read(ALTERNATIVES, routes)
    assert [record.segments[0].time, record.video.shots[-2].start] == pytest.approx([4, 4], abs=0.1)


def mapped(clock, local, start):
    return f"X-TIMESTAMP-MAP=MPEGTS:{clock * 90_000},LOCAL:{local}\n\n{start}.000 --> {start}.900\nAt {start}"


def ttml(timing):
    paragraph = f"<p {timing}>At<br/><span>{timing[7]}</span></p>"
    return f'<tt xmlns="http://www.w3.org/ns/ttml"><body><div>{paragraph}</div></body></tt>'


@pytest.mark.parametrize(
    "cues",
    [
        (mapped(100, "00:00:00.000", "00:01"), "", mapped(7, "00:00:00.000", "00:00:01")),
        (mapped(101, "01:00:00.000", "01:00:00"), "", mapped(0, "00:00.000", "00:08")),
        (plain(1), "", plain(5)),
        (plain(1), "", plain(1)),
        (ttml('begin="1s" dur="900ms"'), "", ttml('begin="00:00:05:00" end="00:00:05.9"')),
    ],
    ids=["mapped", "mapped from afar", "from the start", "from the splice", "TTML"],
)
def test_subtitles_follow_the_pictures_clock(read, cues):
    record = read(ALTERNATIVES, spliced(cues))
    assert record.error is None
    assert [(each.time, each.end_time) for each in record.segments] == [(1, 1.9), (5, 5.9)]


def box(name, *parts):
    content = b"".join(part.to_bytes(4) if isinstance(part, int) else part for part in parts)
    return (8 + len(content)).to_bytes(4) + name + content


def text_track(codec, handler, samples):
    """An MP4 header, and a fragment whose samples last a second each."""
    entry = box(codec, 0, 1, box(b"vttC", b"WEBVTT") if codec == b"wvtt" else b"http://www.w3.org/ns/ttml\0\0\0")
    tables = box(
        b"stbl", box(b"stsd", 0, 1, entry), *(box(name, 0, 0, 0) for name in (b"stts", b"stsc", b"stsz", b"stco"))
    )
    media = box(
        b"mdia", box(b"mdhd", 0, 0, 0, 1000, 0, 0), box(b"hdlr", 0, 0, handler, bytes(13)), box(b"minf", tables)
    )
    track = box(b"trak", box(b"tkhd", 3, 0, 0, 1, bytes(68)), media)
    header = box(
        b"moov", box(b"mvhd", 0, 0, 0, 1000, bytes(84)), track, box(b"mvex", box(b"trex", 0, 1, 1, 1000, 0, 0))
    )

    def index(offset):
        run = box(b"trun", 0x201, len(samples), offset, *map(len, samples))
        return box(b"moof", box(b"mfhd", 0, 1), box(b"traf", box(b"tfhd", 0x20000, 1), box(b"tfdt", 0, 0), run))

    return box(b"ftyp", b"iso6", 0) + header, index(len(index(0)) + 8) + box(b"mdat", *samples)


@pytest.mark.parametrize(
    "track",
    [
        text_track(b"wvtt", b"text", [box(b"vtte"), box(b"vttc", box(b"payl", b"<i>At</i>\n1"))]),
        text_track(b"stpp", b"subt", [ttml('begin="1s" end="2s"').encode()]),
    ],
    ids=["WebVTT", "TTML"],
)
def test_subtitles_in_mp4_fragments(read, track):
    routes = {"/words": listing('#EXT-X-MAP:URI="head"', "cues"), "/head": Answer(track[0]), "/cues": Answer(track[1])}
    record = read(ALTERNATIVES, spliced(starts=(0, 2, 4)) | routes)
    assert (record.error, record.text) == (None, "At\n1")
    assert [(each.time, each.end_time) for each in record.segments] == [(1, 2)]


@pytest.mark.parametrize(("languages", "count", "status"), [("en fr de", 3, "partial"), ("en en", None, "ok")])
def test_sound_in_other_languages_is_counted_and_known_to_be_unheard(read, languages, count, status):
    tracks = (f'#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",LANGUAGE="{each}",URI="sound"' for each in languages.split())
    routes = {"/pictures": WHOLE, "/sound": listing("a"), "/a": Answer(sound("mpegts"))}
    record = read(master(*tracks, variant("pictures", more=',AUDIO="a"')), routes)
    assert (record.status, record.audio.sound_tracks) == ("ok", count)
    Speech("tiny", made_with="", resume_at=None, track_count=1).apply(record)
    assert record.status == status
