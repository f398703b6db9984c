"""Scrolling and pressing."""

import json
import re

import pytest

from mediacrawl import SiteRule, UsageError
from mediacrawl.rendering.purposes import Guard
from mediacrawl.rendering.transfers import Request
from tests.crawler.sites import Answer, page, shell, text

ROWS = """const row = n => `<p style="height:100px;margin:0">Packet ${n} holds beans that were saved last autumn.</p>`;
    const rows = (first, count) => Array.from({length: count}, (_, n) => row(first + n)).join('');"""


def crawl_apps(serve, apps, others=None, **options):
    site = serve(
        {"/": page("Home", *apps)} | {path: shell(ROWS + code) for path, code in apps.items()} | (others or {})
    )
    return site, site.crawl(**options)


def packets(record):
    return [int(number) for number in re.findall(r"Packet (\d+) holds", record.text)]


def test_lists_are_read_whole_once_and_in_order(serve, browser):
    apps = {
        "/recycled": """app.innerHTML = `<div id=pane style="height:500px;overflow:auto"><div style="height:1800px">
            <div id=list style="position:relative">${rows(0, 6)}</div></div></div><b id=at></b>`;
            pane.onscroll = () => { const first = Math.min(12, Math.floor(pane.scrollTop / 100));
                list.style.top = first * 100 + 'px'; at.textContent = 'at ' + pane.scrollTop;
                [...list.children].forEach((p, n) =>
                    p.firstChild.data = p.firstChild.data.replace(/\\d+/, first + n)) }""",
        "/pooled": """window.Map = null; app.style.height = '3600px';
            app.innerHTML = '<div style=position:absolute></div>'.repeat(7);
            (onscroll = () => { const first = Math.min(11, Math.floor(scrollY / 200));
                for (let n = first; n < first + 7; n++) Object.assign(app.children[n % 7], {innerHTML: row(n)})
                    .style.transform = `translateY(${n * 200}px)` })()""",
        "/teasers": """app.innerHTML = rows(0, 15) + [15, 16, 17].map(n => `<div><p>Packet ${n} holds…</p><button
            onclick="this.previousSibling.outerHTML = row(${n}); this.innerText = 'Less'">Read more</button></div>`)
            .join('')""",
        "/japanese": """(window.show = n => app.innerHTML = `<main><h1>Seeds</h1><div>${rows(n, 6)}</div>
            <button ${n < 12 ? '' : 'disabled'} onclick="show(${n + 6})">次のページ</button></main>`)(0)""",
        "/numbered": """(window.show = n => app.innerHTML = `<div>${rows(6 * n - 6, 6)}</div><ul>` +
            [1, 2, 3].map(n => `<li><a href="#" onclick="show(${n})">${n}</a></li>`).join('') + '</ul>')(1)""",
        "/reluctant": """app.innerHTML = rows(0, 12); let last = 0, wasUp = false;
            onscroll = () => { wasUp ||= scrollY < last; last = scrollY;
                const count = app.children.length, isAtEnd = scrollY + innerHeight > app.offsetHeight - 20;
                if (isAtEnd && count == 12) setTimeout(() => app.innerHTML = rows(0, 15), 2900);
                if (isAtEnd && count == 15 && wasUp) app.innerHTML = rows(0, 18) }""",
        "/years": """app.innerHTML = `<select id=year><option>2024<option>2023</select><div id=list></div>
            <p><button><i class=chevron-left></i></button><button id=on><i class=chevron-right></i></button></p>`;
            const show = n => list.innerHTML = rows(n, 6); show(0);
            on.onclick = () => year.value == 2024 && show(6); year.onchange = () => show(12)""",
        "/basque": """app.innerHTML = `<div id=list>${rows(0, 3)}</div><p><button id=b>Gehiago kargatu</button>`;
            b.onclick = () => setTimeout(() => { list.innerHTML += rows(list.children.length, 3);
                b.hidden = list.children.length == 18 }, 200)""",
    }
    _, records = crawl_apps(serve, apps, sites=[SiteRule(fields={"once": "h1, b"})])
    assert {path: (records[path].status, packets(records[path])) for path in apps} == {
        path: ("ok", list(range(18))) for path in apps
    }
    assert [records[path].fields["once"] for path in ("/recycled", "/japanese")] == [["at 1300"], ["Seeds"]]


def test_no_press_changes_anything_even_if_a_rule_names_it(serve, browser):
    code = """app.innerHTML = `<div id=list>${rows(0, 3)}</div><i onclick="list.innerHTML = rows(3, 3)">Shed</i>
        <i onclick="list.innerHTML = rows(6, 3)">Loft</i><i onclick="fetch('/album?do=delete')">Tidy</i>
        <form id=f action=/sent><input name=childNodes><input name=getAttribute><button class=go>Next</button></form>
        <i onclick="f.submit(); f.requestSubmit(); location.href = '/logout'">Leave</i>
        <button onclick="fetch('/feed', {method: 'POST'})">Load more</button>`"""
    site, records = crawl_apps(serve, {"/app": code}, sites=[SiteRule(url="/app", click=["i", ".go"])])
    assert packets(records["/app"]) == list(range(9))
    assert (records["/app"].status, "might change" in records["/app"].error.message) == ("partial", True)
    assert set(site.paths) - {"/robots.txt", "/sitemap.xml"} == {"/", "/app"}


def test_a_list_without_end_or_whose_next_part_fails_is_partial(serve, browser):
    more = """app.innerHTML = `<div id=list>${rows(0, 6)}</div><button id=b>Mehr</button>`;
        b.onclick = () => fetch('/api' + location.pathname).then(r => r.ok && list.append(...new DOMParser()
            .parseFromString(rows(list.children.length, 3), 'text/html').body.children))"""
    apps = dict.fromkeys(("/endless", "/broken", "/ended"), more)
    apps["/posted"] = "app.innerHTML = rows(0, 6) + '<form method=post action=/sent><button>Show more</button></form>'"
    site, records = crawl_apps(serve, apps, {"/api/endless": text("-"), "/api/broken": Answer(status=500)}, timeout=3)
    codes = {path: records[path].error and records[path].error.code for path in apps}
    assert codes == {"/endless": "too_large", "/broken": "render", "/ended": None, "/posted": "needs_rendering"}
    assert not site.asked("/sent")
    assert len(packets(records["/endless"])) > 6


def test_a_press_that_leads_to_another_page_gives_a_link(serve, browser):
    code = """const show = () => app.innerHTML = rows(location.pathname == '/two' ? 6 : 0, 6) +
        '<button onclick="go()">Next</button>';
        window.go = () => { history.pushState(0, '', '/two'); show() }; show()"""
    _, records = crawl_apps(serve, {"/one": code}, {"/two": page("Two")})
    assert packets(records["/one"]) == list(range(6))
    assert records["/two"].title == "Two"


def request(target, method="GET", body=None):
    return Request("http://a.test" + target, "Fetch", method, body=body and json.dumps(body).encode())


@pytest.mark.parametrize(
    ("asked", "if_named", "if_guessed"),
    [
        (request("/photos?page=2&order=date"), True, True),
        (request("/argazkiak?orria=2"), True, True),
        (request("/batch/7"), True, True),
        (request("/saskia?id=1"), True, False),
        (request("/?add-to-cart=1"), False, False),
        (request("/api/deletePhoto/2"), False, False),
        (request("/batch/1", "DELETE"), False, False),
        (request("/rpc", "POST", {"do": "list", "after": "c3d4"}), True, True),
        (request("/rpc", "POST", {"do": "wipe", "after": None}), False, False),
        (request("/graphql", "POST", {"query": "query Next { photos { url } }"}), True, True),
        (request("/graphql", "POST", [{"query": "{ me }"}, {"query": "\nmutation { star }"}]), False, False),
    ],
)
def test_after_a_press_only_reading_goes_through(asked, if_named, if_guessed):
    for is_strict, allowed in ((False, if_named), (True, if_guessed)):
        guard = Guard()
        assert all(map(guard.allows, [request("/batch/0"), request("/rpc", "POST", {"do": "list", "after": None})]))
        guard.is_on, guard.is_strict = True, is_strict
        assert guard.allows(asked) == allowed


@pytest.mark.parametrize("rule", [{"click": "a >"}, {"click": 3}, {"click": "a", "render": "never"}])
def test_a_rule_that_cannot_click_is_refused(rule):
    with pytest.raises(UsageError, match="click"):
        SiteRule(**rule)


def test_menus_rows_grids_and_effects(serve, browser):
    menu = "app.innerHTML = rows(0, 3) + '<select id=menu><option>Tree<option value=a>Ash<option value=b>Box';"
    router = "history.replaceState(null, '', '/home'); app.innerHTML = rows(0, 3)"
    apps = {
        "/jump": menu + "menu.onchange = () => location = '/tree/' + menu.value",
        "/fill": menu + "menu.onchange = () => app.firstChild.outerHTML = row(menu.selectedIndex + 2)",
        "/paged": """const show = first => app.innerHTML = `<ul>${[0, 1, 2].map(n => `<li><a href=""
            data-id=${first + n}>Seed ${first + n}</a>`).join('')}</ul><button ${first ? 'hidden' : ''}>Next</button>`;
            show(0);
            app.onclick = ({target}) => target.dataset.id ? location = '/seed/' + target.dataset.id : show(3)""",
        "/grid": """const part = (x, words) => `<div role=rowgroup>${[3, 1, 2].map(y => `<div role=row
            aria-rowindex=${y}><div role=${y > 1 ? 'gridcell' : 'columnheader'}
            aria-colindex=${x}>${words[y - 1]}</div></div>`).join('')}</div>`;
            app.innerHTML = `<div role=grid>${part(2, ['Jars', 7, 9])}${part(1, ['Crop', 'Peas', 'Beans'])}</div>`""",
        "/effects": """app.innerHTML = `<h1 id=split></h1><p><b id=count>0</b> packets were sown.</p>
            <div class=slick-cloned>${row(2)}</div>${rows(0, 3)}`;
            split.innerHTML = [...'Seed'].map(letter => `<div style="display: inline-block">${letter}</div>`).join('');
            app.style.height = '1200px';
            addEventListener('scroll', async () => { for (let n = 1; n <= 40; n++) await (count.textContent = n) })""",
        "/log": """app.innerHTML = `<div id=pane style="height:300px;overflow:auto"><div id=list></div></div>`;
            (pane.onscroll = () => { const top = Math.min(Math.floor(pane.scrollTop / 200), 5);
                list.style.padding = `${200 * top}px 0 ${200 * (5 - top)}px`;
                list.innerHTML = [0, 1, 2].map(n => row(top + n + 1) + row(0)).join('') })()""",
        "/closed": """app.innerHTML = `<button aria-haspopup=true>Year</button><p class=dropdown-menu hidden>
            <a href=# onclick="list.innerHTML = row(1)">2023</a></p><div id=list>${row(0)}</div>
            <svg role=graphics-document><text>Packet 2 holds</text></svg>`""",
        "/start": router,
        "/home": router,
        "/unserved": router.replace("/home", "/nowhere"),
    }
    targets = ["/tree/a", "/tree/b", *(f"/seed/{n}" for n in range(6))]
    _, records = crawl_apps(serve, apps, {path: page(path) for path in targets})
    assert {path for path, record in records.items() if record.status == "ok"} == {"/", *apps, *targets} - {"/start"}
    assert sorted(packets(records["/fill"])) == list(range(5))
    assert records["/effects"].text.startswith("Seed\n\n40 packets were sown.\n\nPacket 0")
    assert packets(records["/log"]) == [number for n in range(1, 9) for number in (n, 0)]
    assert packets(records["/closed"]) == [0, 1, 2]
    assert records["/grid"].text == "Crop\tJars\nPeas\t7\nBeans\t9"
