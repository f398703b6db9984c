"""Benchmarks. Run one from the checkout: `.venv/bin/python -m scripts.benchmarks.NAME --help`."""
