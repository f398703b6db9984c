import csv
import io
import json

import openpyxl
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from mediacrawl.errors import UsageError
from mediacrawl.urls.seed_lists import SeedList, formats

ONE, TWO = "http://a.test/1.jpg", "http://a.test/w_1,h_2/2.jpg"
ROWS = [{"Caption": "Café; or, tea", "Image": ONE}, {"Caption": "Jörn’s two\nlines", "Image": TWO}]


def read(path, column=None):
    return [(row.url, row.cells and json.loads(row.cells)) for row in SeedList(path, column)]


@pytest.fixture
def table(tmp_path):
    def read_text(content, column=None, name="list.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, column)

    return read_text


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b"a.test\nhttp://b.test/x,y\n",
        b'My sites\r\nURL\r\n\r\n"a.test",,\r\n# later\r\n  http://b.test/x,y  # the second\r\n',
        "a.test\r\nhttp://b.test/x,y".encode("utf-16"),
    ],
)
def test_a_seeds_file_as_people_save_it(tmp_path, content):
    (tmp_path / "seeds").write_bytes(content)
    assert [url for url, _ in read(tmp_path / "seeds")] == ["https://a.test/", "http://b.test/x,y"]


@pytest.mark.parametrize(
    "line", ["http://b.test/, http://c.test/", "http://b.test/\tnotes", "not a url", "ftp://b.test"]
)
def test_a_doubtful_line_of_seeds_is_named(tmp_path, line):
    (tmp_path / "seeds").write_text(f"a.test\n{line}\n")
    with pytest.raises(UsageError, match="line 2"):
        read(tmp_path / "seeds")


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", [[], [["Pictures of example.org"], []], [["example.org", ""]]])
def test_a_table_as_people_save_it(table, delimiter, encoding, above):
    rows = [*above, ROWS[0].keys(), ROWS[0].values(), ["", ""], ROWS[1].values()]
    assert table(written(rows, delimiter=delimiter).encode(encoding)) == [(ONE, ROWS[0]), (TWO, ROWS[1])]


def test_other_formats_keep_their_types(tmp_path, table):
    rows = [row | {"n": number} for number, row in enumerate(ROWS)]
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in [["Pictures"], [], rows[0].keys(), *(row.values() for row in rows)]:
        sheet.append(list(row))
    book.save(tmp_path / "book")
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "parquet")
    expected = [(ONE, rows[0]), (TWO, rows[1])]
    assert read(tmp_path / "book") == read(tmp_path / "parquet") == table("\n".join(map(json.dumps, rows))) == expected


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        (f"{ONE},caption 2,2", {"1": ONE, "2": "caption 2", "3": "2"}),
        (f"{ONE},2", {"1": ONE, "2": "2"}),
        (f'"Hello" she said\t{ONE}', {"1": '"Hello" she said', "2": ONE}),
        (json.dumps({"a": "😀\ud83d", "b": float("nan"), "c": ONE}), {"a": "😀\ufffd", "b": None, "c": ONE}),
        (f"URL\n{ONE}", {"URL": ONE}),
        (f"sep=;\nn;n;link;\n1.5;x.jpg;{ONE};", {"n": "1.5", "n (2)": "x.jpg", "link": ONE}),
        (f"site,picture\na.org,{ONE}", {"site": "a.org", "picture": ONE}),
        (f"licence,URL\nhttp://b.test/by,{ONE}", {"licence": "http://b.test/by", "URL": ONE}),
    ],
)
def test_columns_are_found_and_named(table, content, cells):
    assert table(content) == [(ONE, cells)]


def test_commas_in_a_list_belong_to_its_urls(table):
    assert table(f"{TWO}\n{TWO}x\n", name="list.txt") == [(TWO, None), (TWO + "x", None)]
    assert [url for url, _ in table(f"url\n{TWO}\n{TWO}x\n")] == [TWO, TWO + "x"]


def test_an_ambiguous_column_must_be_named(table):
    content = f"Page,Picture\nhttp://a.test/,{ONE}"
    with pytest.raises(UsageError, match="'Page', 'Picture' all hold addresses"):
        table(content)
    with pytest.raises(UsageError, match="no column 'Photo'"):
        table(content, "Photo")
    assert table(content, "picture")[0][0] == table(content, "2")[0][0] == ONE


def test_rows_without_an_address_are_named(table, caplog):
    assert table(f"Name,Bild\nfirst,n/a\nsecond,{ONE}\nthird,\n") == [(ONE, {"Name": "second", "Bild": ONE})]
    assert "no URL in row 2, row 4" in caplog.text


@pytest.mark.parametrize("content", [b"PAR1 and no more", b"PK\3\4 cut", b"\x1f\x8b", b'{"url": 1', b"a,b\n1,2", b""])
def test_what_is_no_list_is_refused(table, content):
    with pytest.raises(UsageError, match=r"list\.csv"):
        table(content)


@settings(max_examples=40)
@given(st.lists(st.text('ab ,"\n;é', max_size=8), min_size=1, max_size=12))
def test_blocks_end_between_rows(captions):
    rows = [[caption, ONE] for caption in captions]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(formats, "BLOCK_LINES", 9)
        assert list(formats._split(io.StringIO(written(rows, lineterminator="\n")), ",")) == rows
