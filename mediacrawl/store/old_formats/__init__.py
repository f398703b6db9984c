"""Brings the output folders of earlier releases up to date."""
