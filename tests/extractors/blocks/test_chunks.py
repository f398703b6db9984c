"""A chunk can be understood and cited alone."""

import re

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.model.blocks import Block, Mark, Segment
from mediacrawl_extractors.model.views.chunks import Box
from mediacrawl_extractors.model.views.markdown import Renderer


def record_with(*parts):
    """Each part is a block's kind, its text and its other fields."""
    text, blocks = "", []
    for kind, words, fields in parts:
        blocks.append(Block(kind, len(text), len(text) + len(words), **fields))
        text += words + "\n\n"
    return replace(new_record("a"), text=text, blocks=blocks)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=5), st.integers(120, 400))
def test_each_part_of_a_table_has_its_caption_units_and_pages(lengths, size):
    parts = [("caption", "Table 1: Fees", {"page": 1}), ("paragraph", "(in euros)", {"page": 1})]
    for page, length in enumerate(lengths, 1):
        rows = "Port\tFee" + "".join(f"\npage {page}\t{row}" for row in range(length))
        parts.append(("table", rows, {"page": page, "box": [1, 2, 3, page], "continues": page > 1, "header_rows": 1}))
    chunks = record_with(*parts).chunks(size)
    assert sum(chunk.text.count("page") for chunk in chunks) == sum(lengths)
    for chunk in chunks:
        pages = sorted(set(map(int, re.findall(r"page (\d)", chunk.text))))
        assert chunk.text.startswith("Table 1: Fees\n\n(in euros)\n\n| Port | Fee |") and len(chunk.text) <= size
        assert (chunk.page, chunk.end_page) == (pages[0], pages[-1])
        assert chunk.boxes == [Box(page, 1, 2, 3, page) for page in pages]


def test_a_paragraph_across_pages_gives_each_piece_its_own():
    first, second = "One sentence here. And one that", "runs over. The very last of them."
    record = record_with(("paragraph", first, {"page": 1}), ("paragraph", second, {"page": 2, "continues": True}))
    assert [(chunk.page, chunk.end_page) for chunk in record.chunks(26)] == [(1, 1), (1, 2), (2, 2)]


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(0, 9)), min_size=1, max_size=5))
def test_no_chunk_is_a_bare_heading(sections):
    parts = [("paragraph", "Opening.", {})]
    for number, (level, sentences) in enumerate(sections):
        parts.append(("heading", f"H{number}", {"level": level}))
        parts += [("paragraph", "A sentence of some thirty signs.", {})] * sentences
    chunks = record_with(*parts).chunks(100)
    assert all("." in chunk.text and len(chunk.text) <= 100 for chunk in chunks)
    assert all(any(f"H{number}" in chunk.text for chunk in chunks) for number in range(len(sections)))


def test_a_heading_that_does_not_fit_is_kept_among_the_headings():
    [chunk] = record_with(("heading", "Tides", {}), ("paragraph", "High water is at noon.", {})).chunks(24)
    assert (chunk.text, chunk.headings) == ("High water is at noon.", ["Tides"])


def test_a_recordings_chunk_ends_with_its_last_phrase():
    record = record_with(("paragraph", "Hello.", {"time": 1}), ("paragraph", "Goodbye.", {"time": 5}))
    record.segments = [Segment("caption", it.start, it.end, time=it.time, end_time=it.time + 2) for it in record.blocks]
    assert [(chunk.time, chunk.end_time) for chunk in record.chunks()] == [(1, 7)]


def test_a_chunks_end_is_found_without_rendering_it_for_each_word(monkeypatch):
    render, rendered = Renderer.block, []
    monkeypatch.setattr(Renderer, "block", lambda self, passage: rendered.append(1) or render(self, passage))
    text = " ".join(["a"] * 2000)
    # The address takes most of each chunk's room.
    link = Mark("link", 0, len(text), anchor="#" + "x" * 800)
    chunks = record_with(("paragraph", text, {"marks": [link]})).chunks(1000)
    assert 10 < len(chunks) < len(rendered) < 20 * len(chunks)
