"""GitHub's Markdown, read by way of the HTML that it stands for."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice, pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from mediacrawl_extractors.blocks import Element, Part, Table
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.content.fragments import first_heading, html_parts
from mediacrawl_extractors.formats.text.front_matter import take_front_matter
from mediacrawl_extractors.formats.text.markdown_pieces import pieces_of
from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.urls.bare import bare_url_at, bare_urls

BareLink = tuple[str, str | None, LinkRole]

MAX_NESTING = 100
# Any other tag inside a line is taken for words, as in List<String> or "the <script> element".
MARKUP = re.compile(
    r"<!--|</?(?:[abipqsu]|abbr|audio|big|br|center|cite|code|del|details|div|em|font|h[1-6]|img|ins|kbd|li|mark|ol"
    r"|picture|pre|samp|small|source|span|strike|strong|su[bp]|summary|table|t[dhrt]|ul|var|video|wbr)[\s/>]"
    r"|<input [^>]*checkbox"
)


def write(text: str, draft: Draft) -> None:
    found: dict[str, Any] = {}
    pieces = list(pieces_of(take_front_matter(text, draft.record), PARSER, found, draft.allow))
    parts: list[Part] = []
    bare_links: dict[BareLink, None] = {}
    for piece in pieces:
        draft.allow()
        tokens = PARSER.parse(piece.text, found)
        if any(token.level >= MAX_NESTING - 1 for token in tokens):
            draft.missing("too_large", f"its lists or quotes are nested more than {MAX_NESTING // 2} deep")
        more = html_parts(PARSER.renderer.render(list(_as_html(tokens)), PARSER.options, found), draft)
        _extend(parts, more, piece.continues_table)
        bare_links.update(dict.fromkeys(_bare_links(tokens)))
    draft.add_sections(parts, with_opening=False)
    draft.record.title = draft.record.title or _title(parts)
    for link in bare_links:
        draft.link(*link)
    for definition in found.get("references", {}).values():
        draft.link(definition["href"])


def _extend(parts: list[Part], more: list[Part], continues_table: bool) -> None:
    if continues_table and parts and more and isinstance(last := parts[-1], Table) and isinstance(more[0], Table):
        last.rows = [*last.rows, *islice(more[0].rows, more[0].header_rows, None)]
        del more[0]
    parts += more


def _as_html(tokens: list[Token]) -> Iterator[Token]:
    """Formulas, footnotes and stray tags, in the form that the HTML reader knows."""
    for at, token in enumerate(tokens):
        if token.children:
            token.children = list(_as_html(token.children))
        if token.type == "footnote_reference_open":
            label = Token("text", "", 0, content=f"[{token.meta['label']}] ")
            first = next((each for each in tokens[at + 1 : at + 3] if each.children), None)
            if first and first.children:
                first.children.insert(0, label)
        elif token.type == "footnote_ref":
            yield Token("text", "", 0, content=f"[{token.meta['label']}]")
        elif token.type == "math_block":
            yield Token("html_block", "", 0, content=f'<div class="math">\\[{escape(token.content)}\\]</div>')
        elif token.type.startswith("math_inline"):
            yield Token("html_inline", "", 0, content=f'<span class="math">\\({escape(token.content)}\\)</span>')
        elif token.type == "html_inline" and not MARKUP.match(token.content):
            yield Token("text", "", 0, content=token.content)
        elif token.type != "footnote_reference_close":
            yield token


def _keep_surplus_cells(state: StateCore) -> None:
    """GitHub drops the cells of a row that is longer than its header. Here they join the last."""
    lines, cells = state.src.split("\n"), list[Token]()
    for token in state.tokens:
        if token.type == "tr_open":
            cells = []
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and (place := cells[-1].map):
            written = escapedSplit(lines[place[0]].lstrip("> \t").removeprefix("|"))
            surplus = filter(None, map(str.strip, written[len(cells) :]))
            cells[-1].content = " | ".join([cells[-1].content, *surplus])


def _title(parts: Iterable[Part]) -> str | None:
    """Badges and a logo often come before it."""
    first = next((part for part in parts if not (isinstance(part, Element) and part.kind == "figure")), None)
    return first_heading([first]) if first else None


def _bare_links(tokens: list[Token]) -> Iterator[BareLink]:
    """Those that no words stand for: around a picture, or written out."""
    for line in tokens:
        for before, token in pairwise([line, *(line.children or ())]):
            if token.type == "link_open":
                yield str(token.attrs["href"]), None, "link"
            elif token.type == "image":
                yield str(token.attrs["src"]), token.content, "image"
            elif token.type == "text" and before.type != "link_open":
                yield from ((url, None, "link") for url in bare_urls(token.content))


def _keep_url_whole(state: StateInline, silent: bool) -> bool:
    """As on GitHub, the underscores, stars and dollar signs in a URL are no markup."""
    if silent or not state.src.startswith("://", state.pos):
        return False
    start, url = bare_url_at(state.src, state.pos, state.posMax)
    if rest := url[state.pos - start :]:
        state.pending += unescapeAll(rest)
        state.pos += len(rest)
    return bool(rest)


PARSER = (
    MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
    .enable(["table", "strikethrough"])
    .use(tasklists_plugin)
    .use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_labels=False, double_inline=True)
)
PARSER.inline.ruler.after("text", "bare_url", _keep_url_whole)
PARSER.core.ruler.after("block", "surplus_cells", _keep_surplus_cells)
