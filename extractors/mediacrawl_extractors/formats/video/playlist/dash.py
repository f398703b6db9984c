"""Parses a DASH manifest (ISO/IEC 23009-1)."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice, pairwise
from urllib.parse import urljoin

from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.formats.video.playlist.manifest import (
    OPEN_END,
    Excerpt,
    Manifest,
    ManifestLimit,
    MediaSegment,
    Part,
    Rendition,
)
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element

MAX_REPRESENTATIONS, MAX_ADDRESS_LENGTH, MAX_BASES = 20_000, 8000, 4
NUMBER = re.compile(r"\s*(-?\d{1,20})(\.\d*)?\s*", re.ASCII)
AMOUNT = r"(?:(\d{1,12}(?:\.\d*)?)%s)?"
DURATION = re.compile("P" + "".join(AMOUNT % unit for unit in "YMD") + "T?" + "".join(AMOUNT % unit for unit in "HMS"))
UNIT_SECONDS = (365 * 86400, 30 * 86400, 86400, 3600, 60, 1)
IDENTIFIER = re.compile(r"\$(RepresentationID|Number|Bandwidth|Time|)(?:%0?(\d{1,2})?[diu])?\$")
BYTE_RANGE = re.compile(r"(\d{1,18})-(\d{1,18})?")
DECLARATION = re.compile(r"<\?xml[^>]*>")
SUBTITLE_TYPE = re.compile(r"text|ttml|stpp|wvtt")
REMOTE = "{http://www.w3.org/1999/xlink}href"
ASIDES = {"forced-subtitle", "forced_subtitle", "commentary", "description", "sign"}
FACTS = ("id", "mimeType", "codecs", "bandwidth", "width", "height", "lang")


@dataclass
class _Track:
    """One representation in one period."""

    kind: str
    # The period, the adaptation set and the representation. Each inherits from those before it.
    levels: tuple["_Level", ...]
    # Each leads to the same files.
    bases: list[str]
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

    def bases(self, outer: list[str]) -> list[str]:
        own = [each.text or "" for each in islice(self.element.iterchildren("{*}BaseURL"), MAX_BASES)]
        return list(dict.fromkeys(_join(base, text) for base in outer for text in own))[:MAX_BASES] or outer


def parse(text: str, url: str = "") -> Manifest:
    root = safe_xml.parse(DECLARATION.sub("", text, 1).encode(), "the manifest")
    if safe_xml.local_name(root) != "MPD":
        raise Corrupt("it is no playlist")
    if sum(1 for _ in root.iter("{*}Representation")) > MAX_REPRESENTATIONS:
        raise TooLarge(f"the manifest has more than {MAX_REPRESENTATIONS:,} representations")
    periods = _periods(root, _Level(root).bases([url]))
    manifest = Manifest("dash", ended=root.get("type") != "dynamic" or _is_over(root, periods))
    manifest.title = root.findtext("{*}ProgramInformation/{*}Title")
    # The longest period is the programme. The others, such as adverts, follow its choice of renditions.
    by_length = sorted((each for each in periods if each.tracks), key=lambda each: -(each.duration or 0))
    if not by_length:
        return manifest

    def offered(kind: str) -> list[_Track]:
        """By the longest period that has this kind."""
        return next(filter(None, ([track for track in each.tracks if track.kind == kind] for each in by_length)), [])

    def whole(track: _Track) -> Rendition:
        return replace(track.rendition, listing=partial(_listing, periods, track))

    def first(kind: str) -> Rendition | None:
        """Within an adaptation set, the best quality."""
        tracks = offered(kind)
        chosen = min(tracks, key=_rank, default=None)
        alike = (track for track in tracks if chosen and track.levels[1] is chosen.levels[1])
        return whole(max(alike, key=lambda track: track.rendition.bandwidth)) if chosen else None

    sound, subtitles, pictures = first("audio"), first("text"), offered("video")
    pictures = [track for track in pictures if not _protection(track)] or pictures
    best = min(map(_rank, pictures), default=None)
    manifest.variants = [
        replace(whole(each), sound=sound, subtitles=subtitles) for each in pictures if _rank(each) == best
    ]
    manifest.variants += [replace(sound, subtitles=subtitles)] if sound else []
    manifest.alternatives = [track.rendition for track in offered("audio") + offered("text")]
    manifest.sound_tracks = len({track.rendition.language for track in offered("audio")})
    locks = [_protection(track) for track in pictures or by_length[0].tracks]
    manifest.protection = locks[0] if all(locks) else None
    return manifest


def _is_over(root: Element, periods: list[_Period]) -> bool:
    """A broadcast's manifest may stay dynamic after its end. Without an update period, it will never list more."""
    is_final = root.get("minimumUpdatePeriod") is None
    if not periods or periods[-1].duration is None:
        steps = [step.get("r", "") for step in root.iter("{*}S")]
        return is_final and bool(steps) and not any(repeats.startswith("-") for repeats in steps)
    try:
        began = datetime.fromisoformat(root.get("availabilityStartTime", "").strip())
    except ValueError:
        return is_final
    has_passed = (datetime.now(UTC) - began.replace(tzinfo=began.tzinfo or UTC)).total_seconds()
    return (is_final or "mediaPresentationDuration" in root.attrib) and has_passed >= periods[-1].start + periods[
        -1
    ].duration


def _rank(track: _Track) -> tuple[bool, bool]:
    return not track.roles.isdisjoint(ASIDES), "main" not in track.roles


def _periods(root: Element, bases: list[str]) -> list[_Period]:
    periods: list[_Period] = []
    for element in root.iterchildren("{*}Period"):
        start = _seconds(element.get("start"))
        if start is None:
            start = periods[-1].start + (periods[-1].duration or 0) if periods else 0
        tracks = list(_tracks(_Level(element), bases))
        is_remote = not tracks and "resolve-to-zero" not in element.get(REMOTE, "resolve-to-zero")
        periods.append(_Period(start, _seconds(element.get("duration")), tracks, is_remote))
    for period, following in pairwise([*periods, None]):
        end = following.start if following else _seconds(root.get("mediaPresentationDuration"))
        # The next period's start cuts one short.
        if period and end is not None and end > period.start and (following or period.duration is None):
            period.duration = min(end - period.start, math.inf if period.duration is None else period.duration)
    return [period for period in periods if period.duration != 0]


def _tracks(period: _Level, outer: list[str]) -> Iterator[_Track]:
    for group in map(_Level, period.element.iterchildren("{*}AdaptationSet")):
        essential = [each.get("schemeIdUri", "") for each in group.element.iterchildren("{*}EssentialProperty")]
        if any("trickmode" in scheme for scheme in essential):
            continue
        roles = {role.get("value", "") for role in group.element.iterchildren("{*}Role")}
        # TV-Anytime's purpose 1 is a description for the blind.
        purposes = {each.get("value") for each in group.element.iterchildren("{*}Accessibility")}
        roles |= {"description"} if purposes & {"description", "1"} else set()
        bases = group.bases(period.bases(outer))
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
                rendition = Rendition("", stated, bandwidth, lines, kind == "audio", stated.get("lang"))
                yield _Track(kind, (period, group, own), own.bases(bases), rendition, roles)


def _protection(track: _Track) -> str | None:
    locks = (level.children.get("ContentProtection") for level in track.levels)
    return next((lock.get("value") or lock.get("schemeIdUri", "unnamed") for lock in locks if lock is not None), None)


def _listing(periods: list[_Period], chosen: _Track) -> Manifest:
    def distance(track: _Track) -> tuple[float, ...]:
        own, wanted = track.rendition, chosen.rendition
        codec, wanted_codec = (each.attributes.get("codecs", "")[:3] for each in (own, wanted))
        is_aside, is_not_main = _rank(track)
        is_foreign = own.language != wanted.language
        gaps = abs(own.lines - wanted.lines), abs(own.bandwidth - wanted.bandwidth)
        return (
            track is not chosen,
            bool(_protection(track)),
            is_aside,
            is_foreign,
            is_not_main,
            codec != wanted_codec,
            *gaps,
        )

    listing, tally = Manifest("dash", ended=True, protection=_protection(chosen)), ManifestLimit()
    for period in periods:
        track = min((track for track in period.tracks if track.kind == chosen.kind), key=distance, default=None)
        if track and not _protection(track):
            listing.segments += _segments(track, period, tally)
        elif track or (period.is_remote and chosen.kind != "text"):
            listing.segments.append(MediaSegment(Part(""), period.start, period.duration or 0, is_gap=True))
    return listing


def _segments(track: _Track, period: _Period, tally: ManifestLimit) -> Iterator[MediaSegment]:
    """Those that lie in the period, with their times cut to it."""
    names = ("SegmentTemplate", "SegmentList", "SegmentBase")
    name = next((name for level in reversed(track.levels) for name in names if name in level.children), "")
    rules = [_Level(level.children[name]) for level in track.levels if name in level.children]
    stated = {key: value for rule in rules for key, value in rule.element.attrib.items()}
    children = {key: child for rule in rules for key, child in rule.children.items()}
    scale, origin = max(_integer(stated.get("timescale")), 1), _integer(stated.get("presentationTimeOffset"))
    ticks = math.inf if period.duration is None else period.duration * scale
    if (timeline := children.get("SegmentTimeline")) is not None and (step := timeline.find("{*}S")) is not None:
        # A recorded broadcast may keep its clock without saying so.
        origin = first if (first := _integer(step.get("t"))) >= origin + ticks else origin
    excerpt, end = Excerpt(origin / scale, period.duration), origin + ticks
    if "media" not in stated and "SegmentURL" not in children:
        # One file, which has its own header and index.
        part = _part(track, "", tally)
        yield MediaSegment(part, period.start, period.duration or 0, period=period.start, excerpt=excerpt)
        return
    header = None
    if "initialization" in stated:
        header = _part(track, _filled(stated["initialization"], track, 0, 0), tally)
    elif (opening := children.get("Initialization")) is not None:
        header = _part(track, opening.get("sourceURL", ""), tally, opening.get("range"))
    listed = list(children["SegmentURL"].getparent().iterchildren("{*}SegmentURL")) if "SegmentURL" in children else []
    times = _times(timeline, _integer(stated.get("duration")), origin, end if end < math.inf else None, len(listed))
    first_number, last_number = _integer(stated.get("startNumber"), 1), _integer(stated.get("endNumber"), 10**20)
    for index, (time, length) in enumerate(times):
        if first_number + index > last_number or (listed and index == len(listed)) or time >= end:
            return
        if listed:
            part = _part(track, listed[index].get("media", ""), tally, listed[index].get("mediaRange"))
        else:
            part = _part(track, _filled(stated["media"], track, first_number + index, time), tally)
        start, stop = max(time - origin, 0), min(time - origin + length, ticks)
        if stop > 0 or not length:
            seconds = max(stop - start, 0) / scale
            yield MediaSegment(part, period.start + start / scale, seconds, header, period.start, excerpt=excerpt)


def _part(track: _Track, reference: str, tally: ManifestLimit, byte_range: str | None = None) -> Part:
    uri, *mirrors = addresses = list(dict.fromkeys(_join(base, reference) for base in track.bases))
    tally.add(sum(map(len, addresses)))
    return Part(uri, _span(byte_range), mirrors=tuple(mirrors))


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
    return IDENTIFIER.sub(lambda found: values[found[1]].zfill(int(found[2] or 0)), template[:MAX_ADDRESS_LENGTH])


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
    if not (found := BYTE_RANGE.fullmatch(text.strip())) or int(found[2] or OPEN_END) < int(found[1]):
        raise Corrupt(f"the manifest has a byte range that cannot be read: {text[:60]}")
    return range(int(found[1]), int(found[2]) + 1 if found[2] else OPEN_END)


def _integer(text: str | None, default: int = 0) -> int:
    return int(found[1]) if (found := NUMBER.fullmatch(text or "")) else default


def _seconds(text: str | None) -> float | None:
    if not (found := DURATION.fullmatch((text or "").strip())):
        return None
    return sum(float(amount or 0) * unit for amount, unit in zip(found.groups(), UNIT_SECONDS, strict=True))
