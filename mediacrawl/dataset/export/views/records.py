"""A row for each record."""

from mediacrawl.dataset.export.columns import COLUMNS
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record

VIEW = View(Record, COLUMNS)
