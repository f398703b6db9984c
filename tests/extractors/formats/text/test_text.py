import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_labelled, decode_text

GERMAN = "Schöne Grüße aus Köln.\nDie Fähre fährt um zwölf."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((GERMAN, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        ("Паром отходит в полдень, не опаздывайте.", "cp1251"),
        ("渡轮中午出发，请大家不要迟到。", "gbk"),
        ("フェリーは正午に出発します。", "shift_jis"),
    ],
)
def test_text_reads_the_same_in_any_encoding(text, encoding):
    [record] = extract(Source("note", data=text.replace("\n", "\r\n").encode(encoding)))
    assert (record.status, record.mime, record.text) == ("ok", "text/plain", text)


@pytest.mark.parametrize(
    ("text", "encoding", "charset"),
    [
        ("да", "koi8-r", "KOI8-R"),
        ("łąka", "cp1250", '"windows-1250"'),
        ("朱镕基", "gbk", "gb2312"),
        (GERMAN, "utf-8", "iso-8859-2"),
        (GERMAN, "cp1252", "utf-8"),
        (GERMAN, "utf-8", "nonsense"),
        (GERMAN, "utf-8", "x-user-defined"),
    ],
)
def test_a_declared_charset_counts_where_the_bytes_allow_it(text, encoding, charset):
    assert decode_text(text.encode(encoding), f"text/plain; charset={charset}") == text


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Zoë", "cp1252", "ISO-8859-1"),
        ("Zoë", "utf-8", "us-ascii"),
        ("Zoë", "utf-7", "unicode-1-1-utf-7"),
        ("Zoë", "cp1252", "rot13"),
        ("a +AGE- b", "ascii", "us-ascii"),
        ("é\x01\x02", "cp1252", "latin1"),
        ("ｱｲ日本語", "iso2022_jp_ext", "iso-2022-jp"),
        ("한국어", "iso2022_kr", "iso-2022-kr"),
        ("שלום", "cp1255", "iso-8859-8-i"),
        ("Ç", "cp437", "cp437"),
        ("Паром отходит", "cp1251", None),
    ],
)
def test_a_writers_own_label_holds_unless_the_bytes_are_unicode(text, encoding, label):
    assert decode_labelled(text.encode(encoding), label) == text


def test_an_accent_late_in_a_long_file_is_kept():
    assert decode_text(("plain words\n" * 30_000 + GERMAN).encode()).endswith(GERMAN)


def test_colour_codes_and_a_stray_nul_are_dropped():
    [record] = extract(Source("log", data=b"The nightly build has \x1b[32mpassed\x1b[0m again\0\n"))
    assert (record.status, record.text) == ("ok", "The nightly build has passed again")
