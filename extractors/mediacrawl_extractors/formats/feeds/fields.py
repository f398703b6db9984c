"""Finds a feed's elements by their usual names, whichever version of a namespace and whichever prefix it uses."""

from contextlib import suppress
from functools import lru_cache

from ada_url import join_url, normalize_url

from mediacrawl_extractors.formats.feeds.loose_xml import text_of
from mediacrawl_extractors.io.safe_xml import Element

# A telling part of each namespace. The versions of RSS and Atom all count as having none.
PREFIXES = {
    "modules/content": "content:", "purl.org/dc/": "dc:", "itunes": "itunes:", "mrss": "media:",
    "podcastindex": "podcast:", "prismstandard": "prism:", "yandex": "yandex:", "modules/": "other:",
    "atom": "", "purl.org/rss/1.0": "", "netscape.com": "",
    "userland.com": "", "harvard.edu": "", "creativecommons": "",
}  # fmt: skip


class Fields:
    """The children of a channel or an item. Names are in lower case, and the first name given is preferred."""

    def __init__(self, element: Element) -> None:
        self.element = element
        self._children: dict[str, list[Element]] = {}
        for child in element:
            self._children.setdefault(usual_name(child.tag), []).append(child)

    def all(self, *names: str) -> list[Element]:
        return [child for name in names for child in self._children.get(name, ())]

    def first(self, *names: str) -> Element | None:
        return next((child for child in self.all(*names) if text_of(child)), None)

    def text(self, *names: str) -> str:
        return text_of(self.first(*names))

    def within(self, name: str) -> list[Element]:
        return [inner for inner in self.element.iterdescendants() if usual_name(inner.tag) == name]

    def related(self, *relations: str) -> list[Element]:
        return [link for link in self.all("link") if link.get("rel", "alternate").lower() in relations]

    def plain_values(self) -> dict[str, str]:
        return {
            name: text for name, (child, *_) in self._children.items() if not len(child) and (text := text_of(child))
        }


def stated_base(element: Element, address: str | None) -> str | None:
    """What `xml:base` says that its relative links resolve against, in a feed at this address."""
    with suppress(ValueError):
        if base := element.base:
            return join_url(address, base) if address else normalize_url(base)
    return None


@lru_cache(maxsize=256)
def usual_name(tag: str) -> str:
    namespace, _, name = str(tag).lower().rpartition("}")
    if not namespace:
        return name.removeprefix("atom:")
    return next((prefix for part, prefix in PREFIXES.items() if part in namespace), "other:") + name
