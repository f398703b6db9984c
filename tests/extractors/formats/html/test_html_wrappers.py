"""Files behind viewers, resizers and scripts, and what the page says of them."""

import json

import pytest

from mediacrawl_extractors import ReadOptions, Source, extract
from mediacrawl_extractors.urls.wrappers import file_in, original_of

HOME = "https://a.test"


def links(markup, encoding="utf-8"):
    source = Source("page", markup.encode(encoding), declared_type="text/html", url=HOME + "/news/")
    return {link.url.removeprefix(HOME): link for link in extract(source, ReadOptions())[0].links}


@pytest.mark.parametrize(
    ("copy", "original"),
    [
        ("https://a.test/_next/image?url=%2Fp%2Fa.png&w=640&q=75", "https://a.test/p/a.png"),
        ("https://a.test/_next/image?url=https%3A%2F%2Fb.test%2Fget%3Fid%3D7&w=64", "https://b.test/get?id=7"),
        ("https://a.test/t/timthumb.php?w=9&src=/p/a+b.jpg", "https://a.test/p/a+b.jpg"),
        ("https://a.test/cdn-cgi/image/width=80,quality=75/p/a.jpg", "https://a.test/p/a.jpg"),
        ("https://a.test/cdn-cgi/image/w=80/https://b.test/a.jpg", "https://b.test/a.jpg"),
        ("https://c.test/image/fetch/w_424,c_limit/https%3A%2F%2Fb.test%2Fa.png", "https://b.test/a.png"),
        ("https://c.test/me/image/upload/c_fill,w_30/q_auto/v12/a.jpg", "https://c.test/me/image/upload/v12/a.jpg"),
        ("https://c.test/unsafe/300x200/smart/b.test/p/a.jpg", "https://b.test/p/a.jpg"),
        ("https://i0.wp.com/b.test/p/a.jpg?resize=3%2C2", "https://b.test/p/a.jpg"),
        ("https://c.test/media/a.jpg/v1/fill/w_3,h_2/a.jpg", "https://c.test/media/a.jpg"),
        ("https://a.test/_next/image?url=https%3A%2F%2Fme.imgix.net%2Fa.jpg%3Fw%3D9", "https://me.imgix.net/a.jpg"),
        ("https://a.test/p/a.jpg?v=3", None),
        ("https://c.test/me/image/upload/v12/a.jpg", None),
        ("https://a.test/chart.php?page=/news/", None),
    ],
)
def test_a_resizer_names_its_original(copy, original):
    assert original_of(copy) == original


@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("https://a.test/js/web/viewer.html?file=../../r.pdf#page=2", "https://a.test/r.pdf"),
        ("https://a.test/js/web/viewer.html?file=%2Fget%2F7", "https://a.test/get/7"),
        ("https://b.test/op/view.aspx?src=https%3A%2F%2Fa.test%2Fr.docx", "https://a.test/r.docx"),
        ("https://a.test/ViewerJS/#../talks/r.odp", "https://a.test/talks/r.odp"),
        ("https://b.test/pin/create?media=https%3A%2F%2Fa.test%2Fa.jpg", None),
        ("https://a.test/download.php?file=r.pdf", None),
    ],
)
def test_a_link_to_a_viewer_names_its_file(address, file):
    assert file_in(address) == file


def test_what_is_said_of_a_wrapper_is_said_of_its_file():
    found = links("""<a href="/viewer.html?file=/a.pdf">Accounts</a><img src="/_next/image?url=%2Flogo.png">
        <figure><iframe src="/show?d=/b.pdf"></iframe><figcaption>Minutes</figcaption></figure>
        <figure><img src="/_next/image?url=%2Fc.jpg" alt="Tower"><div role="toolbar"><img src="/zoom.png"></div>
        <figcaption>North light. Photo: Bo Li</figcaption></figure>""")
    assert (found["/a.pdf"].text, found["/b.pdf"].caption, found["/c.jpg"].text) == ("Accounts", "Minutes", "Tower")
    assert found["/c.jpg"].facts.authors == ["Bo Li"]
    assert (found["/zoom.png"].caption, found["/zoom.png"].decoration) == (None, True)
    assert found["/_next/image?url=%2Flogo.png"].decoration


def test_the_one_stream_of_a_script_belongs_to_the_one_empty_player():
    player = '<figure><video><track src="/a.vtt"></video><figcaption>Launch</figcaption></figure>'
    stream = links(player + "<script>play('/a.m3u8')</script>")["/a.m3u8"]
    assert (stream.caption, stream.track) == ("Launch", HOME + "/a.vtt")
    assert links(player + "<script>play('/a.m3u8', '/b.m3u8')</script>")["/a.m3u8"].caption is None


def test_each_object_of_a_gallery_speaks_for_its_own_files():
    items = [
        {"size": {"w": 3}, "src": "/a.jpg", "tags": ["x"], "caption": "Oars [1920]"},
        {"title": "Nets", "image": {"sizes": {"full": "/b.jpg"}}, "author": {"portrait": "/me.jpg"}},
        {"src": "/c.jpg", "description": "Floats"},
        {"image": "/d.jpg", "description": "An article", "url": "/article"},
    ]
    found = links(f"<script>gallery({json.dumps(items)})</script>")
    said = {url: link.caption or link.text for url, link in found.items() if link.role == "image"}
    assert said == {"/a.jpg": "Oars [1920]", "/b.jpg": "Nets", "/me.jpg": None, "/c.jpg": "Floats", "/d.jpg": None}


def test_only_the_query_of_a_link_is_in_the_encoding_of_its_page():
    found = links('<meta charset="windows-1251"><p>Каталог <a href="/я?я=я&#21382;#я">книг</a></p>', "cp1251")
    assert list(found) == ["/%D1%8F?%FF=%FF%26%2321382%3B#%D1%8F"]
