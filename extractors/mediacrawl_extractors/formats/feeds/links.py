"""What a feed points to: its items' pages, their media and captions, and its own further pages."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.feeds.facts import facts_of
from mediacrawl_extractors.formats.feeds.fields import Fields
from mediacrawl_extractors.formats.feeds.loose_xml import text_of
from mediacrawl_extractors.formats.html.links.candidate import kind_by_name
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.model.links import MOST_SAID, Facts, LinkRole
from mediacrawl_extractors.urls.addresses import MEDIA_ROLES, is_player

# The forms of transcript that become a recording's text, the best first.
TRANSCRIPTS = ("vtt", "srt", "subrip", "text/plain", ".txt")


def link_channel(channel: Fields, draft: Draft) -> None:
    title = draft.record.title
    for link in channel.related("alternate"):
        draft.link(link.get("href") or text_of(link), title)
    for link in channel.related("next", "prev-archive"):
        draft.link(link.get("href", ""), role="feed")
    for image in channel.all("itunes:image", "image", "logo"):
        draft.link(_picture(image), title, "image")


def link_item(item: Fields, title: str, date: str | None, channel: Facts, draft: Draft) -> None:
    transcripts = sorted(item.all("podcast:transcript") + item.within("media:subtitle"), key=_transcript_rank)
    tracks = [link for transcript in transcripts if (link := draft.link(_target(transcript), title, "track"))]
    best = tracks[0].url if tracks and _transcript_rank(transcripts[0]) < len(TRANSCRIPTS) else None
    # An id that is said to be no permalink often leads to the item's page all the same.
    for address in () if pages_of(item) else map(text_of, item.all("guid", "id")):
        if address.startswith(("http://", "https://")) and (link := draft.link(address, title)):
            link.guessed, link.date = True, date
    room = MOST_SAID
    for target, role, file in _targets(item):
        if link := draft.link(target, title, role):
            link.date = link.date or date
            if file is not None and not link.facts and room > 0:
                link.facts = facts_of(file, role, item, Facts(title, created=date), channel, draft.record)
                room -= link.facts.length if link.facts else 0
            if role in ("audio", "video"):
                link.track = link.track or best


def pages_of(item: Fields) -> list[str]:
    pages = [page for link in item.related("alternate") if (page := link.get("href") or text_of(link))]
    permalinks = (text_of(guid) for guid in item.all("guid") if guid.get("isPermaLink", "").lower() != "false")
    return pages or [address for address in permalinks if address.startswith(("http://", "https://", "/"))]


def _targets(item: Fields) -> Iterator[tuple[str, LinkRole, Element | None]]:
    """Each with its element, if it is a file that the item offers."""
    yield from ((page, "link", None) for page in pages_of(item))
    files = item.all("enclosure", "media:content") + item.related("enclosure")
    files += [content for content in item.all("content") if content.get("src")]
    enclosed = set(map(_target, files))
    for group in item.all("media:group"):
        renditions = Fields(group).all("media:content")
        if renditions and enclosed.isdisjoint(map(_target, renditions)):
            files.append(max(renditions, key=_quality))
    yield from ((_target(file), _role(file), file) for file in files)
    thumbnails = sorted(item.within("media:thumbnail"), key=_quality)
    yield from ((_picture(image), "image", None) for image in item.all("itunes:image", "image") + thumbnails[-1:])


def _picture(image: Element) -> str:
    return _target(image) or (Fields(image).text("url") if len(image) else text_of(image))


def _target(element: Element) -> str:
    return str(element.get("url") or element.get("href") or element.get("src") or "")


def _role(file: Element) -> LinkRole:
    declared = file.get("type", "").lower()
    if declared.startswith(("text/html", "application/x-shockwave-flash")):
        return "player" if is_player(_target(file)) else "frame"
    kinds = (file.get("medium", ""), declared.partition("/")[0], kind_by_name(_target(file)))
    return next((MEDIA_ROLES[kind] for kind in kinds if kind in MEDIA_ROLES), "download")


def _quality(rendition: Element) -> tuple[int, ...]:
    sizes = (rendition.get(name, "").partition(".")[0][:15] for name in ("width", "height", "bitrate", "fileSize"))
    role = _role(rendition)
    is_default = rendition.get("isDefault") == "true"
    return (is_default, role == "video", role == "audio", *(int(size) if size.isdecimal() else 0 for size in sizes))


def _transcript_rank(transcript: Element) -> int:
    form = (transcript.get("type") or _target(transcript)).lower()
    return next((rank for rank, name in enumerate(TRANSCRIPTS) if name in form), len(TRANSCRIPTS))


def link_outlines(opml: Element, draft: Draft) -> None:
    """An OPML file lists feeds, and their sites."""
    for outline in opml.iter("{*}outline"):
        title = outline.get("text") or outline.get("title")
        draft.link(outline.get("xmlUrl", ""), title, "feed")
        draft.link(outline.get("htmlUrl") or outline.get("url", ""), title)
