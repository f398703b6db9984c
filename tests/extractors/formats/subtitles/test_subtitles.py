import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Source

GREETING = "Schöne Grüße aus München\nwir können später darüber reden."
SRT = f"1\n00:00:01,000 --> 00:00:02,500\n{GREETING}\n\n2\n00:01:03,000 --> 00:01:04,000\n1984\n\n"
CAPTIONS = [(1, 2.5, GREETING), (63, 64, "1984")]


def read(text, filename="film.srt", encoding="utf-8"):
    return extract(Source(filename, data=text.encode(encoding), filename=filename))[0]


def captions(record):
    assert {segment.kind for segment in record.segments} == {"caption"}
    return [(each.time, each.end_time, record.text[each.start : each.end]) for each in record.segments]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    record = read(SRT, encoding=encoding)
    assert (record.status, record.kind, captions(record)) == ("ok", "text", CAPTIONS)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\r\r\n"),
        ("\n", "\n\n"),
        ("\n", " \n"),
        ("\n\n", "\n"),
        (",", "."),
        (" --> ", "-->"),
        (",500", ",5 X1:10 X2:20"),
        ("\n2\n", "\n"),
    ],
)
def test_subrip_as_people_save_it(old, new):
    assert captions(read(SRT.replace(old, new))) == CAPTIONS


def test_markup_goes_and_typed_brackets_stay():
    record = read('1\n0:00:01,0 --> 0:00:02,0\n{\\an8}<font color="red"><I>R&D</I></font> &amp; a < b<br><sighs>')
    assert record.text == "R&D & a < b\n<sighs>"


def test_webvtt_names_notes_and_styles_are_not_text():
    record = read(
        "WEBVTT - A film\nLanguage: fr\n\nSTYLE\n::cue { color: red }\n\nopening\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ana>Oui</v>\n\nNOTE check\nthis\n\nsecond cue\n01:00:00.000 --> 01:00:01.000\nNOTE <c.loud>bien</c>\n",
        "film.vtt",
    )
    assert (record.language, captions(record)) == ("fr", [(1, 2, "Oui"), (3600, 3601, "NOTE bien")])


def test_rolling_lines_come_once_but_a_line_said_again_stays():
    record = read(
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \nwe<00:00:00.500><c> sail</c>\n\n00:02.000 --> 00:02.010\nwe sail\n \n\n"
        "00:02.010 --> 00:04.000\nwe sail\nat dawn\n\n00:09.000 --> 00:10.000\nat dawn\n",
        "film.vtt",
    )
    assert captions(record) == [(0, 2.01, "we sail"), (2.01, 4, "at dawn"), (9, 10, "at dawn")]


def test_unreadable_times_make_it_partial_and_keep_the_words():
    record = read(SRT + "3\n00:0x:05,000 --> 00:02:06,000\nLast words\n")
    assert record.status == "partial"
    assert "00:0x:05" in record.error.message
    assert "Last words" in record.text


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.text("ab19", min_size=1), min_size=1, max_size=3).map("\n".join), min_size=1, max_size=9))
def test_any_cues_come_back(texts):
    cues = [f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},500\n{text}\n" for n, text in enumerate(texts)]
    assert captions(read("\n".join(cues))) == [(n, n + 0.5, text) for n, text in enumerate(texts)]
