"""The numbers of lists, fields and notes."""

import struct

import pytest

from mediacrawl_extractors.formats.office.excel.number_formats import formatter
from mediacrawl_extractors.formats.office.word.numerals import format_like, spell
from tests.extractors.formats.office.ooxml_files import (
    record_of,
    run,
)
from tests.extractors.formats.office.shown_files import docx, fixture, rtf
from tests.extractors.formats.office.test_docx import code, field
from tests.extractors.formats.office.test_office_blocks import formatted
from tests.extractors.formats.office.word_files import doc_file


def item(level, text="x", mark=""):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr><w:rPr>{mark}</w:rPr>'
    return f"<w:p><w:pPr>{numbering}</w:pPr>{formatted(text, mark)}</w:p>"


@pytest.mark.parametrize(
    ("setting", "body", "markers"),
    [
        ("", item(0) + item(1) + item(0) + item(1), ["I", "I.a", "II", "II.a"]),
        ("<w:isLgl/>", item(0) + item(1), ["I", "1.1"]),
        ('<w:lvlRestart w:val="0"/>', item(0) + item(1) + item(0) + item(1), ["I", "I.a", "II", "II.b"]),
        ("", item(1) + item(0), ["I.a", "II"]),
        ("", item(0) + item(0, mark="<w:vanish/>") + item(0), ["I", "II"]),
    ],
)
def test_numbers_are_those_on_the_page(setting, body, markers):
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>{extra}<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text, extra) in enumerate((("upperRoman", "%1", ""), ("lowerLetter", "%1.%2", setting)))
    )
    instance = '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    record = docx(body, numbering=f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{instance}')
    assert [block.marker for block in record.blocks] == markers


def test_rtf_counts_the_labels_that_are_not_written_out():
    body = r"\pard{\pntext b)\tab}{\*\pn\pnlvlbody\pnstart2\pnlcltr{\pntxta )}}Mix\par Bake\par\pard Eat\par"
    assert rtf(body).text == "b) Mix\nc) Bake\n\nEat"


@pytest.mark.parametrize(
    ("codes", "text"),
    [
        (["AUTONUM", r"AUTONUM \* Arabic", r"AUTONUM \* alphabetic \s )", r"AUTONUMLGL \e"], "1. 2. c) 1"),
        ([rf"LISTNUM NumberDefault \l {rest}" for rest in (1, 2, 2, r"1 \s 5", 2)], "1) a) b) 5) a)"),
        ([r"LISTNUM LegalDefault \l 1", r'LISTNUM "LegalDefault" \l 2', "LISTNUM OutlineDefault"], "1. 1.1. I."),
        (["LISTNUM"], "\ufffd"),
    ],
)
def test_fields_that_count(codes, text):
    for record in (
        docx(f"<w:p>{run(' ').join(field(code(each), '') for each in codes)}</w:p>"),
        rtf(" ".join(r"{\field{\*\fldinst " + each.replace("\\", "\\\\") + "}}" for each in codes)),
        record_of(doc_file(body=[" ".join(f"\x13{each}\x15" for each in codes) + "\r"]), "a.doc"),
    ):
        assert (record.text, record.status) == (text, "partial" if text == "\ufffd" else "ok")


@pytest.mark.parametrize("name", ["notes.fodt", "notes.docx", "notes.doc", "notes.rtf"])
def test_notes_have_the_format_and_first_number_of_their_document(name):
    assert fixture(name).text.split("\n\n") == ["Rent[C] fees[D] tax[1]", "[C] Monthly", "[D] Yearly", "[1] Due"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("AUTONUM", "1. 1. 1. 2. 2. 1."),
        ("AUTONUMLGL", "1. 1.1. 1.1.1. 1.2. 2. 2.1."),
        ("AUTONUMOUT", "I. A. 1. B. II. A."),
    ],
)
def test_automatic_numbers_follow_the_headings(kind, text):
    levels = (0, 1, 9, 1, 0, 9)
    for record in (
        docx(
            "".join(f'<w:p><w:pPr><w:outlineLvl w:val="{at}"/></w:pPr>{field(code(kind), "")}</w:p>' for at in levels)
        ),
        rtf("".join(rf"\pard\outlinelevel{at}{{\field{{\*\fldinst {kind}}}}}\par" for at in levels)),
        record_of(doc_file(body=[(f"\x13{kind}\x15\r", b"", b"\x40\x26" + bytes([at])) for at in levels]), "a.doc"),
    ):
        assert record.text.split() == text.split()


@pytest.mark.parametrize(("restarts", "marks"), [(True, "[1][2] [1]"), (False, "[1][2] [3]")])
def test_notes_may_count_anew_in_each_section(restarts, marks):
    rule = "eachSect" if restarts else "continuous"
    section = f'<w:sectPr><w:footnotePr><w:numRestart w:val="{rule}"/></w:footnotePr></w:sectPr>'
    one, two, three = (f'<w:r><w:footnoteReference w:id="{at}"/></w:r>' for at in range(3))
    note = r"\chftn{\footnote x}"
    parts = {
        2: struct.pack("<4I3H", 0, 1, 3, 5, 1, 1, 1),
        6: struct.pack("<3I24x", 0, 3, 5),
        31: bytes([0, 0, 4 + restarts, 0]),
    }
    for record in (
        docx(f"<w:p><w:pPr>{section}</w:pPr>{one}{two}</w:p><w:p>{three}</w:p>{section}", footnotes=""),
        rtf(r"\ftnrestart" * restarts + rf"{note}{note}\sect{note}"),
        record_of(doc_file(body=["\2\2\f\2\r"], parts=parts), "a.doc"),
    ):
        assert record.text.split()[:2] == marks.split()


def numbering(*lists):
    """Each is a format, a pattern, an indent and a language."""
    return "".join(
        f'<w:abstractNum w:abstractNumId="{at}"><w:lvl w:ilvl="0"><w:start w:val="2"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/><w:pPr><w:ind w:left="{indent}"/></w:pPr><w:rPr><w:lang w:val="{language}"/>'
        f'</w:rPr></w:lvl></w:abstractNum><w:num w:numId="{at}"><w:abstractNumId w:val="{at}"/></w:num>'
        for at, (kind, text, indent, language) in enumerate(lists, 1)
    )


@pytest.mark.parametrize(
    ("kind", "language", "marker"),
    [
        ("ordinalText", "en-GB", "Second."),
        ("ordinalText", "es-ES", "Segundo."),
        ("ordinalText", "pl-PL", "2."),
        ("ordinalText", "../en", "2."),
        ("cardinalText", "de-DE", "Zwei."),
        ("ordinal", "", "2nd."),
        ("chineseCounting", "en-US", "二."),
        ("hebrew1", "", "ב."),
        ("none", "", None),
    ],
)
def test_numbers_in_words_and_other_scripts(kind, language, marker):
    assert docx(item(0), numbering=numbering((kind, "%1.", 0, language))).blocks[0].marker == marker


def test_systems_are_known_by_their_first_numbers():
    samples = "First", "א, י, ק, ...", "א, ב, ג, ...", "Α, Β, Γ, ...", "一, 二, 三, ...", "1"
    assert [spell(17, format_like(each)) for each in samples] == ["Seventeenth", "יז", "פ", "ΙΖ", "十七", "17"]


@pytest.mark.parametrize(
    ("inner", "indent", "level"),
    [("bullet", 1440, 2), ("decimal", 1440, 2), ("bullet", 720, 1), ("upperLetter", 1440, 1)],
)
def test_another_list_that_is_indented_is_a_sublist(inner, indent, level):
    other = item(0).replace('numId w:val="1"', 'numId w:val="2"')
    lists = numbering(("upperLetter", "%1.", 720, ""), (inner, "%1.", indent, ""))
    label = {"bullet": "-", "decimal": "1.", "upperLetter": "B."}[inner]
    items = (720, "A."), (indent, label), (indent, label), (720, "B.")
    for record in (
        docx(item(0) + other * 2 + item(0), numbering=lists),
        rtf("".join(rf"\pard\li{left}{{\listtext {text}}}x\par" for left, text in items)),
    ):
        assert [block.level for block in record.blocks] == [1, level, level, 1]


def test_a_sheet_fills_every_place_after_a_zero():
    assert [formatter(r"\1\.0#")(number) for number in (1, 12)] == ["1.01", "1.12"]
