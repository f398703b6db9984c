"""Equations as a line of readable text and as LaTeX."""

from typing import NamedTuple


class Formula(NamedTuple):
    text: str
    latex: str
