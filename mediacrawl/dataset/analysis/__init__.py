"""Adds duplicate_of, rank, inbound_links, cluster and label to the records of an output folder."""

from mediacrawl.dataset.analysis.run import analyze
from mediacrawl.dataset.analysis.summary import Labelling, Ranked, Summary

__all__ = ["Labelling", "Ranked", "Summary", "analyze"]
