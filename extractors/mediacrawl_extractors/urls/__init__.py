"""Addresses: finding them in scripts, resolving them, and the file names that they give."""
