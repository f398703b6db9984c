"""The parts of a URL that a site makes anew for each visit: timestamps, random numbers, tokens and signatures."""

import re

from mediacrawl.urls.signed import is_signed, unsigned

VOLATILE_NAME = re.compile(
    r"_|t|ts|cb|time|timestamp|r|rand|random|rnd|nocache|cachebuster|sid|sectok|expires|signature"
    r"|.*(?:csrf|xsrf|token|nonce|sessid|sessionid).*",
    re.IGNORECASE,
)
# What is stored in place of a secret, which may be another one in the next run.
PLACEHOLDER = re.compile(r"redacted-[0-9a-f]{8}")
# Seconds or milliseconds since 1970, or what Math.random() gives.
MOMENT = re.compile(r"(?<![\d.])(?:[12]\d{9}(?:\d{3})?(?:\.\d+)?|0\.\d{8,})(?!\d)")


def steady_form(url: str) -> str:
    """The same for two URLs that differ only in such parts. It is a guess, and no address."""
    if "?" not in url:
        return MOMENT.sub("*", PLACEHOLDER.sub("*", url))
    if is_signed(url):
        # Marked, so that it differs from the address without a signature, which may give something else.
        url = (bare := unsigned(url)) + ("&" if "?" in bare else "?") + "signed"
    path, mark, query = PLACEHOLDER.sub("*", url).partition("?")
    pairs = (pair.partition("=") for pair in query.split("&"))
    kept = (name + "=*" if VOLATILE_NAME.fullmatch(name) else name + equals + value for name, equals, value in pairs)
    return MOMENT.sub("*", path + mark + re.sub(r"^[\d.]+$", "*", "&".join(kept)))
