"""Undoes what highlighters do to code: an element for each line, numbers beside it, and a badge above it."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

# Listings of Doxygen, SyntaxHighlighter, CodeMirror and Monaco, which have no <pre> around them.
LISTINGS = "pre, div:is(.fragment, .cm-content, .CodeMirror-code, .view-lines), div.syntaxhighlighter td.code"
LINE_NAME = re.compile(r"(?:^|[\s_-])(?:line|row)(?:\s|$)|[a-z]Line(?![a-z])|display:\s*(?:block|flex)")
NUMBER_NAME = re.compile(r"line-?_?n(?:um|o|r)|gutter|select-none|user-select:\s*none|\b(?:ln|lnt|number-line)\b", re.I)
LANGUAGES = frozenset({
    "bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "python", "py", "javascript", "js", "jsx",
    "typescript", "ts", "tsx", "json", "yaml", "yml", "toml", "ini", "xml", "html", "css", "scss", "sql", "java",
    "kotlin", "swift", "go", "rust", "ruby", "php", "c", "cpp", "c++", "csharp", "c#", "dockerfile", "markdown", "text",
    "plaintext", "txt", "diff",
})  # fmt: skip
BUTTON_WORDS = frozenset({"copy", "copied", "copied!", "code", "to", "clipboard", "复制", "复制代码"})
DECLARED = re.compile(r"(?:\blang(?:uage)?-|\bhighlight-(?:source-)?|\bbrush: ?|\bsourceCode )([\w+#]+)")
NO_LANGUAGES = ("default", "none", "text", "plaintext")
# How many elements around a listing may name its language, or hold its numbers and its badge.
REACH = 3
MAX_BADGE_NODES = 30


def is_listing(node: LexborNode) -> bool:
    """Other programs call other things a fragment."""
    return (
        "fragment" not in (node.attributes.get("class") or "") or node.tag == "pre" or bool(node.css_first("div.line"))
    )


def language_of(listing: LexborNode) -> str | None:
    inner = [child for child in islice(listing.iter(), REACH) if child.tag == "code"]
    stated = [node.attributes for node in (*inner, listing, *_holders(listing))]
    found = DECLARED.search(" ".join(each.get("class") or "" for each in stated))
    named = (each.get(name) for each in stated for name in ("data-language", "data-lang"))
    language = found[1] if found else next(filter(None, named), None)
    return None if language in NO_LANGUAGES else language


def tidy(listing: LexborNode) -> list[LexborNode]:
    """Ends each line with a line break. Returns the elements in it and around it that are no part of the code."""
    holder, extras = listing, []
    # The lines are the children of the listing, or of the one element in it that has text.
    while len(children := list(islice(holder.iter(), REACH + 1))) <= REACH and not holder.text(deep=False).strip():
        code = [child for child in children if child.tag == "code"]
        if len(code) != 1 and (len(children) != 1 or _is_line(children[0])):
            break
        holder = (code or children)[0]
        extras += [child for child in children if child.mem_id != holder.mem_id]
    numbers = _end_lines(holder)
    lines = listing.text().strip("\n").count("\n") + 1
    extras += _neighbours(listing)
    return numbers + [node for node in extras if _is_gutter(node, lines) or _is_badge(node, listing)]


def _end_lines(holder: LexborNode) -> list[LexborNode]:
    """Returns the numbers that open the lines."""
    if not (first := next(holder.iter(), None)) or not _is_line(first):
        return []
    lines = list(holder.iter())
    if holder.text(deep=False).strip():
        return []
    openers = [line.child for line in lines if line.child]
    for line in lines:
        following = line.next
        is_ended = following and (
            following.tag == "br" or (following.text_content or "").strip(" ")[:1] in ("\n", "\r")
        )
        if _is_line(line) and not is_ended and not line.text().endswith("\n") and not line.css_first("br"):
            line.insert_after("\n")
    is_counted = (
        len(openers) > 1 and all(it.tag != "-text" for it in openers) and _counts([it.text() for it in openers])
    )
    return openers if is_counted else []


def is_line_number(node: LexborNode, classes: str) -> bool:
    """For an element within code."""
    return (
        bool(NUMBER_NAME.search(f"{classes} {node.attributes.get('style')}"))
        and node.text().strip(" \n\xa0.:|").isdecimal()
    )


def _is_line(node: LexborNode) -> bool:
    attributes = node.attributes
    is_repeated_code = node.tag == "code" and any(it and it.tag == "code" for it in (node.prev, node.next))
    names = f"{attributes.get('class')} {attributes.get('style')}"
    return is_repeated_code or "data-line" in attributes or (node.tag != "code" and bool(LINE_NAME.search(names)))


def _holders(node: LexborNode) -> Iterator[LexborNode]:
    for _ in range(REACH):
        if (holder := node.parent) is None or holder.tag == "body":
            return
        yield (node := holder)


def _neighbours(listing: LexborNode) -> Iterator[LexborNode]:
    """The other elements of a wrapper that holds little but the listing."""
    inner = listing
    for holder in _holders(listing):
        children = list(islice(holder.iter(), REACH + 2))
        if len(children) > REACH + 1 or holder.tag not in ("div", "section", "figure", "td", "tr"):
            return
        yield from (child for child in children if child.mem_id != inner.mem_id)
        inner = holder


def _is_gutter(node: LexborNode, lines: int) -> bool:
    if not (first := next(filter(None, _texts(node)), ""))[:1].isdecimal() or not first.split()[0].isdecimal():
        return False
    # Two listings one above the other are a program and what it prints.
    is_beside = node.tag == "td" or (node.tag != "pre" and not node.css_first("pre")) or _is_named_as_numbers(node)
    numbers = node.text(separator=" ").split()
    return is_beside and lines > 1 and abs(len(numbers) - lines) <= 1 and _counts(numbers)


def _is_named_as_numbers(node: LexborNode) -> bool:
    return bool(NUMBER_NAME.search(node.attributes.get("class") or ""))


def _is_badge(node: LexborNode, listing: LexborNode) -> bool:
    if (
        node.tag not in ("div", "span", "button")
        or "tab" in f"{node.attributes.get('class')} {node.attributes.get('role')}"
    ):
        return False
    if next(islice(node.traverse(include_text=True), MAX_BADGE_NODES, None), None):
        return False
    words = node.text(separator=" ").lower().split()
    names = [word for word in words if word not in BUTTON_WORDS]
    if not words or words == ["code"] or len(names) > 1 or node.css_first("pre, p, h1, h2, h3, h4, h5, h6"):
        return False
    if names and names[0] in LANGUAGES and not language_of(listing):
        listing.attrs["data-language"] = names[0]
    return not names or names[0] in LANGUAGES or names[0] == language_of(listing)


def _texts(node: LexborNode) -> Iterator[str]:
    return ((inner.text_content or "").strip() for inner in islice(node.traverse(include_text=True), MAX_BADGE_NODES))


def _counts(texts: list[str]) -> bool:
    numbers = [text.strip(" \n\xa0.") for text in texts]
    if len(numbers) < 2 or not numbers[0].isdecimal() or len(numbers[0]) > 6:
        return False
    return all(number.lstrip("0") == str(wanted) for wanted, number in enumerate(numbers, int(numbers[0])))
