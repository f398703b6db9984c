"""Calls the PDFium functions that fill a buffer. pypdfium2's own getters raise on a broken character."""

import ctypes
from typing import Any

# ctypes makes a class for each length of buffer, which costs more than the call.
_short_string = (ctypes.c_ushort * 256)()


def wide_string(getter: Any, *arguments: Any) -> str:
    buffer = _short_string
    if (size := getter(*arguments, buffer, ctypes.sizeof(buffer))) > ctypes.sizeof(buffer):
        getter(*arguments, buffer := (ctypes.c_ushort * (size // 2))(), size)
    return bytes(buffer)[:size].decode("utf-16-le", errors="ignore").rstrip("\0")


def narrow_string(getter: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, buffer, len(buffer))
    is_wide = buffer.raw.startswith(b"\xfe\xff")
    return buffer.raw[:-1].decode("utf-16" if is_wide else "utf-8", errors="replace")


def stream_content(getter: Any, *arguments: Any) -> bytes | None:
    size = ctypes.c_ulong()
    if not getter(*arguments, None, 0, size):
        return None
    buffer = (ctypes.c_ubyte * size.value)()
    getter(*arguments, buffer, size.value, size)
    return bytes(buffer)
