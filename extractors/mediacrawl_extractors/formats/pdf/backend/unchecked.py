"""Faster forms of the PDFium functions that are called for every word or object of a page."""

import ctypes
from collections.abc import Callable
from typing import Any


def unchecked(function: Any, returns: Any = None) -> Callable[..., Any]:
    """The same function without argument conversion or release of the GIL, which cost more than a short call.

    It must be given only whole numbers and ctypes objects of the right types.
    """
    return ctypes.PYFUNCTYPE(returns or function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)
