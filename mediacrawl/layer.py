"""The base of the store's layers and the stages'."""

from typing import ClassVar

from msgspec import Struct

from mediacrawl_extractors import Record


class Layer(Struct, tag=True, omit_defaults=True):
    """It is stored under the name of its class, so that name must never change."""

    # Whether it still holds when the same content is read again.
    outlasts_reading: ClassVar[bool] = True
    # Whether it is also for the records of what the resource holds.
    reaches_children: ClassVar[bool] = False

    def apply(self, record: Record) -> None:
        raise NotImplementedError
