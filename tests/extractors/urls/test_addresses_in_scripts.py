import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.urls.addresses import addresses_in


@pytest.mark.parametrize(
    ("text", "address", "role"),
    [
        (r'{"tracks": [{"file": "\/song.mp3"}]}', "/song.mp3", "audio"),
        (r'{"a":"https:\u002F\u002Fx.org\u002Fv.MP4?a=1\u0026b=2"}', "https://x.org/v.MP4?a=1&b=2", "video"),
        (r'push([1,"{\"a\":\"\\/deep.png\"}"])', "/deep.png", "image"),
        (r'{"html": "<img src=\"/in.jpg?a=1&amp;copy=2\">"}', "/in.jpg?a=1&copy=2", "image"),
        ("{&quot;pdf&quot;:&quot;/get/17&quot;}", "/get/17", "download"),
        ("setup({file: 'music/Fog horn.mp3'})", "music/Fog horn.mp3", "audio"),
        ('["/o\'brien (1).jpg"]', "/o'brien (1).jpg", "image"),
        ("slides = [`one.webp`]", "one.webp", "image"),
        ("hls.loadSource('/live/master.m3u8')", "/live/master.m3u8", "video"),
        ("player.load('film.mpd')", "film.mpd", "video"),
        ("{tracks: [{src: '/en.vtt'}]}", "/en.vtt", "track"),
        ("box.style.background = 'url(/sky.jpg)'", "/sky.jpg", "image"),
        ('{"posterUrl": "//cdn.example/i/41"}', "//cdn.example/i/41", "image"),
        ('{"permalink": "/posts/fog"}', "/posts/fog", "link"),
        ("window.location.href = '/minutes?year=2019'", "/minutes?year=2019", "link"),
        ("window.open('/scan/4', 'scan')", "/scan/4", "link"),
        ("show('/get.php?file=a.pdf')", "/get.php?file=a.pdf", "download"),
        ('{"youtube": "https://www.youtube.com/embed/abc"}', "https://www.youtube.com/embed/abc", "player"),
    ],
)
def test_an_address_is_found(text, address, role):
    assert addresses_in(text) == [(address, role)]


@pytest.mark.parametrize(
    "text",
    [
        "a = name + '.jpg'; b = id + '_small.png'; c = `/photos/${id}.jpg`; d = '/p/{size}/a.jpg'; e = '*.pdf'",
        '{"title": "IMG_1.jpg", "note": "Save it as report.pdf", "type": "image/png"}',
        "s.src = 'https://example.org/tag.js?id=1'; import('./chunk.mjs'); f(page.doc); g(a, b.html)",
        '{"ajaxUrl": "/do", "url": "/api/items", "baseUrl": "/site/", "logoutUrl": "/bye", "href": "/user/:id"}',
        "location.href = '/item?id=' + id",
        '{"@context": "https://schema.org", "xmlns": "http://www.w3.org/2000/svg"}',
    ],
)
def test_code_labels_and_pieces_are_no_addresses(text):
    assert addresses_in(text) == []


@given(
    st.lists(st.from_regex(r"/[a-zé😀][a-zé😀 /]{0,8}[a-z]\.(jpg|mp4|pdf)(\?a=1&b=2)?", fullmatch=True), unique=True),
    st.integers(1, 3),
    st.booleans(),
)
def test_files_are_found_however_deeply_json_is_wrapped(files, depth, escapes_slashes):
    value = [{"caption": 'It\'s "new"', "any": file} for file in files]
    for _ in range(depth):
        value = json.dumps(value).replace("/", "\\/" if escapes_slashes else "/")
    assert [address for address, _ in addresses_in(value)] == files
