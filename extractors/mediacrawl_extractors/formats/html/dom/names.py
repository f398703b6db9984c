"""What an element's tag, role, classes and id say about it."""

import re
from functools import lru_cache

from msgspec import Struct

# Each trait with the words that give it. "<nav>" is a tag, "@main" a role or an itemprop, and the rest are words that
# are common in the classes and ids of the web at large. The model of the main text must be retrained after a change.
TRAITS = {
    "navigation": "<nav> @navigation @menu @menubar @toolbar @search @doc-toc",
    "menu": "nav navbar navigation menu megamenu submenu topbar toolbar dropdown navheader navfooter navbox",
    "trail": "breadcrumb breadcrumbs crumbs pagination pager prev previous skip jump",
    "contents": "toc tableofcontents",
    "banner": "@banner masthead",
    "header": "<header> header",
    "footer": "<footer> @contentinfo",
    "foot": "footer foot copyright colophon",
    "aside": "<aside> @complementary",
    "sidebar": "sidebar aside rail sphinxsidebar",
    "related": "related recommended recommendations recommend popular trending upsell similar recent latest teaser",
    "share": "share sharing social sharedaddy follow",
    "dialog": "<dialog> @dialog @alertdialog @tooltip cookie cookies consent gdpr modal popup overlay drawer tooltip",
    "offer": "newsletter subscribe subscription signup login ad ads advert advertisement promo sponsor sponsored cta",
    "filter": "filter filters facet facets sort",
    "review": "review reviews testimonial testimonials rating",
    "comments": "comment comments commentlist replies respond disqus @comment",
    "byline": "<time> byline author bio meta date dateline timestamp tags signature",
    "small_print": "disclaimer disclosure credit credits legal print noprint",
    "gallery": "gallery slideshow carousel slider swiper",
    "control": "<button> <label> @button btn button",
    "form": "<form> <fieldset>",
    "noscript": "<noscript>",
    "unseen": "sr visually visuallyhidden hidden hide",
    "main": "<main> @main",
    "article": "<article> @article",
    "body": "@articlebody articlebody articlecontent articletext entrycontent postbody postcontent posttext storybody "
    "storycontent parseroutput markdownbody",
    "content": "content prose richtext rte wysiwyg markdown description",
    "post": "post message reply answer",
    "card": "card product item tile",
    "question": "<details> faq faqs accordion",
    "tab": "@tab @tablist tablabel tabbedlabels",
    "figure": "<figure> figure wpcaption thumbinner",
    "caption": "<figcaption> caption thumbcaption",
    "note": "@doc-footnote @doc-endnote @doc-endnotes @footnote @endnote @rearnote footnote footnotes endnotes "
    "endnote sdfootnote sdendnote ftn edn",
    # What documentation generators and editors call the parts of a text.
    "passage": "sect refsect refentry refsynopsisdiv refnamediv chapter appendix titlepage highlight listingblock "
    "paragraph ulist olist dlist itemizedlist orderedlist variablelist literalblock example table docutils "
    "versionadded versionchanged deprecated seealso toctree tabs tabbed tabpanel math level mwheading @tabpanel",
    # No word gives this one: it is a box with a name that says nothing of a text.
    "wrapper": "",
    "warning": "@note admonition callout warning caution important note tip notice",
}
BITS = {trait: 1 << number for number, trait in enumerate(TRAITS)}
WORD_BITS: dict[str, int] = {}
for _trait, _words in TRAITS.items():
    for _word in _words.split():
        WORD_BITS[_word] = WORD_BITS.get(_word, 0) | BITS[_trait]

# These tell of a state or a topic, as in "has-sidebar" and "tag-social", or are utilities such as "md:mt-nav".
DESCRIBING_CLASS = re.compile(r"(?:has|no|with|is|tag|category|overflow)-|.*[:\[]")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
MAX_CLASSES, MAX_CLASS_LENGTH = 16, 80
# A site's templates repeat from page to page. They have over a hundred names, and a crawl takes many sites in turn.
REMEMBERED_NAMES = 50_000
# The ids of other elements, such as headings and sections, are made from the words of a heading.
NAMED_BY_ID = frozenset({"div", "ul", "ol", "td", "table", "form", "aside", "nav", "header", "footer"})
TEXT_TAGS = frozenset({
    "p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "pre", "blockquote", "table",
    "details", "summary", "span", "a", "b", "i", "em", "strong", "code",
})  # fmt: skip


class Name(Struct, eq=False, gc=False):
    tag: str
    classes: str
    words: tuple[str, ...]
    traits: int


def traits(*names: str) -> int:
    return sum(BITS[name] for name in names)


def name_of(tag: str, classes: str | None = None, identifier: str | None = None, role: str | None = None) -> Name:
    labels = classes.split()[:MAX_CLASSES] if classes else []
    is_wrapper = (labels or (identifier and tag == "div")) and classes != "section" and tag not in TEXT_TAGS
    if "-" in tag:
        labels.append(tag)
    if role:
        labels += [f"@{each}" for each in role.lower().split()[:MAX_CLASSES]]
    words, found = _read_label(f"<{tag}>")
    for label in labels:
        more, bits = _read_label(label)
        words += more
        found |= bits
    if identifier:
        more, bits = _read_label(identifier)
        words += more
        is_chosen = tag in NAMED_BY_ID and identifier.count("-") < 3 and classes != "section"
        found |= bits if is_chosen or identifier == "comments" else 0
    if is_wrapper and not found & OF_A_TEXT:
        found |= BITS["wrapper"]
    return Name(tag, classes or "", words, found)


OF_A_TEXT = traits("passage", "warning", "note", "figure", "caption", "tab")


@lru_cache(REMEMBERED_NAMES)
def _read_label(label: str) -> tuple[tuple[str, ...], int]:
    if label[0] in "<@":
        return (label,), WORD_BITS.get(label, 0)
    if len(label) > MAX_CLASS_LENGTH or DESCRIBING_CLASS.match(label):
        return (), 0
    words = WORD.findall(label) if label.islower() else [word.lower() for word in WORD.findall(label)]
    if len(words) > 1:
        words.append(words[-2] + words[-1])
    found = 0
    for word in words:
        if word in WORD_BITS:
            found |= WORD_BITS[word]
    return tuple(words), found
