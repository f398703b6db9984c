"""What the models know of a paragraph: its words, its type, its place on the page and its neighbours."""

import re
from collections import defaultdict

from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph, TableRegion
from mediacrawl_extractors.formats.pdf.models import Features
from mediacrawl_extractors.formats.pdf.page import patterns
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.runs import Style

IMPRINT = re.compile(r"[@©¹²³⁴⁵*†]|://|www\.|doi\b|19\d\d\b|20\d\d\b")
OPERATOR = re.compile(r"[-=+−×·/^_(){}\[\];<>|∑∫√α-ω]")
# In line heights, the distance to what is not there.
FAR = 50
# Of a longer text, only so much is looked at.
SAMPLE = 80
LEAST_PROSE = 100
OF_NEIGHBOUR = ("gap", "shift", "length", "size", "same style", "opening", "ends")
NEIGHBOUR_NAMES = [f"{which}: {name}" for which in ("last", "next", "next but one") for name in OF_NEIGHBOUR]


def body_style(pages: list[PageLayout]) -> Style:
    """The style of most of the document's prose."""
    weights: defaultdict[Style, int] = defaultdict(int)
    for page in pages:
        for paragraph in page.paragraphs:
            weights[paragraph.style] += len(paragraph.text) * (3 if paragraph.lines > 1 else 1)
    if sum(weights.values()) < LEAST_PROSE:
        # What stands beside the tables of a bill or a timetable is mostly their titles.
        tables = (region for page in pages for region in page.regions if isinstance(region, TableRegion))
        if table := next(tables, None):
            return table.style
    if not weights:
        return Style(10)
    # Footnotes and references may outweigh the text that they belong to.
    most = max(weights.values())
    return max(
        (style for style, weight in weights.items() if weight == most or weight > max(most * 0.4, 1200)),
        key=lambda style: (round(style.size), weights[style]),
    )


class PageFeatures:
    def __init__(self, page: PageLayout, body: Style, page_count: int) -> None:
        self._page, self._body, self._page_count = page, body, page_count
        regions = [region for region in page.regions if not isinstance(region, Figure)]
        self._turns = regions[0].turns if regions else 0
        self._flow = [it for it in regions if it.turns == self._turns and getattr(it, "kind", "") != "running"]
        self._places = {id(region): at for at, region in enumerate(self._flow)}
        self._box = union([region.box for region in self._flow] or [page.box])
        self._letters: defaultdict[Style, int] = defaultdict(int)
        for paragraph in page.paragraphs:
            self._letters[paragraph.style] += len(paragraph.text)
        self._total = sum(self._letters.values())
        self._largest = max((style.size for style in self._letters), default=1)

    def of(self, paragraph: Paragraph) -> Features:
        at = self._places.get(id(paragraph), -3)
        features = {**_words(paragraph), **self._type(paragraph), **self._place(paragraph, at)}
        before, after, later = [self._neighbour(paragraph, near) for near in (at - 1, at + 1, at + 2)]
        features.update(zip(NEIGHBOUR_NAMES, before + after + later, strict=True))
        return features

    def _type(self, paragraph: Paragraph) -> Features:
        style, body = paragraph.style, self._body
        return {
            "size over body": style.size / body.size - 1,
            "size under largest": 1 - style.size / self._largest,
            "bold": style.is_bold,
            "italic": style.is_italic,
            "body is monospaced": body.is_monospaced,
            "own font": style.font != body.font,
            "own colour": style.colour != body.colour,
            "share of page in its style": self._letters[style] / self._total,
            "others in its style": self._letters[style] - len(paragraph.text),
            "letters on page": self._total,
        }

    def _place(self, paragraph: Paragraph, at: int) -> Features:
        page, size = self._page, paragraph.style.size
        left, bottom, right, top = paragraph.box
        low, high = page.vertical_position(paragraph)
        beyond = [it.box[1] > top - 1 if low > 0.5 else it.box[3] < bottom + 1 for it in self._flow[:200]]
        rules = [rule for rule in page.rules if rule[0] < right and left < rule[2]]
        return {
            "alone in file": self._page_count == 1,
            "sideways": paragraph.turns != self._turns,
            "from foot": low,
            "from head": 1 - high,
            "indent": (left - self._box[0]) / size,
            "off centre": abs(left + right - self._box[0] - self._box[2]) / size,
            "width": (right - left) / (self._box[2] - self._box[0] or 1),
            "regions beyond": sum(beyond),
            "regions after": len(self._flow) - at,
            "to rule above": min([(rule[1] - top) / size for rule in rules if rule[1] > top - 1], default=FAR),
            "to rule below": min([(bottom - rule[3]) / size for rule in rules if rule[3] < bottom + 2], default=FAR),
        }

    def _neighbour(self, paragraph: Paragraph, at: int) -> tuple[float, ...]:
        if not 0 <= at < len(self._flow):
            return FAR, 0, -1, 0, 0, 0, 0
        other, box, size = self._flow[at], paragraph.box, paragraph.style.size
        gap, shift = max(other.box[1] - box[3], box[1] - other.box[3]) / size, (other.box[0] - box[0]) / size
        if not isinstance(other, Paragraph):
            return gap, shift, -2, 0, 0, 0, 0
        text, style = other.content.text, other.style
        opening = text[0].isdigit() - text[0].islower() if text[0].isalnum() else 2
        return gap, shift, len(text), style.size / size - 1, style == paragraph.style, opening, text[-1] in ".:?!"


def _words(paragraph: Paragraph) -> Features:
    text, sample = paragraph.text, paragraph.text[:SAMPLE]
    words, number, mark = sample.split(), patterns.SECTION_NUMBER.match(text), patterns.NOTE_MARK.match(text)
    return {
        "length": len(text),
        "lines": paragraph.lines,
        "letters": sum(map(str.isalpha, sample)) / len(sample),
        "operators": len(OPERATOR.findall(sample)) / len(sample),
        "long words": len(patterns.LONG_WORD.findall(sample)),
        "capitalized words": sum(map(str.istitle, words)) / len(words),
        "capitals": sample.isupper(),
        "inner colon": ": " in sample,
        "last sign": " ?)\n:.,;".find(text[-1]),
        "ends with digit": text[-1].isdigit(),
        "section number": number[0].strip(". ").count(".") + 1 if number else 0,
        "note mark": 1 + bool(mark[1]) if mark else 0,
        "page number": bool(patterns.PAGE_NUMBER.fullmatch(sample)),
        "imprint": len(IMPRINT.findall(sample)),
        "wide gap": paragraph.has_wide_gap,
        "leader": paragraph.has_leader,
    }
