"""Decides which URL is fetched next, and when."""
