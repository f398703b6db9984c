"""Parses a DASH manifest (ISO/IEC 23009-1)."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, pairwise
from urllib.parse import urljoin

from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.formats.video.playlist.manifest import Manifest, ManifestLimit, MediaSegment, Part, Rendition
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element

MAX_REPRESENTATIONS, MAX_ADDRESS_LENGTH = 20_000, 8000
NUMBER = re.compile(r"\s*(-?\d{1,20})(\.\d*)?\s*", re.ASCII)
AMOUNT = r"(?:(\d{1,12}(?:\.\d*)?)%s)?"
DURATION = re.compile("P" + "".join(AMOUNT % unit for unit in "YMD") + "T?" + "".join(AMOUNT % unit for unit in "HMS"))
UNIT_SECONDS = (365 * 86400, 30 * 86400, 86400, 3600, 60, 1)
IDENTIFIER = re.compile(r"\$(RepresentationID|Number|Bandwidth|Time|)(?:%0?(\d{1,2})?[diu])?\$")
BYTE_RANGE = re.compile(r"(\d{1,18})-(\d{1,18})")
DECLARATION = re.compile(r"<\?xml[^>]*>")
SUBTITLE_TYPE = re.compile(r"text|ttml|stpp|wvtt")
REMOTE = "{http://www.w3.org/1999/xlink}href"
FACTS = ("id", "mimeType", "codecs", "bandwidth", "width", "height", "lang")


@dataclass
class _Track:
    """One representation in one period."""

    kind: str
    # The period, the adaptation set and the representation. Each inherits from those before it.
    levels: tuple["_Level", ...]
    base: str
    rendition: Rendition
    roles: set[str]


@dataclass
class _Period:
    start: float
    duration: float | None
    tracks: list[_Track]
    # Its content is left to an advert server.
    is_remote: bool


class _Level:
    """An element, with its first child of each name at hand."""

    def __init__(self, element: Element) -> None:
        self.element = element
        self.children = {safe_xml.local_name(child): child for child in reversed(element)}

    def base(self, outer: str) -> str:
        return _join(outer, self.children["BaseURL"].text or "") if "BaseURL" in self.children else outer


def parse(text: str, url: str = "") -> Manifest:
    root = safe_xml.parse(DECLARATION.sub("", text, 1).encode(), "the manifest")
    if safe_xml.local_name(root) != "MPD":
        raise Corrupt("it is no playlist")
    if sum(1 for _ in root.iter("{*}Representation")) > MAX_REPRESENTATIONS:
        raise TooLarge(f"the manifest has more than {MAX_REPRESENTATIONS:,} representations")
    periods = _periods(root, _Level(root).base(url))
    manifest = Manifest("dash", ended=root.get("type") != "dynamic")
    manifest.title = root.findtext("{*}ProgramInformation/{*}Title")
    # The longest period is the programme. The others, such as adverts, follow its choice of renditions.
    main = max((each for each in periods if each.tracks), key=lambda each: each.duration or 0, default=None)
    if main is None:
        return manifest

    def whole(track: _Track) -> Rendition:
        return replace(track.rendition, listing=partial(_listing, periods, main, track))

    def first(kind: str) -> Rendition | None:
        """Within an adaptation set, the best quality."""
        tracks = [track for track in main.tracks if track.kind == kind]
        chosen = min(tracks, key=_rank, default=None)
        alike = (track for track in tracks if chosen and track.levels[1] is chosen.levels[1])
        return whole(max(alike, key=lambda track: track.rendition.bandwidth)) if chosen else None

    sound, subtitles = first("audio"), first("text")
    pictures = [track for track in main.tracks if track.kind == "video"]
    pictures = [track for track in pictures if not _protection(track)] or pictures
    best = min(map(_rank, pictures), default=None)
    manifest.variants = [
        replace(whole(each), sound=sound, subtitles=subtitles) for each in pictures if _rank(each) == best
    ]
    manifest.variants += [replace(sound, subtitles=subtitles)] if sound else []
    manifest.alternatives = [track.rendition for track in main.tracks if track.kind != "video"]
    locks = [_protection(track) for track in pictures or main.tracks]
    manifest.protection = locks[0] if all(locks) else None
    return manifest


def _rank(track: _Track) -> tuple[bool, bool]:
    is_aside = not track.roles.isdisjoint({"forced-subtitle", "forced_subtitle", "commentary", "description", "sign"})
    return is_aside, "main" not in track.roles


def _periods(root: Element, base: str) -> list[_Period]:
    periods: list[_Period] = []
    for element in root.iterchildren("{*}Period"):
        start = _seconds(element.get("start"))
        if start is None:
            start = periods[-1].start + (periods[-1].duration or 0) if periods else 0
        tracks = list(_tracks(_Level(element), base))
        is_remote = not tracks and "resolve-to-zero" not in element.get(REMOTE, "resolve-to-zero")
        periods.append(_Period(start, _seconds(element.get("duration")), tracks, is_remote))
    for period, following in pairwise([*periods, None]):
        end = following.start if following else _seconds(root.get("mediaPresentationDuration"))
        if period and period.duration is None and end is not None and end > period.start:
            period.duration = end - period.start
    return [period for period in periods if period.duration != 0]


def _tracks(period: _Level, outer: str) -> Iterator[_Track]:
    for group in map(_Level, period.element.iterchildren("{*}AdaptationSet")):
        essential = [each.get("schemeIdUri", "") for each in group.element.iterchildren("{*}EssentialProperty")]
        if any("trickmode" in scheme for scheme in essential):
            continue
        roles = {role.get("value", "") for role in group.element.iterchildren("{*}Role")}
        base = group.base(period.base(outer))
        for own in map(_Level, group.element.iterchildren("{*}Representation")):
            stated = {name: text[:200] for name in FACTS if (text := own.element.get(name, group.element.get(name)))}
            told = (
                f"{group.element.get('contentType', '')[:20]} {stated.get('mimeType', '')} {stated.get('codecs', '')}"
            )
            kind = "text" if SUBTITLE_TYPE.search(told) else next((k for k in ("video", "audio") if k in told), None)
            if kind:
                lines = min(_integer(stated.get(side)) for side in ("width", "height")) or _integer(
                    stated.get("height")
                )
                bandwidth = _integer(stated.get("bandwidth"))
                rendition = Rendition("", stated, bandwidth, lines, kind == "audio")
                yield _Track(kind, (period, group, own), own.base(base), rendition, roles)


def _protection(track: _Track) -> str | None:
    locks = (level.children.get("ContentProtection") for level in track.levels)
    return next((lock.get("value") or lock.get("schemeIdUri", "unnamed") for lock in locks if lock is not None), None)


def _listing(periods: list[_Period], main: _Period, chosen: _Track) -> Manifest:
    def distance(track: _Track) -> tuple[bool, bool, float, float]:
        own, wanted = track.rendition, chosen.rendition
        codec, wanted_codec = (each.attributes.get("codecs", "")[:3] for each in (own, wanted))
        gaps = abs(own.lines - wanted.lines), abs(own.bandwidth - wanted.bandwidth)
        return own.attributes.get("lang") != wanted.attributes.get("lang"), codec != wanted_codec, *gaps

    listing, tally = Manifest("dash", ended=True, protection=_protection(chosen)), ManifestLimit()
    for period in periods:
        alike = [chosen] if period is main else [track for track in period.tracks if track.kind == chosen.kind]
        track = min(alike, key=distance, default=None)
        if track and not _protection(track):
            for segment in _segments(track, period):
                tally.add(len(segment.part.uri))
                listing.segments.append(segment)
        elif track or (period.is_remote and chosen.kind != "text"):
            listing.segments.append(MediaSegment(Part(""), period.start, period.duration or 0, is_gap=True))
    return listing


def _segments(track: _Track, period: _Period) -> Iterator[MediaSegment]:
    names = ("SegmentTemplate", "SegmentList", "SegmentBase")
    name = next((name for level in reversed(track.levels) for name in names if name in level.children), "")
    rules = [_Level(level.children[name]) for level in track.levels if name in level.children]
    stated = {key: value for rule in rules for key, value in rule.element.attrib.items()}
    children = {key: child for rule in rules for key, child in rule.children.items()}
    if "media" not in stated and "SegmentURL" not in children:
        # One file, which has its own header and index.
        yield MediaSegment(Part(track.base), period.start, period.duration or 0, period=period.start)
        return
    header = None
    if "initialization" in stated:
        header = Part(_filled(stated["initialization"], track, 0, 0))
    elif (opening := children.get("Initialization")) is not None:
        header = Part(_join(track.base, opening.get("sourceURL", "")), _span(opening.get("range")))
    scale, origin = max(_integer(stated.get("timescale")), 1), _integer(stated.get("presentationTimeOffset"))
    end = None if period.duration is None else origin + period.duration * scale
    listed = list(children["SegmentURL"].getparent().iterchildren("{*}SegmentURL")) if "SegmentURL" in children else []
    times = _times(children.get("SegmentTimeline"), _integer(stated.get("duration")), origin, end, len(listed))
    first_number, last_number = _integer(stated.get("startNumber"), 1), _integer(stated.get("endNumber"), 10**20)
    for index, (time, length) in enumerate(times):
        if first_number + index > last_number or (listed and index == len(listed)):
            return
        if listed:
            part = Part(_join(track.base, listed[index].get("media", "")), _span(listed[index].get("mediaRange")))
        else:
            part = Part(_filled(stated["media"], track, first_number + index, time))
        yield MediaSegment(part, period.start + (time - origin) / scale, length / scale, header, period.start)


def _times(timeline: Element, length: int, time: int, end: float | None, listed: int) -> Iterator[tuple[int, float]]:
    """When each segment starts and how long it is, in ticks."""
    if timeline is None:
        if not listed and length > 0 and end is None:
            raise Corrupt("the manifest does not say how long the stream is")
        # A last segment that rounding alone accounts for does not exist.
        total = listed or (math.ceil(((end or 0) - time) / length - 0.001) if length > 0 else 1)
        each = length if length > 0 or end is None else int((end - time) / total)
        for start in (time + index * each for index in range(total)):
            yield start, max(each if end is None else min(each, end - start), 0)
        return
    time = 0
    for step, following in pairwise([*timeline.iterchildren("{*}S"), None]):
        assert step is not None
        time, length, repeats = _integer(step.get("t"), time), _integer(step.get("d")), _integer(step.get("r"))
        until = _integer(following.get("t")) if following is not None else end or 0
        for number in count() if length > 0 else ():
            if number > repeats >= 0 or (repeats < 0 and number and time >= until):
                break
            yield time, length
            time += length


def _filled(template: str, track: _Track, number: int, time: int) -> str:
    values = {"": "$", "RepresentationID": track.rendition.attributes.get("id", ""), "Number": str(number)}
    values |= {"Time": str(time), "Bandwidth": str(int(track.rendition.bandwidth))}
    filled = IDENTIFIER.sub(lambda found: values[found[1]].zfill(int(found[2] or 0)), template[:MAX_ADDRESS_LENGTH])
    return _join(track.base, filled)


def _join(base: str, reference: str) -> str:
    try:
        joined = urljoin(base, reference.strip())
    except ValueError as error:
        raise Corrupt(f"the manifest has an address that cannot be read: {reference[:60]}") from error
    if len(joined) >= MAX_ADDRESS_LENGTH:
        raise Corrupt("the manifest has an address that is longer than servers accept")
    return joined


def _span(text: str | None) -> range | None:
    if text is None:
        return None
    if not (found := BYTE_RANGE.fullmatch(text.strip())) or int(found[2]) < int(found[1]):
        raise Corrupt(f"the manifest has a byte range that cannot be read: {text[:60]}")
    return range(int(found[1]), int(found[2]) + 1)


def _integer(text: str | None, default: int = 0) -> int:
    return int(found[1]) if (found := NUMBER.fullmatch(text or "")) else default


def _seconds(text: str | None) -> float | None:
    if not (found := DURATION.fullmatch((text or "").strip())):
        return None
    return sum(float(amount or 0) * unit for amount, unit in zip(found.groups(), UNIT_SECONDS, strict=True))
