"""IIIF: collections and manifests of Presentation 2 and 3, and the Image API's info.json."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.catalogues.entries import (
    Node,
    date_of,
    each,
    line,
    lines,
    list_file,
    node,
    nodes,
    prose,
)
from mediacrawl_extractors.model.catalogue import Catalogue
from mediacrawl_extractors.model.links import MOST_SAID, Facts, Link, LinkRole
from mediacrawl_extractors.urls.addresses import is_player, role_by_name
from mediacrawl_extractors.urls.iiif import INFO, service_of

ROLES: dict[str, LinkRole] = {"image": "image", "sound": "audio", "audio": "audio", "video": "video"}
# The labels of `metadata` are free text, for people.
CREATOR = re.compile(
    r"(?:creat(?:or|ed by)|author|artist|photographer|maker|composer|cartographer|auteur|créateur|autore?|urheber"
    r"|verfasser|künstler)(?:s|\(s\))?:?"
)
DATE = re.compile(r"(?:(?:creation|publication) )?date(?: (?:created|issued|of \w+))?:?|created|year|datum|fecha|jahr")
RIGHTS = re.compile(r"rights|licen[cs]e|copyright|droits|rechte")
# A canvas with such a label is told only by its place in the whole.
PAGE_LABEL = re.compile(r"\W*(?:(?:p|pp|f|fol|s|page|folio|seite|image|canvas)\b\W*)?(?:\d+\w?|[ivxlc]+|np)?\W*", re.I)


def read(data: object, draft: Draft) -> None:
    root = node(data)
    if _type(root) == "manifest":
        draft.record.catalogue = Catalogue("iiif-manifest")
        _Manifest(draft, _describe(root, draft)).read(root)
    elif _type(root) in ("collection", "collectionpage"):
        draft.record.catalogue = Catalogue("iiif-collection")
        _describe(root, draft)
        _list_members(root, draft)
    elif "iiif.io/api/image" in f"{root.get('protocol')} {root.get('@context')}" and "width" in root:
        draft.record.catalogue = Catalogue("iiif-image")
        _list_sizes(root, draft)


def _describe(root: Node, draft: Draft) -> Facts:
    facts, record = _facts(root), draft.record
    record.title, record.description, record.authors = facts.title, facts.description, facts.authors
    record.created, record.license = facts.created, facts.license
    return facts


def _list_members(collection: Node, draft: Draft) -> None:
    for key in ("collections", "manifests", "members", "items", "first", "next"):
        for member in map(_as_node, each(collection.get(key))):
            draft.link(_id(member), line(_words(member.get("label"))), "iiif")
            _list_members(member, draft)


def _list_sizes(info: Node, draft: Draft) -> None:
    """The largest first, and then the largest that it names, since many static services lack what they must have."""
    own = draft.base_url or ""
    # Behind a proxy, the id often names an inner address.
    service = own.removesuffix(INFO) if own.endswith(INFO) else _id(info).rstrip("/")
    is_third = "/image/3" in str(info.get("@context"))
    terms = [info, *nodes(info.get("profile"))]
    is_limited = any(key in term for term in terms for key in ("maxWidth", "maxHeight", "maxArea"))
    sizes = ["max" if is_third or is_limited else "full"]
    if named := [size for size in nodes(info.get("sizes")) if isinstance(size.get("width"), int)]:
        largest = max(named, key=lambda size: size["width"])
        sizes.append(f"{largest['width']},{largest.get('height', '') if is_third else ''}")
    for size in sizes:
        list_file(draft, f"{service}/full/{size}/0/default.jpg", Facts(license=_facts(info).license), "image")


class _Manifest:
    def __init__(self, draft: Draft, whole: Facts) -> None:
        self.draft, self.whole, self.room = draft, whole, MOST_SAID

    def read(self, root: Node) -> None:
        sequences = nodes(root.get("sequences"))
        canvases = [canvas for sequence in sequences for canvas in nodes(sequence.get("canvases"))]
        canvases += nodes(root.get("items"))
        for canvas in canvases:
            self._read_canvas(canvas, self._facts_of(canvas, is_alone=len(canvases) == 1))
        for holder in (root, *sequences):
            self._list_others(holder, self.whole)

    def _facts_of(self, canvas: Node, is_alone: bool) -> Facts:
        own, title = _facts(canvas), self.whole.title
        if own.title and title and PAGE_LABEL.fullmatch(own.title):
            own.title = title if is_alone else f"{title}, {own.title}"
        # A long abstract, repeated for thousands of pages, would far outgrow the manifest.
        self.room -= self.whole.length
        return own | (self.whole if self.room > 0 else replace(self.whole, description=None))

    def _read_canvas(self, canvas: Node, facts: Facts) -> None:
        painted = [
            self._list_body(body, facts)
            for annotation in (*nodes(canvas.get("images")), *_annotations(canvas.get("items")))
            for body in _bodies(annotation)
        ]
        for annotation in _annotations(canvas.get("annotations")):
            for body in _bodies(annotation):
                if role_by_name(_id(body)) == "track" or body.get("format") == "text/vtt":
                    track = self.draft.link(_id(body), line(_words(body.get("label"))), "track")
                    for link in filter(None, painted):
                        link.track = link.track or (track.url if track and link.role != "image" else None)
        self._list_others(canvas, facts)

    def _list_body(self, body: Node, facts: Facts) -> Link | None:
        """A picture with a service is listed by that, which alone knows the largest size."""
        url, facts = _id(body), facts | _facts(body)
        role = "player" if is_player(url) else ROLES.get(_type(body))
        services = (_id(service) for service in nodes(body.get("service")) if _is_image_service(service))
        if not (service := next(services, "").removesuffix(INFO).rstrip("/")):
            return list_file(self.draft, url, facts, role)
        link = list_file(self.draft, service + INFO, facts, "image")
        # A crawl takes this size only if the service fails.
        if link and service_of(url) == service + INFO and list_file(self.draft, url, facts, "image"):
            link.guessed = True
        return link

    def _list_others(self, holder: Node, facts: Facts) -> None:
        for other in map(_as_node, each(holder.get("rendering"))):
            list_file(self.draft, _id(other), facts, "link" if other.get("format") == "text/html" else None)
        for key in ("homepage", "related"):
            for page in map(_as_node, each(holder.get(key))):
                self.draft.link(_id(page), line(_words(page.get("label"))))


def _annotations(pages: object) -> list[Node]:
    return [annotation for page in nodes(pages) for annotation in nodes(page.get("items"))]


def _bodies(holder: Node) -> Iterator[Node]:
    """The resources that it holds: each of a choice, and the whole of one that is cropped."""
    for key in ("resource", "body", "default", "item", "items", "full", "source"):
        for body in map(_as_node, each(holder.get(key))):
            if _type(body) in ("choice", "specificresource", "composite", "list"):
                yield from _bodies(body)
            elif _id(body).startswith(("http", "/")) and _type(body) not in ("canvas", "textualbody", "contentastext"):
                yield body


def _is_image_service(service: Node) -> bool:
    terms = f"{service.get('@context')} {service.get('profile')}"
    return _type(service).startswith("imageservice") or "iiif.io/api/image" in terms or "image-api" in terms


def _facts(thing: Node) -> Facts:
    fields = [
        ([(line(name) or "").lower() for name in _spellings(field.get("label"))], field.get("value"))
        for field in nodes(thing.get("metadata"))
    ]

    def stated(label: re.Pattern[str]) -> list[str]:
        values = (value for names, value in fields if any(map(label.fullmatch, names)))
        return lines(*(text for value in values for text in _in_one_language(value)))

    credit = thing.get("attribution") or node(thing, "requiredStatement").get("value")
    licences = [_id(_as_node(licence)) for licence in each(thing.get("rights") or thing.get("license"))]
    return Facts(
        line(_words(thing.get("label"))),
        prose(_words(thing.get("summary") or thing.get("description"), "\n\n")),
        stated(CREATOR),
        created=next(filter(None, map(date_of, [*stated(DATE), thing.get("navDate")])), None),
        license=next(filter(None, map(line, [*licences, *stated(RIGHTS), _words(credit)])), None),
    )


def _by_language(value: object) -> dict[str, list[str]]:
    """Version 2 has strings and {"@value", "@language"}, and version 3 a map from languages to strings."""
    texts: dict[str, list[str]] = {}
    for item in each(value):
        if not isinstance(item, dict):
            item = {"none": item}
        elif "@value" in item:
            item = {str(item.get("@language", "none")): item["@value"]}
        for language, given in item.items():
            texts.setdefault(language, []).extend(str(text) for text in each(given) if isinstance(text, str | int))
    return texts


def _in_one_language(value: object) -> list[str]:
    return next(iter(_by_language(value).values()), [])


def _spellings(value: object) -> list[str]:
    return [text for texts in _by_language(value).values() for text in texts]


def _words(value: object, gap: str = "; ") -> str:
    return gap.join(_in_one_language(value))


def _as_node(value: object) -> Node:
    return {"id": value} if isinstance(value, str) else node(value)


def _id(thing: Node) -> str:
    return found if isinstance(found := thing.get("id") or thing.get("@id"), str) else ""


def _type(thing: Node) -> str:
    return str(next(iter(each(thing.get("type") or thing.get("@type"))), "")).rpartition(":")[2].lower()
