"""The web page that `serve` shows."""

MAX_UPLOAD = 200_000_000
