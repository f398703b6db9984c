"""Tells links that do something, such as edit, log out or add to a cart, from links to something to read."""

import re
from functools import lru_cache
from urllib.parse import unquote

from mediacrawl import urls
from mediacrawl.engine.crawl.scope.routes import as_served
from mediacrawl.store.frontier import Entry
from mediacrawl.urls import actions
from mediacrawl.urls.actions import BASKET, CHANGE, LEAVE, SHOP, VAGUE

ENTER = f"{actions.ENTER}|{actions.JOIN}"
THING = r"(?:[-_ ]?(?:this[-_ ])?(?:post|item|comment|user|account|page|file|photo|album|message|source|all))?"
ANY = re.compile("|".join((ENTER, LEAVE, SHOP, CHANGE, VAGUE, "action=|special:|oldid=")))

ENTRANCE, SESSION = re.compile(ENTER), re.compile(f"(?:wp-)?(?:{ENTER}|{LEAVE})")
SHOPPING, CHANGING, PERHAPS = re.compile(SHOP), re.compile(f"(?:{CHANGE}){THING}"), re.compile(f"(?:{VAGUE}){THING}")
LABEL = re.compile(rf"\W*(?:{LEAVE}|{SHOP}|(?:{CHANGE}){THING})\W*(?:\(.*\))?")
# ?action=edit, ?task=user.logout, ?do=add and ?replytocom=5
ACTING_PAIR = re.compile(
    r"(?:\w*action|do|act|op|cmd|task|mode|func|_?method)=(?!view|show|list|get)"
    rf"(?:\w+[._/-])?(?:{ENTER}|{LEAVE}|{SHOP}|{CHANGE}){THING}(?:[._/-].*)?"
    rf"|(?:action|do|act|cmd|task)=(?:{VAGUE}){THING}"
    rf"|(?:{LEAVE}|{SHOP}|replytocom|unsubscribe|(?:delete|remove|edit)(?:[-_]?id)?{THING})(?:=(?!0$|false$).*)?"
)
# Its tools are several requests for each article, and all of them say noindex and nofollow.
MEDIAWIKI = re.compile(
    r"index\.php\?title=[^&]*&(?:\w+=[^&]*&)*(?:action=(?:history|info|watch|markpatrolled)|oldid=\d+)(?:&|$)"
    r"|(?:/|title=)special:(?:userlog(?:in|out)|createaccount|movepage|block|upload|emailuser|whatlinkshere"
    r"|recentchangeslinked|citethispage|random)\b"
)
# The folders that a site's own login lies in, unlike a manual's page about one.
ACCOUNTS = re.compile(r"users?|(?:my-?)?accounts?|o?auth|members?|customer|admin|sessions?|index|[a-z]{2}(?:-\w\w)?")
BASKETS = frozenset(BASKET.split("|"))
SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cgi|pl|do|cfm|action)$")
ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{8,}")
DATED_POST = re.compile(r"/(?:19|20)\d\d/(?:\d\d?/){0,2}[^/]+/?$")
LANGUAGE_SWITCH = re.compile(
    r"[/?&](?:(?:set|change|switch)[-_]?)?(?:lang|language|locale)[/=][a-z]{2}(?:[-_]\w{2,4})?(?=/?(?:$|[?&]))",
    re.IGNORECASE,
)


def switches_language(entry: Entry) -> bool:
    """A site may remember the choice, and then give every later page in that language."""
    found = LANGUAGE_SWITCH.search(entry.url) if entry.role == "page" and not entry.hops else None
    return bool(found and found[0][1:] not in (entry.found.referrer or ""))


def acts(entry: Entry, has_login: bool) -> bool:
    """With a login a wrong request can do harm, so doubt goes against the link. So it does for a guessed one."""
    label = (entry.found.anchor or "").lower()
    if has_login and entry.likely_kind != "image" and not entry.hops and LABEL.fullmatch(label):
        return True
    if (target := _suspect_target(entry.url)) is None:
        return False
    if entry.hops and ENTRANCE.search(target):
        return False  # A site may send its visitors through its login page and back.
    path, _, query = target.partition("?")
    if MEDIAWIKI.search(target) or any(map(ACTING_PAIR.fullmatch, re.split("[&;]", query))):
        return True
    is_own_form = label == "edit" and entry.url.rstrip("/") == (entry.found.referrer or "").rstrip("/") + "/edit"
    return is_own_form or _path_acts(path, bool(query), is_wary=has_login or entry.guessed)


@lru_cache(maxsize=20_000)
def _suspect_target(url: str) -> str | None:
    """Its path and query, if they have any of the words. Each URL is asked about when found, and when fetched."""
    target = unquote(urls.split(as_served(url)).target).lower()
    return target if ANY.search(target) else None


def _path_acts(path: str, has_query: bool, is_wary: bool) -> bool:
    """A verb alone may be the title of a page. Beside an id, a query or a script's ending it is a call."""
    names = [SCRIPT.sub("", name) for name in path.split("/") if name]
    has_id = len(names) > 1 and not DATED_POST.search(path) and any(map(ID.fullmatch, names[-2:]))
    is_call = has_id or has_query or bool(SCRIPT.search(path))
    *above, verb = (names[:-1] if has_id and ID.fullmatch(names[-1]) else names) or [""]
    verb = verb.removesuffix(".html") if is_wary else verb
    is_in_basket = not BASKETS.isdisjoint(above)
    if SESSION.fullmatch(verb):
        return is_wary or is_call or all(map(ACCOUNTS.fullmatch, above))
    if CHANGING.fullmatch(verb):
        return is_wary or is_call or is_in_basket
    if PERHAPS.fullmatch(verb):
        return (is_wary and is_call) or is_in_basket
    return bool(SHOPPING.fullmatch(verb)) or (is_in_basket and above[-1] in ("add", "remove"))
