"""TTML subtitles, also known as DFXP, IMSC, EBU-TT and SMPTE-TT."""

import html
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.subtitles.captions import Cue, spoken_by, write_cues
from mediacrawl_extractors.formats.subtitles.ttml_timing import Interval, Timing, attributes_of, is_content
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.source import Source

SPACE = re.compile(r"\s+")
# The XML parser refuses an xml:id that is a number or comes twice, and players do not. So it is given another name.
XML_ID = re.compile(rb"(?<=\s)xml:id(?=\s*=)")
# Players also forgive a prefix that is not declared, HTML's entities and a bare ampersand.
ROOT = re.compile(rb"<(?:\w+:)?tt(?=\s)[^<>]*(?<!/)")
PREFIX = re.compile(rb"[<\s]([A-Za-z][\w-]{0,20}):[A-Za-z]")
AMPERSAND = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#)(?:\w{1,32};)?", re.DOTALL)
# The styles that can keep words from being read, and the values that do. Ruby gives only a pronunciation.
HIDING = {"display": ("none",), "visibility": ("hidden",), "ruby": ("text", "textContainer", "delimiter")}


class Run(NamedTuple):
    text: str
    shown: Interval
    speaker: str


class Inherited(NamedTuple):
    speaker: str = ""
    keeps_lines: bool = False
    is_removed: bool = False
    # Unlike removal, a span within can undo it.
    is_invisible: bool = False


def read(source: Source, draft: Draft) -> None:
    document = Document(source.read(), draft)
    draft.record.language = attributes_of(document.root).get("lang") or None
    draft.record.title = document.root.findtext("{*}head//{*}title")
    draft.record.description = document.root.findtext("{*}head//{*}desc")
    write_cues(document.cues(), draft)


class Document:
    def __init__(self, content: bytes, draft: Draft) -> None:
        content, self._draft = XML_ID.sub(b"xml:key", content.lstrip()), draft
        try:
            self.root = safe_xml.parse(content, "the TTML")
        except Corrupt:
            self.root = safe_xml.parse(_well_formed(content), "the TTML")
        if local_name(self.root) != "tt":
            raise Corrupt("it is no TTML")
        self._timing = Timing(self.root, draft)
        named = ((attributes_of(each), each) for each in self.root.iterfind("{*}head//*"))
        self._by_id = {id: each for stated, each in named if (id := stated.get("key") or stated.get("id"))}
        self._styles: dict[str, dict[str, str]] = {}

    def cues(self) -> Iterator[Cue]:
        inherited = Inherited(keeps_lines=attributes_of(self.root).get("space") == "preserve")
        for body in self.root.iterchildren("{*}body"):
            yield from self._cues_in(body, Interval(0, math.inf), inherited)

    def _cues_in(self, block: Element, outer: Interval, inherited: Inherited) -> Iterator[Cue]:
        if local_name(block) == "p":
            yield from _cues_of(list(self._runs(block, outer, inherited)))
            return
        if "backgroundImage" in attributes_of(block) or block.find("{*}image") is not None:
            self._draft.missing("unsupported", "it has subtitles that are pictures, which are not read")
        shown, inherited = self._enter(block, outer, inherited)
        for child in filter(is_content, block):
            yield from self._cues_in(child, shown, inherited)

    def _runs(self, element: Element, outer: Interval, inherited: Inherited) -> Iterator[Run]:
        if local_name(element) == "br":
            yield Run("\n", outer, inherited.speaker)
            return
        if self._style(element).get("ruby") in HIDING["ruby"]:
            self._draft.hide("".join(element.itertext()))
            return
        shown, inherited = self._enter(element, outer, inherited)
        # In a sequence, only a span has a time of its own.
        is_shown = shown.begin < shown.end and element.get("timeContainer") != "seq"
        for child, text in [(None, element.text), *((child, child.tail) for child in element)]:
            if child is not None and is_content(child):
                yield from self._runs(child, shown, inherited)
            if text and (text.isspace() or (is_shown and not (inherited.is_removed or inherited.is_invisible))):
                yield Run(text if inherited.keeps_lines else SPACE.sub(" ", text), shown, inherited.speaker)
            elif text:
                self._draft.hide(text)

    def _enter(self, element: Element, outer: Interval, inherited: Inherited) -> tuple[Interval, Inherited]:
        stated, style, shown = attributes_of(element), self._style(element), self._timing.of(element).within(outer)
        for name in ("display", "visibility"):
            revealing = (
                self._timing.of(change)
                for change in element.iterchildren("{*}set")
                if attributes_of(change).get(name) not in (None, *HIDING[name])
            )
            if style.get(name) in HIDING[name] and (times := list(revealing)):
                style[name] = "shown"
                shown = Interval(min(each.begin for each in times), max(each.end for each in times)).within(shown)
        return shown, Inherited(
            self._speaker(stated.get("agent", "")) or inherited.speaker,
            stated["space"] == "preserve" if "space" in stated else inherited.keeps_lines,
            inherited.is_removed or style.get("display") == "none",
            style["visibility"] == "hidden" if "visibility" in style else inherited.is_invisible,
        )

    def _style(self, element: Element, depth: int = 0) -> dict[str, str]:
        """Those in HIDING: from the styles that it names, and then its own."""
        style: dict[str, str] = {}
        for id in element.get("style", "").split():
            if id in self._by_id and id not in self._styles and depth < 20:
                self._styles[id] = {}  # A style may name itself.
                self._styles[id] = self._style(self._by_id[id], depth + 1)
            style |= self._styles.get(id, {})
        return style | {name: value for name, value in attributes_of(element).items() if name in HIDING}

    def _speaker(self, ids: str) -> str:
        agents = (self._by_id[id] for id in ids.split()[:10] if id in self._by_id)
        return ", ".join(name[:200] for agent in agents if (name := agent.findtext("{*}name", "").strip()))


def _well_formed(content: bytes) -> bytes:
    def escaped(found: re.Match[bytes]) -> bytes:
        if found[0].startswith(b"<"):
            return found[0]
        return html.escape(html.unescape(found[0].decode())).encode("ascii", "xmlcharrefreplace")

    def declaring(root: re.Match[bytes]) -> bytes:
        lacking = {*PREFIX.findall(content)} - {b"xml", b"xmlns", *re.findall(rb"xmlns:([\w-]+)", root[0])}
        return root[0] + b"".join(b' xmlns:%s="urn:undeclared"' % prefix for prefix in sorted(lacking))

    return AMPERSAND.sub(escaped, ROOT.sub(declaring, content, 1))


def _cues_of(runs: list[Run]) -> Iterator[Cue]:
    """A paragraph is one cue, until words come that replace those before them or fill a new line later."""
    texts: list[str] = []
    shown, speaker, is_new_line = None, "", False
    for run in runs:
        if run.text.isspace():
            texts.append(run.text)
            is_new_line |= "\n" in run.text
            continue
        is_apart = shown and not (run.shown.begin < shown.end and shown.begin < run.shown.end)
        if shown and (is_apart or (is_new_line and run.shown.begin != shown.begin)):
            yield _cue(texts, shown)
            texts, shown, speaker = [], None, ""
        texts.append("\n" + spoken_by(run.speaker, run.text) if run.speaker not in ("", speaker) else run.text)
        shown = Interval(min(shown.begin, run.shown.begin), max(shown.end, run.shown.end)) if shown else run.shown
        speaker, is_new_line = run.speaker, False
    if shown:
        yield _cue(texts, shown)


def _cue(texts: list[str], shown: Interval) -> Cue:
    lines = (" ".join(line.split()) for line in "".join(texts).split("\n"))
    return Cue(shown.begin, shown.end if shown.end < math.inf else None, list(filter(None, lines)))
