"""Tells when reading a resource again went worse than before for a reason that lies outside it."""

from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors import Record

# Another try may go better.
TRANSIENT = ("unreadable", "timeout", "memory", "crash", "render", "ocr_failed", "network", "http", "tls", "hook")
# It may go better on this machine another day, with no setting that is stored having changed.
WORTH_RETRYING = (*TRANSIENT, "missing_program", "encrypted")
# This run lacks something that the resource needs.
WITHOUT_MEANS = ("missing_program", "encrypted", "needs_ocr", "needs_rendering", "too_large")


def is_worth_retrying(record: Record) -> bool:
    return record.error is not None and record.error.code in WORTH_RETRYING


def is_regression(earlier: StoredRecord, new: Record, is_download: bool) -> bool:
    """Whether the earlier record should stand in the new one's place."""
    old = earlier.extracted
    if old.status not in ("ok", "partial") or new.error is None:
        return False
    had, has = len(old.text or ""), len(new.text or "")
    if old.status == new.status == "partial" and has >= had:
        return False
    was_unrendered = old.kind == "html" and old.fetch and not old.fetch.rendered and old.sha256 == new.sha256
    if was_unrendered and new.status == "partial" and (has >= had or (new.fetch and new.fetch.rendered)):
        return False  # The earlier record lacked the same, and did not say so.
    if new.error.code in WITHOUT_MEANS:
        # Of a resource that has changed, most of the new content is worth more than all of the old.
        return new.sha256 == old.sha256 or has <= had / 2
    # A local file that is damaged now is so for certain. A server may only be sending rubbish today.
    return new.error.code in TRANSIENT or (new.status == "error" and (is_download or new.sha256 == old.sha256))
