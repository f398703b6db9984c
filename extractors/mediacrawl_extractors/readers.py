"""Calls a format's reader. What goes wrong in a plug-in's is laid to that plug-in."""

import pkgutil

from mediacrawl_extractors.detect.signatures import UNREAD
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import ExtractionError, PluginCrash, StorageError, Unsupported
from mediacrawl_extractors.registry import formats_by_mime, warn_of_plugin
from mediacrawl_extractors.source import Source


def read_as(mime: str, source: Source, draft: Draft) -> None:
    format = formats_by_mime().get(mime)
    if format is None or format.reader is None:
        named = f"it is {UNREAD[mime][0]}, and " if mime in UNREAD else ""
        raise Unsupported(f"{named}no extractor reads {mime}")
    if format.plugin is None:
        pkgutil.resolve_name(format.reader)(source, draft)
        return
    try:
        reader = pkgutil.resolve_name(format.reader)
    except (Exception, SystemExit) as error:
        message = f"the plug-in {format.plugin} cannot load {format.reader}, so {mime} is not read: {error!r}"
        warn_of_plugin(message)
        raise PluginCrash(message) from error
    try:
        reader(source, draft)
    except (ExtractionError, StorageError, KeyboardInterrupt):
        raise
    except BaseException as error:
        culprit, cause = f"the plug-in {format.plugin}", type(error).__name__
        raise PluginCrash(f"a bug in {culprit} stopped its reading ({cause}); --verbose shows where") from error
