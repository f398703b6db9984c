import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl import UsageError
from mediacrawl.urls import canonical, route_of, split
from mediacrawl.urls.seeds import parse_seed


@pytest.mark.parametrize(
    ("spelled", "settled"),
    [
        ("HTTP://Example.ORG:80", "http://example.org/"),
        ("https://a.test/x/../Y/./z#part", "https://a.test/Y/z"),
        ("https://a.test/%7eme/%2f%c3%a9", "https://a.test/~me/%2F%C3%A9"),
        ("https://a.test/é ü", "https://a.test/%C3%A9%20%C3%BC"),
        ("https://a.test/?b=2&utm_source=x&a=1&FBCLID=y", "https://a.test/?b=2&a=1"),
        ("https://a.test/x.mp3?_=1", "https://a.test/x.mp3"),
        ("https://a.test/?utm_medium=mail", "https://a.test/"),
        ("https://a.test/?a=1&b=2&a=%31&b=2", "https://a.test/?a=1&b=2"),
        ("https://a.test/?a=1&a=2&a=1&a=1", "https://a.test/?a=1&a=2&a=1"),
        ("https://a.test/?_gallery=1&q=a%26b", "https://a.test/?_gallery=1&q=a%26b"),
        ("https://me:secret@bücher.test/", "https://xn--bcher-kva.test/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("https://a.test/shop;jsessionid=A1.node2?PHPSESSID=x&id=2", "https://a.test/shop?id=2"),
        ("https://a.test/a;JSESSIONID=1;v=2/b", "https://a.test/a;v=2/b"),
        ("https://a.test/a;sid=0123456789abcdef0123456789abcdef", "https://a.test/a"),
        ("https://a.test/?sid=42&session_id=keynote", "https://a.test/?sid=42&session_id=keynote"),
        ("https://a.test/#/kiln/%66iring?utm_source=x&cone=6#top", "https://a.test/#/kiln/firing?cone=6"),
        ("https://a.test/app?v=2#!/glazes", "https://a.test/app?v=2#!/glazes"),
        ("https://a.test/#!glazes", "https://a.test/#!glazes"),
        *((f"https://a.test/{top}", "https://a.test/") for top in ("#/", "#!", "#!/", "#/?utm_source=x", "#a/b")),
        ("mailto:me@a.test", None),
        ("file:///etc/hostname", None),
        ("http://[broken", None),
    ],
)
def test_canonical(spelled, settled):
    assert canonical(spelled) == settled


PIECES = ["/", ".", "..", "%2e", "%", "%25", "%41", "4", "1", "?", "&", "=", "#", "a", "é", " ", "\\", "utm_x", "%75"]
PIECES += [";", "jsessionid=", "#/", "#!"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_canonical_url_stays_as_it_is_and_splits_whole(tail):
    url = canonical("http://a.test/" + tail)
    assert canonical(url) == url
    assert split(url).origin + split(url).target + route_of(url) == url


@given(
    st.sampled_from(["a.test", "A.test:80", "a.test:x", "0x7f.1", "xn--a", "a..b.", ":"]),
    st.lists(st.sampled_from(["/", ".", "..", "a", "B_", "~", ",+=", ":", "@", "-"]), max_size=8).map("".join),
)
def test_the_short_way_for_a_plain_url_gives_what_parsing_does(host, path):
    # An empty anchor has it parsed.
    assert canonical(f"http://{host}/{path}") == canonical(f"http://{host}/{path}#")


@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        ("example.org", "https://example.org/"),
        (" Example.org/Docs ", "https://example.org/Docs"),
        ("example.org/?next=http://b.test", "https://example.org/?next=http://b.test"),
        ("example.org:443", "https://example.org/"),
        ("localhost:8000/a", "http://localhost:8000/a"),
        ("example.org/?token=1#/firing?access_token=2&cone=6", "https://example.org/#/firing?cone=6"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("[::1]:81", "http://[::1]:81/"),
    ],
)
def test_a_seed_needs_no_scheme(typed, seed):
    assert parse_seed(typed) == seed


@pytest.mark.parametrize("typed", ["", "ftp://a.test/", "./folder", "file:///tmp", "two words"])
def test_what_is_no_seed_is_refused(typed):
    with pytest.raises(UsageError, match="not an http or https URL"):
        parse_seed(typed)
