"""Seeded lists with filters, and catalogues, each with a known inventory."""

import json
import random
from collections import Counter
from html import escape
from urllib.parse import parse_qsl, quote, urlencode

from tests.crawler.generated import media_file
from tests.crawler.sites import NOT_FOUND, Answer, page, text, words


class FilteredList:
    """A shop at /list. `phrases` has a phrase for each item that can be reached, which some record must hold."""

    def __init__(self, seed, most_items=60):
        chance = self.chance = random.Random(seed)
        names = [words((seed, "facet", n), 1) for n in range(chance.randint(2, 4))]
        self.facets = {name: [words((name, n), 1) for n in range(chance.randint(2, 6))] for name in names}
        self.items = [
            {"id": n, "name": words((seed, n), 3), **{name: chance.choice(self.facets[name]) for name in names}}
            for n in range(chance.randint(6, most_items))
        ]
        self.orders = ["name", "newest", "price"][: chance.randint(1, 3)]
        self.page_size, self.pager = chance.choice([5, 10, 100]), chance.choice(["page", "seite", "offset"])
        self.spelling = chance.choice(["sorted", "appended", "ids", "indexed", "joined"])
        self.has_pages, self.hands_on_state, self.exports, self.says_noindex = (
            chance.random() < share for share in (0.7, 0.3, 0.4, 0.2)
        )
        self.says_noindex &= self.has_pages
        # Items that the list shows only under a filter: those of one value, or all beyond its first page.
        self.hiding = chance.choice([None, None, "one value", "capped"])
        self.phrases = [item["name"] for item in self.items]

    def __repr__(self):
        chosen = {name: value for name, value in vars(self).items() if isinstance(value, str | int) and value}
        return f"{len(self.items)} items, {[*map(len, self.facets.values())]} values, {chosen}"

    def __call__(self, request):
        path, _, query = request.path.partition("?")
        if path.startswith("/item/"):
            item = self.items[int(path[6:])]
            return page(item["name"], "/list", body=f"<p>{item['name']}</p>")
        chosen, order, at = self._parse(query)
        if path == "/list.csv":
            return text(
                "id,name\n" + "\n".join("{id},{name}".format(**i) for i in self._hits(chosen, order)), "text/csv"
            )
        return self._listing(chosen, order, at, query) if path == "/list" else NOT_FOUND

    def _hits(self, chosen, order):
        hits = [item for item in self.items if all(item[name] == value for name, value in chosen.items())]
        first, values = next(iter(self.facets.items()))
        if self.hiding == "one value" and first not in chosen:
            hits = [item for item in hits if item[first] != values[-1]]
        if self.hiding == "capped" and not chosen:
            hits = hits[:5]
        return sorted(hits, key=lambda item: words((order, item["id"]), 1)) if order else hits

    def _listing(self, chosen, order, at, query):
        hits, state = self._hits(chosen, order), f"?{escape(query)}" if query else ""
        row = '<li><a href="/item/{id}{state}">{name}</a></li>' if self.has_pages else "<li>{name}, no. {id}</li>"
        shown = hits[at * self.page_size :][: self.page_size]
        rows = "".join(row.format(**item, state=state * self.hands_on_state) for item in shown)
        controls = [(self._url(chosen, other, 0), f"By {other}") for other in self.orders]
        for name, values in self.facets.items():
            counts = Counter(item[name] for item in hits)
            controls += [
                (self._url(chosen | {name: value}, order, 0), f"{value} ({counts[value]})") for value in values
            ]
        if (at + 1) * self.page_size < len(hits):
            controls.append((self._url(chosen, order, at + 1), str(at + 2)))
        controls += [(f"/list.csv?{query}".rstrip("?"), "Export")] * self.exports
        links = "".join(f'<li><a href="{escape(url)}">{label}</a></li>' for url, label in controls)
        head = '<meta name="robots" content="noindex,follow">' * bool(self.says_noindex and (chosen or order))
        heading = f"<h1>Goods: {', '.join(chosen.values()) or 'all'}</h1><p>{len(hits)} results</p>"
        rows = rows or "<li>Nothing matches your choice</li>"
        body = f"<main>{heading}<ul>{rows}</ul></main><nav><ul>{links}</ul></nav>"
        return Answer(f"<!doctype html><title>Goods</title>{head}{body}".encode())

    def _url(self, chosen, order, at):
        match self.spelling:
            case "ids":
                pairs = sorted((name, self.facets[name].index(value)) for name, value in chosen.items())
            case "indexed":
                pairs = [(f"f[{n}]", f"{name}:{value}") for n, (name, value) in enumerate(chosen.items())]
            case "joined":
                pairs = [("f", ",".join(f"{name}:{value}" for name, value in chosen.items()))] * bool(chosen)
            case _:
                pairs = sorted(chosen.items()) if self.spelling == "sorted" else list(chosen.items())
        pairs += [("sort", order)] * bool(order) + [(self.pager, at + 1)] * bool(at)
        return f"/list?{urlencode(pairs)}"

    def _parse(self, query):
        given = dict(parse_qsl(query))
        order, at = given.pop("sort", None), int(given.pop(self.pager, 1)) - 1
        if self.spelling in ("indexed", "joined"):
            given = dict(choice.split(":") for value in given.values() for choice in value.split(","))
        if self.spelling == "ids":
            given = {name: self.facets[name][int(value)] for name, value in given.items()}
        return given, order, at


class Catalogue:
    """One inventory of pictures, offered in every protocol. `SEEDS` has where each begins."""

    PER_PAGE = 2

    def __init__(self, seed, size):
        self.items = [self.item(seed, n) for n in range(size)]
        # For OAI-PMH: today's date, and the tokens that it has forgotten.
        self.today, self.expired = "2024-03-01", set()

    @staticmethod
    def item(seed, n, **changes):
        facts = {"title": words((seed, n), 3) + " & é", "creator": words((seed, n, "by"), 2), "date": f"19{n:02}-05-02"}
        return {"id": f"plate {n}", "rights": "CC BY 4.0", "stamp": "2020-01-01", "deleted": False} | facts | changes

    def __call__(self, request):
        path, _, query = request.path.partition("?")
        self.origin, query = f"http://{request.headers['Host']}", dict(parse_qsl(query))
        if path.endswith((".png", "/full/max/0/default.jpg", "/full/full/0/default.jpg")):
            return media_file("png", path)
        name = path.split("/")[1].replace("-", "_").removesuffix(".php")
        return getattr(self, "_" + name, lambda *_: NOT_FOUND)(path, query)

    def _file(self, item):
        return f"{self.origin}/bucket/{quote(item['id'])}.png"

    def _page(self, items, at):
        """With where the next one starts."""
        return items[at : at + self.PER_PAGE], at + self.PER_PAGE if at + self.PER_PAGE < len(items) else None

    def _oai(self, _, query):
        def answer(body):
            root = '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
            return text(f"{root}<responseDate>{self.today}T08:00:00Z</responseDate>{body}</OAI-PMH>", "text/xml")

        def record(item):
            status = ' status="deleted"' * item["deleted"]
            header = f"<header{status}><identifier>oai:x:{item['id']}</identifier></header>"
            fields = {name: item[name] for name in ("title", "creator", "date", "rights")}
            fields["identifier"] = self._file(item)
            core = "".join(f"<dc:{name}>{escape(value)}</dc:{name}>" for name, value in fields.items())
            metadata = f'<metadata><dc xmlns:dc="http://purl.org/dc/elements/1.1/">{core}</dc></metadata>'
            return f"<record>{header}{metadata * (not item['deleted'])}</record>"

        if query.get("verb") != "ListRecords":
            return answer("<Identify><repositoryName>Plates</repositoryName></Identify>")
        token = query.get("resumptionToken")
        if token and len(query) > 2:
            return answer('<error code="badArgument"/>')
        if token in self.expired:
            self.expired.remove(token)
            return answer('<error code="badResumptionToken">It has expired</error>')
        since, _, at = (token or f"{query.get('from', '')}+0").partition("+")
        items, after = self._page([item for item in self.items if item["stamp"] >= since], int(at))
        more = f"<resumptionToken>{f'{since}+{after}' if after else ''}</resumptionToken>"
        records = f"<ListRecords>{''.join(map(record, items))}{more}</ListRecords>"
        return answer(records if items else '<error code="noRecordsMatch"/>')

    def _bucket(self, _, query):
        keys = [f"{item['id']}.png" for item in self.items]
        keys, after = self._page(keys, keys.index(query["marker"]) + 1 if "marker" in query else 0)
        contents = "".join(f"<Contents><Key>{key}</Key></Contents>" for key in keys)
        return text(
            f"<ListBucketResult><IsTruncated>{bool(after)}</IsTruncated>{contents}</ListBucketResult>", "text/xml"
        )

    def _wiki(self, *_):
        return page("Wiki", head='<link rel="EditURI" type="application/rsd+xml" href="/api.php?action=rsd">')

    def _api(self, _, query):
        def info(item):
            names = {
                "ObjectName": "title",
                "Artist": "creator",
                "DateTimeOriginal": "date",
                "LicenseShortName": "rights",
            }
            stated = {name: {"value": f"<span>{escape(item[own])}</span>"} for name, own in names.items()}
            return {"imageinfo": [{"url": self._file(item), "user": "Uploader", "extmetadata": stated}]}

        items, after = self._page(self.items, int(query.get("gaicontinue", 0)))
        more = {"continue": {"gaicontinue": after, "continue": "gaicontinue||"}} if after else {}
        return _json({"batchcomplete": "", **more, "query": {"pages": dict(enumerate(map(info, items)))}})

    def _blog(self, *_):
        return page("Blog", head='<link rel="https://api.w.org/" href="/wp-json/">')

    def _wp_json(self, path, query):
        def medium(item):
            embedded = {"credit": item["creator"], "copyright": item["rights"], "created_timestamp": "0"}
            details = {"original_image": f"{quote(item['id'])}.png", "image_meta": embedded}
            own = {"title": {"rendered": escape(item["title"])}, "date": item["date"], "media_details": details}
            return own | {"source_url": self._file(item).replace(".png", "-scaled.png")}

        # The first page holds only what a visitor may not see.
        number = int(query.get("page", 1))
        items, after = self._page([None] * self.PER_PAGE + self.items, (number - 1) * self.PER_PAGE)
        more = {"Link": f'<{self.origin}{path}?page={number + 1}>; rel="next"'} if after else {}
        return _json(list(map(medium, filter(None, items))), **more)

    def _iiif(self, path, _):
        version, name = path.split("/")[2:4]
        base = f"{self.origin}/iiif/{version}"
        if path.endswith("/info.json"):
            return _json({"@context": f"http://iiif.io/api/image/{version}/context.json", "width": 240, "height": 240})
        context = {"@context": f"http://iiif.io/api/presentation/{version}/context.json"}
        if name == "top":
            members = [f"{base}/{n}/manifest" for n in range(len(self.items))]
            second = {"@type": "sc:Collection", "manifests": [{"@id": url} for url in members]}
            third = {"type": "Collection", "items": [{"id": url, "type": "Manifest"} for url in members]}
            return _json(context | (second if version == "2" else third))
        if not path.endswith("/manifest"):
            return NOT_FOUND
        item, service = self.items[int(name)], f"{base}/{name}"
        stated = {"Photographer": item["creator"], "Date": item["date"], "Rights": item["rights"]}
        small = f"{service}/full/90,/0/default.jpg"
        if version == "2":
            picture = {"@id": small, "service": {"@id": service, "profile": "http://iiif.io/api/image/2/level1.json"}}
            canvas = {"label": "p. 1", "images": [{"resource": picture}]}
            metadata = [{"label": label, "value": value} for label, value in stated.items()]
            own = {"@type": "sc:Manifest", "label": item["title"], "sequences": [{"canvases": [canvas]}]}
        else:
            picture = {"id": small, "type": "Image", "service": [{"id": service, "type": "ImageService3"}]}
            canvas = {"label": {"en": [item["title"]]}, "items": [{"items": [{"body": picture}]}]}
            metadata = [{"label": {"en": [label]}, "value": {"none": [value]}} for label, value in stated.items()]
            own = {"type": "Manifest", "label": {"en": ["Album"]}, "items": [canvas]}
        return _json(context | own | {"metadata": metadata})


SEEDS = {
    "OAI-PMH": "/oai?verb=Identify",
    "MediaWiki": "/wiki",
    "WordPress": "/blog",
    "IIIF 2": "/iiif/2/top",
    "IIIF 3": "/iiif/3/top",
}


def _json(value, **headers):
    return text(json.dumps(value), "application/json", **headers)
