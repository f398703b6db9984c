"""Cloudflare takes whatever has an "@" for a mail address, and hides it until its script has run."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

MAIL_ADDRESS = re.compile(r"@.*\.[a-zA-Z]{2,}\Z")


def uncloak(page: LexborHTMLParser) -> None:
    """Restores code and words such as "react@18.2". A person's address stays hidden, as the site wants."""
    in_code = {node.mem_id for node in page.css(":is(pre, code) [data-cfemail]")}
    for node in reversed(page.css("[data-cfemail]")):
        with suppress(ValueError):
            key, *rest = bytes.fromhex(node.attributes["data-cfemail"] or "")
            words = bytes(byte ^ key for byte in rest).decode()
            if words.isprintable() and (node.mem_id in in_code or not MAIL_ADDRESS.search(words[-100:])):
                node.replace_with(words)
