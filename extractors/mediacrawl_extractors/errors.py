"""The ways in which a format gives up on a resource."""

from mediacrawl_extractors.io.sizes import format_size
from mediacrawl_extractors.model import Status


class ExtractionError(Exception):
    """Its message goes into the record as it is, so write it for the user."""

    status: Status = "error"
    code = "corrupt"


class Corrupt(ExtractionError):
    pass


class Empty(ExtractionError):
    code = "empty"


class TooLarge(ExtractionError):
    code = "too_large"

    @classmethod
    def over(cls, limit: int) -> "TooLarge":
        return cls(f"it is over the size limit of {format_size(limit)}; --max-size sets another")


class Overflow(ExtractionError):
    """All that one file holds, taken together, is past a limit. The rest of its members are left unread."""

    code = "too_large"


class Encrypted(ExtractionError):
    status = "encrypted"
    code = "encrypted"


class Unsupported(ExtractionError):
    status = "unsupported"
    code = "unsupported"


class MissingProgram(ExtractionError):
    """Its message says what to install."""

    code = "missing_program"


class Moved(ExtractionError):
    code = "unreadable"

    def __init__(self) -> None:
        super().__init__("its mailbox has changed since it was listed")


class PluginCrash(ExtractionError):
    """A plug-in's reader raised something else than these errors, or could not be imported."""

    code = "crash"


class StorageError(Exception):
    """An asset or a scratch file could not be written. That is no fault of the resource, so it stops the run."""
