"""What frames and folds show."""

import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source


def page(body):
    source = Source("page", body.encode(), filename="a.html", url="http://a.test/")
    return extract(source, ReadOptions(whole_page=True))[0]


def test_a_frame_without_an_address_is_read_in_its_place():
    record = page("""<p>Before</p><iframe srcdoc="<style>p { display: none }</style><p>A &amp;amp; <a href=/b>B</a>">
        </iframe><iframe hidden srcdoc="Unseen"></iframe><p>After</p>""")
    assert record.text == "Before\n\nA & B\n\nAfter"
    assert [link.url for link in record.links] == ["http://a.test/b"]


@pytest.mark.parametrize(
    ("frame", "role"),
    [
        ("src=//b.test/flats width=100% height=1400", "embed"),
        ("src=//b.test/jobs style='width: 100%; line-height: 1'", "embed"),
        ("src=//b.test/banner width=300 height=600", "frame"),
        ("src=//b.test/banner width=970 style='height: 250px'", "frame"),
        ("src=//b.test/maps/embed width=600 height=450", "frame"),
        ("src=//b.test/counter", "frame"),
        ("src=/flats width=100% height=1400", "frame"),
    ],
)
def test_another_sites_large_frame_is_embedded_content(frame, role):
    assert [link.role for link in page(f"<iframe {frame}></iframe>").links] == [role]


@pytest.mark.parametrize(
    "markup",
    ["<dl><dt>Why?<dd hidden>Because.</dl>", "<div class=faq-item><p>Why?<p style=display:none>Because.</div>"],
)
def test_a_folded_answer_is_content(markup):
    assert page(markup).text.split() == ["Why?", "Because."]


def test_streamed_parts_take_the_place_of_their_fallbacks():
    markup = b"""<!doctype html><main><p>First.</p><!--$?--><template id="B:0"></template><p>Loading</p>
        <!--$--><p>Wait</p>
        <!--/$--><!--/$--><p>Last.</p></main><div hidden id="S:0"><p>Second.</p><template id="P:1"></template></div>
        <div hidden id="S:1"><p>Third.</p></div>"""
    assert extract(Source("page.html", data=markup))[0].text == "First.\n\nSecond.\n\nThird.\n\nLast."
