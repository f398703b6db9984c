"""What the models know of a paragraph: its words, its type, its place on the page and its neighbours."""

import re
from collections import Counter

from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph, Region
from mediacrawl_extractors.formats.pdf.models import Features
from mediacrawl_extractors.formats.pdf.page import patterns
from mediacrawl_extractors.formats.pdf.page.geometry import rotated, union
from mediacrawl_extractors.formats.pdf.page.runs import Style

IMPRINT = re.compile(r"@|://|www\.|©|\bdoi\b|\b(?:19|20)\d\d\b|[A-Za-z]{2}[¹²³⁴⁵*†]")
OPERATOR = re.compile(r"[-=+−×·/^_(){}\[\];<>|∑∫√α-ω]")
# In line heights, the distance to what is not there.
FAR = 50
# Of a longer text, only so much is looked at.
SAMPLE = 160
OF_NEIGHBOUR = ("gap", "shift", "length", "size", "same style", "is body", "bold", "opening", "ends")
NEIGHBOUR_NAMES = [[f"{which}: {name}" for name in OF_NEIGHBOUR] for which in ("last", "next", "next but one")]


def body_style(pages: list[PageLayout]) -> Style:
    """The style of most of the document's prose."""
    weights: Counter[Style] = Counter()
    for page in pages:
        for paragraph in page.paragraphs:
            weights[paragraph.style] += len(paragraph.text) * (3 if paragraph.lines > 1 else 1)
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
        self._flow = [
            region for region in regions if region.turns == self._turns and getattr(region, "kind", "") != "running"
        ]
        self._places = {id(region): at for at, region in enumerate(self._flow)}
        self._box = union([region.box for region in self._flow] or [page.box])
        self._letters: Counter[Style] = Counter()
        for paragraph in page.paragraphs:
            self._letters[paragraph.style] += len(paragraph.text)
        self._total = self._letters.total()
        self._largest = max((style.size for style in self._letters), default=1)

    def of(self, paragraph: Paragraph) -> Features:
        at = self._places.get(id(paragraph), -2)
        before, after, later = (
            self._flow[near] if at >= 0 <= near < len(self._flow) else None for near in (at - 1, at + 1, at + 2)
        )
        features = _words(paragraph) | self._type(paragraph) | self._place(paragraph, at)
        for names, other in zip(NEIGHBOUR_NAMES, (before, after, later), strict=True):
            features.update(zip(names, self._neighbour(paragraph, other), strict=True))
        return features

    def _type(self, paragraph: Paragraph) -> Features:
        style, body = paragraph.style, self._body
        return {
            "size over body": style.size / body.size - 1,
            "size under largest": 1 - style.size / self._largest,
            "bold": style.is_bold,
            "italic": style.is_italic,
            "monospaced": style.is_monospaced,
            "body is bold": body.is_bold,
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
        beyond = (
            [region for region in self._flow[:200] if region.box[1] > top - 1]
            if low > 0.5
            else [region for region in self._flow[-200:] if region.box[3] < bottom + 1]
        )
        rules = [rule for rule in page.rules if rule[0] < right and left < rule[2]]
        above = min((rule for rule in rules if rule[1] > top - 1), key=lambda rule: rule[1], default=None)
        x, y, *_ = rotated(((left + right) / 2, (bottom + top) / 2) * 2, -paragraph.turns % 4)
        return {
            "alone in file": self._page_count == 1,
            "sideways": paragraph.turns != self._turns,
            "from foot": low,
            "from head": 1 - high,
            "indent": (left - self._box[0]) / size,
            "off centre": abs(left + right - self._box[0] - self._box[2]) / size,
            "width": (right - left) / (self._box[2] - self._box[0] or 1),
            "regions beyond": len(beyond),
            "larger text beyond": sum(
                getattr(it, "style", self._body).size > size * 1.04 and it.box[0] < right and left < it.box[2] - 100
                for it in beyond
            ),
            "regions after": len(self._flow) - at,
            "to rule above": (above[1] - top) / size if above else FAR,
            "width of rule above": (above[2] - above[0]) / size if above else 0,
            "to rule below": min(((bottom - rule[3]) / size for rule in rules if rule[3] < bottom + 2), default=FAR),
            "in figure": any(box[0] < x < box[2] and box[1] < y < box[3] for box in page.figure_boxes),
        }

    def _neighbour(self, paragraph: Paragraph, other: Region | None) -> tuple[float, ...]:
        if other is None:
            return FAR, 0, -1, 0, 0, 0, 0, 0, 0
        box, size = paragraph.box, paragraph.style.size
        gap, shift = max(other.box[1] - box[3], box[1] - other.box[3]) / size, (other.box[0] - box[0]) / size
        if not isinstance(other, Paragraph):
            return gap, shift, -2, 0, 0, 0, 0, 0, 0
        text, style = other.text, other.style
        opening = 2 if patterns.BULLET.match(text) else text[0].isdigit() - text[0].islower()
        opening = 3 if patterns.is_caption(text) else opening
        faces = style.size / size - 1, style == paragraph.style, style == self._body, style.is_bold
        return gap, shift, len(text), *faces, opening, patterns.ends_sentence(text)


def _words(paragraph: Paragraph) -> Features:
    text, sample = paragraph.text, paragraph.text[:SAMPLE]
    words, number, mark = sample.split(), patterns.SECTION_NUMBER.match(text), patterns.NOTE_MARK.match(text)
    return {
        "length": len(text),
        "lines": paragraph.lines,
        "broken lines": text.count("\n"),
        "letters": sum(map(str.isalpha, sample)) / len(sample),
        "operators": len(OPERATOR.findall(sample)) / len(sample),
        "long words": len(patterns.LONG_WORD.findall(sample)),
        "capitalized words": sum(map(str.istitle, words)) / len(words),
        "capitals": sample.isupper(),
        "commas": sample.count(","),
        "inner colon": ": " in sample,
        "inner stop": ". " in sample[number.end() if number else 0 :],
        "starts small": text[0].islower(),
        "starts with sign": not text[0].isalnum(),
        "last sign": " ?)\n:.,;".find(text[-1]),
        "ends with digit": text[-1].isdigit(),
        "section number": number[0].strip(". ").count(".") + 1 if number else 0,
        "item": 2 if patterns.BULLET.match(text) else bool(patterns.ITEM_NUMBER.match(text)),
        "note mark": 1 + bool(mark[1]) if mark else 0,
        "source note": bool(patterns.SOURCE_NOTE.match(text)),
        "page number": bool(patterns.PAGE_NUMBER.fullmatch(sample)),
        "number at either end": words[0].isdecimal() or words[-1].isdecimal(),
        "imprint": len(IMPRINT.findall(sample)),
        "wide gap": paragraph.has_wide_gap,
        "leader": paragraph.has_leader,
        "fills line": paragraph.ends_full,
    }
