"""Feeds and sitemaps: XML that lists other resources."""
