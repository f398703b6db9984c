"""The block model and its renderings. markdown-it and an HTML parser say what the Markdown means."""

import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.blocks import Cell, Element, Run, Table
from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.source import ReadOptions

SYNTAX = [*"#*_`~[]()<>!|\\&$-+=:.1 \n", "<b>", "&amp;", "---", "    ", "word", "http://a.test/", "1. "]
hostile = st.lists(st.sampled_from(SYNTAX), min_size=1, max_size=12).map("".join).filter(str.strip)
OWN_TAGS = {
    "paragraph": {"p"},
    "heading": {"h1"},
    "item": {"ul", "li", "p"},
    "quote": {"blockquote", "p"},
    "code": {"pre", "code"},
}


def record_of(*pages):
    draft = Draft(new_record("a"), ReadOptions(), None)
    for number, parts in enumerate(pages, 1):
        with draft.segment("page", number=number):
            draft.add(*parts)
    draft.finish()
    return draft.record


def shown(markdown):
    return LexborHTMLParser(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)).body


def tags(body):
    return {node.tag for node in body.traverse()} - {"body"}


def letters(text):
    return "".join(text.split())


@given(st.sampled_from(list(OWN_TAGS)), hostile)
def test_text_stays_text(kind, text):
    body = shown(record_of([Element(kind, text)]).markdown())
    assert letters(body.text()) == letters(text)
    assert tags(body) <= OWN_TAGS[kind] | {"br", "a"}


@given(hostile, hostile, hostile)
def test_a_link_keeps_its_place_and_its_words(before, words, after):
    words = " ".join(words.split())
    record = record_of([Element("paragraph", [before, Run(words, "https://a.test/a (b)?c&copy;"), after])])
    body = shown(record.markdown())
    [link] = body.css("a[href*=copy]")
    assert (link.text(), link.attributes["href"]) == (words, "https://a.test/a%20%28b%29?c&copy;")
    assert letters(body.text()) == letters(before + words + after)


@given(st.lists(st.lists(hostile, min_size=2, max_size=2), min_size=1, max_size=3))
def test_cells_stay_in_their_places(rows):
    record = record_of([Table(rows)])
    wanted = [list(map(letters, row)) for row in rows]
    assert [
        [letters(cell.text()) for cell in row.css("th, td")] for row in shown(record.markdown()).css("tr")
    ] == wanted
    assert [list(map(letters, row)) for row in record.tables()[0].rows] == wanted


@pytest.mark.parametrize("latex", ["x$<script>", "[a](javascript:b)", r"\href{javascript:a}{b}"])
def test_neither_a_formula_nor_an_address_brings_code(latex):
    runs = [Run("x", latex=latex), Run("open", "file:///etc/passwd")]
    assert record_of([Element("paragraph", runs), Element("formula", "y", latex=latex)]).markdown() == "xopen\n\ny"


def test_merged_cells_keep_the_others_under_their_headings():
    rows = [
        [Cell("Fares", columns=3)],
        [],
        [Cell("North", rows=3), "Adult", "12"],
        [""],
        ["Child", "6"],
        [Cell("9", column=2)],
    ]
    record = record_of([Table(rows, header_rows=1, caption="Table 1")])
    assert record.text == "Table 1\n\nFares\nNorth\tAdult\t12\n\tChild\t6\n\t\t9"
    [table] = record.tables()
    assert table.rows == [["Fares", "", ""], ["North", "Adult", "12"], ["North", "Child", "6"], ["", "", "9"]]
    assert table.name == "Table 1"


def test_lists_nest_and_keep_their_numbers():
    items = [(1, "9."), (2, None), (3, "4."), (1, "10."), (2, "a)")]
    body = shown(record_of([Element("item", "x", level=level, marker=marker) for level, marker in items]).markdown())
    assert body.css_first("ol[start='9'] > li > ul > li > ol[start='4']")
    assert body.css("ol[start='9'] > li")[1].css_first("ul").text().strip() == "a) x"


def test_what_a_page_break_parts_is_joined():
    header, foot = ["Port", "Depth"], Element("running", "Page")
    record = record_of(
        [Element("paragraph", "The har-"), Element("note", "A note", marker="1"), foot],
        [Element("paragraph", "bour is deep.", continues=True), Table([header, ["A", "1"]], header_rows=1), foot],
        [Table([header, ["B", "2"]], header_rows=1, continues=True)],
    )
    assert record.markdown().startswith("The harbour is deep.\n\n1 A note\n\n| Port")
    assert [(table.page, table.rows) for table in record.tables()] == [(2, [header, ["A", "1"], ["B", "2"]])]
    assert record.text[record.segments[1].start : record.segments[1].end].startswith("bour")


word = st.text("abcdé*", min_size=1, max_size=8)
sentence = st.lists(word, min_size=1, max_size=6).map(lambda words: f"S{' '.join(words)}.")
prose = st.lists(sentence, min_size=1, max_size=6).map(" ".join)
part = st.one_of(
    st.builds(Element, st.sampled_from(["paragraph", "item", "quote", "code"]), prose),
    st.builds(Element, st.just("heading"), sentence, level=st.integers(1, 3)),
    st.builds(Table, st.lists(st.lists(sentence, min_size=2, max_size=2), min_size=1, max_size=5)),
)


@given(st.lists(part, max_size=6), st.integers(20, 400))
def test_chunks_fit_and_cover_everything(parts, size):
    record = record_of(parts)
    chunks = record.chunks(size)
    assert all(0 < len(chunk.text) <= size for chunk in chunks)
    assert len({chunk.id for chunk in chunks}) == len(chunks)
    texts = [shown(chunk.text).text() for chunk in chunks] + [title for chunk in chunks for title in chunk.headings]
    seen = "".join(map(letters, texts))
    code = " ".join(record.text[block.start : block.end] for block in record.blocks if block.kind == "code")
    for piece in re.findall(r"S[^.]*\.", record.text or ""):
        # A sentence that fits is never cut. Code is cut between lines and words.
        assert letters(piece) in seen
        assert 2 * len(piece) + 10 > size or piece in code or any(piece in text for text in texts)


def test_chunks_follow_headings_and_repeat_a_tables_header():
    rows = [["Port", "Depth"], *([f"Port {number}", str(number)] for number in range(40))]
    parts = [Element("heading", "Report"), Element("heading", "Depths", level=2), Table(rows, header_rows=1)]
    chunks = record_of(parts, [Element("heading", "Costs", level=2), Element("paragraph", "High.")]).chunks(200)
    assert all("| Port | Depth |" in chunk.text and chunk.headings == ["Report", "Depths"] for chunk in chunks[:-1])
    assert (chunks[-1].text, chunks[-1].headings, chunks[-1].page) == ("## Costs\n\nHigh.", ["Report", "Costs"], 2)
    edited = record_of(parts, [Element("heading", "Costs", level=2), Element("paragraph", "Low.")]).chunks(200)
    assert [old.id == new.id for old, new in zip(chunks, edited, strict=True)] == [True] * (len(chunks) - 1) + [False]


def test_a_record_without_blocks_is_rendered_from_its_text():
    record = msgspec.structs.replace(record_of([Element("heading", "One")], [Element("heading", "Two")]), blocks=[])
    assert [(chunk.text, chunk.page) for chunk in record.chunks()] == [("One", 1), ("Two", 2)]


def test_raised_and_lowered_text_stands_apart():
    written = [raised("-4"), raised("x+y"), raised("th"), raised("®"), raised("[2]"), lowered("2 "), lowered("max")]
    assert written == ["⁻⁴", "^(x+y)", "th", "®", "[2]", "₂ ", "_(max)"]


styled_runs = st.lists(
    st.builds(
        Run,
        st.lists(st.sampled_from([*'ab語"€。*~! \n', "word"]), max_size=3).map("".join),
        st.sampled_from([None, None, "https://a.test/"]),
        st.none(),
        st.just(False),
        is_strong=st.booleans(),
        is_emphasis=st.booleans(),
        is_struck=st.booleans(),
    ),
    max_size=6,
)


def styled_letters(node, outer=frozenset()):
    for child in node.iter(include_text=True):
        if child.tag == "-text":
            yield from ((letter, outer) for letter in letters(child.text()))
        else:
            yield from styled_letters(child, outer | {"del" if child.tag == "s" else child.tag} & set(STYLE_TAGS))


STYLE_TAGS = "a", "strong", "em", "del"


@given(styled_runs, st.booleans())
def test_each_letter_keeps_its_styles_in_markdown(runs, is_cell):
    record = record_of([Table([[""], [Cell(runs)]]) if is_cell else Element("paragraph", runs)])
    wanted = [
        (letter, {tag for tag, on in zip(STYLE_TAGS, (run.url, *run[4:]), strict=True) if on})
        for run in runs
        for letter in letters(run.text)
    ]
    assert list(styled_letters(shown(record.markdown()))) == wanted


def test_struck_words_stand_between_tildes():
    runs = ["Tenants may", Run(" not ", is_struck=True), Run("ever ", is_struck=True, is_strong=True), "keep pets"]
    record = record_of([Element("paragraph", runs), Table([["Fee"], [Cell([Run("48", is_struck=True), " 36"])]])])
    assert record.text.startswith("Tenants may ~~not ever~~ keep pets")
    assert [(it.kind, record.text[it.start : it.end]) for it in record.blocks[0].marks] == [
        ("struck", "not ever"),
        ("strong", "ever"),
    ]
    assert record.tables()[0].rows[1] == ["~~48~~ 36"]
    assert record.markdown().startswith("Tenants may ~~not **ever**~~ keep pets")
    assert record.chunks()[0].text.endswith("| ~~48~~ 36 |")


def test_a_struck_passage_stays_struck_in_each_chunk():
    record = record_of([Element("paragraph", [Run("No pets at all. No music at night.", is_struck=True)])])
    assert [chunk.text for chunk in record.chunks(25)] == ["~~No pets at all.~~", "~~No music at night.~~"]


def test_hidden_words_are_in_no_view():
    draft = Draft(new_record("a"), ReadOptions(), None)
    draft.write("The fee is refundable.")
    draft.hide(" not ")
    draft.finish()
    assert (draft.record.hidden, draft.record.markdown()) == ("not", "The fee is refundable.")


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6))
def test_items_keep_their_numbers(numbers):
    record = record_of([Element("item", "word", marker=f"{number}.") for number in numbers])
    for markdown in (record.markdown(), record.chunks()[0].text):
        lists = [(int(it.attributes.get("start", 1)), len(it.css("li"))) for it in shown(markdown).css("ol")]
        assert [start + at for start, count in lists for at in range(count)] == numbers


def test_a_bare_url_gets_no_escapes():
    record = record_of([Element("paragraph", "See https://a.test/~ann/_x_[1] or https://a.test/b.")])
    assert record.markdown() == r"See <https://a.test/~ann/_x_>\[1\] or https://a.test/b."


def test_a_bare_url_cannot_swallow_the_escape_or_the_code_after_it():
    record = record_of([Element("paragraph", ['http://a.test/x"><b> http://a.test', Run("<i>", is_code=True)])])
    assert record.markdown() == r'<http://a.test/x>">\<b> <http://a.test>`<i>`'
