"""The signs of currencies."""

import unicodedata

# Unicode's category Sc, from the two ranges that hold those in use. A search of all characters would slow the start.
CURRENCIES = frozenset(
    sign for sign in map(chr, (*range(0x20D0), *range(0xFDFC, 0xFFE7))) if unicodedata.category(sign) == "Sc"
)
