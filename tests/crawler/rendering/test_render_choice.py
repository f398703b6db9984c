"""Which pages are rendered."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl.rendering import probes
from mediacrawl.rendering.templates import read_template
from tests.crawler.sites import Answer, page, shell, text, words

FILL = "fetch('/api' + location.pathname).then(r => r.text()).then(t => { specs.innerHTML = t })"
SLOT = '<div id="specs"></div><script src="/app.js"></script>'


def template(markup, url="http://a.test/"):
    return read_template(f"{markup}<script src=/site.js></script>".encode(), url)


def chain(names):
    """Pages that look alike, each of which leads to the next."""
    following = [*names[1:], names[0]]
    return {name: page(name, after, body=SLOT) for name, after in zip(names, following, strict=True)}


@pytest.mark.embedded_only
def test_a_page_is_judged_by_its_own_empty_places(serve, browser):
    posts = {f"/en/{name}": page(name, body='<script src="/app.js"></script>') for name in "abcde"}
    posts["/en/e"] = page("e", "/en/vase", body='<script src="/app.js"></script>')
    code = "window.specs ? specs.innerHTML = '<p>It costs 12 EUR.</p>' : navigator.onLine && fetch('/seen')"
    site = serve({"/": page("Home", *posts), "/en/vase": page("Vase", body=SLOT), **posts})
    site.routes["/app.js"] = text(code, "text/javascript", Vary="Cookie")
    records = site.crawl()
    assert "12 EUR" in records["/en/vase"].text
    assert {(records[path].status, records[path].fetch.rendered) for path in posts} == {("ok", False)}
    assert [len(site.asked(path)) for path in ("/seen", "/app.js")] == [probes.PROBES["script"], 1]


@pytest.mark.parametrize("data", ["comes", "fails"])
def test_a_gain_goes_back_to_the_pages_that_an_earlier_run_passed_over(serve, browser, data):
    site = serve(chain(["/", "/about", "/vase", "/jug"]) | {"*": text(f"<p>Specification. {words(1)}</p>")})
    site.routes["/app.js"] = text(f"/vase|jug/.test(location.pathname) && {FILL}", "text/javascript")
    if data == "fails":
        site.routes["/api/vase"] = Answer(status=503)
    assert "Specification" not in site.crawl(limit=3)["/vase"].text
    records = site.crawl()
    assert "Specification" in records["/jug"].text
    found = records["/vase"].status, "Specification" in records["/vase"].text
    assert found == (("ok", True) if data == "comes" else ("partial", False))
    assert [len(site.asked(path)) for path in ("/about", "/vase")] == [1, 2]


def test_routes_are_pages_and_anchors_are_not(serve, browser):
    code = f"""location.hash ||= '/kiln';
        app.innerHTML = `<h2 id=top>Chapter ${{location.hash}}</h2><p>{words(1)}</p><a href="#top">a</a>
        <a href="#!/glaze">b</a><a href="#/kiln">c</a><a href=/app/>home</a>
        <a href="${{location.hash}}?id=top">d</a><a href="/plain#/x">e</a>`"""
    site = serve(
        {"/app?token=1": Answer(status=301, headers={"Location": "/app/"}), "/app/": shell(code), "/plain": page("P")}
    )
    records = site.crawl("/app?token=1#/kiln")
    assert set(records) == {"/app/#/kiln", "/app/#!/glaze", "/plain"}
    assert records["/app/#!/glaze"].text.startswith("Chapter #!/glaze")
    assert site.asked("/app?token=1")


def test_a_route_or_a_posting_pager_that_may_not_be_rendered_is_partial(serve):
    pager = "<a href=\"javascript:__doPostBack('grid','Page$2')\">2</a>"
    site = serve({"/": page("Home", "/#/kiln", "/list"), "/list": page("List", body=pager)})
    statuses = {path: record.status for path, record in site.crawl(render="never").items()}
    assert statuses == {"/": "ok", "/#/kiln": "partial", "/list": "partial"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("markup", "found"),
    [
        ("<p>fetch(it)</p><script> </script>", None),
        ("<script type='text/template'>fetch(1)</script>", None),
        ("<SCRIPT SRC=a.js></SCRIPT>", {"script"}),
        ("<script type=module>count('<div id=a></div>')</script>", {"inline"}),
        ("<script>list.innerHTML = rows</script><ul id=list>\n</ul>", {"loader", "place"}),
        ("<script src=a.js></script><span id=top></span><a href='#'>More</a>", {"script", "button"}),
    ],
)
def test_scripts_are_judged_unrun(markup, found, encoding):
    read = read_template(markup.encode(encoding), "http://a.test/")
    assert (read and {trait.family for trait in read.traits} - {"layout", "address"}) == found


def test_numbers_hashes_and_strings_make_no_new_template():
    first = template("<div id=post-12 class='css-a1b2c'>Loading…</div><script>go(12, 'one')</script>", "http://a/p/12")
    second = template("<div id=post-345 class=css-9zx></div><script>go(345, 'two')</script>", "http://a/p/345")
    assert first.traits == second.traits
    assert first.places


def simulate(pages):
    """Takes templates with whether they gain, and returns the numbers of those that were rendered."""
    learnt, rendered, passed, queue = probes.Probes(), set(), {}, [(n, False) for n in range(len(pages))]
    for number, is_revisit in queue:
        found, gains = pages[number]
        learnt.meet(found)
        if not (is_revisit or learnt.expects_gain(found) or learnt.is_in_doubt(found) or learnt.wants_spot_check()):
            passed[number] = set(learnt.note_skipped(found))
            continue
        rendered.add(number)
        names = learnt.note_gain(found, list(found.places)) if gains else learnt.note_miss(found) or []
        queue += [(n, True) for n in list(passed) if passed[n].intersection(names) and passed.pop(n)]
    return rendered


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["", "<div class=ad></div>", "<ul id=items></ul>", "<my-map></my-map>"]), max_size=200))
def test_in_any_order_all_pages_of_a_filled_template_are_rendered_and_few_others(places):
    pages = [(template(place), "items" in place or "map" in place) for place in places]
    filled = {number for number, (_, gains) in enumerate(pages) if gains}
    rendered = simulate(pages)
    assert rendered >= filled
    assert len(rendered - filled) <= 35


def test_filled_pages_that_look_like_the_static_ones_are_found_by_a_spot_check():
    assert simulate([(template("<div id=c></div>"), n >= 3) for n in range(33)]) == set(range(33))


def test_a_site_that_makes_up_names_for_each_page_is_not_rendered_whole():
    names = words(1, 1000).split()
    pages = [(template(f"<div id={name}></div><main class={name}>", f"http://a/{name}/x"), False) for name in names]
    assert len(simulate(pages)) < 50
