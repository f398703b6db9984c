"""Finds the region of each block of a page. A learned model tells the main content from the rest."""
