"""Seeds as people type them."""

import ipaddress
import re

from ada_url import URL

from mediacrawl.errors import UsageError
from mediacrawl.urls import canonical


def parse_seed(typed: str) -> str:
    """The canonical URL for what a person typed."""
    text = typed.strip()
    is_path = text.startswith(("/", ".", "~")) and not text.startswith("//")
    if not is_path and not re.match(r"[a-zA-Z][\w+.-]*:/", text):
        text = text.removeprefix("//")
        text = ("http://" if _is_usually_plain(text) else "https://") + text
    if url := canonical(text):
        return url
    advice = "; `mediacrawl extract` reads local files" if is_path or text.startswith("file:") else ""
    raise UsageError(f"{typed!r} is not an http or https URL{advice}")


def _is_usually_plain(schemeless: str) -> bool:
    """Whether it names a development or intranet server: one with a port, a bare address or a one-word name."""
    try:
        parsed = URL("https://" + schemeless)
    except ValueError:
        return False
    if re.match(r"[^/?#]*:443(?!\d)", schemeless):
        return False
    try:
        ipaddress.ip_address(parsed.hostname)
    except ValueError:
        return bool(parsed.port) or "." not in parsed.hostname or parsed.hostname.endswith((".localhost", ".local"))
    return True
