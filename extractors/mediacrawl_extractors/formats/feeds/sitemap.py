"""Sitemaps and their indexes, with the image, video and news extensions."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.feeds.loose_xml import parse_loosely, text_of
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.model.links import Facts, Link, LinkRole
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.normalize import clean_line
from mediacrawl_extractors.urls.addresses import is_player

Fields = dict[str, str]
DESCRIBING = ("title", "description", "uploader", "license")


def write(text: str, draft: Draft) -> None:
    draft.record.sitemap = True
    lister = _Lister(draft)
    for entry in parse_loosely(text, draft).iter("{*}url", "{*}sitemap"):
        lister.add_entry(entry)
    draft.write("\n".join(lister.urls))


class _Lister:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.urls: list[str] = []
        # Entries tend to share a few dates, and reading one costs more than all the rest of an entry.
        self.dates: dict[str, str | None] = {"": None}

    def add_entry(self, entry: Element) -> None:
        extensions = [(_name(child), _fields(child)) for child in entry if len(child)]
        page = _fields(entry) | next((fields for name, fields in extensions if name == "news"), {})
        self.add(page.get("loc"), "sitemap" if _name(entry) == "sitemap" else "link", page)
        for translation in entry.iterchildren("{*}link") if "link" in page else ():
            self.add(translation.get("href"), "link", {})
        for name, fields in extensions:
            if name == "image":
                _describe(self.add(fields.get("loc"), "image", fields), fields)
            elif name == "video":
                _describe(self.add(fields.get("content_loc"), "video", fields), fields)
                self.add(fields.get("thumbnail_loc"), "image", fields)
                if not fields.get("content_loc"):
                    player = fields.get("player_loc", "")
                    self.add(player, "player" if is_player(player) else "frame", fields)

    def add(self, target: str | None, role: LinkRole, fields: Fields) -> Link | None:
        if link := self.draft.link(target or "", fields.get("title"), role):
            date = fields.get("publication_date") or fields.get("lastmod", "")
            if date not in self.dates:
                self.dates[date] = iso_date(date)
            link.date = link.date or self.dates[date]
            link.caption = link.caption or clean_line(fields.get("caption") or fields.get("description"))
            self.urls.append(link.url)
        return link


def _describe(link: Link | None, fields: Fields) -> None:
    if link and not link.facts:
        title, description, author, licence = map(clean_line, map(fields.get, DESCRIBING))
        created = link.date if "publication_date" in fields else None
        link.facts = Facts(title, description, [author] if author else [], created=created, license=licence) or None


def _fields(element: Element) -> Fields:
    return {_name(child): text_of(child) for child in element if not len(child)}


def _name(element: Element) -> str:
    """Without its namespace, or a prefix that was never declared."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]
