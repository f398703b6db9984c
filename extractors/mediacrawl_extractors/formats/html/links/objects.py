"""What an item of a gallery or a playlist, in a script or in JSON, says of the file that it names."""

import re

from mediacrawl_extractors.formats.html.links.candidate import Candidate, is_file
from mediacrawl_extractors.formats.html.links.captions import words_in
from mediacrawl_extractors.urls.addresses import unescaped

# How far from an address its item's other properties are looked for, and how deep in the item it may lie.
ROOM, DEEPEST = 800, 3
WORD_KEYS = "title|name|alt|caption|subHtml|description"
HAS_WORDS = re.compile(WORD_KEYS).search
PROPERTY = re.compile(
    rf"""[{{,]\s*+["']?({WORD_KEYS}|url|href|link|slug|permalink)["']?\s*+:\s*+"""
    r"""(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')"""
)
INNERMOST = re.compile(r"\{[^{}]*+\}|\[[^\[\]{}]*+\]")
# The properties under which an item keeps its own file, in one size or several.
OWN_FILE = re.compile(
    r"""(?:image|photo|picture|file|media|sizes|formats|urls|src|sources?|full|original|large)["']?\s*:\s*\[?\s*\Z"""
)
KEY_ROOM = 30


def label(candidate: Candidate, code: str, at: int) -> None:
    """`at` is where its address starts."""
    before, after = code[max(0, at - ROOM) : at], code[at : at + ROOM]
    if not (HAS_WORDS(before) or HAS_WORDS(after)):
        return
    before, after = _flattened(before), _flattened(after)
    for _ in range(DEEPEST):
        before, opening, head = before.rpartition("{")
        tail, _, after = after.partition("}")
        if not opening or "}" in head or "[" in head:
            return
        properties = PROPERTY.findall(opening + head + tail.partition("{")[0])
        _take({key: unescaped(double or single) for key, double, single in properties}, candidate, before)
        if candidate.text or candidate.caption or not (key := OWN_FILE.search(before[-KEY_ROOM:])):
            return
        before = before.removesuffix(key[0])


def _flattened(code: str) -> str:
    """Without the objects and arrays that are whole in it. Brackets in a string stay, if they hold no string."""
    for _ in range(DEEPEST):
        code = INNERMOST.sub(
            lambda found: "0" if '"' in found[0] or "'" in found[0] or ":" in found[0] else found[0], code
        )
    return code


def _take(properties: dict[str, str], candidate: Candidate, before: str) -> None:
    def words(*keys: str) -> str | None:
        return next(filter(None, (words_in(properties.get(key)) for key in keys)), None)

    # A picture's `name` is usually that of its size.
    candidate.text = words("title", "alt") or (words("name") if candidate.role != "image" else None)
    # The description of a whole page, or of an item that leads to one, is not its picture's.
    leads_on = any(not is_file(properties[key]) for key in properties if not HAS_WORDS(key))
    is_listed = before.rstrip().endswith(("[", ","))
    candidate.caption = words("caption", "subHtml") or (words("description") if is_listed and not leads_on else None)
