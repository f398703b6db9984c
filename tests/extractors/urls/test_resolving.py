from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.urls.resolving import resolve

STARTS = ["/", "/", "https://a.org/", "http://a-.b.org", "http://xn--a.org/", "http://1.2/", "https://A.org:443/"]
PIECES = ["/", "/", ".", "..", "%2e", "%", "a", "Z_", "?", "#", "=&", ":", "@", "~", ",;+", "-", "'", "é", "\\"]


@settings(max_examples=1000)
@given(
    st.sampled_from(["https://example.org/a/b?c", "http://u:p@EXAMPLE.org:81"]),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=6),
)
def test_a_target_is_spelt_as_the_url_parser_spells_it(base, start, pieces):
    target = start + "".join(pieces)
    try:
        expected = join_url(base, target)
    except ValueError:
        expected = None
    assert resolve(base, target) == expected
