"""Signed addresses, with which object stores and CDNs let a visitor have one file for a short time."""

import re
from urllib.parse import quote, unquote

# These names mean a signature wherever they occur.
SIGNATURE = re.compile(r"x-(amz|goog|oss|tos)-signature|q-signature|temp_url_sig|__token__|hdnt[sl]|tempauth")
# These do so only beside a time limit or a key's name. Without one, the address lasts.
WEAK_SIGNATURE = re.compile(r"signature|sig|hmac|md5|token")
TERMS = re.compile(r"expires?|expiry|exp|se|sv|(aws|oss)?accesskeyid|googleaccessid|key-pair-id")
# What else a signer adds. None of it says which file is meant.
SIGNERS_OWN = re.compile(
    r"x-(amz|goog|oss|tos)-.*|q-(sign-.*|key-time|ak|header-list|url-param-list)|temp_url_expires|policy|keyname"
    r"|urlprefix|jwt|response-(content-.*|cache-control|expires)|s(t|p|r|s|i|ip|pr|rt|dd|es|k[a-z]+|[au]+oid|cid)|rsc."
)


def is_signed(url: str) -> bool:
    """Whether its query holds a signature that expires, or an address with one."""
    return bool(signatures(url))


def signatures(url: str, nesting: int = 3) -> list[str]:
    """Their values, unescaped. `nesting` is how deep to look into the addresses that its query holds."""
    if "?" not in url or nesting < 0:
        return []
    fields = [_field(pair) for pair in _pairs(url)]
    has_terms = any(TERMS.fullmatch(name) for name, _ in fields)
    own = [
        value for name, value in fields if SIGNATURE.fullmatch(name) or (has_terms and WEAK_SIGNATURE.fullmatch(name))
    ]
    return [*filter(None, own), *(inner for _, value in fields for inner in signatures(value, nesting - 1))]


def unsigned(url: str) -> str:
    """The address without what signing has added to it."""
    if not is_signed(url):
        return url
    kept = []
    for pair in _pairs(url):
        name, value = _field(pair)
        if is_signed(value):
            kept.append(pair.partition("=")[0] + "=" + quote(value.partition("?")[0], safe=""))
        elif not any(names.fullmatch(name) for names in (SIGNATURE, WEAK_SIGNATURE, TERMS, SIGNERS_OWN)):
            kept.append(pair)
    return url.partition("?")[0] + ("?" + "&".join(kept) if kept else "")


def _pairs(url: str) -> list[str]:
    return url.partition("#")[0].partition("?")[2].split("&")


def _field(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return unquote(name).lower(), unquote(value)
