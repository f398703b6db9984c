"""Segments whose clock, size or codec changes."""

import re

import pytest

from tests.crawler.sites import Answer
from tests.crawler.streams.playlists import COLOURS, assert_whole, film, fragments, listing


def test_a_clock_that_starts_again(read):
    routes = {f"/{n}.ts": Answer(film([colour])) for n, colour in enumerate(COLOURS)}
    assert_whole(read(listing("0.ts", "#EXT-X-DISCONTINUITY", "1.ts", "#EXT-X-DISCONTINUITY", "2.ts"), routes))


def test_fragments_whose_clock_starts_again(read):
    pieces = [*fragments(COLOURS[:2]), *fragments(COLOURS[2:])]
    lines = ('#EXT-X-MAP:URI="0"', "1", "2", "#EXT-X-DISCONTINUITY", '#EXT-X-MAP:URI="3"', "4")
    assert_whole(read(listing(*lines), {f"/{n}": Answer(piece) for n, piece in enumerate(pieces)}))


def test_an_insert_of_another_size_is_kept(read):
    pieces = [*fragments(COLOURS[:1], width=96), *fragments(COLOURS[1:])]
    lines = ('#EXT-X-MAP:URI="0"', "1", "#EXT-X-DISCONTINUITY", '#EXT-X-MAP:URI="2"', "3", "4")
    assert_whole(record := read(listing(*lines), {f"/{n}": Answer(piece) for n, piece in enumerate(pieces)}))
    assert record.video.width == 64


@pytest.mark.parametrize("tag", ["#EXT-X-DISCONTINUITY", "#"])
@pytest.mark.parametrize("place", [0, 1])
def test_an_advert_with_other_pids_costs_nothing(read, tag, place):
    advert = film([COLOURS[place]], start=500, width=96, mpegts_start_pid="700", mpegts_pmt_start_pid="900")
    assert_whole(read(listing("0.ts", tag, "1.ts", tag, "2.ts"), {f"/{place}.ts": Answer(advert)}))


def test_an_insert_in_another_codec_is_named(read):
    insert = Answer(film(COLOURS[:1], codec="mpeg2video"))
    record = read(listing("ad", "#EXT-X-DISCONTINUITY", "0.ts", "1.ts", "2.ts"), {"/ad": insert})
    assert (record.status, record.video.duration) == ("partial", 6)
    assert "another codec (mpeg2video)" in record.error.message


def test_a_damaged_insert_does_not_cost_the_programme(read):
    header, insert = fragments(COLOURS[:1], width=96)
    pieces = [header, re.sub(rb"(?s)mdat....", b"mdat\x7fbad", insert), *fragments(COLOURS)]
    lines = ('#EXT-X-MAP:URI="0"', "1", "#EXT-X-DISCONTINUITY", '#EXT-X-MAP:URI="2"', "3", "4", "5")
    record = read(listing(*lines), {f"/{n}": Answer(piece) for n, piece in enumerate(pieces)})
    assert (record.status, record.error.code) == ("partial", "corrupt")
    assert [shot.end - shot.start for shot in record.video.shots[-2:]] == pytest.approx([2, 2])
