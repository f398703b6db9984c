"""Documents without their tags, each with what is known of it."""

import json
import pickle
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from mediacrawl_extractors.errors import ExtractionError
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS
from mediacrawl_extractors.formats.pdf.tables.tagged import tagged_grids
from scripts.pdf_layout.reading import outline_of, pages_of
from scripts.pdf_layout.truth import Area, Cell, area_of

# So many pages of a real document are used, so that no one design counts for too much.
MOST_PAGES = 14
KINDS = {"Note": "note", "FENote": "note", "Caption": "caption"} | dict.fromkeys(HEADINGS, "heading")
EVERY_KIND = {"table", "heading", "running", "note", "code", "formula"}


class Case(Struct):
    name: str
    # Where its labels come from: "tags", "bookmarks", "repeats", "annotators", "browser" or "tex".
    source: str
    pages: list[Page]
    # For each page.
    areas: list[list[Area]]
    # The kinds of block of which it labels all.
    knows: set[str]
    cells: list[Cell] = []
    # Those that are known by their words and not by their place.
    headings: list[str] = []

    @property
    def part(self) -> str:
        """A quarter is held out. Names that start alike are often versions of one document, and so stay together."""
        family = self.name if self.source in ("browser", "tex") else letters(Path(self.name).stem)[:10]
        if self.source == "annotators":
            # They are few, and so are scored by cross-validation.
            return "training"
        return ["held out", "tuning", "training", "training"][zlib.crc32(family.encode()) % 4]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def cases_in(folders: list[Path], cache: Path) -> Iterator[Case]:
    """A folder has PDFs, or a truth.json that gives the `tables` or `headings` of the PDFs that it names."""
    annotated: defaultdict[Path, dict[str, Any]] = defaultdict(dict)
    for folder in folders:
        if (truth := folder / "truth.json").exists():
            for name, known in json.loads(truth.read_bytes()).items():
                annotated[(folder / name).resolve()] |= known
    cache.mkdir(parents=True, exist_ok=True)
    for path in sorted({*annotated, *(path.resolve() for folder in folders for path in folder.rglob("*.pdf"))}):
        stored = cache / f"{path.stem}-{zlib.crc32(bytes(path)):x}.pickle"
        if not stored.exists():
            try:
                cases = [_annotated(path, annotated[path])] if path in annotated else list(_cases_of(path))
            except ExtractionError:
                cases = []
            stored.write_bytes(pickle.dumps(cases))
        yield from pickle.loads(stored.read_bytes())


def _cases_of(path: Path) -> Iterator[Case]:
    name, content = f"{path.parent.name}/{path.name}", path.read_bytes()
    if (labels := path.with_suffix(".json")).exists():
        for page, areas in zip(
            pages_of(content), msgspec.json.decode(labels.read_bytes(), type=list[list[Area]]), strict=False
        ):
            page.number, cells = 1, list(dict.fromkeys(area.cell for area in areas if area.cell))
            yield Case(name, path.parent.name, [page], [areas], EVERY_KIND, cells)
        return
    tagged = list(pages_of(content, MOST_PAGES, with_tags=True))
    is_tagged = [run.tag in page.tags for page in tagged for run in page.runs]
    if sum(is_tagged) > len(is_tagged) * 0.7:
        yield _from_tags(name, tagged, list(pages_of(content, MOST_PAGES)))
    elif is_tagged and not any(is_tagged) and len(tagged) > 3:
        titles = [mark.title for mark in outline_of(content) if mark.page and mark.page <= MOST_PAGES]
        knows = {"running", "heading"} if len(titles) > len(tagged) * 0.7 else {"running"}
        yield Case(
            name, "bookmarks" if "heading" in knows else "repeats", tagged, [[] for _ in tagged], knows, [], titles
        )


def _from_tags(name: str, tagged: list[Page], pages: list[Page]) -> Case:
    case = Case(name, "tags", pages, [], {"running"})
    for page in tagged:
        cells: dict[int, Cell] = {}
        for grid in tagged_grids(page.runs, page.tags):
            filled, table = Counter(cell.row for cell in grid.cells), len(case.cells)
            # A frame around one row or one column only lays out the page.
            for cell in grid.cells if len(filled) > 1 and max(filled.values()) > 1 else ():
                text = " ".join(run.text for run in cell.runs)
                case.cells.append(
                    Cell(text, cell.row, cell.column, cell.rows, cell.columns, cell.row < grid.header_rows, table)
                )
                cells |= dict.fromkeys(map(id, cell.runs), case.cells[-1])
        case.areas.append([area_of(run, _kind(run, page, id(run) in cells), cells.get(id(run))) for run in page.runs])
    kinds = Counter(area.kind for areas in case.areas for area in areas)
    case.knows |= {kind for kind in ("table", "note") if kinds[kind]}
    case.knows |= {"heading"} if kinds["heading"] > len(pages) * 0.7 else set()
    return case


def _kind(run: TextRun, page: Page, is_cell: bool) -> str:
    """Text outside the tree is a running head, unless it lies among the rest, as a table's repeated header does."""
    if tag := page.tags.get(run.tag):
        return "table" if is_cell else "unsure" if tag.table else KINDS.get(tag.role, "paragraph")
    inside = [other.bottom for other in page.runs if other.tag in page.tags and other.turns == run.turns]
    share = (run.bottom - page.box[1]) / (page.box[3] - page.box[1])
    is_outside = not inside or not min(inside) <= run.bottom <= max(inside)
    return "running" if is_outside and not run.turns and not 0.13 < share < 0.89 else "unsure"


def _annotated(path: Path, known: dict[str, Any]) -> Case:
    """Its cells are known by their words, and get their places where those words come in the same order."""
    pages = list(pages_of(path.read_bytes()))
    knows = {"table"} | ({"heading"} if "headings" in known else set())
    case = Case(path.name, "annotators", pages, [[] for _ in pages], knows, [], known.get("headings", []))
    words = [
        (number, word)
        for number, page in enumerate(pages)
        for run in page.runs
        for word in (run.cut([at for at, *_ in run.spaces()]) if run.starts else [run])
        if letters(word.text)
    ] if known["tables"] else []  # fmt: skip
    texts = [letters(word.text) for _, word in words]
    is_in_doubt = False
    for table, entries in enumerate(known["tables"]):
        cells = [Cell(text, row, column, rows, columns, False, table) for text, row, column, rows, columns in entries]
        case.cells += cells
        cells.sort(key=lambda cell: (cell.row, cell.column))
        wanted = [(cell, word) for cell in cells for word in filter(None, map(letters, re.split(r"\s", cell.text)))]
        blocks = SequenceMatcher(None, [word for _, word in wanted], texts, autojunk=False).get_matching_blocks()
        middle = max(blocks, key=lambda block: block.size)
        places = {
            a + at: b + at
            for a, b, size in blocks
            for at in range(size)
            if abs(b - a - middle.b + middle.a) < 80 and words[b + at][0] == words[middle.b][0]
        }
        for at, place in places.items():
            case.areas[words[place][0]].append(area_of(words[place][1], "table", wanted[at][0]))
        # Words that are drawn out of turn are in the table, but in no known cell.
        for place in set(range(min(places.values(), default=0), max(places.values(), default=0))) - {*places.values()}:
            case.areas[words[place][0]].append(area_of(words[place][1], "table"))
        for place in places.values():
            texts[place] = ""
        is_in_doubt |= len(places) < len(wanted) * 0.85
    for page, areas in zip(pages, case.areas, strict=True) if is_in_doubt else ():
        areas.append(Area(page.box, "unsure"))
    return case
