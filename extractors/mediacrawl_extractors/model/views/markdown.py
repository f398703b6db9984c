"""A record as GitHub's Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from mediacrawl_extractors.model.blocks import Mark
from mediacrawl_extractors.model.views import Content
from mediacrawl_extractors.model.views.escaping import (
    destination,
    escaped,
    escaped_cells,
    escaped_lines,
    escaped_prose,
    fence_for,
    is_safe_latex,
)
from mediacrawl_extractors.model.views.flow import Passage, passages_of
from mediacrawl_extractors.model.views.spans import Span, spans_of
from mediacrawl_extractors.model.views.styles import styled
from mediacrawl_extractors.model.views.tables import rows_of, width_of

NUMBER = re.compile(r"(\d{1,9})[.)]?")
LEAD = re.compile(r"(\d+)([.)]) ")
DEEPEST_HEADING = 6


def markdown_of(record: Content) -> str:
    renderer, pieces = Renderer(record), []
    # For each list that is open: its depth, and the bullet or number of its last item.
    leads: list[tuple[int, str]] = []
    before = None
    for passage in passages_of(record):
        if not (text := renderer.block(passage)):
            continue
        block = passage.block
        depth = 0 if block.kind == "heading" else block.level or 0
        outer = max(depth - (block.kind == "item"), 0)
        sibling = indent = ""
        if leads:
            sibling = next((lead for level, lead in leads if level > outer), "")
            leads = [each for each in leads if each[0] <= outer]
            indent = " " * sum(len(lead) for _, lead in leads)
        if block.kind == "item":
            text = keeping_number(text, sibling)
            leads.append((outer + 1, text[: text.index(" ") + 1]))
        # A number other than 1 cannot start a list right under a line of text.
        starts_sublist = before is not None and depth > (before.level or 0) and not text.startswith(("- ", "1. "))
        is_tight = before is not None and before.kind == block.kind == "item" and not starts_sublist
        pieces += ["\n" if is_tight else "\n\n", indent + text.replace("\n", "\n" + indent) if indent else text]
        before = block
    return "".join(pieces[1:])


def keeping_number(item: str, before: str) -> str:
    """Markdown counts on from the item before. Another sign after the number starts a new list, which keeps it."""
    own, last = LEAD.match(item), LEAD.match(before)
    if not own or not last:
        return item
    sign = last[2] if int(own[1]) == int(last[1]) + 1 else "." if last[2] == ")" else ")"
    return f"{own[1]}{sign} {item[own.end() :]}"


class Renderer:
    def __init__(self, record: Content) -> None:
        self._links = record.links

    def block(self, passage: Passage) -> str:
        block = passage.block
        match block.kind:
            case "table":
                return "\n".join(self.table_lines(passage))
            case "code":
                fence, language = fence_for(passage.text, 3), re.sub(r"[^\w+#.-]", "", block.language or "")
                return f"{fence}{language}\n{passage.text}\n{fence}"
            case "formula" if block.latex and is_safe_latex(block.latex):
                return f"$${block.latex}$$"
            case "figure":
                return self._figure(passage)
        words = self.inline(passage)
        number = NUMBER.fullmatch(block.marker or "") if block.kind == "item" else None
        if block.marker and not number:
            words = f"{escaped(block.marker)} {words}"
        if block.kind == "heading":
            return "#" * min(block.level or 1, DEEPEST_HEADING) + " " + re.sub(r"#+$", r"\\\g<0>", words)
        words = escaped_lines(words)
        if block.kind == "item":
            lead = f"{number[1]}. " if number else "- "
            return lead + words.replace("\n", "\n" + " " * len(lead))
        return "> " + words.replace("\n", "\n> ") if block.kind == "quote" else words

    def table_lines(self, table: Passage) -> Iterator[str]:
        """The first row, the rule under it, and the other rows."""
        width = width_of(table)
        rows = rows_of(table, lambda cell: self.inline(cell).replace("|", r"\|"), escaped_cells)
        for first in islice(rows, 1):
            yield _row(first + [""] * (width - len(first)))
            yield _row(["---"] * width)
        # Short rows are filled up, unless the table is so wide that this would multiply it.
        for row in rows:
            yield _row(row + [""] * min(width - len(row), 32))

    def inline(self, passage: Passage) -> str:
        if not passage.marks:
            return escaped_prose(passage.text)
        spans: list[Span] = []
        for _, group in groupby(spans_of(passage), lambda span: span.mark and span.mark.start):
            parts = list(group)
            if not (mark := parts[0].mark):
                spans += [Span(escaped_prose(span.text, is_last=False), None, span.styles) for span in parts]
                continue
            if spans and spans[-1].text.endswith("!"):
                # It would make a picture of the link after it.
                spans[-1] = spans[-1]._replace(text=spans[-1].text[:-1] + r"\!")
            shared = frozenset.intersection(*(span.styles for span in parts))
            inner = [Span(escaped(span.text), None, span.styles - shared) for span in parts]
            spans.append(Span(self._marked(passage.text[mark.start : mark.end], inner, mark), None, shared))
        return styled(spans)

    def _marked(self, text: str, inner: list[Span], mark: Mark) -> str:
        if mark.kind == "code":
            text, fence = text.replace("\n", " "), fence_for(text, 1)
            return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"
        if mark.latex and is_safe_latex(mark.latex):
            return f"${mark.latex}$"
        if target := destination(mark.anchor) if mark.anchor else self._target(mark.link):
            return f"[{styled(inner)}]({target})".replace("\n", " ")
        return escaped(text)

    def _figure(self, figure: Passage) -> str:
        block = figure.block
        target = destination(place) if (place := block.path or block.name) else self._target(block.link)
        if block.alt:
            return f"![{escaped(block.alt)}]({target or ''})\n\n{escaped_lines(self.inline(figure))}".rstrip()
        if not target:
            return escaped_lines(self.inline(figure))
        return f"![{escaped(' '.join(figure.text.split()))}]({target})"

    def _target(self, link: int | None) -> str | None:
        return destination(self._links[link].url) if link is not None and link < len(self._links) else None


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
