"""Reads what icons and the controls of a form say."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mediacrawl_extractors.blocks import check_box
from mediacrawl_extractors.formats.html.dom.pictures import Attributes

YES, NO = "✓", "✗"
# The words in the names of icons. A cross comes first, for names such as "not-included" and "check-off".
SIGN_WORDS = {
    NO: {"x", "xmark", "cross", "times", "close", "cancel", "no", "not", "false", "unchecked", "unavailable", "ban"},
    YES: {"check", "checkmark", "checked", "tick", "done", "yes", "ok", "true", "included", "available"},
    "–": {"minus", "dash"},
}
# These say how an icon is drawn, or whose it is. Any other word makes it something else, such as "calendar-check".
STYLE_WORDS = {
    "fa", "fas", "far", "fal", "bi", "mdi", "ti", "ri", "bx", "ph", "la", "e", "glyphicon", "dashicons", "octicon",
    "lucide", "feather", "tabler", "ion", "icon", "icons", "ico", "svg", "img", "png", "gif", "webp", "mark", "circle",
    "square", "round", "o", "alt", "fill", "filled", "line", "outline", "solid", "bold", "lg", "sm", "small", "big",
    "green", "red", "blue", "grey", "gray", "black", "white",
}  # fmt: skip
ICON_CLASS = re.compile(
    r"(?:fa|bi|mdi|ti|ri|bx|ph|la|glyphicon|dashicons|octicon|lucide|feather|ion|icon)-([a-z-]{3,})"
)
WORD = re.compile(r"[A-Z]?[a-z]+")
# A picture that states a width or height under 50 pixels is an icon or a spacer.
ICON_SIZE = re.compile(r"\s*[0-4]?[0-9](?:px)?\s*")
SPACER = re.compile(r"spacer|blank|pixel|clear|trans|shim|empty|\b1x1|\bs\.gif", re.IGNORECASE)
# A box with such a name opens a menu or a tab by CSS alone. The sheet that hides it is not fetched.
SWITCH_NAME = re.compile(
    r"toggl|trigger|(?<![a-z])tab(?!le)|menu|nav|drawer|sidebar|collaps|accordion|expand|more|spoiler|modal|slide|"
    r"search|theme|palette|hidden|burger|dropdown",
    re.IGNORECASE,
)
# A toggle that names nothing to open is a setting, or a task to tick.
PLAIN_TOGGLE = re.compile(r"(?<!\S)toggle(?:[-_]*(?:switch|input|check(?:box)?|all|\d+))?(?!\S)", re.IGNORECASE)
TYPED = (None, "text", "number", "date", "time", "datetime-local", "month", "week", "email", "tel", "url")
REACH = 12


def sign_of(icon: LexborNode, attributes: Attributes) -> str | None:
    """A tick, a cross or a dash, if one of its names says so."""
    for name in _names(icon, attributes):
        words = {word.lower() for word in WORD.findall(name)} - STYLE_WORDS
        if words and words <= ALL_SIGN_WORDS and (words != {"x"} or not re.search(r"\dx|x-?\d", name)):
            return next(sign for sign, known in SIGN_WORDS.items() if words & known)
    return None


ALL_SIGN_WORDS = set().union(*SIGN_WORDS.values())


def label_in(cell: LexborNode) -> str | None:
    """For a cell without text: what its icon is called, "" if it has none, and None if that cannot be told."""
    label: str | None = ""
    is_action = False
    for node in islice(cell.traverse(), REACH):
        attributes = node.attributes
        stated = (attributes.get(name) for name in ("alt", "aria-label", "title") if node.mem_id != cell.mem_id)
        if words := node.text() if node.tag == "title" else next(filter(None, stated), ""):
            return " ".join(words.split())
        is_action |= node.tag in ("a", "button")
        if not is_action and not label and is_icon(node, attributes):
            named = (
                found[1] for name in _names(node, attributes) if (found := ICON_CLASS.match(name.replace(":", "-")))
            )
            label = next((name for name in named if name not in STYLE_WORDS), None)
    return label


def box_of(attributes: Attributes) -> str | None:
    """For a check box or a radio button, of HTML or of ARIA."""
    if "aria-checked" in attributes:
        return check_box(attributes["aria-checked"] == "true")
    if (attributes.get("type") or "").lower() not in ("checkbox", "radio") or attributes.get("aria-hidden") == "true":
        return None
    names = " ".join(attributes.get(name) or "" for name in ("class", "id", "name"))
    return None if SWITCH_NAME.search(PLAIN_TOGGLE.sub("", names)) else check_box("checked" in attributes)


def overruled_radios(page: LexborHTMLParser) -> set[int]:
    """Their ids. Of a form's checked buttons with one name, only the last is shown as checked."""
    chosen, radios = {}, page.css("input[type=radio i][checked][name]")
    for radio in radios:
        form = radio
        while form.tag != "form" and form.parent:
            form = form.parent
        chosen[radio.attributes.get("form") or form.mem_id, radio.attributes.get("name")] = radio.mem_id
    return {radio.mem_id for radio in radios} - set(chosen.values())


def value_of(field: LexborNode, tag: str, attributes: Attributes) -> str:
    """What has been typed or chosen in a field."""
    if tag == "select":
        chosen = (it.text() for it in field.css("option[selected]") if it.attributes.get("value", "given"))
        return ", ".join(chosen)
    if tag == "textarea":
        # Scripts keep templates there.
        return "" if "</" in (text := field.text()) and "readonly" not in attributes else text
    is_prompt = "onfocus" in attributes or "onblur" in attributes
    return (attributes.get("value") or "") if attributes.get("type") in TYPED and not is_prompt else ""


def is_icon(node: LexborNode, attributes: Attributes) -> bool:
    if node.tag == "img":
        sizes = [size for side in ("width", "height") if (size := attributes.get(side))]
        is_small = sizes and all(ICON_SIZE.fullmatch(size) and size.strip("px ") not in "012" for size in sizes)
        return bool(is_small) and "alt" not in attributes and not SPACER.search(attributes.get("src") or "")
    classes = attributes.get("class") or ""
    return node.tag == "svg" or (node.tag in ("i", "span") and ("icon" in classes or bool(ICON_CLASS.search(classes))))


def _names(icon: LexborNode, attributes: Attributes) -> list[str]:
    names = (attributes.get("class") or "").split()[:REACH]
    names += filter(None, map(attributes.get, ("data-icon", "data-testid", "data-lucide", "icon", "name")))
    if icon.tag == "img":
        names.append((attributes.get("src") or "")[:500].partition("?")[0].rpartition("/")[2])
    elif icon.tag == "svg" and (use := icon.css_first("use")):
        names.append((use.attributes.get("href") or use.attributes.get("xlink:href") or "").rpartition("#")[2])
    return names
