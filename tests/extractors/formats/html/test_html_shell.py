import pytest

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source

SCRIPT = "<script src=app.js></script>"
MENU = "<nav>" + "".join(f"<a href=/{n}>Department number {n}</a> " for n in range(30)) + "</nav>"
PROSE = "<p>" + "The river rose through the night, and by morning the meadow was a lake. " * 5 + "</p>"
SHELLS = {
    "mount point": f"<div id=root></div>{SCRIPT}",
    "custom element": f"<app-root></app-root>{SCRIPT}",
    "placeholder": f"<p>Loading…</p>{SCRIPT}",
    "menu only": f"{MENU}<main></main>{SCRIPT}",
    "notice beside an empty root": f"{PROSE}<div id=root></div>{SCRIPT}",
    "deferred script": "<div id=root></div><script type=4f2a-text/javascript src=app.js></script>",
    "noscript": f"<noscript>{PROSE}</noscript><div id=app></div><script type=module>start()</script>",
}
PAGES = {
    "no script": "<div id=root></div>",
    "data only": '<div id=root></div><script type="application/ld+json">{}</script>',
    "article": f"{PROSE}<div id=advert></div>{SCRIPT}",
    "short": f"<p>We are closed on Monday.</p>{SCRIPT}",
    "long article beside an empty root": f"{PROSE * 3}<div id=app></div>{SCRIPT}",
    "empty menu": f"<div id=main-nav></div><ul><li>open(): <a href=f.html>File</a></ul>{SCRIPT}",
    "Doxygen": f"<link rel=stylesheet href=doxygen.css><div id=dynsection-0></div><p>file.h</p>{SCRIPT}",
    "picture": f"<h1>Dawn</h1><img src=dawn.jpg>{SCRIPT}",
}


def problem(body, rendered=False):
    source = Source("page.html", f"<!doctype html><body>{body}".encode(), filename="page.html", rendered=rendered)
    record = extract(source, ReadOptions())[0]
    return record.error and record.error.code


@pytest.mark.parametrize("name", SHELLS)
def test_a_shell_needs_rendering_once(name):
    assert problem(SHELLS[name]) == "needs_rendering"
    assert problem(SHELLS[name], rendered=True) is None


@pytest.mark.parametrize("name", PAGES)
def test_other_pages_do_not(name):
    assert problem(PAGES[name]) is None
