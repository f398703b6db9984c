"""What an analysis found."""

from typing import NamedTuple

from msgspec import Struct


class Ranked(NamedTuple):
    source: str
    rank: float
    inbound_links: int


class Family(NamedTuple):
    """Pages of one template."""

    template: str
    pages: int
    hosts: list[str]


class Labelling(Struct):
    examples: int
    folds: int
    # The share of the examples that were classified rightly while held out.
    accuracy: float
    # The accuracy of always answering with the commonest class.
    baseline: float
    # Records by class, the examples among them.
    classes: dict[str, int]


class Summary(Struct):
    records: int
    # Copies, by what they share with their original.
    duplicates: dict[str, int] = {}
    links: int = 0
    top_ranked: list[Ranked] = []
    top_authorities: list[str] = []
    top_hubs: list[str] = []
    templates: int = 0
    # The large templates that span several hosts, as those of a link farm do.
    families: list[Family] = []
    # Records by cluster, the largest first. None without scikit-learn.
    clusters: dict[str, int] | None = None
    labelling: Labelling | None = None
    # What was left out, and why.
    notes: list[str] = []
