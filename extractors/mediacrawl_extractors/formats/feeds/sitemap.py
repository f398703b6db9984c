"""Sitemaps and their indexes, with the image, video and news extensions."""

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.feeds.loose_xml import parse_loosely, text_of
from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.normalize import clean_line
from mediacrawl_extractors.safe_xml import Element

Fields = dict[str, str]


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
        for name, fields in extensions:
            if name == "image":
                self.add(fields.get("loc"), "image", fields)
            elif name == "video":
                self.add(fields.get("content_loc"), "video", fields)
                self.add(fields.get("thumbnail_loc"), "image", fields)
                if not fields.get("content_loc"):
                    self.add(fields.get("player_loc"), "frame", fields)

    def add(self, target: str | None, role: LinkRole, fields: Fields) -> None:
        if link := self.draft.link(target or "", fields.get("title"), role):
            date = fields.get("publication_date") or fields.get("lastmod", "")
            if date not in self.dates:
                self.dates[date] = iso_date(date)
            link.date = link.date or self.dates[date]
            link.caption = link.caption or clean_line(fields.get("caption") or fields.get("description"))
            self.urls.append(link.url)


def _fields(element: Element) -> Fields:
    return {_name(child): text_of(child) for child in element if not len(child)}


def _name(element: Element) -> str:
    """Without its namespace, or a prefix that was never declared."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]
