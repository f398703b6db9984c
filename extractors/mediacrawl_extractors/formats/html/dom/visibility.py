"""Which elements are no part of what a page says: hidden ones, and the aids that generators add."""

import re

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.pictures import neighbour

UNSEEN = frozenset({
    "script", "style", "title", "svg", "canvas", "iframe", "object", "audio", "video", "input", "meta", "link",
    "source", "select", "datalist", "textarea", "noframes", "noembed", "rt", "rp", "-comment",
})  # fmt: skip
# React streams the late parts of a page in hidden elements with such ids, then moves them into place.
STREAMED_PART = re.compile(r"S:[0-9a-f]+")
FOLDED_NAME = re.compile(
    r"accordion|collaps|expand|faq|mathml|(?:\btabs?|toggle)[-_]*(?:pane|content)|(?:read|show)[-_]?more", re.IGNORECASE
)
FOLDS_CHILDREN = re.compile(r"(?:accordion|faq)s?(?:[-_]*(?:item|entry|list))?(?:\s|$)", re.IGNORECASE)
VEIL, UNVEILED = "visibility:hidden", '[style*="visibility:visible" i], [style*="visibility: visible" i]'
# Edit links, links to source code, and the drawn copy of a formula whose MathML stands beside it.
AIDS = frozenset({
    "mw-editsection", "editsection", "secedit", "viewcode-link", "mw-cite-backlink", "katex-html", "MathJax_Preview",
    "copybtn",
})  # fmt: skip
# These are aids only if they hold no word: the same names are given to the code that has line numbers.
NUMBERING = frozenset({
    "linenos", "lineno", "linenodiv", "line-number", "line-numbers", "linenumber", "line-numbers-rows", "gutter", "ln",
    "lnt", "rouge-gutter", "hljs-ln-numbers", "blob-num", "crayon-nums", "react-syntax-highlighter-line-number",
})  # fmt: skip
# Webflow's messages after a form, and the states in which Alpine shows such messages.
OUTCOMES = frozenset({"w-form-done", "w-form-fail"})
OUTCOME_STATE = re.compile(r"success|error|invalid|fail|thank|submit|sent\b|posted|subscribed|copied|loading", re.I)
TOOLTIP = re.compile(r"tooltip[-_]*(?:text|content|body|inner|box|bubble|popup)$", re.IGNORECASE)
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
MAIL_DOMAIN = re.compile(r"\.[a-zA-Z]{2,}\Z")
LINE_NUMBERS = re.compile(r"[\d\s.:]*")
PAGE_NUMBER = re.compile(r"\W*(?:(?:page|pg|p|s)\.?\s*)?(?:\d{1,5}|[ivxlc]{1,8})?\W*", re.IGNORECASE)
ANCHOR_SIGNS = "¶#§🔗⚓︎\u200b\uf0c1 \n\t\xa0"


def is_folded(node: LexborNode, attributes: dict[str, str | None]) -> bool:
    """Whether a hidden element is only folded away, or still on its way into place. Then it is content."""
    return bool(
        attributes.get("hidden") == "until-found"
        or attributes.get("role") in ("tabpanel", "region")
        or node.tag == "dd"
        or (node.parent and FOLDS_CHILDREN.search(node.parent.attributes.get("class") or ""))
        or FOLDED_NAME.search(f"{attributes.get('class')} {attributes.get('id')}")
        or STREAMED_PART.fullmatch(attributes.get("id") or "")
    )


def awaits_outcome(attributes: dict[str, str | None]) -> bool:
    """Alpine also cloaks tabs and answers, which are content."""
    condition = attributes.get("x-show") or ""
    return "!" not in condition and bool(OUTCOME_STATE.search(condition))


def is_tooltip(node: LexborNode, attributes: dict[str, str | None]) -> bool:
    """A tip stands beside the word that opens it. Some sites give a tooltip's name or role to that word itself."""
    states_tip = any(name == "title" or name.endswith(("-title", "tooltip", "tip", "content")) for name in attributes)
    if states_tip or "aria-describedby" in attributes or not (holder := node.parent):
        return False
    before, after = neighbour(node, "prev"), neighbour(node, "next")
    if holder.tag not in ("p", "li", "td") and (before or after):
        return True
    is_meant = "id" in attributes or attributes.get("aria-hidden") == "true" or bool(before and before.is_element_node)
    return is_meant and attributes.get("role") == "tooltip"


def repeats_neighbour(spoken: LexborNode) -> bool:
    """Whether words for screen readers only spell out what stands beside them, concealed from such readers."""
    for shown in filter(None, (neighbour(spoken, "prev"), neighbour(spoken, "next"))):
        if shown.is_element_node and shown.attributes.get("aria-hidden") == "true":
            seen, said = shown.text().casefold(), spoken.text().casefold()
            letters, spelled = (list(filter(str.isalnum, text)) for text in (seen, said))
            if 2 * len(letters) > len(spelled) and NUMBER.findall(seen) == NUMBER.findall(said):
                rest = iter(spelled)
                if all(letter in rest for letter in letters):
                    return True
    return False


def uncloaked(attributes: dict[str, str | None], is_code: bool) -> str | None:
    """Cloudflare hides whatever has an "@", also "react@18.2". A person's address stays hidden, as the site wants."""
    try:
        key, *rest = bytes.fromhex(attributes.get("data-cfemail") or "")
        words = bytes(byte ^ key for byte in rest).decode()
    except ValueError:
        return None
    return words if words.isprintable() and (is_code or not MAIL_DOMAIN.search(words[-30:])) else None


def is_partly_visible(node: LexborNode) -> bool:
    """Whether an element within undoes its `visibility: hidden`."""
    return any(child.css_first(UNVEILED) for child in node.iter())


def veil_children(node: LexborNode) -> None:
    """Hands `visibility: hidden` down by a level."""
    for child in list(node.iter(include_text=True)):
        if (words := child.text_content) and words.strip():
            veil = node.parser.create_node("span")
            veil.attrs["style"] = VEIL
            veil.insert_child(words)
            child.replace_with(veil)
        elif child.is_element_node:
            child.attrs["style"] = f"{VEIL};{child.attributes.get('style') or ''}"


def hidden_words(node: LexborNode) -> str:
    if node.css_first("script, style"):
        node = node.clone()
        node.strip_tags(["script", "style"])
    return node.text(separator=" ")


def is_page_number(node: LexborNode) -> bool:
    """For the mark of a printed page's end, which some books wrap around words."""
    return bool(PAGE_NUMBER.fullmatch(node.text().strip()))


def is_aid(node: LexborNode, classes: list[str]) -> bool:
    if not AIDS.isdisjoint(classes):
        return True
    return not NUMBERING.isdisjoint(classes) and bool(LINE_NUMBERS.fullmatch(node.text())) and _is_by_code(node)


def is_heading_anchor(link: LexborNode) -> bool:
    """Whether a link to a place on the page shows only a sign such as ¶."""
    text = link.text()
    return not text.strip(ANCHOR_SIGNS) and bool(text.strip())


def _is_by_code(node: LexborNode) -> bool:
    """The numbers of a poem's or a law's lines are content."""
    holder = node.parent
    for _ in range(3):
        if holder is None or holder.tag in ("pre", "code") or node.tag in ("td", "pre", "div"):
            return True
        holder = holder.parent
    return False
