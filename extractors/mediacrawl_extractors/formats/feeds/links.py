"""What a feed points to: its items' pages, their media and captions, and its own further pages."""

from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.feeds.fields import Fields
from mediacrawl_extractors.formats.feeds.loose_xml import text_of
from mediacrawl_extractors.formats.html.pointer import MEDIA_ROLES, kind_by_name
from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.safe_xml import Element

# The forms of transcript that have times, the best first.
TIMED_TEXT = ("vtt", "srt", "subrip")


def link_channel(channel: Fields, draft: Draft) -> None:
    title = draft.record.title
    for link in channel.related("alternate"):
        draft.link(link.get("href") or text_of(link), title)
    for link in channel.related("next", "prev-archive"):
        draft.link(link.get("href", ""), role="feed")
    for image in channel.all("itunes:image", "image", "logo"):
        draft.link(_target(image) or (Fields(image).text("url") if len(image) else text_of(image)), title, "image")


def link_item(item: Fields, title: str, date: str | None, draft: Draft) -> None:
    transcripts = sorted(item.all("podcast:transcript") + item.within("media:subtitle"), key=_transcript_rank)
    tracks = [link for transcript in transcripts if (link := draft.link(_target(transcript), title, "track"))]
    timed = tracks[0].url if tracks and _transcript_rank(transcripts[0]) < len(TIMED_TEXT) else None
    for target, role in _targets(item):
        if link := draft.link(target, title, role):
            link.date = link.date or date
            if role in ("audio", "video"):
                link.track = link.track or timed


def _targets(item: Fields) -> Iterator[tuple[str, LinkRole]]:
    pages = [link.get("href") or text_of(link) for link in item.related("alternate")]
    if not any(pages):
        permalinks = (guid for guid in item.all("guid") if guid.get("isPermaLink", "").lower() != "false")
        pages = [address for address in map(text_of, permalinks) if address.startswith(("http://", "https://"))]
    yield from ((page, "link") for page in pages)
    files = item.all("enclosure", "media:content") + item.related("enclosure")
    files += [content for content in item.all("content") if content.get("src")]
    enclosed = set(map(_target, files))
    for group in item.all("media:group"):
        renditions = Fields(group).all("media:content")
        if renditions and enclosed.isdisjoint(map(_target, renditions)):
            files.append(max(renditions, key=_quality))
    yield from ((_target(file), _role(file)) for file in files)
    thumbnails = sorted(item.within("media:thumbnail"), key=_quality)
    yield from ((_target(image), "image") for image in item.all("itunes:image") + thumbnails[-1:])


def _target(element: Element) -> str:
    return str(element.get("url") or element.get("href") or element.get("src") or "")


def _role(file: Element) -> LinkRole:
    declared = file.get("type", "").lower()
    if declared.startswith(("text/html", "application/x-shockwave-flash")):
        return "frame"
    kinds = (file.get("medium", ""), declared.partition("/")[0], kind_by_name(_target(file)))
    return next((MEDIA_ROLES[kind] for kind in kinds if kind in MEDIA_ROLES), "download")


def _quality(rendition: Element) -> tuple[int, ...]:
    sizes = (rendition.get(name, "").partition(".")[0][:15] for name in ("width", "height", "bitrate", "fileSize"))
    role = _role(rendition)
    is_default = rendition.get("isDefault") == "true"
    return (is_default, role == "video", role == "audio", *(int(size) if size.isdecimal() else 0 for size in sizes))


def _transcript_rank(transcript: Element) -> int:
    form = (transcript.get("type") or _target(transcript)).lower()
    return next((rank for rank, name in enumerate(TIMED_TEXT) if name in form), len(TIMED_TEXT))
