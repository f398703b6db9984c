"""From an output folder to a dataset: analysis, search and export."""
