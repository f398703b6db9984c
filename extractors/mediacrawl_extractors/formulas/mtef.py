"""MTEF, in which Equation Editor 3 and MathType 4 and later keep an equation that is embedded as an object."""

from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.formulas import Formula, terms
from mediacrawl_extractors.formulas.terms import Term

END, LINE, CHARACTER, TEMPLATE, PILE, MATRIX, EMBELLISHMENT, RULER, FONT, SIZE = range(10)
COLOUR, COLOUR_DEFINITION, FONT_DEFINITION, PREFERENCES, ENCODING, FUTURE = 15, 16, 17, 18, 19, 100
IS_EMPTY, HAS_RULER, HAS_SPACING, IS_NUDGED = 1, 2, 4, 8
TEXT_STYLE, FUNCTION_STYLE, SPACE_STYLE = 129, 130, 152
MAX_DEPTH = 100
FENCES = ("⟨⟩", "()", "{}", "[]", "||", "‖‖", "⌊⌋", "⌈⌉")
# What each template is, by version. A large operator is given as its sign.
TEMPLATES = {
    3: (
        *FENCES, "[[", "]]", "][", "[)", "(]", "root", "fraction", "scripts", "under", "over", "←", "→", "↔",
        *"∫∬∭∫∬∭", "brace over", "brace under", *"∑∑∏∏∐∐⋃⋃⋂⋂", "limit", "row", "fraction", "operator", "operator",
        "prescripts", "row", "under", "vector", "hat",
    ),
    5: (
        *FENCES, "[]", "interval", "root", "fraction", "under", "over", "→", *"∫∑∏∐⋃⋂", "operator", "operator",
        "limit", "brace", "brace", "row", "scripts", "scripts", "scripts", "row", "vector", "tilde", "hat", "hat",
        "row", "row", "row",
    ),
}  # fmt: skip
ACCENTS = {"over": "¯", "vector": "→", "tilde": "~", "hat": "^"}
EMBELLISHMENTS = {2: "˙", 3: "¨", 4: "\u20db", 5: "′", 6: "″", 8: "~", 9: "^", 11: "→", 14: "→", 17: "¯", 18: "‴"}
NEGATION = 10


class Item(NamedTuple):
    kind: int
    term: Term
    style: int = 0
    # What stands below and above the item before it.
    scripts: tuple[Term, Term] | None = None


def from_mtef(native: bytes) -> Formula | None:
    """Takes the object's "Equation Native" stream. None if it is damaged, or has a part that is not known."""
    data = native[int.from_bytes(native[:2], "little") :]
    try:
        return terms.finished(_row(Reader(data).items(0))) if data[0] in TEMPLATES else None
    except (IndexError, ValueError):
        return None


class Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._version = data, data[0]
        self._at = 5 if self._version == 3 else data.index(0, 5) + 2

    def items(self, depth: int) -> list[Item]:
        if depth > MAX_DEPTH:
            raise ValueError("too deep")
        found = []
        while (depth or self._at < len(self._data)) and (tag := self._byte()) != END:
            kind = tag & 0xF if self._version == 3 else tag
            if kind > EMBELLISHMENT:
                self._skip(kind)
                continue
            options = tag >> 4 if self._version == 3 else self._byte()
            if options & IS_NUDGED and self._take(2) == b"\x80\x80":
                self._take(4)
            found.append(self._item(kind, options, depth + 1))
        return found

    def _item(self, kind: int, options: int, depth: int) -> Item:
        if kind == CHARACTER:
            return self._character(options, depth)
        if kind == TEMPLATE:
            return self._template(depth)
        if kind == EMBELLISHMENT:
            return Item(kind, Term(), self._byte())
        if kind == MATRIX:
            *_, rows, columns = self._take(5)
            self._take((rows + 4) // 4 + (columns + 4) // 4)
            cells = [item.term for item in self.items(depth)]
            return Item(kind, terms.matrix([cells[at : at + columns] for at in range(0, len(cells), columns)]))
        self._take(2 if kind == PILE or options & HAS_SPACING else 0)
        if options & HAS_RULER:
            # The ruler's own tag is often left out.
            self._at += self._data[self._at] == RULER
            self._skip(RULER)
        if kind == PILE:
            return Item(LINE, terms.matrix([[line.term] for line in self.items(depth)]))
        return Item(LINE, Term() if options & IS_EMPTY else _row(self.items(depth)))

    def _character(self, options: int, depth: int) -> Item:
        style, is_old = self._byte(), self._version == 3
        code = 0 if options & 0x20 else int.from_bytes(self._take(2), "little")
        in_font = b"" if is_old else self._take(1 if options & 0x04 else 2 if options & 0x10 else 0)
        code = code or int.from_bytes(in_font, "little")
        # Spaces, and the pieces of tall brackets, are private code points.
        term = terms.symbols(" " if style == SPACE_STYLE else "" if 0xE000 <= code < 0xF900 else chr(code))
        for embellishment in self.items(depth) if options & (2 if is_old else 1) else ():
            sign = "\u0338" if embellishment.style == NEGATION else EMBELLISHMENTS.get(embellishment.style, "")
            mark = terms.symbols(sign)
            term = terms.row([term, mark]) if sign in "′″‴\u0338" else terms.limits(term, Term(), mark)
        return Item(CHARACTER, term, style)

    def _template(self, depth: int) -> Item:
        name, variation = TEMPLATES[self._version][self._byte()], self._byte()
        if variation & 0x80 and self._version == 5:
            variation = variation & 0x7F | self._byte() << 8
        self._byte()
        items = self.items(depth)
        first, second, third, *rest = [item.term for item in items if item.kind != CHARACTER] + [Term()] * 3
        signs = [item.term for item in items if item.kind == CHARACTER]
        if name == "prescripts" or (name == "scripts" and self._version == 5 and variation & 1):
            return Item(TEMPLATE, terms.scripts(Term(), first, second))
        if name == "scripts":
            return Item(TEMPLATE, Term(), scripts=(first, second))
        if name == "operator" or name in "∫∬∭∑∏∐⋃⋂":
            sign = terms.row([*signs, *rest]) if name == "operator" else self._large_sign(name, variation)
            return Item(TEMPLATE, terms.row([terms.scripts(sign, second, third), terms.argument(first)]))
        if name == "interval" or len(name) == 2:
            # The signs that are drawn count before the template's kind.
            drawn = [sign.text for sign in signs if sign.text in terms.DELIMITERS and sign.text]
            opening, closing = drawn if len(drawn) == 2 else self._fences(name, variation)
            return Item(TEMPLATE, terms.fenced(opening, first, closing))
        return Item(TEMPLATE, _laid_out(name, variation, first, second, third))

    def _large_sign(self, name: str, variation: int) -> Term:
        if name == "∫" and self._version == 5:
            name = "∮" if variation & 0x0C else "∫∫∬∭"[variation & 3]
        return terms.symbols(name)

    def _fences(self, name: str, variation: int) -> tuple[str, str]:
        if name == "interval":
            return "()[]"[variation & 3], "()[]"[variation >> 4 & 3]
        sides = variation & 3 or 3
        return name[0] if sides & 1 else "", name[1] if sides & 2 else ""

    def _skip(self, kind: int) -> None:
        """Skips a record that affects only the look, such as a font or a size."""
        if kind == RULER:
            self._take(3 * self._byte())
        elif kind == SIZE:
            self._take({101: 2, 100: 3}.get(self._byte(), 1))
        elif kind == FONT:
            self._take(2)
            self._name(self._version == 3)
        elif kind in (COLOUR, FONT_DEFINITION, ENCODING):
            self._count(kind != ENCODING)
            self._name(kind != COLOUR)
        elif kind == COLOUR_DEFINITION:
            options = self._byte()
            self._take(8 if options & 1 else 6)
            self._name(bool(options & 4))
        elif kind == PREFERENCES:
            self._skip_preferences()
        elif kind >= FUTURE:
            self._take(self._count())
        elif kind > ENCODING:
            raise ValueError("an unknown record")

    def _skip_preferences(self) -> None:
        """Two lists of sizes, each of which ends in the half byte F, and then the styles."""
        self._byte()
        for _ in range(2):
            remaining = self._byte()
            while remaining > 0:
                remaining -= sum(half == 0xF for half in divmod(self._byte(), 16))
        for _ in range(self._byte()):
            self._take(1 if self._count() else 0)

    def _count(self, is_present: bool = True) -> int:
        first = self._byte() if is_present else 0
        return int.from_bytes(self._take(2), "little") if first == 0xFF else first

    def _name(self, is_present: bool) -> None:
        if is_present:
            self._at = self._data.index(0, self._at) + 1

    def _byte(self) -> int:
        self._at += 1
        return self._data[self._at - 1]

    def _take(self, size: int) -> bytes:
        self._at += size
        return self._data[self._at - size : self._at]


def _laid_out(name: str, variation: int, first: Term, second: Term, third: Term) -> Term:
    match name:
        case "root":
            return terms.root(first, second)
        case "fraction":
            return terms.fraction(first, second)
        case "limit":
            word = first.text.strip()
            return terms.limits(terms.name(word) if word.isalpha() else first, second, third)
        case "under":
            return terms.limits(first, terms.symbols("_"), Term())
        case "←" | "→" | "↔":
            return terms.limits(terms.symbols(name), second, first)
        case _ if name in ACCENTS:
            return terms.limits(first, Term(), terms.symbols(ACCENTS[name]))
        case _ if name.startswith("brace"):
            is_over = name == "brace over" or (name == "brace" and variation & 1)
            return terms.limits(first, Term(), second) if is_over else terms.limits(first, second, Term())
    return terms.row([first, second, third])


def _row(items: list[Item]) -> Term:
    parts: list[Term] = []
    for item in _words(items):
        base = parts.pop() if item.scripts and parts else Term()
        parts.append(terms.scripts(base, *item.scripts) if item.scripts else item.term)
    return terms.row(parts)


def _words(items: list[Item]) -> Iterator[Item]:
    """Joins the letters of a function's name, or of prose, which MTEF stores one by one."""
    letters: list[Item] = []
    for item in [*items, Item(END, Term())]:
        is_letter = item.kind == CHARACTER and item.style in (TEXT_STYLE, FUNCTION_STYLE) and item.term.text.isalpha()
        if letters and not (is_letter and item.style == letters[0].style):
            word = "".join(letter.term.text for letter in letters)
            yield Item(CHARACTER, terms.name(word) if letters[0].style == FUNCTION_STYLE else terms.words(word))
            letters = []
        if is_letter:
            letters.append(item)
        else:
            yield item
