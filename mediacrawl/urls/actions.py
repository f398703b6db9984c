"""The words by which an address says that it does something. Links and a page's own requests are judged by them."""

import re
from urllib.parse import unquote_plus

from mediacrawl import urls

ENTER = r"(?:user)?(?:log|sign)[-_ ]?(?:in|on)|lost[-_]?password|resendpwd"
JOIN = r"sign[-_ ]?up|create[-_ ]?account"
LEAVE = r"(?:user)?(?:log|sign)[-_ ]?(?:out|off)|abmelden|(?:se )?d[ée]conne(?:xion|cter)|cerrar[-_ ]sesi[oó]n"
SHOP = r"(?:add[-_ ]?to|remove[-_ ]?from)[-_ ]?(?:cart|basket|bag|wish[-_ ]?list|compare|favou?rites)"
BASKET = r"cart|basket|wishlist|checkout"
CHANGE = (
    r"edit|delete|remove|destroy|trash|reply|(?:up|down)vote|subscribe|un(?:subscribe|watch|like|follow|publish|block)"
    r"|revert|rollback|undo|purge|approve|deactivate|revoke|l[öo]schen|supprimer|eliminar"
)
# These name something to read as often as a deed.
VAGUE = (
    r"add|create|update|cancel|vote|like|follow|flag|publish|reject|ban|move|protect|submit|save|del|register"
    r"|buy|clear|reset|set|toggle|send|confirm|mark"
)

ANY_WORD = re.compile(rf"(?<![a-z])(?:{JOIN}|{LEAVE}|{SHOP}|{BASKET}|{CHANGE}|{VAGUE}|order)(?![a-z])")
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
# In "order=update_time" and "status=publish" the words only choose what to list.
SELECTION = re.compile(r"(?<=[?&])_?(?:sort|order)(?:[_ ]?by)?=[^&]*|(?<=[?&])(?:post_)?status=publish\b")


def names_an_action(url: str) -> bool:
    """The wary test, for what a press has set off: any of the words, anywhere in the path or the query."""
    words = WORD_BREAK.sub(" ", unquote_plus(urls.split(url).target)).lower()
    return bool(ANY_WORD.search(SELECTION.sub("", words)))
