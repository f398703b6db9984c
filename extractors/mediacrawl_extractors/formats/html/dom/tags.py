"""The parser's numbers for tags, which are several times quicker to ask a node for than its name."""

from selectolax.lexbor import LexborHTMLParser

NAMES = (
    "a abbr article aside b blockquote br button code dd div dl dt em figcaption figure footer form h1 h2 h3 h4 h5 h6 "
    "header i iframe img input label li link main meta nav noscript ol option p path picture pre script section small "
    "source span strong style sup svg table tbody td th time tr ul"
)
_page = LexborHTMLParser("")
COMMON_TAGS = {_page.create_node(name).tag_id: name for name in NAMES.split()}
