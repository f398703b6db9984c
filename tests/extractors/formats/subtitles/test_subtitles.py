from itertools import accumulate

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
        (" --> ", " -> "),
        ("03,000 --> ", "03,000 -- "),
        ("1\n00:00", "Typed by Ana\n\n1\n00:00"),
        (",500", ",5 X1:10 X2:20"),
        ("\n2\n", "\n"),
    ],
)
def test_subrip_as_people_save_it(old, new):
    assert captions(read(SRT.replace(old, new))) == CAPTIONS


def test_a_time_before_zero_is_zero():
    assert captions(read(SRT.replace("00:00:01,000", "-00:00:01,000"))) == [(0, 2.5, GREETING), CAPTIONS[1]]


def test_markup_goes_and_typed_brackets_stay():
    record = read('1\n0:00:01,0 --> 0:00:02,0\n{\\an8}<font color="red"><I>R&D</I></font> &amp; a < b<br><sighs>')
    assert record.text == "R&D & a < b\n<sighs>"


def test_webvtt_names_notes_and_styles_are_not_text():
    record = read(
        "WEBVTT - A film\nLanguage: fr\n\nSTYLE\n::cue { color: red }\n\nopening\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ana>Oui</v>\n\nNOTE check\nthis\n\nsecond cue\n01:00:00.000 --> 01:00:01.000\nNOTE <c.loud>bien</c>\n",
        "film.vtt",
    )
    assert (record.language, captions(record)) == ("fr", [(1, 2, "Ana: Oui"), (3600, 3601, "NOTE bien")])


def test_rolling_lines_come_once_but_a_line_said_again_stays():
    record = read(
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \nwe<00:00:00.500><c> sail</c>\n\n00:02.000 --> 00:02.010\nwe sail\n \n\n"
        "00:02.010 --> 00:04.000\nwe sail\nat dawn\n\n00:09.000 --> 00:10.000\nat dawn\n",
        "film.vtt",
    )
    assert captions(record) == [(0, 2.01, "we sail"), (2.01, 4, "at dawn"), (9, 10, "at dawn")]


@pytest.mark.parametrize(
    ("line", "times"), [("00:0x:05,000 --> 00:02:06,000", (64, 126)), ("00:02:05,000 --> 00:02;06,000", (125, None))]
)
def test_a_mistyped_time_costs_only_itself(line, times):
    record = read(f"{SRT}3\n{line}\nLast words\n")
    assert (record.status, captions(record)) == ("partial", [*CAPTIONS, (*times, "Last words")])
    assert line in record.error.message


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("10:30 --> LATER",) * 2, ("9:00 -> 17:00",) * 2, ("<i>E<sub>t</sub></i> 10<sup>3</sup>", "E_t 10³")],
)
def test_arrows_and_shifted_letters(typed, shown):
    record = read(SRT.replace("1984", typed))
    assert (record.status, captions(record)[1][2]) == ("ok", shown)


ASS = """[Script Info]
[Events]
Format: Layer, Start, End, Style, Text
Dialogue: 0,0:00:03.00,0:00:04.00,Default,{\\p1}m 0 0 l 9 9{\\p0}Bye
Comment: 0,0:00:03.00,0:00:04.00,Default,Farewell
Dialogue: 0,0:00:01.00,0:00:02.50,Default,Well,{too stiff?} {\\i1}hello\\Nthere
"""


@pytest.mark.parametrize(
    "text",
    [
        ASS,
        "[10][25]Well, hello|/there\r\n[30][40]Bye\r\n",
        "{1}{1}20.000\n{20}{50}Well, hello|{y:i}there\n{60}{80}Bye",
        "0:00:01.000,0:00:02.500\nWell, hello\nthere\n\n0:00:03.000,0:00:04.000\nBye\n",
        "<SAMI><BODY><SYNC Start=1000><P Class=EN>Well,\nhello<br>there<SYNC Start=2500><P>&nbsp;"
        '<sync start="3000"><p>Bye</p></sync><SYNC Start=4000><P>&nbsp;</BODY></SAMI>',
    ],
)
def test_other_dialects_are_known_by_their_content(text):
    record = read(text)
    assert (record.status, captions(record)) == ("ok", [(1, 2.5, "Well, hello\nthere"), (3, 4, "Bye")])


def test_notes_in_ass_are_hidden():
    assert read(ASS).hidden.splitlines() == ["Farewell", "too stiff?"]


def test_frames_without_a_rate_are_flagged():
    assert "23.976" in read("{24}{48}One\n{50}{70}Two\n").error.message


@settings(max_examples=40)
@given(st.lists(st.lists(st.text("ab19", min_size=1), min_size=1, max_size=3).map("\n".join), min_size=1, max_size=9))
def test_any_cues_come_back(texts):
    cues = [f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},500\n{text}\n" for n, text in enumerate(texts)]
    assert captions(read("\n".join(cues))) == [(n, n + 0.5, text) for n, text in enumerate(texts)]


def vtt(*cues):
    timed = (f"00:0{start}.000 --> 00:0{end}.000\n{words}" for start, end, words in cues)
    return captions(read("\n\n".join(["WEBVTT", *timed]), "film.vtt"))


def test_words_that_are_said_again_at_once_stay_and_a_copy_goes():
    cues = [(0, 1, "No."), (1, 2, "No."), (2, 3, "Why?\nNo."), (3, 4, "No.")]
    assert vtt(*cues, cues[1]) == cues


def test_each_speaker_is_named_once_on_a_line_of_their_own():
    said = vtt((0, 1, "<v.loud Ana &amp; Bo>Go</v> <v Cy><i>Stay</i>\n<v Cy>here"), (1, 2, "<v Cy>CY: Please"))
    assert [words for _, _, words in said] == ["Ana & Bo: Go\nCy: Stay\nhere", "CY: Please"]


def ttml(body, head="", parameters=""):
    names = " ".join(
        f'xmlns:{name}="http://www.w3.org/ns/ttml#{name}"' for name in ("parameter", "styling", "metadata")
    )
    root = f'<tt xmlns="http://www.w3.org/ns/ttml" {names} xml:lang="fr" {parameters}>'
    return read(f"{root}<head>{head}</head><body>{body}</body></tt>", "film.xml")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<div begin="1s" timeContainer="seq"><p dur="2s">A</p><p begin="1s" end="2s">B</p></div>',
            [(1, 3, "A"), (4, 5, "B")],
        ),
        ('<p begin="1s"><span end="1s">A</span> <span begin="2s" dur="1s">B</span></p>', [(1, 2, "A"), (3, 4, "B")]),
        ('<p end="4s">A <span begin="1s">B</span><br/><span begin="2s">C</span></p>', [(0, 4, "A B"), (2, 4, "C")]),
        ('<div end="2s"><p begin="1s" end="9s">A</p><p begin="3s">Never</p></div>', [(1, 2, "A")]),
        ('<p end="1s"><metadata>Take 2</metadata>A<metadata:desc>Draft</metadata:desc></p>', [(0, 1, "A")]),
        ('<p end="1s" xml:space="preserve">A\nB</p><p begin="1s">C\nD</p>', [(0, 1, "A\nB"), (1, None, "C D")]),
        ('<p end="9s" styling:display="none"><set begin="2s" dur="1s" styling:display="auto"/>A</p>', [(2, 3, "A")]),
        ('<p end="1s" tts:color="red">R&D &eacute;&lt;<span tts:display="none">B</span></p>', [(0, 1, "R&D é<")]),
        ('<p end="1s">A</p><p xmlns="urn:other">B</p>', [(0, 1, "A")]),
        ('<p end="1s">A<span styling:ruby="text">ay</span></p>', [(0, 1, "A")]),
    ],
)
def test_ttml_is_read_as_it_is_shown(body, expected):
    record = ttml(body)
    assert (record.status, record.language, captions(record)) == ("ok", "fr", expected)


def test_ttml_whose_times_all_count_from_the_start():
    words = '<span begin="20" end="21">High</span> <span begin="21" end="22">tide</span>'
    body = f'<div begin="20" end="30"><p begin="20" end="22">{words}</p><p begin="25" end="30">Ebb</p></div>'
    assert captions(ttml(body)) == [(20, 22, "High tide"), (25, 30, "Ebb")]


def test_milliseconds_without_their_leading_zeros():
    record = read("".join(f"{n}\n00:00:{n},{20 * n - 130} --> 00:00:{n},900\nLine {n}\n\n" for n in range(7, 17)))
    assert [start for start, _, _ in captions(record)] == [round(1.02 * n - 0.13, 3) for n in range(7, 17)]


def test_a_ttml_id_may_be_a_number_and_come_twice():
    body = '<p xml:id="1" begin="1s" end="2s">A</p><p xml:id="1" begin="2s" end="3s">B</p>'
    assert captions(ttml(body)) == [(1, 2, "A"), (2, 3, "B")]


def test_ttml_frames_speakers_and_hidden_words():
    head = '<style xml:id="off" styling:visibility="hidden"/><metadata:agent xml:id="a"><metadata:name>Ana'
    body = '<p begin="24f" end="00:00:02:12" metadata:agent="a">It is <span style="off">not </span>free</p>'
    rate = 'parameter:frameRate="24" parameter:frameRateMultiplier="1000 1001"'
    record = ttml(body, head + "</metadata:name></metadata:agent>", rate)
    assert (captions(record), record.hidden) == ([(1.001, pytest.approx(2.5, abs=0.002), "Ana: It is free")], "not")


@pytest.mark.parametrize("body", ['<div backgroundImage="a.png"/>', '<div><image src="a.png"/></div>'])
def test_ttml_of_pictures_is_partial(body):
    assert ttml(body).error.code == "unsupported"


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 9)), min_size=1, max_size=6))
def test_a_ttml_sequence_adds_up(steps):
    body = "".join(f'<div><p begin="{pause}s" dur="{length}s">A</p></div>' for pause, length in steps)
    ends = accumulate(map(sum, steps))
    expected = [(end - length, end, "A") for end, (_, length) in zip(ends, steps, strict=True)]
    assert captions(ttml(f'<div timeContainer="seq">{body}</div>')) == expected


def test_lrc_lyrics():
    text = "[00:01.50][01:00:50]High <00:02.00>tide\r\n[00:03.5]Ebb\r\nEbbe\r\n[00:05]"
    record = read("[ti:Tide]\r\n[ar:Ana]\r\n[offset:+500]\r\n" + text)
    assert (record.status, record.mime, record.title, record.authors) == ("ok", "text/x-lrc", "Tide", ["Ana"])
    assert captions(record) == [(1, 3, "High tide"), (3, 4.5, "Ebb\nEbbe"), (60, None, "High tide")]


def test_a_chat_is_not_lyrics():
    assert read("[10:30] Ana: hi\n[10:31] Bo: hi\n[10:32] Ana: bye\n").mime == "text/plain"


def test_a_refrain_is_not_taken_for_rolling_captions():
    verses = ["Row ashore\nHeave ho", "Heave ho\nThe river is wide", "Milk and honey\nHeave ho", "Heave ho\nHome", "Oh"]
    song = "".join(f"00:0{at}.000 --> 00:0{at + 1}.000\n{lines}\n\n" for at, lines in enumerate(verses))
    assert [text for *_, text in captions(read(f"WEBVTT\n\n{song}"))] == verses


@pytest.mark.parametrize(
    "lines",
    [["<u>we</u> sail now", "we sail now", "we <u>sail</u> now", "we sail now"], ["we", "we sail", "we sail now"]],
)
def test_a_line_that_lights_up_or_grows_word_by_word_comes_once(lines):
    cues = "".join(f"00:00.{2 * at}00 --> 00:00.{2 * at + 2}00\n{line}\n\n" for at, line in enumerate(lines))
    assert captions(read(f"WEBVTT\n\n{cues}")) == [(0, len(lines) / 5, "we sail now")]


def test_karaoke_and_moving_signs_come_once_and_whole():
    events = [("Comment", 1, 3, "Song", "karaoke", r"{\k9}sai{\k9}lor")]
    events += [("Dialogue", at, 3, "Song", "fx", piece) for at, piece in enumerate(("sai", "lor"))]
    events += [("Dialogue", at, at + 1, "Sign", "", rf"{{\pos({at},9)}}Bakery") for at in (5, 6)]
    script = "".join("{}: 0,0:00:0{}.00,0:00:0{}.00,{},,0,0,0,{},{}\n".format(*event) for event in events)
    assert captions(read(f"[Script Info]\n[Events]\n{script}", "a.ass")) == [(1, 3, "sailor"), (5, 7, "Bakery")]
