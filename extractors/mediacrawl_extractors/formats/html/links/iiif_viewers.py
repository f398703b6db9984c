"""The manifests and image services that a page's scripts hand to a IIIF viewer."""

import re
from collections.abc import Iterator

from mediacrawl_extractors.formats.html.dom.inventory import Tagged
from mediacrawl_extractors.formats.html.links.candidate import Candidate
from mediacrawl_extractors.formats.html.links.elements import Elements
from mediacrawl_extractors.urls.addresses import is_whole, unescaped

ADDRESS = re.compile(
    r"""["'](?P<service>[^"'\s]{1,2000}?/info\.json)["']"""
    r"""|(?:manifest(?:Id|Uri|Url)|[mM]anifest(?=\W{3,6}http))["']?\s*:\s*["'](?P<manifest>(?:http|\\?/)[^"'\s]+)"""
)
# OpenSeadragon's name for the element that it fills.
HOLDER = re.compile(r"""\bid["']?\s*:\s*["']([\w-]+)["']""")


def in_iiif_viewers(scripts: list[Tagged], elements: Elements) -> Iterator[Candidate]:
    """A picture has the caption of the figure that its viewer lies in."""
    for script, _, _ in scripts:
        code = script.text()
        if "info.json" not in code and "anifest" not in code:
            continue
        for call in code.split("OpenSeadragon"):
            holder = HOLDER.search(call)
            node = elements.page.css_first(f'[id="{holder[1]}"]') if holder else None
            for found in ADDRESS.finditer(call):
                target = unescaped(found["service"] or found["manifest"])
                if is_whole(target) and not target.endswith(".webmanifest") and target != "/info.json":
                    candidate = Candidate(target, "image" if found["service"] else "iiif", guessed=True)
                    yield elements.describe(candidate, node) if node else candidate
