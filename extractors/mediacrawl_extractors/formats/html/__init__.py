"""Web pages, and HTML inside other formats. Mail and books use it too, so this module imports nothing."""
