"""The addresses in a page's scripts and embedded JSON, in its handlers, and in menus that a script follows."""

import math
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote, urlencode

from selectolax.lexbor import LexborNode

from mediacrawl_extractors.formats.html.dom.inventory import Tagged
from mediacrawl_extractors.formats.html.dom.pictures import Attributes
from mediacrawl_extractors.formats.html.links.candidate import Candidate
from mediacrawl_extractors.formats.html.links.decoration import is_named_as_decoration
from mediacrawl_extractors.formats.html.links.objects import label
from mediacrawl_extractors.formats.html.links.players import is_elsewhere
from mediacrawl_extractors.formats.html.links.unwrapping import are_one_recording
from mediacrawl_extractors.model.links import Link
from mediacrawl_extractors.text.normalize import clean_line
from mediacrawl_extractors.urls.addresses import (
    addresses_in,
    may_be_content,
    placed_addresses,
    role_by_name,
    with_plain_marks,
)

# JSON-LD has its own reader, and the others hold no content.
OTHER_SCRIPTS = re.compile(r"ld\+json|importmap|speculationrules|math/")
LONGEST_HANDLER = 400
SIZE = re.compile(r"-(\d{2,4})x\d{2,4}(?=\.\w+\Z)")
# A function whose name says that it shows something, and the strings that it is given.
SHOWING = re.compile(
    r"(?:open|pop|show|view|go|nav|load|play|win|link|href|url|page|zoom|location)[\w.$]{0,30}\s*\(([^()]*)", re.I
)
STRING = re.compile(r"""(?<!\+)(?<!\+ )(["'])([^"'\s]+)\1(?!\s*\+)""")
PAGE_NAME = re.compile(r"(?:https?:|\.\.?)?/.|[\w/-]+\.(?:php|aspx?|jsp|cfm|cgi|s?html?)\b|\?\w+=")
ACTING = re.compile(r"confirm|submit|fetch|ajax|XMLHttp|\.post|delete|remove|track|gaq|gtag|\bga\(", re.IGNORECASE)
# `location = "/year/" + this.value + ".html"`
MENU = re.compile(
    r"""(?:location|open)[\w.]*\s*[=(]\s*(?:["']([^"']*)["']\s*\+\s*)?[^"'+;]*value\)?(?:\s*\+\s*["']([^"']*)["'])?"""
)
# A menu with such a name changes how things are shown, or changes the things themselves.
SETTING = re.compile(
    r"sort|order|limit|per.?page|size|qty|quantit|currenc|lang|locale|theme|style|units?\b|variant|colou?r"
    r"|status|role|priorit|assign|rating|action",
    re.IGNORECASE,
)
ACTING_FORM = re.compile(
    r"\b(?:add|buy|cart|order|save|send|set|update|delete|remove|vote|rate)\b|csrf|token|nonce", re.I
)
FORM_DEPTH = 8


def in_scripts(scripts: list[Tagged], base: str | None) -> list[Candidate]:
    codes = [
        node.text()
        for node, _, attributes in scripts
        if "src" not in attributes and not OTHER_SCRIPTS.search(attributes.get("type") or "")
    ]
    candidates = in_code("\n".join(codes), base)
    # One search is faster than many, but captions belong to the recording in their own script.
    if any(candidate.role == "track" for candidate in candidates):
        return [candidate for code in codes for candidate in in_code(code, base)]
    return candidates


def in_code(code: str, base: str | None) -> list[Candidate]:
    """Other sites' pages are left out: in scripts they are mostly advertisers', and none would be followed."""
    return _guesses(code, lambda page: not is_elsewhere(page, base))


def _guesses(code: str, wants_page: Callable[[str], bool] = bool) -> list[Candidate]:
    code, candidates = with_plain_marks(code), {}
    for at, address, role in placed_addresses(code, wants_page):
        if address in candidates:
            continue
        candidate = candidates[address] = Candidate(address, role, guessed=True)
        candidate.decoration = role == "image" and is_named_as_decoration(address)
        if role != "link" and not candidate.decoration:
            label(candidate, code, at)
    found = _largest_sizes(candidates)
    _join_track(found)
    return found


def links_in_data(data: str) -> list[Link]:
    """Those in JSON that a page has fetched, not yet resolved."""
    return [
        Link(each.target, clean_line(each.text), each.role, clean_line(each.caption), track=each.track, guessed=True)
        for each in _guesses(data.replace("&quot;", '"'))
        if each.target and not each.decoration
    ]


def _largest_sizes(candidates: dict[str, Candidate]) -> list[Candidate]:
    """Of a.jpg, a-300x200.jpg and a-900x600.jpg, the first stands for all, or else the last."""
    best: dict[str, tuple[float, Candidate]] = {}
    for address, candidate in candidates.items():
        size = SIZE.search(address) if candidate.role == "image" else None
        name, width = (SIZE.sub("", address), int(size[1])) if size else (address, math.inf)
        if name not in best or width > best[name][0]:
            best[name] = width, candidate
    return [candidate for _, candidate in best.values()]


def in_handler(code: str, text: str | None = None) -> list[Candidate]:
    """A page is taken only from code that does no more than show it."""
    code = unquote(code) if code[:11].lower() == "javascript:" else code
    if "/" not in code and "'" not in code and '"' not in code:
        return []
    found = dict(addresses_in(code))
    if ACTING.search(code):
        found = {address: role for address, role in found.items() if role != "link"}
    else:
        strings = (string[2] for call in SHOWING.finditer(code) for string in STRING.finditer(call[1]))
        for each in strings:
            if PAGE_NAME.match(each) and may_be_content(each):
                found.setdefault(each, "link")
    return [Candidate(address, role, text, guessed=True) for address, role in found.items()]


def in_menu(menu: LexborNode, attributes: Attributes) -> Iterator[Candidate]:
    """Its options count if they look like addresses, or if its handler or its form goes to them."""
    handler = MENU.search((attributes.get("onchange") or "")[:LONGEST_HANDLER])
    before, after = (handler[1] or "", handler[2] or "") if handler else ("", "")
    if not handler and (options := _in_form(menu, attributes.get("name"))):
        yield from options
        return
    for option in menu.css(
        "option[value]" if handler else 'option[value*="/"], option[value*="."], option[value^="?"]'
    ):
        value = (option.attributes["value"] or "").strip()
        target, role = before + value + after, role_by_name(value)
        is_address = PAGE_NAME.match(target) or role or (handler and not value.lstrip("-").isdecimal())
        if value and is_address and may_be_content(target):
            yield Candidate(target, role or "link", option.text(), guessed=True)


def _in_form(menu: LexborNode, name: str | None) -> list[Candidate]:
    """A form that asks for nothing but this menu's choice, and is sent by GET, is a list of links."""
    form = menu.parent if name and not SETTING.search(name) else None
    for _ in range(FORM_DEPTH):
        form = form if form is None or form.tag == "form" else form.parent
    if form is None or form.tag != "form" or (form.attributes.get("method") or "get").lower() != "get":
        return []
    action, fields = form.attributes.get("action"), []
    words = [action or "", *(button.text() for button in form.css("button"))]
    for field in form.css("input, select, textarea"):
        kind, key, value = (field.attributes.get(each) or "" for each in ("type", "name", "value"))
        words += [key, value]
        if field.mem_id == menu.mem_id or (kind.lower() == "hidden" and key):
            fields.append((key, value if kind else None))
        elif kind.lower() not in ("hidden", "submit", "image", "button"):
            return []
    is_sent = action is not None or "method" in form.attributes or "submit" in (menu.attributes.get("onchange") or "")
    if not is_sent or ACTING_FORM.search(" ".join(words)):
        return []
    start = re.split("[?#]", action or "")[0] + "?"
    choices = [(option.attributes.get("value", option.text().strip()), option.text()) for option in menu.css("option")]
    if any(PAGE_NAME.match(choice or "") for choice, _ in choices):
        return []  # A script goes to these addresses themselves.
    return [
        Candidate(
            start + urlencode([(key, choice if value is None else value) for key, value in fields]),
            "link",
            text,
            guessed=True,
        )
        for choice, text in choices
        if choice and choice not in ("0", "-1")
    ]


def _join_track(candidates: list[Candidate]) -> None:
    """Only where the code names one recording, in however many formats, is it plain whose captions they are."""
    if track := next((candidate for candidate in candidates if candidate.role == "track"), None):
        recordings = [candidate for candidate in candidates if candidate.role in ("audio", "video")]
        if are_one_recording(recordings):
            for recording in recordings:
                recording.track = track.target
