"""Reads a style sheet, for the few rules that change what a document says."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from mediacrawl_extractors.formats.html.dom.looks import OUTLINE, PARTED, as_generated
from mediacrawl_extractors.text.currencies import CURRENCIES

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
WRAPPERS = ("<!--", "-->", "<![CDATA[", "]]>")
TELLING = re.compile(
    r";\s*+((?:display|visibility|float|font-(?:weight|style)|text-decoration(?:-line)?|white-space|list-style(?:-type)?"
    r"|vertical-align(?=\s*:\s*su)|margin-(?:left|right)(?=\s*+:\s*+[\d.]++[per]))\s*:[^;]*)"
)
# A sheet's `visibility` mostly waits for an animation, so it counts only for what pops up.
VISIBILITY, POPUP = re.compile(r";?visibility[^;]*"), re.compile(r"drop-?down|sub-?menu|popover|flyout", re.IGNORECASE)
DECORATION = re.compile(r"text-decoration[^;]*")
SHOWING = re.compile(r"display\s*+:\s*+(?!none)")
# Only these are worth a search of the page, which a selector with more than a tag and a class needs.
WEIGHTY = re.compile(r"display\s*:\s*none|line-through|white-space\s*:\s*pre|-(?:alpha|latin|roman)|:outline")
# So are these, for the elements that would otherwise run into their neighbours.
PARTING = re.compile(r"display\s*:\s*block|float\s*:\s*[lr]")
# A rule such as ".card span" goes to the card, which hands it down. That saves a search.
WITHIN = re.compile(rf"([.#][\w-]++)[\s>]++({'|'.join(PARTED)})\Z")
# What a form says once it is sent is no folded content, so it is shown only where a rule really shows it.
OUTCOME = re.compile("success|error|invalid|failure|thank")
WIDTH_LIMIT = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*(\d{1,5}(?:\.\d+)?)(px|r?em)\s*\)")
SCREEN_WIDTH, EM = 1280, 16
GENERATED = re.compile(r"(.*?)::?(before|after)", re.DOTALL)
CONTENT = re.compile(r""";\s*+content\s*+:\s*+(["'])((?:(?!\1)[^\\]|\\.){1,200}+)\1\s*+(?:[;!]|\Z)""")
COUNTER = re.compile(
    r"content\s*+:[^;]{0,20}?(?:(counters)\(|counter\([^();]++\)[^;]{0,9}?(counter)\(|counter\([\w-]++,\s*+([a-z-]++))"
)
# Other attributes that a sheet shows are tooltips, or repeat the text.
CAPTION = re.compile(r";\s*+content\s*+:\s*+(attr\(data-[a-z-]*(?:caption|credit)\))")
ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))")
# A lone word in lower case is the name of an icon, or a note for a script.
WORDS = re.compile(r"(?![a-z0-9_-]+\Z).*[^\W\d_]{2}", re.DOTALL)
# Such words are out of sight, or a badge that floats over the text.
OUT_OF_FLOW = re.compile(r"(?:visibility|opacity|font-size)\s*:\s*(?:hidden|0(?![.\d]))|:\s*(?:absolute|fixed)")
# What follows a name in such a rule, if the name is that of the elements which it selects.
FLOATING = re.compile(r"(?:\.[\w-]++)*+\s*+(?:,[^{}]*+)?\{[^{}]*?position\s*+:\s*+(?:absolute|fixed)")
CANCELLING = re.compile(r"(?:content|display)\s*:\s*no(?:ne|rmal)")
IMPORT = re.compile(r"""@import\s*+(?:url\(\s*+)?["']?([^"'()\s;]++)["']?\s*+\)?([^;{]{0,200});""")
# Other generated signs are ornament. The first two are Font Awesome's.
SIGNS = {"\uf00c": "✓", "\uf00d": "✗", **{sign: sign for sign in (*"✓✔✅☑☒☐✗✘✕✖❌%", *CURRENCIES)}}
SIMPLE = re.compile(r"([a-z][a-z0-9]*+)?([.#](?:[\w-]++|\\.)++)?")
BRACKETS, PSEUDO_ELEMENT = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]"), re.compile(r":(?::|before|after|first-l)")
HOVER = ":hover"
MAX_SELECTOR = 300
# A site's pages repeat their sheets, and a crawl takes many sites in turn.
REMEMBERED_CHARACTERS = 16_000_000


class Rule(Struct, gc=False):
    specificity: tuple[int, int, bool]
    declarations: str
    # The tag that it asks for, and its selector if that asks for more than the tag and one name.
    tag: str | None
    selector: str | None = None
    is_for_phrases: bool = False


class Sheet(Struct, gc=False):
    # By the class ("note"), the id ("#note") or else the tag ("<p") of the elements that each may apply to.
    rules: dict[str, list[Rule]]
    # The names that some rule shows, perhaps only in another state or on another screen. HOVER follows those that
    # it shows only under the pointer.
    shown: set[str]


class _Remembered(dict[str, Sheet]):
    characters = 0

    def __missing__(self, text: str) -> Sheet:
        if self.characters > REMEMBERED_CHARACTERS:
            self.clear()
            self.characters = 0
        # Even a tiny sheet takes some room.
        self.characters += len(text) + 500
        return self.setdefault(text, _parsed(text))


sheet_of = _Remembered().__getitem__


def unescaped(text: str) -> str:
    return ESCAPE.sub(lambda escape: escape[2] or chr(min(int(escape[1], 16), 0xFFFD)), text)


def imports(text: str) -> list[str]:
    """The addresses of the sheets that come before this one on a screen."""
    found = IMPORT.findall(COMMENT.sub("", text)) if "@import" in text else []
    return [address for address, media in found if applies(f"@media {media}")]


def floats(name: str, text: str) -> bool:
    """Whether a rule of the sheet lifts the elements with this class or id out of the flow of the text."""
    return any(FLOATING.match(rest) for rest in text.split(name if name[0] == "#" else f".{name}")[1:])


def decoration_rules(text: str) -> Iterator[tuple[str, str]]:
    """Each selector that sets a line through words or under them, or takes it away, with that declaration."""
    for selectors, own, _, is_conditional in _blocks(text):
        if not is_conditional and (found := DECORATION.search(own)):
            yield from ((selector.strip(), found[0]) for selector in selectors.split(","))


def _parsed(text: str) -> Sheet:
    sheet = Sheet({}, set())
    # By their selectors, the names that a plain rule shows. The same selector may hide one later, and for good.
    plainly_shown: dict[str, str] = {}
    # The names that a rule strikes through. A later one may take that back.
    struck: set[str | None] = set()
    for selectors, own, content, is_conditional in _blocks(text):
        shows = SHOWING.search(own)
        if is_conditional and not shows:
            continue
        for_popups = own if "visibility" in own else ""
        own = VISIBILITY.sub("", own) if for_popups else own
        weighs, parts = WEIGHTY.search(own), PARTING.search(own)
        for selector in map(str.strip, selectors.split(",")):
            declarations, is_weighty = own, bool(weighs)
            if weighs and "line-through" in own:
                struck.add(_subject(selector)[1] or "")
            elif struck and "text-decoration" in own:
                is_weighty |= _subject(selector)[1] in struck
            if generated := content is not None and GENERATED.fullmatch(selector):
                selector, declarations = generated[1], as_generated(generated[2], content or "")
                is_weighty = True
            elif for_popups and POPUP.search(_subject(selector)[1] or ""):
                declarations, is_weighty = for_popups, True
            elif parts and not is_conditional and (within := WITHIN.search(selector[-MAX_SELECTOR:])):
                rule = Rule((0, 0, False), f"parts-{within[2]}:all", None)
                sheet.rules.setdefault(within[1].removeprefix("."), []).append(rule)
            if simple := SIMPLE.fullmatch(selector):
                tag, name = simple.groups()
            elif (is_weighty or parts or shows) and len(selector) < MAX_SELECTOR:
                tag, name = _subject(selector)
            else:
                continue
            if not (key := name.replace("\\", "").removeprefix(".") if name else tag and f"<{tag}"):
                continue
            if shows and name and not generated:
                if not is_conditional and OUTCOME.search(key):
                    is_weighty = True
                elif simple and not is_conditional:
                    plainly_shown[selector] = key
                else:
                    sheet.shown.add(key + HOVER if HOVER in selector else key)
            elif weighs and not generated and "display" in own:
                plainly_shown.pop(selector, None)
            if declarations and not is_conditional and (simple or is_weighty or (parts and name)):
                specificity = selector.count("#"), selector.count("."), bool(tag)
                is_plain = simple and "attr(" not in declarations
                rule = Rule(specificity, declarations, tag, None if is_plain else selector, not (simple or is_weighty))
                sheet.rules.setdefault(key, []).append(rule)
    sheet.shown.update(plainly_shown.values())
    return sheet


def _content(body: str) -> str | None:
    """The sign or the words that a rule generates."""
    if not (found := CONTENT.search(body)):
        return caption[1] if (caption := CAPTION.search(body)) and not OUT_OF_FLOW.search(body) else None
    text = unescaped(found[2]) if "\\" in found[2] else found[2]
    words = " ".join(text.split())
    is_read = WORDS.match(text) and words.isprintable() and not OUT_OF_FLOW.search(body)
    return words if is_read else SIGNS.get(words)


def _subject(selector: str) -> tuple[str | None, str | None]:
    """The tag and the first name of the element that it selects."""
    if PSEUDO_ELEMENT.search(selector):
        return None, None
    plain = BRACKETS.sub("", selector) if "(" in selector or "[" in selector else selector
    last = f"{plain}.".replace(">", " ").replace("+", " ").replace("~", " ").rsplit(None, 1)[-1]
    return (found[1], found[2]) if (found := SIMPLE.match(last)) else (None, None)


def _blocks(text: str) -> Iterator[tuple[str, str, str | None, bool]]:
    """Each rule's selectors, its telling declarations, what it generates, and whether it may not apply."""
    text = COMMENT.sub("", text)
    for wrapper in WRAPPERS:
        text = text.replace(wrapper, "")
    # For each open block, whether it applies. None stands for "that is not known".
    applying: list[bool | None] = [True]
    generates = False
    # With a semicolon before every declaration, the search for one is quick.
    for piece in text.replace("{", "{;").split("}"):
        head, opens, body = piece.rpartition("{")
        if "{" in head:
            *at_rules, head = head.split("{")
            for at_rule in at_rules:
                own = applies(at_rule.rpartition(";")[2])
                applying.append(False if False in (own, applying[-1]) else own and applying[-1])
        if not opens:
            del applying[max(len(applying) - 1, 1) :]
        elif applying[-1] is not False:
            content = _content(body) if "content" in body else None
            if "counter" in body and (counter := COUNTER.search(body)):
                # A number that is generated before an item is the item's marker.
                items = (
                    found[1]
                    for each in head.rpartition(";")[2].split(",")
                    if (found := GENERATED.fullmatch(each.strip()))
                )
                yield ",".join(items), f"list-style:{counter[3] or OUTLINE}", None, not applying[-1]
            generates = generates or bool(content)
            if generates and (":before" in head or ":after" in head) and CANCELLING.search(body):
                content = ""
            if (declarations := TELLING.findall(body)) or content is not None:
                yield head.rpartition(";")[2], ";".join(declarations), content, not applying[-1]


@lru_cache(1024)
def applies(at_rule: str) -> bool | None:
    """Whether it holds on a desktop's screen, or None if that is not known."""
    name, _, queries = at_rule.strip().lower().replace("(", " (", 1).partition(" ")
    if name != "@media":
        return name == "@layer" or None
    results = [_matches(query) for query in queries.split(",")]
    return True if True in results else None if None in results else False


def _matches(query: str) -> bool | None:
    rest = set(WIDTH_LIMIT.sub(" ", query).split()) - {"only", "and", "screen", "all"}
    widths = ((side, float(size) * (1 if unit == "px" else EM)) for side, size, unit in WIDTH_LIMIT.findall(query))
    fits = all(width <= SCREEN_WIDTH if side == "min" else width >= SCREEN_WIDTH for side, width in widths)
    return None if "not" in rest else False if not fits or "print" in rest else None if rest else True
