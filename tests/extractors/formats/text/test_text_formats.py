import csv
import io
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.text.delimiters import delimited_rows
from tests.extractors.formats.office.ooxml_files import record_of

quick = settings()
TABLE = [["Name", "Code", "Price"], ["Müller, Jo", "00123", "1,50"], ['The "Ark"', "", "NA"], ["a;b", "7", "2,5"]]


def written(table, delimiter, **options):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, **options).writerows(table)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xls", "download"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(("opening", "kept"), [("", ""), ("sep={}\r\n", ""), ("Report\r\n\r\n", "Report\n\n")])
def test_a_table_reads_the_same_however_it_is_saved(name, delimiter, opening, kept):
    record = record_of((opening.format(delimiter) + written(TABLE, delimiter)).encode(), name)
    assert (record.status, record.text) == ("ok", kept + "\n".join(map("\t".join, TABLE)))


def test_an_html_table_under_a_bare_title_is_html():
    record = record_of(b"Report<br><table><tr><td>00417</td><td>12.50</td></tr></table>", "a.xls")
    assert (record.mime, record.text.splitlines()[-1]) == ("text/html", "00417\t12.50")


def test_colour_codes_and_an_early_nul_are_dropped_from_cells():
    assert record_of(b"a\0,b\n\x1b[32m1\x1b[0m,2\n", "a.csv").text == "a\tb\n1\t2"


def test_spaces_around_a_separator_are_not_part_of_a_cell():
    assert record_of(b"Name , Price\nAnn, 1.50\n", "a.csv").text == "Name\tPrice\nAnn\t1.50"


@pytest.mark.parametrize(
    ("row", "cut", "whole"),
    [
        ("11,Rope,3,x", ["12,Ro", '12,Rope,3,"a lo'], ["12,Rope,3,x", "12,Rope\n", "Sum,36", "12", "12 rows, all"]),
        ("Ann,Rope,3,x", ["Ann,Ro", "Bo,Net,4"], ["Sum,36", "Gesamt,,36", "Source: quay, 2024", "Bo,Net", "End"]),
    ],
)
def test_a_csv_is_partial_if_it_ends_within_a_row_and_not_in_a_total_or_a_note(row, cut, whole):
    statuses = [record_of(("a,b,c,d\n" + f"{row}\n" * 12 + last).encode(), "a.csv").status for last in cut + whole]
    assert statuses == ["partial"] * len(cut) + ["ok"] * len(whole)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('a,b\n"say \\"hi, you\\" now","C:\\"\n', 'a\tb\nsay "hi, you" now\tC:\\'),
        ('a,b\n="007","=""008"""\n', "a\tb\n007\t008"),
        ("Price\n1,50\n3\n", "Price\n1,50\n3"),
        ("Name\nBerg, Ann\nBo\n", "Name\nBerg, Ann\nBo"),
        ("# By logger, v2\n# In m\ntime,level\n1,2\n", "# By logger, v2\n# In m\n\ntime\tlevel\n1\t2"),
        ("# of crew,port\nfew,Oslo\n", "# of crew\tport\nfew\tOslo"),
        ("'a','b'\n'O''Hara, Jo','it's \"1\"'\n", "a\tb\nO'Hara, Jo\tit's \"1\""),
        ("a,b\n'Berg, Ann',1\nBo,2\n", "a\tb\nBerg, Ann\t1\nBo\t2"),
        ("a,b\n'x',1\n'90s,the boys'\n", "a\tb\n'x'\t1\n'90s\tthe boys'"),
        (
            'a,b\n"The "Ark", a boat","5" nail, zinc"\n"say "hi"",2\n',
            'a\tb\nThe "Ark", a boat\t5" nail, zinc\nsay "hi"\t2',
        ),
        ("a~b\nBerg, Ann~1,5\n", "a\tb\nBerg, Ann\t1,5"),
        ("~a~^~b~\n~Rope, red~^1\n", "a\tb\nRope, red\t1"),
        ("Report\n\na^b^c\n1,5^2^3\n", "Report\n\na\tb\tc\n1,5\t2\t3"),
        ("age\n1~5\n6~9\n", "age\n1~5\n6~9"),
        ("a,1~5\nb,6~9\n", "a\t1~5\nb\t6~9"),
        ("http://a.example/~b\nhttp://a.example/~c\n", "http://a.example/~b\nhttp://a.example/~c"),
    ],
)
def test_csv_as_programs_export_it(text, shown):
    assert record_of(text.encode(), "a.csv").text == shown


@pytest.mark.parametrize(
    "text", ['"a","b"\n"x",1,2\n"y",3,4\n', '"a" "b"\n"x" 1 2\n"y" 3 4', "a\tb\nx\t1\t2\ny\t3\t4\n"]
)
def test_r_gives_its_row_names_no_header(text):
    assert "|  | a | b |\n| --- | --- | --- |\n| x | 1 | 2 |" in record_of(text.encode(), "a.csv").markdown()


@pytest.mark.parametrize("text", ["a\tb\nx\t1\t\ny\t3\t\n", "a\tb\nx\t1\tlate\ny\t3\n", "a\tb\nx\ty\tz\nw\t1\t2\n"])
def test_other_short_first_rows_stay_in_place(text):
    assert "| a | b |" in record_of(text.encode(), "a.csv").markdown().replace("|  | a", "")


def test_stray_quotes_alter_no_cell():
    record = record_of(b'size,said\n5" disk,"Hi" she said\n"open,1\nlast,2\n', "a.csv")
    assert record.text == 'size\tsaid\n5" disk\t"Hi" she said\n"open\t1\nlast\t2'


@quick
@given(st.lists(st.lists(st.text('a,;" \n'), min_size=2), max_size=5), st.sampled_from(",;\t|"))
def test_rows_are_read_back(table, delimiter):
    assert [
        row for row in delimited_rows(written(table, delimiter, lineterminator="\n"), delimiter) if row != [""]
    ] == table


def test_markdown_gives_title_sections_and_links():
    text = (
        "[![badge](https://a.example/b.svg)](https://a.example/ci)\n\n# The *ferry* #\n\n"
        "See [times](https://a.example/t_(1)) or https://a.example/bare.\n\n"
        "```sh\n# no heading https://a.example/code\n```\n\nFares\n-----\n\n[map]: https://a.example/map"
    )
    record = record_of(text.encode(), "a.md")
    assert "The ferry\n\nSee times or https://a.example/bare.\n\n# no heading" in record.text
    assert [each.name for each in record.segments] == ["The ferry", "Fares"]
    assert record.title == "The ferry"
    assert {link.url.rpartition("/")[2] for link in record.links} == {"b.svg", "ci", "t_(1)", "map", "bare"}


def test_markdown_comes_back_as_it_was_written():
    text = (
        "# Ferry\n\n1. Board\n   - by the [ramp](https://a.example/?a=1&b=2)\n\n> Mind the gap\n\n"
        "```py\nsail()\n```\n\n| Day | Fare |\n| --- | --- |\n| Monday | 3 |\n\nSo $a^2$ holds.\n\n$$x_1$$\n"
    )
    assert record_of(text.encode(), "a.md").markdown().strip() == text.strip()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A List<String> and the <script> element stay.", "A List<String> and the <script> element stay."),
        ("From $5 to $10.", "From $5 to $10."),
        ("a | b\n-|-\n1 | 2 | 3", "a\tb\n1\t2 | 3"),
        ("Tide[^1]\n\n[^1]: Spring\n\n[^2]: Never cited", "Tide[1]\n\n[1] Spring\n\n[2] Never cited"),
        ("<details>\n<summary>More</summary>\n\nFolded\n\n</details>", "More\n\nFolded"),
        ("    https://a.example/indented", "https://a.example/indented"),
    ],
)
def test_markdown_loses_no_words(text, words):
    record = record_of(text.encode(), "a.md")
    assert (record.status, record.text, record.links) == ("ok", words, [])


def test_markdown_nested_too_deep_says_so():
    assert record_of(b"Top\n\n" + b">" * 150 + b" deep", "a.md").status == "partial"


@pytest.mark.parametrize(
    "opening",
    [
        "---\ntitle: 'Ferry: times'\nauthor: Ann\ndate: 2024-02-29\ntags:\n  - sea\n  - boats\n---",
        '+++\ntitle = "Ferry: times"\nauthors = ["Ann"]\ndate = 2024-02-29\ntags = ["sea", "boats"]\n'
        '[menu]\ntitle = "Other"\n+++',
        "---\nTitle: 'Ferry: times' # draft\nauthors: [{name: Ann}]\ndate: 2024-02-29\ntags: sea, boats\n---",
    ],
)
def test_front_matter(opening):
    record = record_of(f"{opening}\n# Noon".encode(), "a.md")
    assert (record.title, record.authors, record.created) == ("Ferry: times", ["Ann"], "2024-02-29")
    assert (record.keywords, record.text) == (["sea", "boats"], "Noon")


@pytest.mark.parametrize("text", ["Some words first.\n\n# Later", "---\nNote: this\nis prose\n\n---\nMore"])
def test_markdown_without_a_title_keeps_its_opening(text):
    record = record_of(text.encode(), "a.md")
    assert (record.title, record.text.split()) == (None, text.replace("#", "").replace("---", "").split())


def test_aliases_in_front_matter_cannot_swell():
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(30))
    assert "front_matter" not in record_of(f"---\na0: &a0 x\n{levels}---\nText".encode(), "a.md").raw


@pytest.mark.parametrize("ending", ["}", ","])
def test_json_escapes_are_decoded(ending):
    data = json.dumps({"a": "Köln 😀", "b": "C:\\users"})[:-1] + ending
    assert record_of(data.encode(), "a.json").text == '{"a": "Köln 😀", "b": "C:\\users"' + ending


@pytest.mark.parametrize(
    ("body", "status", "text"),
    [
        ("<r><n>H<sub>2</sub>O &amp; ice</n><!-- no --><n k='>'><![CDATA[a<b]]></n></r>", "ok", "H2O & ice\na<b"),
        ("<r><a>1</a><b>2</b></r>", "ok", "1\n2"),
        ("<r><row name='Ann' age='3'/></r>", "ok", "Ann\t3"),
        ("<r><n>R & D < 3</x></r>", "ok", "R & D < 3"),
        ("<r><n>kept</n><n", "partial", "kept"),
        ("<!DOCTYPE r [<!ENTITY e 'secret'>]><r>a &e;</r>", "partial", "a &e;"),
    ],
)
def test_xml_gives_its_text(body, status, text):
    record = record_of(f'<?xml version="1.0"?>{body}'.encode(), "a.xml")
    assert (record.status, record.text) == (status, text)


@quick
@given(st.text("ab<>&;#'\"]", min_size=1))
def test_escaped_xml_text_is_read_back(text):
    assert record_of(f"<?xml version='1.0'?><r>{escape(text)}</r>".encode(), "a.xml").text == text


def test_a_workbook_in_xml_reads_as_any_other():
    text = """
    <?xml version="1.0" encoding="UTF-16"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
    xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles><Worksheet ss:Name="S"><Table><Row>
    <Cell ss:HRef="https://a.example/"><Data ss:Type="String">R & D</Data><Comment><Data>Note</Data></Comment></Cell>
    <Cell ss:Index="3" ss:StyleID="p"><Data ss:Type="Number">0.5</Data></Cell>
    <Cell><Data ss:Type="DateTime">2024-02-29T00:00:00.000</Data></Cell></Row></Table></Worksheet></Workbook>"""
    record = record_of(text.encode("utf-16"), "a.xls")
    assert (record.status, record.text) == ("ok", "S\n\nR & D\t\t50.00%\t2024-02-29\n\nA1: Note")
    assert ([each.name for each in record.segments], record.links[0].text) == (["S"], "R & D")
    assert (record.kind, record.mime) == ("spreadsheet", "application/vnd.ms-spreadsheetml")


@pytest.mark.parametrize("delimiter", "\t|")
def test_quotes_that_are_only_text_join_no_rows(delimiter):
    rows = [["Item", "Size", "Price"], ['"Dawn print', "A4", "14"], ["Cable", "6 ft", "4"], ['Ruler 12"', "", "2"]]
    rows += [["Pen", '"', '"']]
    assert record_of("\n".join(map(delimiter.join, rows)).encode(), "a.csv").text == "\n".join(map("\t".join, rows))
