"""What can stop a whole run. A fault of one resource is never raised: it goes into that resource's record."""


class Error(Exception):
    """The run could not do its job. The message is meant for the user."""


class Unfinished(Error):
    """A host was down. Its queue is kept, and the same run again continues it."""


class UsageError(Error, ValueError):
    """An argument or a setting is wrong."""
