"""Parses a page, and lays its tree out as the blocks that a reader sees."""
