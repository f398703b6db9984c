"""Gives a field its description in the JSON Schema."""

from msgspec import Meta


def about(description: str) -> Meta:
    return Meta(description=description)
