"""Seeded sites with a known inventory. Each section crosses a URL shape, a navigation, a delivery and embeddings."""

import hashlib
import io
import json
import random
import wave
from base64 import b64encode
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from html import escape
from urllib.parse import quote

from PIL import Image

from tests.crawler.sites import NOT_FOUND, Answer, moved, sample, text, words
from tests.crawler.streams.playlists import COLOURS, PARTS, film, fragments


def token(*key):
    return hashlib.sha1(repr(key).encode()).hexdigest()[:12]


# The address of a section's nth page.
SHAPES = {
    "slug": lambda s, n: f"/{s}/{words((s, n), 3).replace(' ', '-')}/",
    "number": lambda s, n: f"/{s}/{n + 1}.html",
    "date": lambda s, n: f"/{s}/{date(2019, 12, 20) + timedelta(n):%Y/%m/%d}",
    "id": lambda s, n: f"/{s}.php?id={n * 7}",
    "query": lambda s, n: f"/index.php?part={s}&view=item&ref={n:04}",
    "token": lambda s, n: f"/{s}/{token(s, n)}",
    "token in a query": lambda s, n: f"/{s}?key={token(s, n)}",
    "deep": lambda s, n: f"/{s}/src/main/java/org/example/app/core/model/impl/v2/old/x{n}/",
    "accents": lambda s, n: quote(f"/{s}/été {n}/写真"),
}
# What a page says of its own. One that has only figures or media says nothing in words.
CONTENTS = {
    "prose": lambda key, chance: words(key, 40),
    "figures": lambda key, chance: f"Level {chance.randrange(10**5) / 100} cm, flow {chance.randrange(10**4)} l",
    "media": lambda key, chance: "From the collection",
}
# The markup around a page's content, which `Section` also serves as data.
DELIVERIES = {
    "static": "<main>{content}</main>",
    "inline script": '<div id="root"></div><script>root.innerHTML = {literal}</script>',
    "shell": '<div id="root"></div><script src="/app.js" data-from="{data}"></script>',
    "slot": '<main><p>{blurb}</p><div id="root"></div></main><script src="/app.js" data-from="{data}"></script>',
}
APP = "fetch(atob(document.currentScript.dataset.from)).then(r => r.text()).then(t => root.innerHTML = t)"
# The kind of file, and the markup that names it.
EMBEDDINGS = {
    "img": ("png", '<img src="{url}" alt="">'),
    "img from a script's address": ("image.php", '<img src="{url}">'),
    "srcset": ("png", '<img src="/thumb.png" srcset="/thumb.png 1x, {url} 2x">'),
    "picture": ("png", '<picture><source srcset="{url}"><img src="/thumb.png"></picture>'),
    "lazy": ("png", '<img class="lazy" src="/thumb.png" data-src="{url}">'),
    "linked original": ("png", '<a href="{url}"><img src="/thumb.png"></a>'),
    "background": ("png", """<div style="height:9px;background-image:url('{url}')"></div>"""),
    "zoom": ("png", '<img src="/thumb.png" data-zoom-image="{url}">'),
    "lightbox": ("png", '<span data-lightbox="set" data-full="{url}">View</span>'),
    "javascript link": ("png", """<a href="javascript:show('{url}')">View</a>"""),
    "handler": ("pdf", """<button onclick="window.open('{url}')">Open</button>"""),
    "object": ("pdf", '<object data="{url}"></object>'),
    "download without an ending": ("get", '<a href="{url}">Download</a>'),
    "audio": ("wav", '<audio preload="none" src="{url}"></audio>'),
    "embedded JSON": ("wav", '<script type="application/json">{{"tracks": [{{"src": "{url}"}}]}}</script>'),
    "player's settings": ("mp4", '<script>var player = {{sources: [{{file: "{url}"}}], skin: "/no.png"}}</script>'),
    "video": ("mp4", '<video preload="none"><source src="{url}"></video>'),
    "player's attribute": ("mp4", '<div class="player" data-video="{url}"></div>'),
    "HLS": ("m3u8", '<video preload="none" src="{url}"></video>'),
    "DASH": ("mpd", '<video preload="none"><source src="{url}" type="application/dash+xml"></video>'),
}
NAVIGATIONS = ("hub", "chain", "pagination", "listings", "menu", "redirects", "frames", "sitemap", "feed")
SCRIPTED_NAVIGATIONS = ("load more", "pager", "scrolling", "routes")
PER_LISTING = 5
DASH = """<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static" mediaPresentationDuration="PT2S"><Period>
<AdaptationSet mimeType="video/mp4"><Representation id="{id}" bandwidth="9000" width="64" height="48">
<SegmentTemplate initialization="/part-0.m4s" media="/part-$Number$.m4s" duration="2" startNumber="1"/>
</Representation></AdaptationSet></Period></MPD>"""
MENU = '<nav><a href="/">Home</a> <a href="/calendar?month=0">Events</a> <a href="/logout">Log out</a></nav>'


@cache
def _clip():
    return film(COLOURS[:1], "mp4")


def media_file(ending, key):
    content, noise = io.BytesIO(), random.Random(key).randbytes(3 * 24 * 24)
    match ending:
        case "png" | "image.php":
            Image.frombytes("RGB", (24, 24), noise).resize((240, 240), Image.Resampling.NEAREST).save(content, "png")
            return Answer(content.getvalue(), type="image/png")
        case "wav":
            with wave.open(content, "wb") as sound:
                sound.setparams((1, 1, 8000, 0, "NONE", ""))
                sound.writeframes(noise)
            return Answer(content.getvalue(), type="audio/wav")
        case "mp4":
            return Answer(_clip(), type="video/mp4")
        case "m3u8":
            return text(f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n/part.ts\n# {key}\n#EXT-X-ENDLIST")
        case "mpd":
            return text(DASH.format(id=key), "application/dash+xml")
    return sample(".pdf")


def document(body, title="Archive", head=""):
    return Answer(f"<!doctype html><meta charset=utf-8><title>{title}</title>{head}{MENU}{body}".encode())


def anchors(paths):
    return "".join(f'<p style="height:60px"><a href="{path}">Open</a></p>' for path in paths)


@dataclass(frozen=True)
class Item:
    path: str
    # The ways that lead to it, for a report.
    ways: tuple[str, ...]
    # A page's record must hold this text, and a file's be of this kind.
    phrase: str | None = None
    kind: str | None = None
    # The pages on the way to it, one of which may be named in its place.
    via: tuple[str, ...] = ()
    caption: str | None = None


@dataclass
class GeneratedSite:
    routes: dict = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    in_sitemap: list[str] = field(default_factory=list)

    def wasted(self, paths):
        """The requests for nothing that the site holds, and the repeats of any other."""
        return len(paths) - len(set(paths) & self.routes.keys())


class Section:
    def __init__(self, site, name, chance, size, scripts):
        self.site, self.name, self.chance, self.front = site, name, chance, f"/{name}-index"
        self.shape, self.content = chance.choice(list(SHAPES)), chance.choice(list(CONTENTS))
        self.navigation = chance.choice(NAVIGATIONS + SCRIPTED_NAVIGATIONS * scripts)
        self.delivery = chance.choice(list(DELIVERIES)) if scripts and self.navigation != "routes" else "static"
        self.embeddings = chance.sample(list(EMBEDDINGS), 2)
        self.paths = [SHAPES[self.shape](name, n) for n in range(size)]
        if self.navigation == "routes":
            self.paths = [f"{self.front}#/{token(name, n)}" for n in range(size)]
        self.bodies = [self._body(n) for n in range(size)]
        getattr(self, "_by_" + self.navigation.replace(" ", "_"))()
        if self.navigation != "routes":
            for n, path in enumerate(self.paths):
                site.routes[path] = self._delivered(n)

    def _body(self, n):
        key, path = token(self.name, n, "file"), self.paths[n]
        phrase, embedding = CONTENTS[self.content](key, self.chance), self.embeddings[n % 2]
        ending, markup = EMBEDDINGS[embedding]
        url = f"/{ending}?no={int(key, 16) % 10**8}" if ending in ("image.php", "get") else f"/media/{key}.{ending}"
        ways = self.shape, self.navigation, self.delivery, self.content
        via = (self.front, *(self.paths[:n] if self.navigation == "chain" else ()))
        self.site.items.append(Item(path, ways, phrase=phrase, via=via))
        onward = anchors(self.paths[n + 1 : n + 2]) if self.navigation == "chain" else ""
        if self.content == "figures":
            return f"<p>{phrase}</p>{onward}"
        kind = {"png": "image", "image.php": "image", "wav": "audio", "pdf": "pdf", "get": "pdf"}.get(ending, "video")
        self.site.routes[url] = media_file(ending, key)
        self.site.items.append(Item(url, (*ways, embedding), kind=kind, via=(*via, path)))
        return f"<p>{phrase}</p>{markup.format(url=url)}{onward}"

    def _delivered(self, n):
        data = f"/data/{token(self.name, n)}"
        if "{data}" in DELIVERIES[self.delivery]:
            self.site.routes[data] = text(self.bodies[n])
        places = {"content": self.bodies[n], "literal": _literal(self.bodies[n]), "blurb": words(self.name, 50)}
        return document(DELIVERIES[self.delivery].format(**places, data=b64encode(data.encode()).decode()))

    def _put_front(self, body, head=""):
        self.site.routes[self.front] = document(f"<main>{body}</main>", head=head)

    def _batches(self):
        return [self.paths[at : at + PER_LISTING] for at in range(0, len(self.paths), PER_LISTING)]

    def _by_hub(self):
        self._put_front(anchors(self.paths))

    def _by_chain(self):
        self._put_front(anchors(self.paths[:1]))

    def _by_pagination(self):
        pages = [self.front, *(f"{self.front}?page={n + 2}" for n in range(len(self._batches()) - 1))]
        for n, batch in enumerate(self._batches()):
            self.site.routes[pages[n]] = document(f"<main>{anchors(batch + pages[n + 1 : n + 2])}</main>")

    def _by_listings(self):
        folders = [f"/{self.name}-files/{token(self.name, n, 'folder')}/" for n in range(len(self._batches()))]
        self._put_front(anchors(folders))
        for folder, batch in zip(folders, self._batches(), strict=True):
            self.site.routes[folder] = document('<pre><a href="all/">all/</a></pre>', f"Index of {folder}")
            self.site.routes[folder + "all/"] = document(anchors(batch), f"Index of {folder}all/")

    def _by_menu(self):
        options = "".join(f'<option value="{path}">Part {n}</option>' for n, path in enumerate(self.paths))
        self._put_front(f'<select onchange="location.href = this.value"><option>Choose</option>{options}</select>')

    def _by_redirects(self):
        hops = {f"/go/{token(path)}": moved(path) for path in self.paths}
        self.site.routes |= hops
        self._put_front(anchors(hops))

    def _by_frames(self):
        self._put_front("".join(f'<iframe src="{path}"></iframe>' for path in self.paths))

    def _by_sitemap(self):
        self._put_front("")
        self.site.in_sitemap += self.paths

    def _by_feed(self):
        items = "".join(f"<item><title>Entry</title><link>{escape(path)}</link></item>" for path in self.paths)
        self.site.routes[f"/{self.name}.rss"] = text(f'<rss version="2.0"><channel>{items}</channel></rss>', "text/xml")
        self._put_front("", f'<link rel="alternate" type="application/rss+xml" href="/{self.name}.rss">')

    def _put_batches(self, control, trigger, place="beforeend", clear=""):
        for n, batch in enumerate(self._batches()):
            self.site.routes[f"/{self.name}-batch/{n}"] = text(anchors(batch))
        script = f"""let n = 0, busy = false; const last = {len(self._batches())};
            const load = () => {{ if (busy || n == last) return; busy = true;
                fetch(['', '{self.name}-batch', n++].join('/')).then(r => r.text()).then(t => {{ {clear}
                    list.insertAdjacentHTML('{place}', t); busy = false; more.disabled = n == last }}) }};
            load(); {trigger}"""
        self._put_front(f'<div id="list"></div>{control}<script>{script}</script>')

    def _by_load_more(self):
        label = self.chance.choice(["Load more", "Mehr laden", "Voir plus", "もっと見る"])
        self._put_batches(f'<button id="more">{label}</button>', "more.onclick = load")

    def _by_pager(self):
        label = self.chance.choice(["Next", "Weiter", "›", "下一页"])
        self._put_batches(f'<button id="more">{label}</button>', "more.onclick = load", clear="list.innerHTML = '';")

    def _by_scrolling(self):
        trigger = "onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 200 && load()"
        self._put_batches('<div id="more" style="height:1200px"></div>', trigger)

    def _by_routes(self):
        routes = [path.partition("#")[2] for path in self.paths]
        views = dict(zip(routes, self.bodies, strict=True)) | {"": anchors("#" + route for route in routes)}
        self.site.routes |= {f"/{self.name}-view{route}": text(body) for route, body in views.items()}
        script = f"""(onhashchange = () => fetch(['', '{self.name}-view'].join('/') + location.hash.slice(1))
            .then(r => r.text()).then(t => root.innerHTML = t))()"""
        self.site.routes[self.front] = document(f'<div id="root"></div><script>{script}</script>')


def _literal(markup):
    """Encoded, so that only running the script tells what it holds."""
    return f"decodeURIComponent({json.dumps(quote(markup, safe=''))})"


def _empty_calendar(request):
    if not request.path.startswith("/calendar?month="):
        return NOT_FOUND
    month = int(request.path.partition("=")[2])
    return document(f"<main>No events.{anchors(f'/calendar?month={month + step}' for step in (-1, 1))}</main>")


def generate(seed, sizes, scripts=False, calendar=True):
    """A section for each of `sizes`. With `scripts`, sections may need a browser."""
    site, chance = GeneratedSite(), random.Random(seed)
    names = [f"{words((seed, n), 1)}s" for n in range(len(sizes))]
    fronts = [Section(site, name, chance, size, scripts).front for name, size in zip(names, sizes, strict=True)]

    def sitemap(request):
        entries = (f"<url><loc>http://{request.headers['Host']}{escape(path)}</loc></url>" for path in site.in_sitemap)
        return text(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>')

    site.routes |= {"/": document(f"<main><p>{words(seed)}</p>{anchors(fronts)}</main>"), "/sitemap.xml": sitemap}
    site.routes |= {"/robots.txt": text(""), "/app.js": text(APP, "text/javascript"), "/part.ts": Answer(PARTS[0])}
    site.routes |= {f"/part-{n}.m4s": Answer(part) for n, part in enumerate(fragments(COLOURS[:1]))}
    site.routes["/thumb.png"] = media_file("png", "thumb")
    site.routes |= {"*": _empty_calendar} if calendar else {}
    return site


def audit(generated, site):
    """Each item's fate in a served site's crawl: "found", "named" as missed, or "lost" without a word."""
    records, skipped = site.records(), site.skipped()
    named = {*skipped, *(path for path, record in records.items() if record.status != "ok")}

    def fate(item):
        record = records.get(item.path)
        if record and record.status == "ok":
            is_right = item.phrase in (record.text or "") if item.phrase else record.kind == item.kind
            return "found" if is_right and item.caption in (None, record.fetch.caption) else "lost"
        return "lost" if named.isdisjoint([item.path, *item.via]) else "named"

    return {item: fate(item) for item in generated.items}
