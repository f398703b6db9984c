"""The style sheets that a document links to, where they came with it. None is fetched."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from posixpath import dirname, join
from urllib.parse import unquote

from mediacrawl_extractors.formats.html.dom.css import imports
from mediacrawl_extractors.io.sizes import MB

# Gives the text at an address as the document would spell it, or "".
FindSheet = Callable[[str], str]
MAX_SHEETS, MAX_SIZE = 50, 2 * MB


class LinkedSheets:
    def __init__(self, find: FindSheet | None) -> None:
        self._find = find
        self._seen: set[str] = set()

    def at(self, address: str) -> Iterator[str]:
        if self._find and address not in self._seen and len(self._seen) < MAX_SHEETS:
            self._seen.add(address)
            yield from self.within(self._find(address), address)

    def within(self, text: str, address: str = "") -> Iterator[str]:
        """The sheets that it imports, and then itself."""
        for imported in imports(text) if self._find else ():
            yield from self.at(imported if ":" in imported else join(dirname(address), imported))
        yield text


def saved_with(path: bytes) -> FindSheet:
    """A browser saves the sheets of "Tides.html" in a folder beside it, such as "Tides_files". No other is read."""
    page = Path(os.fsdecode(path))

    def find(address: str) -> str:
        name = unquote(address).removeprefix("./")
        with suppress(OSError, ValueError, RuntimeError):
            if name.startswith((f"{page.stem}_", f"{page.stem}-", f"{page.stem}.")):
                sheet = (page.parent / name).resolve()
                is_own = sheet.parent == page.parent.resolve() / name.partition("/")[0]
                if is_own and sheet.is_file() and sheet.stat().st_size <= MAX_SIZE:
                    return sheet.read_text("utf-8-sig", "replace")
        return ""

    return find
