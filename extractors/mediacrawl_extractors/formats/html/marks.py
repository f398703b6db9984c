"""What an element's tag, role and names say about its part in the page."""

import re
from enum import IntEnum
from functools import lru_cache


class Mark(IntEnum):
    NONE = 0
    # Said to hold the page's content.
    MAIN = 1
    # Said to hold an article's body.
    BODY = 2
    # Goes with an article without being its text, as a byline or a caption does.
    TRIMMING = 3
    # Readers' comments: beside the point under an article, but the whole point of a forum.
    COMMENTS = 4
    # Named like furniture, though names mislead: "has-sidebar" is no sidebar.
    SUSPECT = 5
    # Marked up as navigation or the like.
    FURNITURE = 6


TAGS = {
    **dict.fromkeys(("nav", "aside", "footer", "dialog", "button", "noscript"), Mark.FURNITURE),
    **dict.fromkeys(("figcaption", "header", "time", "label"), Mark.TRIMMING),
    "main": Mark.MAIN,
}
ROLES = {
    **dict.fromkeys(("navigation", "banner", "contentinfo", "complementary", "search"), Mark.FURNITURE),
    **dict.fromkeys(("dialog", "alertdialog", "menu", "menubar", "toolbar", "tooltip"), Mark.FURNITURE),
    "main": Mark.MAIN,
}
# Words common to the classes and ids of the web at large. The first line that matches decides.
WORDS = {
    Mark.SUSPECT: (
        r"nav|navbar|navigation|menu|megamenu|submenu|sidebar|aside|footer|foot|masthead|topbar|toolbar|breadcrumbs?"
        r"|related\w*|recommend\w*|popular|trending|share|sharing|social|cookies?|consent|gdpr|newsletter"
        r"|subscribe|subscription|signup|login|ads?|advert\w*|promo|sponsor\w*|modal|popup|dropdown|pagination"
        r"|pager|copyright|skip|filters?|facets?|testimonials?|reviews?|signature|overlay|drawer|upsell"
        r"|sr only|visually ?hidden|screen reader|editsection"
    ),
    Mark.COMMENTS: r"comments?|commentlist|replies|respond",
    Mark.TRIMMING: (
        r"caption|credits?|byline|author|bio|meta|date|dateline|timestamp|tags|gallery|slideshow|carousel"
        r"|disclaimer|disclosure|cta|toc|prev|read more|teaser|btn|button|print"
    ),
    Mark.BODY: r"(?:article|entry|post|story) ?(?:body|content|text)",
}
NAMES = [(mark, re.compile(rf"\b(?:{words})\b")) for mark, words in WORDS.items()]
# These tell of a state or a topic, as in "has-sidebar" and "tag-social", or are utilities such as "md:mt-nav".
DESCRIBING_CLASS = re.compile(r"(?<!\S)(?:(?:has|no|with|is|tag|category)-|[^\s:\[]*[:\[])\S*")
WORD_BREAK = re.compile(r"[^A-Za-z]+|(?<=[a-z])(?=[A-Z])")
MAX_NAME_LENGTH = 300


def mark_of(tag: str, attributes: dict[str, str | None]) -> Mark:
    if not attributes or tag == "body":
        return _mark(tag)
    names = attributes.get("class") or ""
    # Long ids, and those of headings and sections, are made from the words of a heading.
    identifier = attributes.get("id")
    if identifier and tag in ("div", "ul", "ol", "td", "table", "form") and identifier.count("-") < 3:
        names = f"{names} {identifier}"
    role = ROLES.get(attributes.get("role") or "")
    return _mark(tag, role, attributes.get("itemprop") == "articleBody", names[:MAX_NAME_LENGTH])


# A site's templates repeat, within a page and from page to page.
@lru_cache(maxsize=32768)
def _mark(tag: str, role: Mark | None = None, is_body: bool = False, names: str = "") -> Mark:
    stated = role or TAGS.get(tag, Mark.NONE)
    if stated in (Mark.MAIN, Mark.FURNITURE):
        return stated
    if is_body:
        return Mark.BODY
    words = WORD_BREAK.sub(" ", DESCRIBING_CLASS.sub("", names)).lower()
    return max(stated, next((mark for mark, pattern in NAMES if pattern.search(words)), Mark.NONE))
