"""Gives the things that a page describes one form, whichever syntax stated them."""

import html
import re
from collections.abc import Iterator
from typing import Any

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.metadata.json_ld import Thing, listed, local_name
from mediacrawl_extractors.model.entities import Entity
from mediacrawl_extractors.text.normalize import clean_line

MAX_DEPTH = 32
# References may lead in circles, or to one long text many times. Past these, one gives only a type, a name and a URL.
MOST_REFERENCES_DEEP, MOST_COPIED = 3, 1_000_000
# These lead back to the page and its site, which would be copied into everything.
BACK_LINKS = ("isPartOf", "mainEntityOfPage")
ADDRESS = re.compile(r"url|image|logo|photo|sameAs|item|license|\w+U(?:rl|RL)")
# Without its semicolon, "&copy" is part of a query.
CHARACTER_REFERENCE = re.compile(r"&#?\w+;")
KEYWORDS = {"type": "@type", "id": "@id"}


def read_entities(documents: list[Any], draft: Draft) -> None:
    """Takes documents in the shape of JSON-LD."""
    if documents:
        graph = _Graph(documents, draft)
        draft.record.entities = [entity for top in graph.tops if (entity := graph.entity(top, ())).properties]


class _Graph:
    def __init__(self, documents: list[Any], draft: Draft) -> None:
        self._draft, self._copied = draft, 0
        self._by_id: dict[str, Thing] = {}
        things = [self._thing(top, 0) for top in _tops(documents)]
        self.tops = list({id(whole): whole for whole in map(self._whole, things)}.values())
        # The things that stand whole somewhere.
        self._shown = set(map(id, self.tops))

    def entity(self, thing: Thing, above: tuple[int, ...], references: int = 0) -> Entity:
        self._shown.add(id(thing))
        self._copied += len(thing) if references else 0
        kind, *others = thing.get("@type") or [None]
        properties: dict[str, list[str | Entity]] = {"additionalType": others} if others else {}
        for name, values in thing.items():
            if not name.startswith("@"):
                depth = MOST_REFERENCES_DEEP if name in BACK_LINKS else references
                found = [self._resolved(value, (*above, id(thing)), depth) for value in values]
                if found := [value for value in found if value]:
                    properties.setdefault(name, []).extend(found)
        return Entity(kind, _name(thing), properties)

    def _resolved(self, value: Thing | str, above: tuple[int, ...], references: int) -> Entity | str | None:
        self._copied += 20 + len(value) if references else 0
        if isinstance(value, str):
            return value
        whole = self._whole(value)
        if whole.keys() <= {"@id"}:
            address: str = whole.get("@id", "_:")
            return None if address.startswith("_:") else address
        is_reference = whole is not value
        is_spent = references >= MOST_REFERENCES_DEEP or self._copied > MOST_COPIED
        if id(whole) in above or len(above) > 2 * MAX_DEPTH or (is_reference and is_spent and id(whole) in self._shown):
            urls = [url for url in whole.get("url", ())[:1] if isinstance(url, str)]
            return Entity(next(iter(whole.get("@type", ())), None), _name(whole), {"url": [*urls]} if urls else {})
        return self.entity(whole, above, references + is_reference)

    def _whole(self, thing: Thing) -> Thing:
        return self._by_id.get(thing.get("@id", ""), thing)

    def _thing(self, stated: Thing, depth: int) -> Thing:
        """With plain names, and a list of strings and things for each. The first under an id gathers the others."""
        thing: Thing = {}
        for key, value in stated.items():
            # Some contexts let the keywords go without their sign.
            name = KEYWORDS.get(key, key) if "@type" not in stated else key
            if name == "@type":
                thing[name] = [kind for it in listed(value) if isinstance(it, str) and (kind := _word(it))]
            elif name == "@id" and isinstance(value, str) and (id := clean_line(value)):
                thing[name] = self._address(id)
            elif not name.startswith("@") and (word := _word(name)) and not word.startswith("@"):
                thing.setdefault(word, []).extend(self._values(word, value, depth))
        if "@id" not in thing or len(thing) == 1 or (first := self._by_id.setdefault(thing["@id"], thing)) is thing:
            return thing
        # Many sites give the page's address to all that is on it, so things that disagree stay apart.
        if any(first.get(name) not in (None, [], values) for name, values in thing.items() if values):
            del thing["@id"]
            return thing
        first |= {name: values for name, values in thing.items() if values}
        return {"@id": thing["@id"]}

    def _values(self, name: str, stated: Any, depth: int) -> Iterator[Thing | str]:
        if depth > MAX_DEPTH:
            self._draft.missing("too_large", f"structured data nested over {MAX_DEPTH} deep is left out")
            return
        for value in listed(stated):
            if isinstance(value, list):
                yield from self._values(name, value, depth + 1)
            elif isinstance(value, dict):
                if wrapper := next((key for key in ("@value", "@list", "@set") if key in value), None):
                    yield from self._values(name, value[wrapper], depth + 1)
                else:
                    yield self._thing(value, depth + 1)
            elif not isinstance(value, str):
                yield from () if value is None else [str(value).lower()]
            elif text := clean_line(CHARACTER_REFERENCE.sub(_unescaped, value) if "&" in value else value):
                is_relative = (
                    not text.startswith("http") and ADDRESS.fullmatch(name) and re.fullmatch(r"\S*[/.]\S*", text)
                )
                yield self._address(text) if is_relative else text

    def _address(self, id: str) -> str:
        if id.startswith("#"):
            return (self._draft.base_url or "").partition("#")[0] + id
        return id if id.startswith(("http", "_:")) else self._draft.resolve(id) or id


def _tops(documents: list[Any]) -> Iterator[Thing]:
    waiting = documents[::-1]
    while waiting:
        if isinstance(top := waiting.pop(), list):
            waiting += top[::-1]
        elif isinstance(top, dict):
            yield top
            waiting += [top[key] for key in ("@included", "@graph") if key in top]


def _name(thing: Thing) -> str | None:
    names = (value for key in ("name", "headline", "title") for value in thing.get(key, ()))
    return next((name for name in names if isinstance(name, str)), None)


def _word(term: str) -> str | None:
    return term if term.isascii() and term.isalnum() else clean_line(local_name(term))


def _unescaped(reference: re.Match[str]) -> str:
    return html.unescape(reference[0])
