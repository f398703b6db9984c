"""Faster forms of the PDFium functions that are called for every word or object of a page."""

import ctypes
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

SWEEP = 1024


def unchecked(function: Any, returns: Any = None) -> Callable[..., Any]:
    """The same function without argument conversion or release of the GIL, which cost more than a short call.

    It must be given only whole numbers and ctypes objects of the right types.
    """
    return ctypes.PYFUNCTYPE(returns or function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)


def sweep(function: Callable[..., Any], items: Sequence[Any], dtype: str, width: int, *first: Any) -> np.ndarray:
    """Calls a function for each item, without a Python loop. Gives a row for each, with the call's `width` outputs.

    `first` are arguments that come before the item.
    """
    values, pointers = _sweep_buffer(dtype, width)
    found = np.empty((len(items), width), dtype)
    for start in range(0, len(items), SWEEP):
        part = items[start : start + SWEEP]
        deque(map(function, *map(repeat, first), part, *pointers), maxlen=0)
        found[start : start + SWEEP] = values[: len(part)]
    return found


@cache
def _sweep_buffer(dtype: str, width: int) -> tuple[np.ndarray, list[list[Any]]]:
    """Room for one sweep, with a pointer to each place in each column. PDFium is used by one thread only."""
    size = np.dtype(dtype).itemsize
    buffer = ctypes.create_string_buffer(size * width * SWEEP)
    pointers = [ctypes.byref(buffer, offset) for offset in range(0, len(buffer), size)]
    return np.frombuffer(memoryview(buffer), dtype).reshape(SWEEP, width), [
        pointers[column::width] for column in range(width)
    ]
