"""Tells a wall, such as a page for maintenance or for signing in, from a change. A wall is an outage.

The evidence holds in any language: a file has turned into a page, or addresses that differed now say the same.
"""
