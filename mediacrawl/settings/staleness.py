"""Which readers and settings a resource was read with, and whether that makes its records stale."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from msgspec import Struct, json

from mediacrawl.settings import OPTIONS, Settings
from mediacrawl.settings.hook_identity import hook_identity
from mediacrawl_extractors import ReadOptions, Record, asset_holders, formats_by_mime, pending_folder, version_of

READ_OPTIONS = [name for name in ReadOptions.__struct_fields__ if name in OPTIONS]
# These do not change what a reader gives, or, like a password, are never stored. Any other option may.
NO_READERS_OPTIONS = ("kinds", "max_size", "keep_files", "password")
ANY_READERS_OPTIONS = [name for name in READ_OPTIONS if name not in NO_READERS_OPTIONS]
# A setting that is turned off asks for less, so what was made with it stays.
TURNED_OFF = ("False", "never")
TURNED_ON = "True"


def extraction_options(settings: Settings, folder: str | None, scratch: str, leave: tuple[str, ...]) -> ReadOptions:
    """Each option is the setting of the same name."""
    chosen = {name: getattr(settings, name) for name in READ_OPTIONS}
    # A folder, a hook and a stage each need the whole record.
    chosen["wanted_fields"] = () if folder or settings.hooks or leave else tuple(settings.wanted_fields)
    return ReadOptions(folder, scratch, pending=str(pending_folder(scratch)), leave=leave, **chosen)


class Reading(Struct, array_like=True, omit_defaults=True):
    """How one resource, with all that it holds, was read."""

    # The reader's version, by each type that was met.
    versions: dict[str, str]
    # The value of each setting that bore on them.
    settings: dict[str, str]
    # The kinds that --kinds kept out.
    left_out: list[str] = []

    def encoded(self) -> str:
        return json.encode(self, order="sorted").decode()


class Staleness:
    def __init__(self, settings: Settings) -> None:
        self._kinds = settings.kinds
        self._values = {name: str(getattr(settings, name)) for name in (*READ_OPTIONS, "render", "screenshots")}
        del self._values["password"]
        rules = [(r.url, r.min_depth, r.max_depth, r.render, r.wait_for, r.click, r.fields) for r in settings.sites]
        self._values["sites"] = _digest(repr([rule for rule in rules if any(rule[3:])]))
        # Identifies the user's record hook. Empty if there is none.
        self.hook = hook_identity(settings.hooks)
        self._values["assets"], self._values["hooks"] = str(settings.assets), self.hook
        # A folder holds few different readings, however many resources.
        self.is_stale = lru_cache(1000)(self._is_stale)
        self.lacks_wanted = lru_cache(1000)(self._lacks_wanted)

    @property
    def fingerprint(self) -> str:
        """Changes with anything that could make a record stale."""
        return _digest(repr((self._values, list(map(version_of, formats_by_mime())))))

    def reading_of(self, records: Sequence[Record], left_out: Collection[str]) -> Reading:
        types = {record.mime or "" for record in records}
        names = {"hooks", "keep_files"}.union(*map(_options_of, types))
        if any(record.error and record.error.code == "too_large" for record in records):
            names.add("max_size")
        if any(asset_holders(records)):
            names.add("assets")
        values = {name: self._values[name] for name in names & self._values.keys()}
        if records[0].kind == "html" and not self._wants("html"):
            values["keep_files"] = "False"
        return Reading({mime: _version(mime) for mime in types}, values, sorted(left_out))

    def _is_stale(self, encoded: str | None) -> bool:
        """Whether reading the same bytes now could give other records."""
        if encoded is None:
            return True
        reading = json.decode(encoded, type=Reading)
        return (
            any(version != _version(mime) for mime, version in reading.versions.items())
            or any(map(self._wants, reading.left_out))
            or bool(self._changed_settings(reading))
        )

    def _lacks_wanted(self, encoded: str) -> bool:
        """Whether this run asks for something more of the resource: another kind, or its original, say."""
        reading = json.decode(encoded, type=Reading)
        return any(map(self._wants, reading.left_out)) or TURNED_ON in self._changed_settings(reading)

    def _changed_settings(self, reading: Reading) -> list[str]:
        """The new values of the settings that have changed. Empty for a kind that this run does not want."""
        if not any(
            mime not in formats_by_mime() or self._wants(formats_by_mime()[mime].kind) for mime in reading.versions
        ):
            return []
        pairs = ((self._values.get(name, then), then) for name, then in reading.settings.items())
        return [now for now, then in pairs if now != then and now not in TURNED_OFF]

    def _wants(self, kind: str) -> bool:
        return not self._kinds or kind in self._kinds


def is_whole(encoded: str) -> bool:
    return not json.decode(encoded, type=Reading).left_out


def _options_of(mime: str) -> Iterable[str]:
    if (format := formats_by_mime().get(mime)) is None:
        return ()
    return ANY_READERS_OPTIONS if format.options is None else format.options.split()


def _version(mime: str) -> str:
    return _digest(version_of(mime))


@lru_cache(maxsize=256)
def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
