"""Groups a page's lines into paragraphs and list items."""

import re
from collections import Counter
from itertools import chain, pairwise

from mediacrawl_extractors.formats.pdf.layout.formulas import has_math, latex_of, may_be_formula
from mediacrawl_extractors.formats.pdf.layout.lines import HYPHENS, UNSPACED, Line, LineJoiner, LinkedText
from mediacrawl_extractors.formats.pdf.layout.listings import column_width, listing_of
from mediacrawl_extractors.formats.pdf.layout.regions import Paragraph
from mediacrawl_extractors.formats.pdf.page.directions import is_right_to_left
from mediacrawl_extractors.formats.pdf.page.patterns import (
    BULLET,
    CLAUSE_NUMBER,
    ITEM_NUMBER,
    LEADER,
    SECTION_NUMBER,
    ends_sentence,
    is_caption,
)
from mediacrawl_extractors.formats.pdf.page.runs import Row, Style, TextRun, extent
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS, Tag

# The distance between a paragraph's baselines, in line heights: the default limit, and the limit on any page.
USUAL_PITCH, WIDEST_PITCH = 1.5, 2.9
# How many lines on either side show where a column ends.
NEIGHBOURS = 3
SHORTEST_WRAPPED = 24
NO_TAG = Tag()
DOTS, ELLIPSIS = re.compile(r"[.·…] ?(?:[.·…] ?){4,}"), " … "


def paragraphs_of(lines: list[Line], joiner: LineJoiner, tags: dict[int, Tag]) -> list[Paragraph]:
    """Takes lines in reading order."""
    return _ParagraphGrouper(lines, joiner, tags).paragraphs() if lines else []


class _ParagraphGrouper:
    def __init__(self, lines: list[Line], joiner: LineJoiner, tags: dict[int, Tag]) -> None:
        self._lines, self._joiner = lines, joiner
        self._runs = runs = [line.run for line in lines]
        self._texts = [line.content.text for line in lines]
        self._tags = [tags.get(run.tag, NO_TAG) for run in runs]
        if is_right_to_left("".join(self._texts[:40])):
            self._runs = runs = [TextRun("", -it.right, it.bottom, -it.left, it.top, style=it.style) for it in runs]
        # How far each line lies below the one before, in line heights. Zero where it is not below it.
        self._pitches = [0.0] + [
            (above.bottom - run.bottom) / (run.top - run.bottom or 1)
            if above.bottom > run.bottom and above.left < run.right and run.left < above.right
            else 0
            for above, run in pairwise(runs)
        ]
        # For each line, the start and the end of the lines that stand one below the other with it.
        starts = [at for at, pitch in enumerate(self._pitches) if not 0 < pitch < WIDEST_PITCH]
        self._stacks = [stack for stack in pairwise([*starts, len(runs)]) for _ in range(*stack)]
        self._rights = [run.right for run in runs]
        wrapped = Counter(
            (round(run.style.size), round(pitch * 10) / 10)
            for run, pitch, text in zip(runs, self._pitches, self._texts, strict=True)
            if 0.8 < pitch < WIDEST_PITCH and not text[0].isupper() and text[0].isalpha()
        )
        # The usual pitch for each size of type, taken from lines that start in the middle of a sentence.
        self._leading = {size: pitch for (size, pitch), _ in reversed(wrapped.most_common())}

    def paragraphs(self) -> list[Paragraph]:
        found, start = [], 0
        breaks: list[int] = []
        for index in range(1, len(self._lines)):
            is_full = self._is_full(index - 1, self._texts[index], self._runs[index])
            if self._starts_paragraph(index, start, is_full):
                found.append(self._paragraph(start, index, breaks))
                start, breaks = index, []
            elif (not is_full or _has_wide_gap(self._lines[index - 1])) and not self._runs_on(index):
                breaks.append(index - start)
        return [*found, self._paragraph(start, len(self._lines), breaks)]

    def _runs_on(self, index: int) -> bool:
        before, text = self._texts[index - 1], self._texts[index]
        return before[-1] in HYPHENS or (text[0].islower() and len(before) > 12 and not ends_sentence(before))

    def _is_full(self, index: int, following: str, after: TextRun) -> bool:
        """Whether the next word would not have fitted on this line."""
        run = self._runs[index]
        left, right, height = run.left, run.right, run.top - run.bottom
        if right - left < height * SHORTEST_WRAPPED / 2.2 and len(self._texts[index]) < SHORTEST_WRAPPED:
            return False
        start, end = self._stacks[index]
        right = max(self._rights[max(index - NEIGHBOURS, start) : min(index + NEIGHBOURS + 1, end)])
        if run.right + height > right:
            return True
        space = following.find(" ")
        letters = 1 if UNSPACED.match(following) else space + 1 if space > 0 else min(len(following), 12)
        word = (after.right - after.left) * letters / len(following)
        return run.right + word + height + (right - left) / 25 > right

    def _starts_paragraph(self, index: int, start: int, is_full: bool) -> bool:
        above, run, pitch = self._runs[index - 1], self._runs[index], self._pitches[index]
        before, text = self._texts[index - 1], self._texts[index]
        tag, earlier = self._tags[index], self._tags[index - 1]
        if not 0 < pitch < WIDEST_PITCH:
            return not run.is_level_with(above) or above.gap_to(run) > run.height * 2
        if tag is not earlier and tag.role and earlier.role and not (is_full and text[0].islower()):
            return True
        if tag is earlier and tag.role in HEADINGS:
            return False
        runs_on = is_full and self._runs_on(index)
        leading = self._leading.get(round(run.style.size))
        widest = leading * 1.1 + 0.15 if leading else USUAL_PITCH + run.style.is_bold / 5
        has_ended = not before[-1].isalpha() and ends_sentence(before)
        if pitch > widest and not (runs_on and pitch < 2.1):
            return True
        if above.style is not run.style and _differs(above.style, run.style, runs_on, is_full and not has_ended):
            return True
        if run.style.is_monospaced and above.style.is_monospaced and not is_full:
            return False
        if BULLET.match(text) or ITEM_NUMBER.match(text):
            is_sign = text[0] in "-–—*−o§" or text[0].isalnum() or text[0] in "(["
            first, is_outer = self._texts[start], run.left < self._runs[start].left + run.height / 2
            is_sibling = is_outer and (BULLET.match(first) or ITEM_NUMBER.match(first))
            if not is_sign or has_ended or not is_full or is_sibling or run.left > above.left + run.height / 2:
                return True
        if runs_on:
            return False
        if (
            len(row := self._lines[index].row) > 1
            and CLAUSE_NUMBER.fullmatch(row[0].text)
            and row[0].gap_to(row[1]) > run.height * 0.8
        ):
            return True
        if run.style.is_bold and SECTION_NUMBER.match(text) and SECTION_NUMBER.match(self._texts[start]):
            return True
        if ((has_ended or not is_full) and is_caption(text)) or LEADER.search(before[-24:]):
            return True
        shift = (run.left - above.left) / (run.height or 1)
        if abs(shift) > 0.6 and abs(run.left + run.right - above.left - above.right) > run.height * 0.6:
            if index - start > 1:
                return shift > 0 or has_ended or not is_full or abs(self._runs[start].left - run.left) < 1
            # The first line of a paragraph may be indented, or may hang.
            return not is_full and not self._runs_on(index)
        return has_ended and not text[0].islower() and (not is_full or (index - start == 1 and self._hangs(index)))

    def _hangs(self, index: int) -> bool:
        """Whether entries nearby start where this line does and have a hanging indent, as references do."""
        runs, texts, (start, end) = self._runs, self._texts, self._stacks[index]
        return any(
            abs(runs[at - 1].left - runs[index].left) < 1
            and 0.6 < (runs[at].left - runs[at - 1].left) / runs[at].height < 4
            and self._pitches[at] < self._pitches[index] + 0.1
            and self._is_full(at - 1, texts[at], runs[at])
            and not (ends_sentence(texts[at - 1]) or BULLET.match(texts[at - 1]) or ITEM_NUMBER.match(texts[at - 1]))
            for at in range(max(index - NEIGHBOURS, start + 1), min(index + NEIGHBOURS, end))
        )

    def _paragraph(self, start: int, end: int, breaks: list[int]) -> Paragraph:
        lines, tag = self._lines[start:end], self._tags[start]
        runs, rows = [line.run for line in lines], [line.row for line in lines]
        first, style = runs[0], runs[len(runs) // 2].style
        whole = extent(runs)
        box = whole.left, runs[-1].bottom, whole.right, first.top
        content = self._joiner.joined([line.content for line in lines], breaks)
        paragraph = Paragraph(content, box, first.turns, style, len(lines), tag.role)
        paragraph.indent, paragraph.level = first.left, tag.depth or None
        paragraph.ends_full = self._is_full(end - 1, "word", TextRun("", 0, 0, first.height * 2, 0))
        paragraph.has_symbol = lines[0].row[0].opens_with_symbol
        paragraph.has_wide_gap = _has_wide_gap(lines[0])
        if style.is_monospaced and all(run.style.is_monospaced for run in runs) and not _has_scripts(rows, style):
            paragraph.column_width = column_width(rows)
            paragraph.listing = listing_of(rows, box[0], paragraph.column_width)
        if may_be_formula(content.text):
            paragraph.latex = latex_of(rows)
        if DOTS.search(content.text):
            paragraph.content, paragraph.has_leader = _without_leaders(content), True
        return paragraph


def _has_scripts(rows: list[Row], style: Style) -> bool:
    """A listing has no way to show them."""
    return has_math(run for run in chain(*rows) if run.height < style.size * 0.8)


def _has_wide_gap(line: Line) -> bool:
    return len(line.row) > 1 and any(a.gap_to(b) > line.run.height * 4 for a, b in pairwise(line.row))


def _differs(above: Style, style: Style, runs_on: bool, ends_full: bool) -> bool:
    if abs(above.size - style.size) > min(above.size, style.size) * (0.25 if runs_on else 0.15 if ends_full else 0.08):
        return True
    return not runs_on and (above.is_bold != style.is_bold or above.is_monospaced != style.is_monospaced)


def _without_leaders(content: LinkedText) -> LinkedText:
    """Shortens each row of dots. Styles, which in a table of contents say little, are not kept."""
    text, links = content.text, content.links
    for dots in reversed(list(DOTS.finditer(text))):
        start = text[: dots.start()].removesuffix(" ") + ELLIPSIS
        text, kept, cut = start + text[dots.end() :], len(start), dots.end() - len(start)
        links = tuple((max(a - cut, min(a, kept)), max(b - cut, min(b, kept)), url) for a, b, url in links)
    return LinkedText(text, links)
