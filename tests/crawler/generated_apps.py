"""Sections for generated sites whose items lie behind presses, viewers, postbacks and a login."""

import json
from html import escape
from itertools import count
from urllib.parse import parse_qs, quote

from tests.crawler.generated import GeneratedSite, Item, anchors, document, media_file, token
from tests.crawler.sites import NOT_FOUND, Answer, moved, text, words
from tests.crawler.streams.playlists import PARTS

PER_PAGE = 3
PASSWORD = "tide & 4 tables"
LOGIN_FORM = """<!doctype html><title>Skerrow</title><form method="post" action="/gate"><input type="hidden" name="t"
    value="77"><input name="who"><input type="password" name="word"><button name="go" value="1">Enter</button></form>"""


class AppSection:
    """Its script gets the items as hexadecimal JSON, so that only running it tells what they are."""

    def __init__(self, site, name, shape, size):
        self.site, self.name, self.shape, self.front = site, name, shape, f"/{name}"
        self.items = [{"id": token(name, n), "words": words((name, n), 12)} for n in range(size)]
        getattr(self, "_" + shape.replace(" ", "_"))()

    def _put_app(self, script):
        items = (
            f"JSON.parse('{json.dumps(self.items).encode().hex()}'.replace(/../g, x => String.fromCharCode('0x' + x)))"
        )
        script = f"const items = {items}, at = (...names) => ['', '{self.name}', ...names].join('/'); {script}"
        self.site.routes[self.front] = document(f'<main id="root"></main><script>{script}</script>')

    def _expect(self, path, **what):
        self.site.items.append(Item(path, (self.shape,), via=(self.front,), **what))

    def _expect_words(self):
        for item in self.items:
            self._expect(self.front, phrase=item["words"])

    def _put_pages(self):
        for item in self.items:
            path = f"{self.front}/{item['id']}"
            self.site.routes[path] = document(f"<main><p>{words(path)}</p></main>")
            self._expect(path, phrase=words(path))

    def _put_files(self, ending, kind):
        paths = [f"{self.front}/{item['id']}.{ending}" for item in self.items]
        for path, item in zip(paths, self.items, strict=True):
            self.site.routes[path] = media_file(ending, path)
            self._expect(path, kind=kind, caption=item["words"])
        return zip(paths, self.items, strict=True)

    def _cards(self):
        """Its router changes the view whether or not the address has changed."""
        self._put_pages()
        self._put_app("""(onpopstate = () => {
            root.innerHTML = items.map((item, n) => `<div class=card data-id=${item.id} style=cursor:pointer>
                <h3>No. ${n}</h3><p>${item.words}</p></div>`).join('') })();
            document.body.addEventListener('click', ({target}) => { history.pushState(0, '', at(target.dataset.id));
                root.innerHTML = '<p>This view belongs to the page of one item, and not to the list.</p>' })""")

    def _rows(self):
        """Nothing in a row tells where it leads, and a pager takes it away."""
        self._put_pages()
        self._put_app(f"""const show = first => {{
            root.innerHTML = '<table><tbody id=rows></table><button id=b>Next</button>';
            for (const item of items.slice(first, first + {PER_PAGE})) {{ const row = rows.insertRow();
                row.innerHTML = `<td>${{item.words}}<td>kept`;
                row.addEventListener('click', () => location = at(item.id)) }}
            b.disabled = first + {PER_PAGE} >= items.length; b.onclick = () => show(first + {PER_PAGE}) }}; show(0)""")

    def _tabs(self):
        self._expect_words()
        self.site.routes |= {f"{self.front}/{item['id']}": text(item["words"]) for item in self.items}
        self._put_app("""root.innerHTML = items.map((_, n) => `<b role=tab onmousedown=show(${n})>Room ${n}</b>`)
                .join('') + '<div id=panel role=tabpanel></div>';
            (window.show = n => fetch(at(items[n].id)).then(r => r.text())
                .then(t => panel.innerHTML = `<p>${t}</p>`))(0)""")

    def _accordion(self):
        self._expect_words()
        self._put_app("""(window.show = open => root.innerHTML = items.map((item, n) => `<section><h3><button
            aria-expanded=${n == open} onclick=show(${n})>Can I buy part ${n}?</button></h3>
            ${n == open ? `<p>${item.words}</p>` : ''}</section>`).join(''))(-1)""")

    def _details(self):
        """An item's words take the place of the list, and the address stays."""
        self._expect_words()
        self._put_app("""(window.list = () => root.innerHTML = items.map((_, n) =>
                `<article onclick=show(${n})><h3>Find ${n}</h3><p>From the shore</p></article>`).join(''))();
            window.show = n => root.innerHTML = `<button onclick=list()>Back</button><p>${items[n].words}</p>`""")

    def _short_answers(self):
        for item in self.items:
            item["words"] = item["words"][:14].strip()
        self._expect_words()
        self._put_app("""root.innerHTML = items.map((_, n) => `<p>The keeper of light number ${n} answers to
            <button onclick="this.after(items[${n}].words)">Show name</button></p>`).join('')""")

    def _dialogs(self):
        self._put_files("png", "image")
        self._put_app("""root.innerHTML = '<h1>Album</h1>' + items.map((_, n) =>
                `<img src="/thumb.png#${n}" width=90 onclick=show(${n})>`).join('');
            window.show = n => document.body.insertAdjacentHTML('beforeend',
                `<div id=box style="position:fixed;inset:0">
                <img src=${at(items[n].id + '.png')}><i>${n + 1} / ${items.length}</i><p>${items[n].words}</p></div>`);
            onkeydown = event => event.key == 'Escape' && box.remove()""")

    def _streams(self):
        self._put_files("m3u8", "video")
        self._put_app("""root.innerHTML = items.map(item =>
                `<figure><video></video><figcaption>${item.words}</figcaption></figure>`).join('');
            for (const n of [...items.keys()].reverse()) { fetch(at(items[n].id + '.m3u8')).catch(() => {});
                root.children[n].firstChild.src = URL.createObjectURL(new MediaSource()) }""")

    def _slides(self):
        self._expect_words()
        self._put_app("""root.innerHTML = '<div class=slides>' + items.map((item, n) =>
            `<section ${n ? 'hidden aria-hidden=true' : ''}><p>${item.words}</p></section>`).join('')""")

    def _postback(self):
        """It shows two numbers at a time, and answers only the state that it gave out."""
        self._expect_words()
        last = -(-len(self.items) // PER_PAGE)

        def grid(request):
            sent = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
            number = int(sent.get("argument", "Page$1")[5:])
            if sent and sent["state"] != f"+/= {number - 1}":
                return Answer(status=500)
            first = number - (number + 1) % 2
            labels = {
                n: n if n in (first, first + 1) else "..." for n in range(max(first - 1, 1), min(first + 2, last) + 1)
            }
            links = {n: f"""<a href="javascript:post('Page${n}')">{label}</a>""" for n, label in labels.items()}
            pager = "".join(f"<td>{f'<span>{n}</span>' if n == number else link}</td>" for n, link in links.items())
            rows = "".join(
                f"<tr><td>{each['words']}<td>kept" for each in self.items[PER_PAGE * (number - 1) :][:PER_PAGE]
            )
            return document(f"""<form method=post action="{self.front}">
                <input type=hidden name=state value="+/= {number}"><input type=hidden name=argument>
                <table><tr><th>Work<th>State{rows}<tr><td colspan=2><table><tr>{pager}
                </table></table></form><script>var form = document.forms[0];
                function post(argument) {{ form.argument.value = argument; form.submit() }}</script>""")

        self.site.routes[self.front] = grid

    def _viewers(self):
        files = {f"/viewer.html?file={quote(path, safe='')}": item for path, item in self._put_files("pdf", "pdf")}
        self.site.routes |= dict.fromkeys(files, Answer(b'<div id="outerContainer">Zoom<div class="pdfViewer">'))
        self._put_figures({f'<iframe src="{viewer}"></iframe>': item for viewer, item in files.items()})

    def _resizers(self):
        files = {
            f"/_next/image?url={quote(path, safe='')}&w=64": item for path, item in self._put_files("png", "image")
        }
        self.site.routes |= dict.fromkeys(files, media_file("png", "thumb"))
        self._put_figures({f'<img src="{escape(copy)}">': item for copy, item in files.items()})

    def _put_figures(self, items):
        figures = (
            f"<figure>{markup}<figcaption>{item['words']}</figcaption></figure>" for markup, item in items.items()
        )
        self.site.routes[self.front] = document("".join(figures))


SHAPES = (
    "cards", "rows", "tabs", "accordion", "details", "short answers", "dialogs", "streams", "slides", "postback",
    "viewers", "resizers",
)  # fmt: skip


def generate_apps(seed, sizes):
    """`sizes` has a section's size by its shape."""
    site = GeneratedSite()
    fronts = [AppSection(site, f"{words((seed, shape), 1)}s", shape, size).front for shape, size in sizes.items()]
    site.routes |= {"/": document(f"<main><p>{words(seed)}</p>{anchors(fronts)}</main>"), "/robots.txt": text("")}
    site.routes["/thumb.png"] = media_file("png", "thumb")
    site.routes["/calendar?month=0"] = document("<main>No events.</main>")
    site.routes["/part.ts"] = Answer(PARTS[0])
    return site


def behind_login(routes, session_length=10**6, form=LOGIN_FORM):
    """The same routes for the member "ann". A session ends after so many requests."""
    sessions, numbers = {}, count()

    def gate(request):
        if parse_qs(request.body.decode()) != {"t": ["77"], "who": ["ann"], "word": [PASSWORD], "go": ["1"]}:
            return Answer(form.encode())
        sessions[cookie := f"session={next(numbers)}"] = session_length
        return moved("/", 303, Set_Cookie=cookie)

    def guarded(request):
        if request.path not in routes:
            return NOT_FOUND
        if not sessions.get(cookie := request.headers["Cookie"]):
            return moved("/gate")
        sessions[cookie] -= 1
        return routes[request.path](request) if callable(routes[request.path]) else routes[request.path]

    return {"/gate": gate, "/robots.txt": text(""), "*": guarded}
