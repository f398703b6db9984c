"""Extraction in supervised processes, so that a hang, a crash or a leak costs one record."""
