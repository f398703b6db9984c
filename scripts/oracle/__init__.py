"""Holds records against what independent programs show of the same files. See __main__.py."""
