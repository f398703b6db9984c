"""Learns a crawl's topic from the examples of --like."""
