"""Our small parsers take any text: they give a usable value, or the error that they promise."""

import gzip
import io
import math
from contextlib import suppress

from hypothesis import example, given
from hypothesis import strategies as st

from mediacrawl import UsageError, urls
from mediacrawl.loaders.cookie_file import read_cookies
from mediacrawl.loaders.faults import parse_retry_after
from mediacrawl.settings import parse_size
from mediacrawl.settings.topic import Topic
from mediacrawl.urls.robots import Rules, add_directives, forbids
from mediacrawl.urls.seeds import parse_seed
from mediacrawl.warc.scanning import scan
from mediacrawl_extractors.errors import Corrupt, Empty
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.model.links import Link

HUGE = "9" * 400


def texts(*pieces):
    return st.lists(st.sampled_from([*pieces, " ", "\0", "é", "²", "٣", HUGE]) | st.text(max_size=2), max_size=10).map(
        "".join
    )


@given(texts("http://", "https:", "a.test", "/", "\\", ":", "@", "?", "&", "#", "[::1]", "token=x", "%", ".", "\udcff"))
def test_a_seed_is_canonical_or_refused(typed):
    with suppress(UsageError):
        seed = parse_seed(typed)
        assert urls.canonical(seed) == seed


@given(texts("lava", '"', ":", "=", "-", ".", "3", ",", "("))
@example(f"lava:{HUGE}")
def test_a_topic_gives_finite_priorities(words):
    with suppress(UsageError):
        assert math.isfinite(Topic(words).priority(Link("http://a.test/lava", "lava", "link"), 0, 1))


@given(texts("1", ".", "5", "k", "MB", "i", "-"))
@example(HUGE)
def test_a_size_is_a_count_or_refused(text):
    with suppress(UsageError):
        assert parse_size(text) >= 0


@given(texts("Tue,", " 01 ", "Oct ", "2024 ", "10:00:00 ", "GMT", "+", "-", ":", ",", ".", "0"))
def test_retry_after_is_never_negative(value):
    assert (parse_retry_after(value) or 0) >= 0


@given(texts("inf", "nan", "-", "1", "e", "."))
@example("inf")
@example(HUGE)
def test_a_crawl_delay_can_be_waited_for(value):
    assert 0 <= Rules(f"User-agent: *\nCrawl-delay: {value}").crawl_delay < math.inf


@given(texts("otherbot:", "mediacrawl:", "nofollow", ",", "max-snippet:", "unavailable_after: 1 Jan 2030 10:00"))
def test_a_leading_noindex_holds_whatever_follows(rest):
    record = new_record("http://a.test/")
    add_directives(record, ["noindex," + rest])
    assert forbids(record, "noindex")


@given(st.lists(texts(".a.test", "TRUE", "/", "0", "-1", "name", "#HttpOnly_"), min_size=6, max_size=7))
def test_a_cookie_can_be_sent_or_is_refused(tmp_path_factory, fields):
    path = tmp_path_factory.getbasetemp() / "cookies.txt"
    path.write_text(f".a.test\tTRUE\t/{fields[0]}\tFALSE\t0\t{fields[1]}\t{fields[2]}", "utf-8")
    with suppress(UsageError):
        assert not any(set(cookie.pair) & set("\r\n\0") for cookie in read_cookies(path))


BLOCK = b"HTTP/1.1 301 Moved\r\nLocation: /b\r\n\r\n"
WARC = (
    b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.test/\r\nWARC-Date: 2024-01-01T00:00:00Z\r\n"
    b"Content-Length: %d\r\n\r\n%s\r\n\r\n" % (len(BLOCK), BLOCK)
)


@given(st.booleans(), st.lists(st.tuples(st.integers(0, 400), st.integers(0, 9), st.binary(max_size=3)), max_size=3))
def test_a_damaged_warc_is_listed_or_called_corrupt(packed, edits):
    content = bytearray((gzip.compress(WARC, mtime=0) if packed else WARC) * 2)
    for start, length, replacement in edits:
        content[start : start + length] = replacement
    with suppress(Corrupt, Empty):
        for capture in scan(io.BufferedReader(io.BytesIO(content)), "file:a"):
            assert capture is None or urls.canonical(capture.url) == capture.url
