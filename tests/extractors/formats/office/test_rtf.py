import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.formats.office.ooxml_files import record_of
from tests.extractors.formats.office.word_files import counted, doc_file, integers, packaged, records_of

FONTS = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Mincho;}{\f3\fcharset2 Symbol;}}"


def rtf(content):
    return (r"{\rtf1\ansi" + FONTS + content + "}").encode()


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (r"caf\'e9 {\f1\'e4\'e0} \'e9", "café да é"),
        ("\\f2\\'83\r\n\\'5e\\'83\\\\", "タソ"),
        (r"\ansicpg1250\f9\'b3", "ł"),
        (r"{\f3 a}a", "αa"),
        (r"{\f3\'ad}a\'adb", "↑ab"),
        (r"\u1076?{\uc2\u1072\'3f\'3f}\uc0\u-10180 \u-8438 !", "да🌊!"),
        (r"a{\deleted b\par}c{\*\unknown d}{\pict\bin2 }}}e", "ace"),
        (r"\intbl a\par b\cell\cell c\cell\row\intbl d\cell\row\pard e", "a b\t\tc\nd\n\ne"),
        (r"\intbl\itap2 a\nestcell b\nestcell{\*\nesttableprops\nestrow}{\nonesttables\par}\itap1\cell\row", "a\tb"),
        (r"a{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt box}}{\shprslt box}}b", "ab\n\nbox"),
        (r"{\listtext\f3\'b7\tab}a\par{\listtext 2.\tab}b", "a\n2. b"),
        (r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl No}{\*\ffl Yes}}}}{\fldrslt}}", "Yes"),
        (r"a\u8212\emdash b\u8232?c\u1076\tab d", "a—b\ncд\td"),
        (r"{\fonttbl{\f4\fcharset178 Arial;}}{\rtlch\af4\ltrch\'e9}{\ltrch\f0\rtlch\af4\'c7}", "éا"),
        (r"\intbl a\cell{\listtext -}b\par{\listtext -}c\cell\row", "a\t• b • c"),
        (r"\intbl a\cell\outlinelevel0 b\par\pard\intbl c\cell\row d\cell e\cell\row", "a\n\nb\n\nc\n\nd\n\ne"),
        (r"a\*\unknown b", "ab"),
        (r"{\upr{?}{\*\ud{\u1076?}}}", "д"),
        (r"\fromhtml1{\*\htmltag <p>}a{\*\htmltag &lt;}\htmlrtf <\par\htmlrtf0 b", "a<\n\nb"),
    ],
)
def test_text(content, text):
    assert record_of(rtf(content), "a.rtf").text == text


def test_notes_comments_and_headers_follow_the_body():
    content = (
        r"{\stylesheet{\s1 heading 1;}}{\header Top}{\headerf Top}{\footer End}\s1 Tides\par\pard "
        r"a\chftn{\footnote\chftn  Foot}b\chftn{\*\footnote\ftnalt\chftn  Last}{\*\atnauthor Bo}{\*\annotation Why}"
    )
    record = record_of(rtf(content), "a.rtf")
    assert record.text.split("\n\n") == ["Tides", "a[1]b[i]", "[1] Foot", "[i] Last", "Bo: Why", "Top", "End"]
    assert [each.name for each in record.segments] == ["Tides", "Footnotes", "Endnotes", "Comments", "Header", "Footer"]


def test_properties_and_links():
    content = (
        r"\ansicpg1251{\info{\title \'e4\'e0}{\author Bo}{\creatim\yr2020\mo3\dy4\hr5\min6}}"
        r'{\field{\*\fldinst HYPERLINK "http://a.test/"}{\fldrslt here}}'
    )
    record = record_of(rtf(content), "a.rtf")
    assert (record.title, record.authors, record.created, record.text) == ("да", ["Bo"], "2020-03-04T05:06", "here")
    assert [(link.url, link.text) for link in record.links] == [("http://a.test/", "here")]


def test_embedded_objects_are_children():
    objects = {b"Package": packaged(b"a.txt", b"Note"), b"Word.Document.8": doc_file(body=["Old\r"]), b"PBrush": b"x"}
    wrapped = (integers(0x501, 2) + counted(kind) + bytes(8) + counted(data) for kind, data in objects.items())
    content = "".join(r"{\object{\*\objdata " + data.hex("\n", 40) + "}}" for data in wrapped)
    assert [record.text for record in records_of(rtf("Body" + content), "a.rtf")] == ["Body", "Note", "Old"]


@pytest.mark.parametrize(("ending", "code"), [("{{", "corrupt"), ("{" * 2000, "too_large")], ids=["cut", "deep"])
def test_what_stops_the_reading_is_named(ending, code):
    record = record_of(rtf("Body" + ending), "a.rtf")
    assert (record.status, record.error.code, record.text) == ("partial", code, "Body")


WORDS = r"{ } \par \cell \row \nestrow \itap-1 \u-1 \uc9 \bin3 \' \* \field \fldrslt \footnote \upr \sp \objdata x"


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=30))
def test_no_sequence_of_words_loses_the_text_before_it(words):
    assert record_of(rtf(r"Body\par " + " ".join(words)), "a.rtf").text.startswith("Body")
