"""Sorts of tags, and the parser's numbers for the common ones."""

from selectolax.lexbor import LexborHTMLParser

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {
    "body", "main", "article", "section", "div", "form", "center", "table", "td", "th", "noscript", "p", "pre", "xmp",
    "blockquote", "address", "hr", "ul", "ol", "menu", "li", "dl", "dt", "dd", "tr", "caption", "figure", "figcaption",
    "details", "summary", "fieldset", "legend", "header", "footer", "nav", "aside", "dialog", "hgroup", "dir",
    "search", "listing", "plaintext",
}  # fmt: skip
NAMES = (
    "a abbr article aside b blockquote br button code dd div dl dt em figcaption figure footer form h1 h2 h3 h4 h5 h6 "
    "header i iframe img input label li link main meta nav noscript ol option p path picture pre script section small "
    "source span strong style sup svg table tbody td th time tr ul"
)
_page = LexborHTMLParser("")
# A node's number is several times quicker to ask for than its name.
COMMON_TAGS = {_page.create_node(name).tag_id: name for name in NAMES.split()}
