"""The signals by which a server reserves its resources from AI training or text mining: in headers, and site-wide."""

import re
from collections.abc import Collection, Iterable, Sequence
from urllib.parse import unquote

from msgspec import DecodeError, Struct, json

from mediacrawl import urls
from mediacrawl.urls.robots import directives_in, rules_for_us
from mediacrawl_extractors import TDM_DIRECTIVES, TDM_RESERVED, opt_outs_among, tdm_directives

TDM_LIFTED = TDM_DIRECTIVES["0"]
# Each is the name of a header, and of a rule in robots.txt.
PREFERENCE_FIELDS = ("content-signal", "content-usage")
PREFERENCE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+["']?(y|n)(?:es|o)?\b""")
# The uses that are training, and those that include it. The drafts of Content-Usage have renamed them several times.
TRAINING, GENERATIVE_TRAINING, ANY_USE = (
    {"ai-train", "train-ai", "ai"},
    {"train-genai", "genai"},
    {"all", "bots", "tdm"},
)
PATH_AND_PREFERENCES = re.compile(r"(/\S*)?(.*)")


class SiteSignals(Struct, omit_defaults=True):
    """What an origin says of all its resources."""

    # From robots.txt: the field, a pattern of paths, and its signals. A rule without any lifts shorter ones.
    preferences: list[tuple[str, str, list[str]]] = []
    # From tdmrep.json: a pattern of paths, and whether they are reserved.
    reservations: list[tuple[str, bool]] = []

    def of(self, url: str) -> set[str]:
        """In robots.txt the longest pattern that matches counts, and in tdmrep.json the first."""
        if not (self.preferences or self.reservations):
            return set()
        path, signals = unquote(urls.split(url).target), set[str]()
        matching = [rule for rule in self.preferences if _matches(rule[1], path)]
        for field in PREFERENCE_FIELDS:
            longest = max((len(pattern) for name, pattern, _ in matching if name == field), default=0)
            signals.update(*(said for name, pattern, said in matching if (name, len(pattern)) == (field, longest)))
        if next((is_reserved for pattern, is_reserved in self.reservations if _matches(pattern, path)), False):
            signals.add(TDM_RESERVED)
        return signals


def preferences_in(robots_txt: str) -> list[tuple[str, str, list[str]]]:
    rules = []
    for field, value in rules_for_us(robots_txt) if "content-" in robots_txt.lower() else ():
        if field in PREFERENCE_FIELDS and (parts := PATH_AND_PREFERENCES.match(value)):
            rules.append((field, parts[1] or "/", _refusals(field, parts[2])))
    return rules


def reservations_in(tdmrep_json: str) -> list[tuple[str, bool]] | None:
    """None if it is no such file. A site that is down may answer with a page."""
    try:
        document = json.decode(tdmrep_json or "[]")
    except (DecodeError, RecursionError):
        return None
    rules = []
    for rule in document if isinstance(document, list) else [document]:
        if isinstance(rule, dict) and isinstance(location := rule.get("location"), str):
            pattern = location if location.startswith(("/", "*")) else "/" + location
            rules.append((pattern, rule.get("tdm-reservation") in (1, "1")))
    return rules


def signals_in(headers: Iterable[tuple[str, str]]) -> list[str]:
    """With TDM_LIFTED, if they say that."""
    signals: set[str] = set()
    for name, value in headers:
        if (field := name.lower()) == "x-robots-tag":
            signals.update(opt_outs_among(directives_in([value])))
        elif field == "tdm-reservation":
            directives = tdm_directives(value.split(","))
            signals.update(opt_outs_among(directives) or directives)
        elif field in PREFERENCE_FIELDS:
            signals.update(_refusals(field, value))
    return sorted(signals)


def prevailing(site: Collection[str], headers: Collection[str], directives: Sequence[str]) -> set[str]:
    """In TDMRep, a header overrules the site's file, and a page's meta tag overrules both."""
    signals = {*site} - {TDM_RESERVED} if TDM_LIFTED in headers else {*site}
    signals.update(headers)
    return signals - {TDM_LIFTED, TDM_RESERVED if TDM_LIFTED in directives else TDM_LIFTED}


def _refusals(field: str, preferences: str) -> list[str]:
    stated = PREFERENCE.findall(preferences.lower().replace("_", "-"))
    allows_training = any(use in TRAINING and answer == "y" for use, answer in stated)
    uses = TRAINING | GENERATIVE_TRAINING | (set() if allows_training else ANY_USE)
    no = "no" if field == "content-signal" else "n"
    return [f"{field}:{use}={no}" for use, answer in stated if answer == "n" and use in uses]


def _matches(pattern: str, path: str) -> bool:
    """As robots.txt does: from the start, with `*` for anything and a last `$` for the end."""
    first, *others = map(unquote, pattern.removesuffix("$").split("*"))
    if pattern.endswith("$"):
        if not others or not path.endswith(others[-1]):
            return not others and path == first
        path = path.removesuffix(others.pop())
    at = len(first)
    for piece in others:
        if (at := path.find(piece, at)) < 0:
            return False
        at += len(piece)
    return path.startswith(first)
