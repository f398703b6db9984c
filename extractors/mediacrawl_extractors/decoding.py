"""Turns bytes into text."""


def decode_text(data: bytes, declared_type: str | None = None) -> str:
    """The text, in whichever encoding the bytes turn out to have."""
    from charset_normalizer import from_bytes

    return str(from_bytes(data).best() or data.decode(errors="replace"))
