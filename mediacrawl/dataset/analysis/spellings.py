"""Finds the records that a person means by the sources that they typed."""

import os
import unicodedata
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from mediacrawl import urls
from mediacrawl.dataset.analysis.catalog import Catalog


def match_sources(typed: set[str], catalog: Catalog, folder: Path) -> dict[str, set[int]]:
    """The records that each text may mean, by the strictest match that finds any. Paths are relative to `folder`."""
    loose = {text: {_loose(text), _loose(text.partition("#")[0])} - {""} for text in typed}
    wanted = set().union(*loose.values())
    whole: dict[str, set[int]] = defaultdict(set)
    ending: dict[str, set[int]] = defaultdict(set)
    for address, number in catalog.addresses.items():
        if (rest := _loose(address)) in wanted:
            whole[rest].add(number)
        while rest := rest.partition("/")[2]:
            if rest in wanted:
                ending[rest].add(number)
    ids = {item.id: number for number, item in enumerate(catalog.items) if item.id in typed}

    def meant_by(text: str) -> set[int]:
        for address in (text, urls.canonical(text), os.path.normpath(folder.absolute() / text)):
            if address in catalog.addresses:
                return {catalog.addresses[address]}
        if text in ids:
            return {ids[text]}
        keys = sorted(loose[text], key=len, reverse=True)
        return next((index[key] for key in keys for index in (whole, ending) if key in index), set())

    return {text: meant_by(text) for text in typed}


def _loose(address: str) -> str:
    """Without scheme, `www.`, escapes, letter case, or the dots and slashes at its ends."""
    address = (urls.canonical(address) or address).replace("\\", "/").split("://", 1)[-1]
    address = unicodedata.normalize("NFC", unquote(address)).casefold().removeprefix("www.")
    return "/".join(part for part in address.split("/") if part not in ("", ".", "..", "~"))
