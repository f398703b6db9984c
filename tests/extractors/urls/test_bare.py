import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.urls.bare import bare_urls
from mediacrawl_extractors.urls.resolving import resolve

MAIL = "From: a@a.test\nMIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\n\n"


@pytest.mark.parametrize(("name", "opening"), [("a.txt", ""), ("a.md", "# Notes\n\n"), ("a.eml", MAIL)])
@pytest.mark.parametrize(
    ("before", "url", "after"),
    [
        ("请见", "https://a.test/docs", "，然后安装。"),
        ("請見", "https://a.test/a.html", "了解詳情"),
        ("（", "https://a.test/wiki/2008年", "）です"),
        ("See (also ", "https://a.test/wiki/Mercury_(planet)", ")."),
        ("“", "https://a.test/?id[]=1&b=2", "”, she said"),
        ("As in ", "https://a.test/paper", "[1] shown"),
        ("See ", "https://a.test/__init__.py?$top=1&$skip=2", "!"),
    ],
)  # fmt: skip
def test_a_url_ends_where_a_reader_would_end_it(name, opening, before, url, after):
    record = extract(Source(name, data=(opening + before + url + after).encode(), filename=name))[0]
    assert [link.url for link in record.links] == [resolve(None, url)]
    assert record.text.endswith(before + url + after)


def test_bold_ends_after_a_url_with_no_space():
    record = extract(Source("a.md", data="**见https://a.test/x**了解".encode(), filename="a.md"))[0]
    assert (record.text, [link.url for link in record.links]) == ("见https://a.test/x了解", ["https://a.test/x"])


@given(st.lists(st.sampled_from(["http://", "https", "://", "a.b", "(", ")", "[", "]=", "。", "见", " ", "."])))
def test_urls_are_separate_pieces_of_the_text(pieces):
    text = "".join(pieces)
    for url in bare_urls(text):
        assert url.startswith("http") and url.count("(") == url.count(")") and url in text
        text = text.partition(url)[2]
