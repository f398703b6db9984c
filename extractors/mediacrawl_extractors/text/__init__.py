"""Plain text: decoding it, normalizing it, and reading dates and languages from it."""
