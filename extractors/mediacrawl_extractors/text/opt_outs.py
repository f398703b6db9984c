"""The signals by which a page or a file itself says that it is not for AI training or text mining."""

from collections.abc import Iterable, Mapping
from typing import Any

NO_AI, NO_IMAGE_AI, TDM_RESERVED = "noai", "noimageai", "tdm-reservation"
# TDMRep's values as directives. The second lifts a reservation that the site has made.
TDM_DIRECTIVES = {"1": "tdm-reservation:1", "0": "tdm-reservation:0"}
SIGNALS = {NO_AI: NO_AI, NO_IMAGE_AI: NO_IMAGE_AI, TDM_DIRECTIVES["1"]: TDM_RESERVED}


def tdm_directives(values: Iterable[str]) -> list[str]:
    return [TDM_DIRECTIVES[value] for value in map(str.strip, values) if value in TDM_DIRECTIVES]


def opt_outs_among(directives: Iterable[str]) -> list[str]:
    return sorted({SIGNALS[directive] for directive in directives if directive in SIGNALS})


def opt_outs_in_xmp(properties: Mapping[str, Any]) -> list[str]:
    """IPTC's Data Mining field is an address that ends in a term such as DMI-PROHIBITED-AIMLTRAINING."""
    term = str(properties.get("plus:DataMining", "")).lower().rpartition("dmi-")[2]
    prohibitions = [f"data-mining:{term}"] if term.startswith("prohibited") else []
    return prohibitions + opt_outs_among(tdm_directives([str(properties.get("tdm:reservation"))]))
