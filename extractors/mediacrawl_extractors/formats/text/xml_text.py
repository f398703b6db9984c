"""The text content of any XML. Tags are only scanned, so malformed XML reads as well and no entity is resolved."""

import html
import re
from collections.abc import Iterator

from mediacrawl_extractors.draft import Draft

MARKUP = re.compile(
    r"""<!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)
    | <!--.*?(?:-->|\Z)
    | <\?[^<>]*+>
    | <!(?i:DOCTYPE)(?:[^<>\["']++|"[^"<]*+"|'[^'<]*+')*+(?:\[.*?(?:\]\s*+>|\Z)|>)
    | <(?P<closing>/?)(?P<name>[^\W\d][\w.:-]*+)(?P<attributes>(?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)(?:>|\Z)""",
    re.DOTALL | re.VERBOSE,
)
ATTRIBUTE = re.compile(r"""\s([\w.:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
CHARACTER = re.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|amp|lt|gt|quot|apos);")
# Elements that style part of a sentence, or of a word, in the common vocabularies.
INLINE = {"a", "b", "i", "u", "em", "strong", "span", "sub", "sup", "bold", "italic", "emphasis", "hi", "link", "xref"}
BLANKS = re.compile(r"[ \t\n]+")


def write(text: str, draft: Draft) -> None:
    note_entities(text, draft)
    lines = (line.strip() for line in "".join(_pieces(text, draft)).split("\n"))
    # Some files keep all their data in attributes.
    draft.write("\n".join(filter(None, lines)) or "\n".join(filter(None, _attribute_rows(text))))


def note_entities(text: str, draft: Draft) -> None:
    if "<!ENTITY" in text:
        draft.missing("entities", "it declares XML entities, which are never resolved")


def _pieces(text: str, draft: Draft) -> Iterator[str]:
    at, root, open_roots = 0, None, 0
    for markup in MARKUP.finditer(text):
        yield _characters(text[at : markup.start()])
        at = markup.end()
        if name := markup["name"]:
            root = root or name
            if name == root and not markup["attributes"].endswith("/"):
                open_roots += -1 if markup["closing"] else 1
            if name not in INLINE or not _is_in_sentence(text, markup):
                yield "\n"
        elif markup["literal"]:
            yield markup["literal"]
    yield _characters(text[at:])
    if open_roots > 0:
        draft.missing("corrupt", f"it is cut short: <{root}> is never closed")


def _is_in_sentence(text: str, tag: re.Match[str]) -> bool:
    """An element that opens straight after another tag is a field of its own, whatever its name."""
    return bool(tag["closing"]) or not text.endswith(">", 0, tag.start())


def _attribute_rows(text: str) -> Iterator[str]:
    for markup in MARKUP.finditer(text):
        attributes = ATTRIBUTE.findall(markup["attributes"] or "")
        values = (double or single for name, double, single in attributes if not name.startswith(("xmlns", "xsi:")))
        yield "\t".join(map(_characters, values))


def _characters(escaped: str) -> str:
    return CHARACTER.sub(lambda reference: html.unescape(reference[0]), BLANKS.sub(" ", escaped))
