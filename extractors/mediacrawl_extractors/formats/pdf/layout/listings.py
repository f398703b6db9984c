"""Program listings, in which every character keeps its column."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from mediacrawl_extractors.formats.pdf.layout.lines import printable
from mediacrawl_extractors.formats.pdf.layout.regions import Paragraph, Region
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.runs import LINE_END_HYPHEN, Row

MAX_INDENT = 200
# The most space within one listing, in line heights.
WIDEST_GAP = 3.2


def column_width(rows: list[Row]) -> float:
    """The usual step from one character to the next, which some listings make wider than their font's."""
    run = max((run for row in rows for run in row), key=lambda run: len(run.text))
    steps = [b - a for (a, b), pair in zip(pairwise(run.starts), pairwise(run.text), strict=False) if " " not in pair]
    return max(median(steps or [0]), run.width / len(run.text), run.height / 4)


def listing_of(rows: list[Row], left: float, width: float) -> str:
    lines = []
    for row in rows:
        text, end = "", left
        for run in row:
            for word in run.cut(at for at, _, _ in run.spaces()) if run.starts else [run]:
                # A small gap is no space, but what is left of a column around its glyph.
                gap = (word.left - end) / width
                text += " " * min(max(round(gap - 0.1), gap > 0.4), MAX_INDENT) + printable(word.text)
                end = word.right
        lines.append(text.replace(LINE_END_HYPHEN, "-"))
    return "\n".join(lines)


def with_listings_joined(regions: list[Region]) -> Iterator[Region]:
    """Empty lines, indents and bold keywords do not end a listing."""
    last: Paragraph | None = None
    for region in regions:
        code = region if isinstance(region, Paragraph) and region.kind == "code" else None
        gap = (last.box[1] - code.box[3]) / code.style.size if code and last else 0
        if code and last and code.turns == last.turns and -0.5 < gap < WIDEST_GAP:
            left = min(last.box[0], code.box[0])
            last.content.text = _shifted(last, left) + "\n" * (1 + (gap > 0.9)) + _shifted(code, left)
            last.box = union([last.box, code.box])
        else:
            last = code
            yield region


def _shifted(code: Paragraph, left: float) -> str:
    indent = " " * min(round((code.box[0] - left) / code.column_width), MAX_INDENT)
    return indent + code.text.replace("\n", "\n" + indent) if indent else code.text
