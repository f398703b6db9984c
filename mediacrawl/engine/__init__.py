"""The coordinator. It alone owns the frontier, each host's pace and the store."""
