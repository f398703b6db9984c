"""Servers send headers in old encodings, which reach us as text that can be neither stored nor sent back."""

from tests.crawler.sites import page

HEADERS = {
    "X-Robots-Tag": "noarchive, café",
    "Content-Type": "text/html; charset=utf-8; name=café",
    "Content-Disposition": 'inline; filename="café.html"',
    "Set-Cookie": "drink=café",
    "ETag": '"café"',
    "Retry-After": "café",
}


def test_headers_in_latin_1_cost_nothing(serve):
    site = serve({"/": page("Home", *(f"/{name}" for name in HEADERS)), "/next": page("Next")})
    for name, value in HEADERS.items():
        site.routes[f"/{name}"] = page(name, "/next" if name == "Set-Cookie" else "/")
        site.routes[f"/{name}"].headers[name] = value
    assert {path: record.status for path, record in site.crawl().items()} == dict.fromkeys(site.routes, "ok")
