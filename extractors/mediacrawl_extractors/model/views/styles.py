"""Writes bold, italic and struck words in Markdown, whose signs work only in some places."""

import string
import unicodedata
from collections.abc import Sequence

from mediacrawl_extractors.model.views.spans import Span

# Outermost first, each with the HTML element that stands in where its sign would not work.
SIGNS = {"struck": ("~~", "del"), "strong": ("**", "strong"), "emphasis": ("*", "em")}


def styled(spans: Sequence[Span], is_inner: bool = False) -> str:
    """The text of the spans is Markdown already."""
    pieces = [""]
    at, follows_sign = 0, False
    while at < len(spans):
        if not spans[at].styles or spans[at].text.isspace():
            pieces.append(spans[at].text)
            at, follows_sign = at + 1, False
            continue
        end, style = max(((_end(spans, at, it), it) for it in SIGNS if it in spans[at].styles), key=lambda it: it[0])
        inner = styled([Span(span.text, span.mark, span.styles - {style}) for span in spans[at:end]], is_inner=True)
        words, (sign, tag) = inner.strip(), SIGNS[style]
        lead, _, tail = inner.partition(words)
        before, after = (lead or pieces[-1])[-1:], (tail or (spans[end].text if end < len(spans) else ""))[:1]
        opens = _flanks(before, words[0], is_inner) and (lead or not follows_sign)
        works = opens and _flanks(after, words[-1], is_inner)
        pieces.append(f"{lead}{sign}{words}{sign}{tail}" if works else f"{lead}<{tag}>{words}</{tag}>{tail}")
        at, follows_sign = end, not tail
    return "".join(pieces)


def _end(spans: Sequence[Span], at: int, style: str) -> int:
    while at < len(spans) and style in spans[at].styles:
        at += 1
    return at


def _flanks(outside: str, inside: str, is_inner: bool) -> bool:
    """Whether a sign between these characters is sure to work. Within another style it must not be able to end that."""
    is_space = not outside.strip()
    is_apart = is_space or outside in string.punctuation or unicodedata.category(outside)[0] == "P"
    return is_apart and inside.isalnum() if is_inner else is_apart or inside.isalnum()
