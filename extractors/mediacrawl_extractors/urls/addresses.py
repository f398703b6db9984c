r"""Guesses which strings in a script or in JSON are addresses, and tells from an address what it leads to.

The text is not parsed. Scripts hold JSON inside strings inside markup, and a search finds `\"\/a.jpg\"` at any depth.
"""

import html
import re
from collections.abc import Callable, Container, Iterator
from functools import cache, lru_cache

from mediacrawl_extractors.model.links import LinkRole
from mediacrawl_extractors.registry import formats_by_suffix

LONGEST = 2000
MEDIA_ROLES: dict[str, LinkRole] = {"audio": "audio", "video": "video", "image": "image"}
OWN_ROLES: dict[str, LinkRole] = {"vtt": "track", "srt": "track", "mpd": "video", "html": "link", "htm": "link"}
# In a script these name the site's own code, or a property, far more often than content.
CODE_ENDINGS = frozenset({
    "js", "mjs", "cjs", "jsx", "ts", "tsx", "vue", "css", "scss", "less", "map", "json", "xml", "wasm", "woff", "woff2",
    "ttf", "otf", "eot", "ico", "cur", "swf", "webmanifest", "text", "log", "msg", "dot", "pub", "md", "markdown",
    "atom", "rss", "xhtml", "gz",
})  # fmt: skip
# Pages that do nothing but play one video or recording for other sites.
PLAYER = re.compile(
    r"""(?:https?:)?//(?:[\w-]+\.)*?(?:
        youtube(?:-nocookie)?\.com/(?:embed|v)/. | youtube(?:-nocookie)?\.com/embed\? | player\.[\w.-]+/.
        | (?:dailymotion|spotify|rumble|ted|loom|mixcloud|audiomack|streamable|podbean|spreaker|vimeo|tiktok|bitchute
            |odysee|instagram|deezer|vk|redcircle|videopress|audioboom|sproutvideo)\.com/
            (?:[^?#]*/)?(?:embed|widget|player|video_ext|e/|moogaloop)
        | w\.soundcloud\.com/player | bandcamp\.com/EmbeddedPlayer | facebook\.com/(?:v[\d.]+/)?plugins/video
        | wistia\.(?:com|net)/embed/ | players\.brightcove\.net/ | (?:jwplayer|jwplatform)\.com/players/
        | kaltura\.com/.*embed | play\.vidyard\.com/. | panopto\.\w+/Panopto/Pages/Embed | archive\.org/embed/
        | embed\.(?:podcasts\.apple|music\.apple|acast|ted)\.com/ | libsyn\.com/embed/ | playlist\.megaphone\.fm/
        | share\.transistor\.fm/e/ | buzzsprout\.com/.*iframe | (?:anchor|omny)\.fm/.*/embed | clips\.twitch\.tv/embed
        | (?:cloudflarestream\.com|videodelivery\.net|iframe\.mediadelivery\.net)/. | v\.qq\.com/.*(?:iframe|player)
        | (?:rutube\.ru/play|ok\.ru)/(?:video)?embed/ | embed\.nicovideo\.jp/ | [\w-]+\.\w+/videos/embed/.
    )""",
    re.IGNORECASE | re.VERBOSE,
)

IS_ROOTED = re.compile(r"(?:https?:|\.\.?)?/")
# What precedes a string, read backwards: `"key": `, `name = ` or `call(`.
KEY = r"""\\*+\s*+(?:\[\s*+)?(?:[:=(]\s*+["']?\\*+([\w.$-]{1,60}+)|(\+))"""
BACKWARD_KEY = re.compile(KEY)
# The same before a string that starts as an address does. Backwards it starts with a slash, which is quick to find.
BACKWARD_START = re.compile(rf"""/(\\*+(?::s?ptth|\.\.?)?["'`]){KEY}""")
RELATIVE_PAGES = [
    re.compile(rf"""{call}\s*["'](?=[\w?][^"':]{{0,200}}["'])""")
    for call in (r"location(?:(?:\.href)?\s*=|\.assign\(|\.replace\()", r"window\.open\(")
]
# The rest of a string, unless more is joined to it.
REST = re.compile(r"""([^"'`\s<>]{2,2000}+)["'`](?!\s*\+)""")
KEY_ROOM = 60
KEY_WORD = re.compile(r"[A-Z]?[a-z]+\d?|[A-Z]+\d?")
KEY_ROLES: dict[str, LinkRole] = {
    **dict.fromkeys(("image", "images", "img", "photo", "picture", "poster", "thumb", "thumbnail", "cover"), "image"),
    **dict.fromkeys(("embed", "player", "iframe", "youtube", "vimeo"), "link"),
    **dict.fromkeys(("mp4", "webm", "hls", "dash"), "video"),
    **dict.fromkeys(("mp3", "audio"), "audio"),
    **dict.fromkeys(("download", "pdf", "enclosure"), "download"),
    **dict.fromkeys(("url", "href", "link", "permalink", "src", "source", "file", "video", "next"), "link"),
    **dict.fromkeys(("original", "full", "large", "big", "hires", "zoom", "attachment", "document", "stream"), "link"),
}
NAVIGATION = re.compile(r"(?:\A|\.)(?:location(?:\.href|\.assign|\.replace)?|open)\Z")
# These name what a script talks to, or the start of an address that it will finish.
MACHINERY_WORDS = frozenset({
    "ajax", "api", "endpoint", "action", "base", "root", "prefix", "template", "pattern", "callback", "redirect",
    "return", "login", "logout", "signin", "signout", "auth", "tracking", "tracker", "beacon", "pixel", "analytics",
    "script", "plugin", "plugins", "theme", "assets", "static", "cdn", "rest", "service", "worker", "admin", "cart",
    "checkout", "css", "js", "submit", "post", "delete", "remove", "upload", "proxy", "host", "domain", "server",
    "path", "dir",
})  # fmt: skip
MACHINERY_PATH = re.compile(
    r"/(?:(?:api|graphql|wp-json|wp-admin|wp-includes|wp-content/(?:plugins|themes)|cdn-cgi|_next/data|log-?out"
    r"|sign-?out|delete|destroy|remove|unsubscribe)\b|[\w-]*ajax|:\w|\[|/schema\.org"
    r"|(?:[a-z]++[_-])?(?:add|share|quote|like|vote|follow|subscribe|submit|mod|sign-?(?:in|up)|log-?in)/?(?:\Z|\?))"
)
# `url` in the settings of a request.
REQUEST = re.compile(r"""ajax|axios|fetch|request|["'](?:post|put|delete|patch)["']""", re.IGNORECASE)
# A pixel that counts visitors.
BEACON = re.compile(r"\.gif\?(?:(?<=/\w\.gif\?)|[^&]*&)")
LABEL_WORDS = frozenset({"name", "filename", "title", "alt", "caption", "label", "text", "id", "type", "accept"})
NOT_IN_ADDRESSES = re.compile(r"""[<>{}|*^\\\n\t"]""")
OTHER_SCHEMES = ("data:", "blob:", "file:", "webpack:", "mailto:")
ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([/'&]))")
ENTITY = re.compile(r"&(?:amp|#\d{1,6}|#x[0-9a-fA-F]{1,5});")
SPELT_MARKS = re.compile(r"\\(?:u00|x)2[2fF]")


def addresses_in(text: str) -> list[tuple[str, LinkRole]]:
    """The likely addresses of media, documents and pages, each once, in order and not yet resolved."""
    found: dict[str, LinkRole] = {}
    for _, address, role in placed_addresses(with_plain_marks(text.replace("&quot;", '"'))):
        found.setdefault(address, role)
    return list(found.items())


def with_plain_marks(text: str) -> str:
    """With the quotes and slashes that are spelt by their numbers."""
    for spelling in set(SPELT_MARKS.findall(text)):
        text = text.replace(spelling, chr(int(spelling[-2:], 16)))
    return text


def placed_addresses(text: str, wants_page: Callable[[str], bool] = bool) -> list[tuple[int, str, LinkRole]]:
    """Each with the offset at which it starts."""
    files = {found[0]: found for found in _named_like_files(text)}
    wanted = (found for found in files.values() if found[2] != "link" or wants_page(found[1]))
    return sorted([*wanted, *_named_by_keys(text, files, wants_page)])


def role_by_name(address: str) -> LinkRole | None:
    """What an address leads to, if it ends as a page's, a document's or a media file's name does."""
    return _roles_by_ending().get(ending_of(address))


def ending_of(address: str) -> str:
    if "?" in address or "#" in address:
        address = address.partition("#")[0].partition("?")[0]
    return address.rpartition(".")[2].lower()


def is_player(address: str) -> bool:
    return bool(PLAYER.match(address)) and role_by_name(address) in (None, "link")


@lru_cache(maxsize=4096)
def role_by_key(key: str) -> LinkRole | None:
    """What a property or an attribute holds, by its name: `posterUrl` holds a picture."""
    if NAVIGATION.search(key):
        return "link"
    words = _words(key)
    roles = [KEY_ROLES[word] for word in words if word in KEY_ROLES]
    if not roles or words[-1] not in KEY_ROLES or not MACHINERY_WORDS.isdisjoint(words):
        return None
    return "link" if words[-1] in ("link", "href") else next((role for role in roles[::-1] if role != "link"), "link")


def may_be_content(address: str) -> bool:
    """For an address that only its place speaks for."""
    return is_whole(address) and ending_of(address) not in CODE_ENDINGS and not MACHINERY_PATH.search(address.lower())


def is_whole(address: str) -> bool:
    """Unlike a pattern, or the piece that a script joins to a name."""
    if NOT_IN_ADDRESSES.search(address) or address.startswith(OTHER_SCHEMES) or address.endswith(("?", "=", "&")):
        return False
    is_format = "%" in address and ("%s" in address or "%d." in address)
    return not is_format and not address.rpartition("/")[2].lstrip("_-").startswith(".")


def _named_like_files(text: str) -> Iterator[tuple[int, str, LinkRole]]:
    done = 0
    for found in _file_ending().finditer(text):
        floor, closing = max(done, found.start() - LONGEST), found["closing"]
        at = text.rfind("(" if closing == ")" else closing, floor, found.start()) + 1
        done = found.end() - 1
        address = unescaped(text[at : found.end("name")]) if at else ""
        if not address or not is_whole(address) or BEACON.search(address):
            continue
        if closing == ")" and text[at - 4 : at].lower() != "url(":
            continue
        if IS_ROOTED.match(address) or _may_be_relative(address, _key_before(text, at - 1)):
            role = role_by_name(address) or _roles_by_ending()[found["ending"].lower()]
            yield at, address, "player" if role == "link" and is_player(address) else role


def _may_be_relative(address: str, key: str) -> bool:
    """A name without a folder may be only a label, the end of a longer address, or the last word of a sentence."""
    if key == "+" or ":" in address or not LABEL_WORDS.isdisjoint(_words(key)[-1:]):
        return False
    return " " not in address or role_by_key(key) is not None


def _named_by_keys(
    text: str, taken: Container[int], wants_page: Callable[[str], bool]
) -> Iterator[tuple[int, str, LinkRole]]:
    starts = [
        (len(text) - found.end(1) + 1, key, role)
        for found in BACKWARD_START.finditer(text[::-1])
        if found[2] and (role := role_by_key(key := found[2][::-1]))
    ]
    starts += [(found.end(), "location", "link") for call in RELATIVE_PAGES for found in call.finditer(text)]
    for at, key, role in starts:
        if at in taken or not (rest := REST.match(text, at)):
            continue
        address = unescaped(rest[1].rstrip("\\"))
        if ("embed" in address or "player" in address) and is_player(address) and may_be_content(address):
            yield at, address, "player"
        elif (wants_page(address) if role == "link" else not address.endswith("/")) and may_be_content(address):
            # JSON quotes its keys, and makes no requests.
            is_setting = key == "url" and text[at - 3] not in '"\\'
            if not (is_setting and REQUEST.search(text, max(0, at - KEY_ROOM), rest.end() + KEY_ROOM)):
                yield at, address, role


def _key_before(text: str, quote: int) -> str:
    """The name that the string is given to, or "+" where it is joined to something."""
    before = text[max(0, quote - KEY_ROOM) : quote]
    found = BACKWARD_KEY.match(before[::-1])
    return (found[1] or found[2])[::-1] if found else ""


@lru_cache(maxsize=4096)
def _words(key: str) -> list[str]:
    return [word.lower() for word in KEY_WORD.findall(key.rpartition(".")[2])]


def unescaped(spelt: str) -> str:
    if "\\" in spelt:
        spelt = spelt.replace("\\/", "/") if "\\\\" not in spelt else spelt
        spelt = ESCAPE.sub(lambda found: found[3] or chr(int(found[1] or found[2], 16)), spelt)
        # Characters past U+FFFF take two escapes.
        spelt = spelt.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if not spelt.isascii() else spelt
    # Only whole entities: `&copy=1` is a parameter.
    return (ENTITY.sub(lambda found: html.unescape(found[0]), spelt) if "&" in spelt else spelt).strip()


@cache
def _roles_by_ending() -> dict[str, LinkRole]:
    kinds = {suffix[1:]: format.kind for suffix, format in formats_by_suffix().items()}
    roles = {ending: MEDIA_ROLES.get(kind, "download") for ending, kind in kinds.items() if ending not in CODE_ENDINGS}
    return roles | OWN_ROLES | {"gz": "download"}


@cache
def _file_ending() -> re.Pattern[str]:
    """A known ending, with any query, where a string or CSS's `url(` closes."""
    endings = "|".join(map(re.escape, _roles_by_ending()))
    query = r"""(?:(?:[?#&]|\\+u0026)(?:[^"'`\s<>()\\]|\\++[/ux]){0,2000}+)?"""
    # The look ahead spares most full stops the long list.
    return re.compile(
        rf"""\.(?=\w{{2,4}}+[?#&\\"'`)])(?P<name>(?P<ending>(?i:{endings})){query})\\*+(?P<closing>["'`)])"""
    )
