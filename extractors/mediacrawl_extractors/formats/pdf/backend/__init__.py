"""All the code that calls PDFium or pdfminer.six."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediacrawl_extractors.formats.pdf.backend.catalog import Catalog

# Loads pdfminer and parses the file at its first call. The text of most files needs neither.
LazyCatalog = Callable[[], "Catalog"]

# Without this, pdfminer's remarks on a file would go to the terminal.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
