"""Predicts from a few presses what other controls would do, so that they need not be pressed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

Clues = Mapping[str, str]
# Each piece is fixed text, or the names of the tokens that had that piece's value in every sample.
Pattern = list[str | list[str]]

SAMPLES = 3
MOST_VARIABLES, LONGEST_TOKEN = 3, 200
PIECES = {"word": re.compile(r"[^\W_]+"), "number": re.compile(r"\d+"), "name": re.compile(r"[\w%-]+")}
PLAIN_WORDS = re.compile(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+)*")
# A button that did the same on this many pages is taken to do so on all.
SURE_AFTER, MOST_REMEMBERED = 2, 2000


class AddressPredictor:
    """Learns how the address that an item leads to is built from the item's own strings, such as its id."""

    def __init__(self) -> None:
        self._tokens: list[dict[str, str]] = []
        self._addresses: list[str] = []
        self._pattern: Pattern | None = None

    def note(self, clues: Clues, address: str) -> None:
        was_hopeless = len(self._addresses) >= SAMPLES and self._pattern is None
        self._tokens.append(dict(_tokens(clues)))
        self._addresses.append(address)
        if len(self._addresses) >= SAMPLES and not was_hopeless:
            self._pattern = _fit(self._addresses, self._columns(), MOST_VARIABLES)

    @property
    def is_learnt(self) -> bool:
        return self._pattern is not None and len(set(self._addresses)) > 1

    def predict(self, clues: Clues) -> str | None:
        """None where the item lacks a token, or where two that agreed so far, such as its id and its rank, differ."""
        if self._pattern is None or not self.is_learnt:
            return None
        tokens, address = dict(_tokens(clues)), ""
        for piece in self._pattern:
            value, *others = {piece} if isinstance(piece, str) else {tokens.get(name) for name in piece}
            if others or value is None:
                return None
            address += value
        return address

    def _columns(self) -> dict[tuple[str, ...], list[str]]:
        """The names of the tokens that vary, by their values in the samples. The longest come first."""
        columns = defaultdict(list)
        for name in self._tokens[0]:
            values = tuple(tokens.get(name, "") for tokens in self._tokens)
            if all(values) and len(set(values)) > 1 and all(map(str.__contains__, self._addresses, values)):
                columns[values].append(name)
        return dict(sorted(columns.items(), key=lambda column: -len(column[0][0])))


class MarginButtons:
    """What the buttons in one host's headers, menus and footers do. They are on every page."""

    def __init__(self) -> None:
        self._results: Counter[tuple[str, str | None]] = Counter()

    def note(self, name: str, address: str | None) -> None:
        if len(self._results) < MOST_REMEMBERED:
            self._results[name, address] += 1

    def known(self) -> dict[str, str | None]:
        """Where each leads, if anywhere."""
        return {name: address for (name, address), count in self._results.items() if count >= SURE_AFTER}


def _tokens(clues: Clues) -> Iterator[tuple[str, str]]:
    for place, value in clues.items():
        yield f"{place} whole", quote(value, safe="/:?&=%")
        yield f"{place} escaped", quote(value, safe="!*'()")
        if PLAIN_WORDS.fullmatch(value):
            yield f"{place} slug", value.lower().replace(" ", "-")
        for sort, pattern in PIECES.items():
            pieces = pattern.findall(value[:LONGEST_TOKEN])
            yield from ((f"{place} {sort} {n} of {len(pieces)}", piece) for n, piece in enumerate(pieces))


def _fit(rests: Sequence[str], columns: dict[tuple[str, ...], list[str]], variables: int) -> Pattern | None:
    shared = _shared_start(rests)
    if all(rest == shared for rest in rests):
        return [shared]
    for values, names in columns.items() if variables else ():
        # The tokens may begin alike too.
        cut = len(shared) - len(_shared_start(values))
        if cut >= 0 and all(rest.startswith(value, cut) for rest, value in zip(rests, values, strict=True)):
            following = [rest[cut + len(value) :] for rest, value in zip(rests, values, strict=True)]
            if (pattern := _fit(following, columns, variables - 1)) is not None:
                return [shared[:cut], names, *pattern]
    return None


def _shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return next((first[:at] for at, char in enumerate(first) if char != last[at]), first)
