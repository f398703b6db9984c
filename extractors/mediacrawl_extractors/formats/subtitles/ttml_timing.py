"""When each element of a TTML document is active (TTML 2, chapter 12)."""

import math
import re
from typing import NamedTuple

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.io.safe_xml import Element, local_name

CLOCK = re.compile(r"(?:(\d{1,9}):)?(\d\d?):(\d\d?(?:[.,]\d{1,9})?)(?:[:;](\d{1,3})(?:\.(\d{1,3}))?)?")
OFFSET = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)(h|ms|m|s|f|t|)")
COUNT = re.compile(r"[1-9]\d{0,11}")


class Interval(NamedTuple):
    begin: float
    end: float

    def within(self, outer: "Interval") -> "Interval":
        return Interval(max(self.begin, outer.begin), min(self.end, outer.end))


def attributes_of(element: Element) -> dict[str, str]:
    """Without their namespaces, which differ between TTML's drafts."""
    return {name.rpartition("}")[2]: value.strip() for name, value in element.attrib.items()}


def is_content(element: Element) -> bool:
    """An element of a foreign namespace is not shown, whatever its name."""
    namespace, _, name = str(element.tag).rpartition("}")
    return name in ("div", "p", "span", "br") and namespace in ("", element.getparent().tag.rpartition("}")[0])


def clock_seconds(text: str, frame: float = 0, subframes: int = 1) -> float | None:
    if not (clock := CLOCK.fullmatch(text)):
        return None
    hours, minutes, seconds, frames, parts = (float(each.replace(",", ".")) for each in clock.groups("0"))
    return hours * 3600 + minutes * 60 + seconds + (frames + parts / subframes) * frame


class Timing:
    def __init__(self, root: Element, draft: Draft) -> None:
        counts = {name: list(map(int, COUNT.findall(value))) for name, value in attributes_of(root).items()}
        rate, self._subframes = (
            (counts.get(name) or [usual])[0] for name, usual in (("frameRate", 30), ("subFrameRate", 1))
        )
        times, over = [*counts.get("frameRateMultiplier", []), 1, 1][:2]
        frame = over / (rate * times)
        tick = frame / self._subframes if counts.get("frameRate") else 1
        tick = 1 / counts["tickRate"][0] if counts.get("tickRate") else tick
        self._units = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001, "f": frame, "t": tick}
        self._draft = draft
        self._intervals: dict[Element, Interval] = {}
        self._is_absolute = self._counts_from_start(root)
        for body in root.iterchildren("{*}body"):
            self._place(body, 0)

    def of(self, element: Element) -> Interval:
        """Its parent may cut this short."""
        return self._intervals[element]

    def _counts_from_start(self, root: Element) -> bool:
        """Times should count from the parent's begin, but Apple's lyrics and others count from the start of the file.

        That shows when each element fits its parent as stated, and one would never be shown by the rule.
        """
        pairs = [
            (inner, outer)
            for element in root.iterfind("{*}body//*[@begin]")
            if (outer := self._stated(element.getparent())) and (inner := self._stated(element))
        ]
        all_fit = all(outer.begin <= inner.begin <= outer.end for inner, outer in pairs)
        return all_fit and any(outer.begin and outer.begin + inner.begin >= outer.end for inner, outer in pairs)

    def _stated(self, element: Element) -> Interval | None:
        begin, end = (self._seconds(element.get(name)) for name in ("begin", "end"))
        return None if begin is None or end is None else Interval(begin, end)

    def _place(self, element: Element, origin: float) -> float:
        """Returns its end. `origin` is its parent's begin or, in a sequence, the end of the element before."""
        delay, until, length = (self._seconds(element.get(name)) for name in ("begin", "end", "dur"))
        if self._is_absolute and delay is not None:
            # A word of such lyrics stays in its line after it has been sung.
            origin, until = 0, None if local_name(element) == "span" else until
        begin, is_sequence = origin + (delay or 0), element.get("timeContainer") == "seq"
        ends = [begin]
        for child in element:
            if is_content(child):
                ends.append(self._place(child, ends[-1] if is_sequence else begin))
            elif local_name(child) == "set":
                self._place(child, begin)
        has_words = any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
        is_open = (has_words and not is_sequence) or local_name(element) == "set"
        stated = [start + amount for start, amount in ((origin, until), (begin, length)) if amount is not None]
        end = min(stated, default=math.inf if is_open else max(ends))
        self._intervals[element] = Interval(begin, end)
        return max(begin, end)

    def _seconds(self, text: str | None) -> float | None:
        if not text or not (text := text.strip()):
            return None
        if offset := OFFSET.fullmatch(text):
            return float(offset[1]) * self._units[offset[2]]
        if (seconds := clock_seconds(text, self._units["f"], self._subframes)) is None:
            self._draft.missing("corrupt", f"the time of a caption cannot be read: {text[:60]}")
        return seconds
