"""The media that a page describes in schema.org's terms, in JSON-LD or in microdata."""

import re
from collections.abc import Iterator
from typing import Any

from mediacrawl_extractors.formats.html.links.candidate import Candidate, is_file, kind_by_name
from mediacrawl_extractors.formats.html.links.decoration import is_named_as_decoration
from mediacrawl_extractors.formats.html.links.players import declared_role
from mediacrawl_extractors.formats.html.links.words import paragraphs_of
from mediacrawl_extractors.formats.html.metadata.json_ld import Thing, listed, names_of, types
from mediacrawl_extractors.model.links import MOST_SAID, Facts, LinkRole
from mediacrawl_extractors.text.dates import iso_date

TYPE_ROLES: dict[str, LinkRole] = {"VideoObject": "video", "AudioObject": "audio", "ImageObject": "image"}
PROPERTY_ROLES: dict[str, LinkRole] = {
    "image": "image", "thumbnail": "image", "thumbnailUrl": "image", "embedUrl": "frame", "audio": "audio",
}  # fmt: skip
# The properties under which a work of these types holds its own file, and not an illustration.
RECORDED = re.compile("Episode|MusicRecording|Movie|Clip|Audiobook")
PICTURED = re.compile("Photograph|VisualArtwork|Painting|Drawing|ImageObject")
EMBODIMENTS = {
    "encoding": re.compile(""), "distribution": re.compile(""), "audio": RECORDED, "video": RECORDED,
    "associatedMedia": re.compile(f"{RECORDED.pattern}|{PICTURED.pattern}"), "image": PICTURED, "thumbnail": PICTURED,
}  # fmt: skip
AGENTS = ("logo", "publisher", "author", "creator")
AGENT = re.compile("Organization|Person")


def described_media(documents: list[Any], shown: list[Candidate], base: str | None) -> list[Candidate]:
    """`shown` is what the markup points to."""
    if not documents:
        return []
    graph, candidates = _Graph(documents), []
    unplaced: dict[LinkRole, list[Facts]] = {}
    for thing, wholes in graph.things:
        kind = types(thing)
        role = next((role for name, role in TYPE_ROLES.items() if name in kind), None)
        files = _strings(thing, "contentUrl") or _strings(thing, "contentURL")
        # The `url` of a video or a recording is usually its page.
        files = files or [url for url in _strings(thing, "url") if _is_own_file(url, role, kind)]
        name = next(iter(graph.words(thing, "name")), None) if role or files else None
        facts = graph.facts(thing, *wholes) if role or files else None
        for target in files:
            own_role = declared_role(target, role or kind_by_name(target) or "download", base)
            caption = next((words for words in graph.words(thing, "caption") if not is_file(words)), None)
            date, track = iso_date(thing.get("uploadDate")), graph.track(thing) if role != "image" else None
            candidates.append(Candidate(target, own_role, name, caption=caption, date=date, track=track, facts=facts))
        for key, key_role in PROPERTY_ROLES.items():
            # A list holds one picture in several shapes, and a file makes its player needless.
            if key in thing and not (files and key == "embedUrl"):
                is_same = key == "embedUrl" or (key in EMBODIMENTS and EMBODIMENTS[key].search(kind))
                for target in _addresses(thing, key)[:1]:
                    said = (facts or graph.facts(thing)) if is_same else None
                    candidates.append(Candidate(target, declared_role(target, key_role, base), name, facts=said))
        if role in ("audio", "video") and role and facts and not files and "embedUrl" not in thing:
            unplaced.setdefault(role, []).append(facts)
    for candidate in candidates:
        candidate.decoration = candidate.role == "image" and is_named_as_decoration(candidate.target or "")
    return candidates + list(_placed(unplaced, shown))


def _placed(unplaced: dict[LinkRole, list[Facts]], shown: list[Candidate]) -> Iterator[Candidate]:
    """A page's one description of a video, where it names no file, is of the page's one video."""
    for role, (facts, *others) in unplaced.items():
        players = [candidate for candidate in shown if candidate.role == role and candidate.work]
        if not others and len({candidate.work for candidate in players}) == 1:
            yield Candidate(players[0].target, role, facts=facts, guessed=players[0].guessed)


class _Graph:
    def __init__(self, documents: list[Any]) -> None:
        self._by_id: dict[str, Thing] = {}
        self._said = 0
        # Every thing but publishers and people, each with the work whose file it is, if there is one.
        self.things: list[tuple[Thing, tuple[Thing, ...]]] = []
        waiting: list[tuple[Any, tuple[Thing, ...], bool]] = [(documents, (), True)]
        while waiting:
            value, wholes, is_content = waiting.pop()
            if isinstance(value, list):
                waiting += [(item, wholes, is_content) for item in value[::-1] if isinstance(item, dict | list)]
                continue
            kind, id = types(value), value.get("@id")
            if isinstance(id, str) and len(value) > len(self._by_id.get(id, ())):
                self._by_id[id] = value
            if is_content := is_content and not AGENT.search(kind) and not str(id).endswith("logo"):
                self.things.append((value, wholes))
            for key, inner in reversed(value.items()):
                if isinstance(inner, dict | list):
                    is_own = key in EMBODIMENTS and EMBODIMENTS[key].search(kind)
                    waiting.append((inner, (value,) if is_own else (), is_content and key not in AGENTS))

    def facts(self, thing: Thing, *wholes: Thing) -> Facts | None:
        def every(*keys: str) -> list[str]:
            return next((words for it in (thing, *wholes) for key in keys if (words := self.words(it, key))), [])

        def first(*keys: str) -> str | None:
            return next(iter(every(*keys)), None)

        if self._said > MOST_SAID:
            return None
        # An address of a transcript is no transcript.
        spoken = next((text for text in every("transcript") if not text.startswith(("http", "/")) or " " in text), "")
        title = first("name", "headline")
        facts = Facts(
            None if is_file(title) else title,
            paragraphs_of(first("description", "abstract") or ""),
            [name for name in every("creator", "author", "byArtist", "creditText") if "://" not in name],
            [word for words in every("keywords") for word in words.split(",")],
            iso_date(first("dateCreated", "datePublished", "uploadDate")),
            self._licence(thing, *wholes) or first("copyrightNotice"),
            paragraphs_of(spoken),
        )
        self._said += facts.length
        return facts or None

    def words(self, thing: Thing, key: str, names: tuple[str, ...] = ("name", "@value", "text")) -> list[str]:
        return names_of(thing[key], names, self._by_id) if key in thing else []

    def track(self, thing: Thing) -> str | None:
        offered = (url for key in ("caption", "transcript") for url in self.words(thing, key, ("contentUrl", "url")))
        return next((url for url in offered if url.partition("?")[0].endswith((".vtt", ".srt"))), None)

    def _licence(self, *things: Thing) -> str | None:
        return next((each for it in things for each in self.words(it, "license", ("url", "name", "@id"))), None)


def _is_own_file(url: str, role: LinkRole | None, kind: str) -> bool:
    if role:
        return role in ("image", kind_by_name(url))
    return is_file(url) and bool(re.search("Document|Download|MediaObject|Report|Photograph", kind))


def _addresses(thing: Thing, key: str) -> list[str]:
    untyped = [inner for inner in listed(thing[key]) if isinstance(inner, dict) and not types(inner)]
    return _strings(thing, key) + [url for inner in untyped for url in _strings(inner, "url")]


def _strings(thing: Thing, key: str) -> list[str]:
    return [value for value in listed(thing[key]) if isinstance(value, str) and value] if key in thing else []
