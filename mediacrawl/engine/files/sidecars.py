"""Joins a recording to the subtitles that lie beside it under the same name."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.settings import Settings
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, UNFINISHED, Entry
from mediacrawl.store.layers import RECORDINGS, Captions, is_among
from mediacrawl.store.records import is_track
from mediacrawl.urls.files import file_url
from mediacrawl_extractors import Record, clean_text, formats_by_suffix

SUBTITLES = (".srt", ".vtt", ".ass", ".ssa", ".smi", ".sbv")
# What may stand between the name and the ending: talk.en-GB.sdh.srt, talk_eng.srt.
TAG = re.compile(
    r"(?:\.(?:[a-z]{2,3}(?:[-_][a-z0-9]{2,4})?|forced|default|[a-z]+(?:ish|ese)|french|german|dutch|italian|russian)"
    r"|_(?:en|eng|english))\Z"
)
MOST_TAGS = 3


class Sidecars:
    def __init__(self, store: Store, pipeline: Pipeline, settings: Settings) -> None:
        self.records, self.frontier, self.pipeline, self.settings = store.records, store.frontier, pipeline, settings
        self._recordings: defaultdict[Path, list[str]] = defaultdict(list)
        self._walked: set[str] = set()
        # Subtitles that are read only for their recording's sake. They get a record only if they are damaged.
        self._unasked: set[str] = set()

    def note(self, path: Path) -> None:
        """Of each file that the run is to read."""
        if _is_recording(path.name):
            self._recordings[path.parent].append(path.name)
        elif path.name.lower().endswith(SUBTITLES):
            self._walked.add(file_url(path))

    def pair(self) -> None:
        """When all files are noted."""
        for folder, names in self._recordings.items():
            beside = self._subtitles_in(folder)
            for name in names:
                offers = beside.get(_folded(name), []) + beside.get(_folded(name).rpartition(".")[0], [])
                self._pair(file_url(folder / name), file_url(folder / min(offers)[1]) if offers else None)
        self._recordings.clear()

    def must_wait(self, entry: Entry) -> bool:
        """Its subtitles are read first, so that its record is whole when it is handed on."""
        track = self.frontier.get(entry.track) if entry.track else None
        return track is not None and track.state in UNFINISHED

    def keep(self, entry: Entry, records: list[Record]) -> list[Record]:
        is_listed = entry.url not in self._unasked or records[0].status != "ok" or self.records.exist_for(entry)
        if not is_listed:
            entry.version = None
        captions = self._captions(entry) if records[0].kind in RECORDINGS else Captions()
        kept = self.pipeline.keep(entry, records, [captions] if captions.text else [], is_listed)
        if is_track(records[0]) and not self.records.exist_for(entry):
            self.records.set_aside(entry, records[0])
        return kept

    def share(self, track: Entry) -> list[Record]:
        """The entry is settled. Returns the records of recordings that were read before and have changed by it."""
        changed = []
        for entry in self.frontier.with_track(track.url) if track.url.lower().endswith(SUBTITLES) else ():
            if entry.state == "later":
                self.frontier.queue(entry)
            changed += self._renew(entry)
        return changed

    def _pair(self, url: str, track: str | None) -> None:
        if track and track not in self._walked and track not in self._unasked:
            self._unasked.add(track)
            unasked = self.frontier.get(track) or Entry(track, LOCAL_HOST, "local")
            unasked.fingerprint = None
            self.frontier.queue(unasked)
        if (entry := self.frontier.get(url)) and entry.track != track:
            entry.track = track
            self.frontier.save(entry)
            if not self.must_wait(entry):
                self._renew(entry)

    def _renew(self, entry: Entry) -> list[Record]:
        stored = self.records.own(entry)
        if not stored or stored.gone or stored.extracted.kind not in RECORDINGS:
            return []
        captions = self._captions(entry)
        return [] if is_among(captions, stored.layers) else self.pipeline.add_content(stored, captions, is_change=True)

    def _captions(self, entry: Entry) -> Captions:
        track = self.frontier.get(entry.track) if entry.track else None
        record = self.records.extracted(track) if track else None
        return Captions.of(record) if record and is_track(record) else Captions()

    def _subtitles_in(self, folder: Path) -> dict[str, list[tuple[tuple[bool, bool, bool], str]]]:
        """By the names that their recording may have. Each comes with its rank, of which the lowest is best."""
        names: list[str] = []
        with suppress(OSError):
            names = [path.name for path in folder.iterdir()]
        stems = {_folded(name).rpartition(".")[0] for name in names if _is_recording(name)}
        beside = defaultdict(list)
        for name in filter(lambda name: self._may_read(folder, name), names):
            stem, tags = _folded(name).rpartition(".")[0], list[str]()
            while True:
                is_english = any(re.match(r"en(?:g|glish)?\b", tag) for tag in tags)
                beside[stem].append(((bool(tags), "forced" in tags, not is_english), name))
                # talk.de.srt belongs to talk.de.mp4, if there is one, and not to talk.mp4.
                if stem in stems or len(tags) == MOST_TAGS or not (tag := TAG.search(stem)):
                    break
                stem, tags = stem[: tag.start()], [*tags, tag[0][1:]]
        return beside

    def _may_read(self, folder: Path, name: str) -> bool:
        if not name.lower().endswith(SUBTITLES) or not os.path.isfile(path := folder / name):  # noqa: PTH113
            return False
        return not any(re.search(pattern, path.as_posix()) for pattern in self.settings.exclude)


def _is_recording(name: str) -> bool:
    format = formats_by_suffix().get("." + name.rpartition(".")[2].lower())
    return format is not None and format.kind in RECORDINGS


def _folded(name: str) -> str:
    return clean_text(name).casefold()
