from contextlib import suppress
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors import dispatch
from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.formats.video.playlist import dash, hls, manifest
from mediacrawl_extractors.source import Source

SEGMENTS = "#EXTINF:2.5,\na.ts\n#EXTINF:3,Title\nb.ts\n"
LOCKED = '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://a",KEYFORMAT="com.apple.streamingkeydelivery"\n'


def read(body, encoding="utf-8", newline="\n"):
    content = f"#EXTM3U\n{body}".replace("\n", newline).encode(encoding)
    return dispatch.extract(Source("list", content, url="http://radio.test/lists/a"))[0]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
@pytest.mark.parametrize(
    ("tags", "status", "code"),
    [
        ("#EXT-X-ENDLIST\n", "unsupported", "playlist"),
        ("#EXT-X-PLAYLIST-TYPE:VOD\n", "unsupported", "playlist"),
        ('#EXT-X-ENDLIST\n#EXT-X-KEY:METHOD=AES-128,URI="key"\n' + LOCKED, "unsupported", "playlist"),
        ("#EXT-X-PLAYLIST-TYPE:EVENT\n", "unsupported", "live"),
        ("#EXT-X-ENDLIST\n" + LOCKED, "encrypted", "drm"),
    ],
)
def test_it_says_why_it_has_no_content(tags, status, code, encoding, newline):
    record = read(tags + SEGMENTS, encoding, newline)
    assert (record.status, record.error.code, record.links, record.text) == (status, code, [], None)
    assert record.raw == {"hls": {"segments": 2, "duration": 5.5}}


def test_renditions_are_noted_and_not_linked():
    record = read('#EXT-X-STREAM-INF:BANDWIDTH=9, CODECS="avc1,mp4a"\nlow.m3u8')
    assert (record.raw, record.links) == ({"hls": {"variants": [{"BANDWIDTH": "9", "CODECS": "avc1,mp4a"}]}}, [])


def test_too_many_entries_are_refused(monkeypatch):
    monkeypatch.setattr(manifest, "MAX_ENTRIES", 3)
    assert read("#EXT-X-ENDLIST\n" + SEGMENTS * 2).error.code == "too_large"


def test_a_list_of_songs_is_text_with_links():
    record = read('#PLAYLIST:Shanties\n#EXTINF:61 group="a,b",Ana - Row, row\nrow.mp3\n\n/b.ogg')
    assert (record.status, record.kind, record.title) == ("ok", "text", "Shanties")
    assert record.text == "Ana - Row, row\n/b.ogg"
    assert [(link.url, link.text, link.role) for link in record.links] == [
        ("http://radio.test/lists/row.mp3", "Ana - Row, row", "audio"),
        ("http://radio.test/b.ogg", None, "audio"),
    ]


@settings(max_examples=50)
@given(st.lists(st.integers(1, 10**12), max_size=10))
def test_ranges_without_a_start_follow_one_another(lengths):
    playlist = hls.parse("".join(f"#EXT-X-BYTERANGE:{length}\nall.ts\n" for length in lengths))
    expected = [range(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
    assert [segment.part.span for segment in playlist.segments] == expected


TAGS = ["KEY:METHOD=AES-128,IV=", "MAP:BYTERANGE=", "MEDIA:", "MEDIA-SEQUENCE:", "BYTERANGE:", "STREAM-INF:RESOLUTION="]


@given(st.lists(st.tuples(st.sampled_from(TAGS), st.text('019fx@-.,="²', max_size=40)), max_size=6))
def test_garbled_tags_lose_no_entry(tags):
    with suppress(Corrupt):
        playlist = hls.parse("".join(f"#EXT-X-{tag}{value}\n#EXTINF:{value}\na\n" for tag, value in tags))
        assert len(playlist.segments) + len(playlist.variants) == len(tags)
        assert all(0 <= each.part.vector < 2**128 and each.duration >= 0 for each in playlist.segments)


def test_variables_cannot_multiply_without_end():
    doubling = "".join(f'#EXT-X-DEFINE:NAME="v{n + 1}",VALUE="{{$v{n}}}{{$v{n}}}"\n' for n in range(60))
    assert read('#EXT-X-DEFINE:NAME="v0",VALUE="a"\n' + doubling).error.code == "too_large"


def mpd(inner, own="", attributes='mediaPresentationDuration="PT0H0M5.0S"'):
    return (
        f'<?xml version="1.0"?><MPD xmlns="urn:mpeg:dash:schema:mpd:2011" {attributes}><BaseURL>cdn/</BaseURL><Period>'
        f'<AdaptationSet mimeType="video/mp4">{inner}<Representation id="v" bandwidth="9">{own}</Representation>'
        "</AdaptationSet></Period></MPD>"
    )


BROADCAST = 'type="dynamic" mediaPresentationDuration="PT5S" minimumUpdatePeriod="PT2S"'
TIMELINE = '<SegmentTimeline><S t="100" d="10" r="-1"/><S t="130" d="5" r="1"/><S d="10" r="-1"/></SegmentTimeline>'


@pytest.mark.parametrize(
    ("inner", "own", "expected"),
    [
        ("", "<BaseURL>all.mp4</BaseURL><SegmentBase indexRange='0-9'/>", [("all.mp4", 0, 5)]),
        (
            '<SegmentTemplate media="$RepresentationID$-$Bandwidth$-$Number%03d$$$" duration="2"/>',
            '<SegmentTemplate startNumber="0"/>',
            [("v-9-000$", 0, 2), ("v-9-001$", 2, 2), ("v-9-002$", 4, 1)],
        ),
        ('<SegmentTemplate media="$Number$" duration="2" endNumber="1"/>', "", [("1", 0, 2)]),
        (
            f'<SegmentTemplate media="$Time$" timescale="10" presentationTimeOffset="100">{TIMELINE}</SegmentTemplate>',
            "",
            [("100", 0, 1), ("110", 1, 1), ("120", 2, 1), ("130", 3, 0.5), ("135", 3.5, 0.5), ("140", 4, 1)],
        ),
        (
            "",
            '<SegmentList timescale="10"><SegmentURL media="a"/><SegmentURL media="b"/></SegmentList>',
            [("a", 0, 2.5), ("b", 2.5, 2.5)],
        ),
    ],
)
def test_dash_names_its_segments_in_several_ways(inner, own, expected):
    segments = dash.parse(mpd(inner, own), "http://a.test/x/film.mpd").variants[0].listing().segments
    assert [
        (each.part.uri.removeprefix("http://a.test/x/cdn/"), each.start, each.duration) for each in segments
    ] == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("manifest", "code"),
    [
        (mpd(""), "playlist"),
        (mpd("", attributes='type="dynamic"'), "live"),
        (mpd('<ContentProtection schemeIdUri="urn:mpeg:dash:mp4protection:2011" value="cenc"/>'), "drm"),
        (mpd("", attributes=f'{BROADCAST} availabilityStartTime="2020-01-01T00:00:00Z"'), "playlist"),
        (mpd("", attributes=f'{BROADCAST} availabilityStartTime="2999-01-01T00:00:00Z"'), "live"),
        (mpd("")[:-9], "corrupt"),
    ],
)
def test_a_dash_manifest_says_why_it_has_no_content(manifest, code, encoding):
    record = dispatch.extract(Source("list", manifest.encode(encoding)))[0]
    assert (record.mime, record.error.code, record.text) == ("application/dash+xml", code, None)


@given(
    st.lists(st.sampled_from(["0", "-1", "1", "7", "2.5", "x", "", "9" * 19]), min_size=6, max_size=6), st.booleans()
)
def test_any_dash_numbers_give_segments_or_a_refusal(numbers, has_timeline):
    steps = '<SegmentTimeline><S t="{}" d="{}" r="{}"/></SegmentTimeline>' if has_timeline else ""
    rule = (
        f'<SegmentTemplate media="$Time$" timescale="{{}}" duration="{{}}" startNumber="{{}}">{steps}</SegmentTemplate>'
    )
    with pytest.MonkeyPatch.context() as patch, suppress(Corrupt, TooLarge):
        patch.setattr(manifest, "MAX_ENTRIES", 50)
        segments = dash.parse(mpd(rule.format(*numbers))).variants[0].listing().segments
        assert all(each.duration >= 0 and each.start <= following.start for each, following in pairwise(segments))


def test_every_period_gives_its_main_sound():
    def period(seconds, *roles):
        sets = (
            f'<AdaptationSet mimeType="audio/mp4"><Role value="{role}"/>'
            f"<Representation><BaseURL>{role}{seconds}</BaseURL></Representation></AdaptationSet>"
            for role in roles
        )
        return f'<Period duration="PT{seconds}S">{"".join(sets)}</Period>'

    stream = dash.parse(f"<MPD>{period(2, 'commentary', 'main')}{period(9, 'main')}</MPD>")
    assert [each.part.uri for each in stream.variants[0].listing().segments] == ["main2", "main9"]


def test_hls_sound_that_describes_the_pictures_is_not_the_programme():
    offered = '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",URI="told",CHARACTERISTICS="public.accessibility.describes-video"\n'
    offered += '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",URI="plain"\n#EXT-X-STREAM-INF:AUDIO="a"\nv'
    assert hls.parse(offered).variants[0].sound.listing == "plain"
