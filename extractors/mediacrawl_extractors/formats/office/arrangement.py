"""Settles what only neighbours can tell: which paragraphs are one piece of code, and what a caption belongs to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mediacrawl_extractors.blocks import Element, Inline, Part, Run, Table, plain
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.inline import is_all_code, runs_of, simplest, without_code
from mediacrawl_extractors.formats.office.paragraphs import Item
from mediacrawl_extractors.formats.office.pictures import with_pictures_read
from mediacrawl_extractors.formats.office.tables import Chart, as_line, check_signs, contents
from mediacrawl_extractors.model.blocks import BlockKind

TABLE_WORD = r"table|tab\.|tabelle|tableau|tabla|tabella|tabela|tabel|tabell|таблица|таблиця|表|표"
FIGURE_WORD = r"figure|fig\.?|illustration|image|photo|abbildung|abb\.|figura|figuur|figur|рисунок|рис\.|图|図|圖|그림"
TABLE_NAME, FIGURE_NAME = (re.compile(rf"\s*(?:{word})\s*\d", re.IGNORECASE) for word in (TABLE_WORD, FIGURE_WORD))
TYPED_CAPTION = re.compile(
    rf"\s*(?:{TABLE_WORD}|{FIGURE_WORD})\s*\d+(?:[.-]\d+)*+\s*(?:[.:–—-].{{0,400}})?", re.IGNORECASE
)
# A document with more of its text in a fixed-width font was typed that way, and is no code.
MOST_CODE = 0.7
# In twentieths of a point.
LEAST_INDENT = 240


def arranged(parts: Iterable[Part], draft: Draft) -> list[Part]:
    found = list(with_pictures_read(_with_captions(_nested(_with_code(list(parts)))), draft))
    for table in (part for part in found if isinstance(part, Table)):
        check_signs((plain(content) for row in table.rows for content in contents(row)), draft)
    return found


def recast(parts: Iterable[Part], kind: BlockKind) -> list[Part]:
    """For what stands beside the body, such as a header or a note. Only a note keeps tables, formulas and pictures."""
    found: list[Part] = []
    for part in parts:
        if kind == "note" and (isinstance(part, Table) or part.kind in ("formula", "figure")):
            found.append(part)
        elif isinstance(part, Table):
            found += (Element(kind, as_line([Table([row])])) for row in part.rows)
        else:
            found.append(Element(kind, as_line([part])))
    return [part for part in found if not _is_blank(part)]


def _with_code(parts: list[Part]) -> list[Part]:
    """Also drops the empty paragraphs, which matter only within code."""
    elements = [part for part in parts if isinstance(part, Element)]
    typed = sum(len(plain(each.content)) for each in elements if is_all_code(each.content))
    is_typescript = typed > 0 and typed > MOST_CODE * sum(len(plain(each.content)) for each in elements)
    found: list[Part] = []
    lines: list[Inline] = []
    for part in parts:
        if _is_blank(part):
            lines += [""] if lines else []
            continue
        if isinstance(part, Element):
            is_typed = is_all_code(part.content)
            if part.kind == "code" or (is_typed and part.kind == "paragraph" and not is_typescript):
                lines.append(part.content)
                continue
            if is_typed and is_typescript:
                part.content = without_code(part.content)
        if lines:
            found.append(_code(lines))
            lines = []
        found.append(part)
    return [*found, _code(lines)] if lines else found


def _code(lines: list[Inline]) -> Element:
    """Bold and italic only colour code, but a strike takes it back."""
    runs = [run for line in lines for run in ("\n", *runs_of(line))][1:]
    kept = (Run(run.text, is_struck=True) if isinstance(run, Run) and run.is_struck else plain([run]) for run in runs)
    return Element("code", simplest(list(kept)))


def _nested(parts: list[Part]) -> list[Part]:
    """People make a sublist by starting another list, and indenting it."""
    around: list[Item] = []
    for part in parts:
        if not isinstance(part, Item):
            around = []
            continue
        while around and not _lies_within(part, around[-1]):
            around.pop()
        if around:
            part.level = max(part.level or 1, (around[-1].level or 1) + 1)
        around.append(part)
    return parts


def _lies_within(item: Item, outer: Item) -> bool:
    """One that is numbered in the same way has only slipped."""
    if item.indent - outer.indent < LEAST_INDENT:
        return False
    one, other = (re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "1", each.marker or "")) for each in (item, outer))
    return not one or one != other or str(item.marker).isupper() != str(outer.marker).isupper()


def _with_captions(parts: list[Part]) -> Iterator[Part]:
    # By the index of a table or figure, that of its caption.
    owners: dict[int, int] = {}
    for index, part in enumerate(parts):
        if _is_caption(part):
            owners |= dict.fromkeys([at for at in _candidates(parts, index) if at not in owners][:1], index)
    taken = set(owners.values())
    for index, part in enumerate(parts):
        if index in owners:
            caption = as_line([parts[owners[index]]])
            if isinstance(part, Table):
                yield replace(part, caption=caption)
                continue
            yield replace(part, content=caption)
            if plain(part.content).strip() not in plain(caption):
                yield Element("paragraph", part.content)
        elif index not in taken:
            yield replace(part, kind="paragraph") if isinstance(part, Element) and part.kind == "caption" else part


def _candidates(parts: list[Part], index: int) -> list[int]:
    """The neighbours that the caption may belong to. It mostly stands under a figure, and over a table."""
    text = plain(as_line([parts[index]]))
    beside = [at for at in (index - 1, index + 1) if 0 <= at < len(parts)]
    figures = [at for at in beside if _is_figure(parts[at])]
    tables = [at for at in beside if isinstance(parts[at], Table)]
    if not any(map(_is_caption, parts[index + 2 : index + 3])):
        tables.reverse()
    if FIGURE_NAME.match(text):
        return figures or tables
    return tables + figures if TABLE_NAME.match(text) else figures + tables


def _is_figure(part: Part) -> bool:
    return isinstance(part, Chart) or (isinstance(part, Element) and part.kind == "figure")


def _is_caption(part: Part) -> bool:
    if isinstance(part, Table):
        return False
    return part.kind == "caption" or (part.kind == "paragraph" and bool(TYPED_CAPTION.fullmatch(plain(part.content))))


def _is_blank(part: Part) -> bool:
    return isinstance(part, Element) and not part.picture and not plain(part.content).strip()
