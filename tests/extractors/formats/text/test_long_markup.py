"""What saves memory in long tables and long Markdown must not show in the record."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats.html.dom import handlers
from mediacrawl_extractors.formats.text import markdown_pieces
from tests.extractors.zipped_files import records_of

quick = settings(max_examples=40)

BLOCKS = [
    "# Tides",
    "Title\n===",
    "Some *words* and [a link][quay]\nover http://a.test/x lines",
    "[quay]: http://a.test/quay",
    "```\ncode\n\n# no heading\n```",
    "1. one\n2. two\n   - inner\n\n   more\n3. three\n4. four",
    "|a|b|\n|-|-|\n" + "\n".join(f"|{row}|**x**|" for row in range(9)),
    "> quoted\n> on",
    "<!-- a\n\nb -->",
]
CELLS = [
    "<td>1",
    "<td>",
    "<td>a<br>b",
    "<td><b>x</b>",
    "<td><a href=//a.test>l</a>",
    "<td rowspan=2>r",
    "<td colspan=2>c",
]


def read_with(module, name, value, text, filename):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, name, value)
        return records_of(text.encode(), filename)


@quick
@given(st.lists(st.sampled_from(BLOCKS), min_size=2, max_size=8), st.integers(1, 60))
def test_markdown_reads_the_same_in_pieces(blocks, size):
    text = "\n\n".join(f"{block}\n\n---" for block in blocks)
    assert read_with(markdown_pieces, "PIECE_SIZE", size, text, "a.md") == records_of(text.encode(), "a.md")


@quick
@given(st.lists(st.lists(st.sampled_from(CELLS[:2] * 3 + CELLS), max_size=5), min_size=2, max_size=6))
def test_a_table_reads_the_same_packed(rows):
    text = "<html><table><tr><th>a<th>b<tr><td>1<td>2" + "".join("<tr>" + "".join(row) for row in rows)
    assert read_with(handlers, "UNPACKED_ROWS", 2, text, "a.html") == records_of(text.encode(), "a.html")
