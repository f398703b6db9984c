"""What pages and feeds say of one URL, and what of that counts for its record."""

from collections.abc import Iterable, Mapping

from msgspec import Struct, json

from mediacrawl import urls
from mediacrawl.store.frontier import Entry
from mediacrawl.store.layers import Description
from mediacrawl_extractors import Facts, Link, Record, role_by_name

CURATED = ("iiif-manifest", "oai-pmh")
# So many pages' opt-outs are kept for one file, so that it stays reserved when one of them withdraws its own.
MOST_OPTING_OUT = 16


class Mention(Struct, omit_defaults=True):
    """What one page says."""

    source: str
    # The picture that leads to it there, and that picture's alt text.
    thumbnail: str | None = None
    alt: str | None = None
    caption: str | None = None
    facts: Facts | None = None
    decoration: bool = False
    # The file's own page, if that is where the thumbnail led.
    via: str | None = None
    # Whether it comes from a library's catalogue, which is trusted above the file's own metadata.
    is_curated: bool = False
    # The page's opt-outs, which also cover the files that it shows.
    opt_out: list[str] = []

    @property
    def tells(self) -> set[str]:
        own = {name for name in ("alt", "caption", "decoration", "is_curated") if getattr(self, name)}
        own.update(self.opt_out)
        return own | {name for name in Facts.__struct_fields__ if self.facts and getattr(self.facts, name)}


_decode = json.Decoder(list[Mention]).decode


def mentions_on(page: Record, links: Iterable[Link], opt_outs: Mapping[str, list[str]]) -> dict[str, Mention]:
    """What the page says through these links, by canonical URL."""
    mentions: dict[str, Mention] = {}
    is_curated = page.catalogue is not None and page.catalogue.protocol in CURATED
    alts = {link.url: link.text for link in page.links if link.role == "image" and not role_by_name(link.text or "")}
    for link in links:
        if (url := urls.canonical(link.url)) and url != page.source:
            mention = mentions.setdefault(url, Mention(page.source, is_curated=is_curated and bool(link.facts)))
            if link.thumbnail and not mention.thumbnail:
                mention.thumbnail, mention.alt = link.thumbnail, alts.get(link.thumbnail)
            mention.caption = mention.caption or link.caption
            mention.facts = mention.facts | link.facts if mention.facts else link.facts
            mention.opt_out = mention.opt_out or opt_outs.get(link.url, [])
            mention.decoration |= link.decoration
    return mentions


def mentions_of(entry: Entry) -> list[Mention]:
    return _decode(entry.found.description) if entry.found.description else []


def add_mention(entry: Entry, new: Mention) -> bool:
    """Replaces the same page's earlier mention, and keeps another page's only if it adds something. True if changed."""
    old = mentions_of(entry)
    if any((each.source, each.via) == (new.source, new.via) for each in old):
        mentions = [new if (each.source, each.via) == (new.source, new.via) else each for each in old]
    else:
        known = {name for each in old if bool(each.via) == bool(new.via) for name in each.tells}
        is_wanted = new.source == entry.found.referrer or (new.opt_out and len(old) < MOST_OPTING_OUT)
        mentions = old if new.tells <= known and not is_wanted else [*old, new]
    if (mentions := [each for each in mentions if each.tells]) == old:
        return False
    entry.found = entry.found._replace(description=json.encode(mentions).decode() if mentions else None)
    return True


def description_of(entry: Entry) -> Description:
    """Merges the entry's mentions. That of the record's referrer wins."""
    mentions = sorted(mentions_of(entry), key=lambda each: (bool(each.via), each.source != entry.found.referrer))
    layer = Description(decoration=any(each.decoration for each in mentions))
    for mention in mentions:
        if mention.facts:
            (layer.curated if mention.is_curated else layer.said).append((mention.source, mention.facts))
        if mention.caption and not layer.caption:
            layer.caption = mention.source, mention.caption
    # Alt text that came by way of the file's own page wins, since that page labels its links "Original file".
    with_alt = (each for each in sorted(mentions, key=lambda each: not each.via) if each.alt)
    layer.alt = next(((each.source, each.alt or "") for each in with_alt), None)
    return layer
