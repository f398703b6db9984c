"""Makes one record of a stream: a rendition's pictures, with its sound and subtitles."""

import asyncio
from dataclasses import dataclass

from msgspec.structs import replace

from mediacrawl.loaders.client import Client
from mediacrawl.pool.supervisor import Pool
from mediacrawl.streams.fetching import Fetcher, Unavailable, resolve
from mediacrawl.streams.joining import Joiner
from mediacrawl.streams.renditions import alternative, by_preference, has_only_sound
from mediacrawl_extractors.decoding import decode_text
from mediacrawl_extractors.errors import Corrupt, ExtractionError, TooLarge
from mediacrawl_extractors.formats.video.playlist import SegmentsElsewhere, facts_of
from mediacrawl_extractors.formats.video.playlist.hls import Playlist, Rendition, parse
from mediacrawl_extractors.model import Problem, Record, take_text
from mediacrawl_extractors.registry import MARKUP, STREAMED
from mediacrawl_extractors.source import ReadOptions, Source
from mediacrawl_extractors.spool import Spool

# The standard allows one level of playlists below the first. Some services put a further one in front.
MAX_NESTING = 3
MAX_VARIANTS_TRIED = 12
# A playlist's durations may be rounded up: by this share, and by this many seconds more.
ROUNDING, SLACK = 0.1, 1.0


async def read_stream(client: Client, pool: Pool, options: ReadOptions, playlist: Source, record: Record) -> Record:
    """`record` is that of the playlist on its own. Only StorageError is raised."""
    if record.error is None or record.error.code != SegmentsElsewhere.code:
        return record
    reader = StreamReader(client, pool, options, playlist.name, options.max_size or STREAMED)
    try:
        stream = await reader.read(await _parsed(playlist), playlist.url or playlist.name)
    except ExtractionError as error:
        return replace(record, status=error.status, error=Problem(error.code, str(error)))
    stream.raw["hls"] = record.raw["hls"] | stream.raw["hls"]
    return replace(stream, id=record.id, source=record.source, stream=record.stream, fetch=record.fetch)


@dataclass
class StreamReader:
    """Serves one stream. Its methods raise ExtractionError when they have nothing to show."""

    client: Client
    pool: Pool
    options: ReadOptions
    name: str
    # For the pictures, sound and subtitles together.
    limit: int
    used: int = 0
    variants_tried: int = 0

    async def read(self, playlist: Playlist, url: str, depth: int = 0) -> Record:
        playlist.check_readable()
        if not playlist.variants:
            return await self._read_segments(playlist, url)
        if depth == MAX_NESTING:
            raise Corrupt(f"its playlists are nested more than {MAX_NESTING} deep")
        faults: list[ExtractionError] = []
        for variant in by_preference(playlist.variants):
            if self.variants_tried == MAX_VARIANTS_TRIED:
                break
            self.variants_tried += 1
            try:
                record = await self.read(*await self._playlist(url, variant), depth + 1)
            except (Unavailable, Corrupt) as fault:
                faults.append(fault)
                continue
            record.raw["hls"].setdefault("rendition", variant.attributes)
            if record.kind == "audio" and has_only_sound(variant) and not all(map(has_only_sound, playlist.variants)):
                _note(record, faults[0].code, f"its pictures are missing: {faults[0]}")
            await self._add_alternatives(record, playlist, url, variant)
            return record
        raise faults[0] if faults else Corrupt(f"none of the first {MAX_VARIANTS_TRIED} renditions could be read")

    async def _playlist(self, base: str, rendition: Rendition) -> tuple[Playlist, str]:
        """With its URL after redirects."""
        with Spool(self.options.scratch, self.options.max_size or MARKUP) as spool:
            fetcher = Fetcher(self.client, spool)
            try:
                await fetcher.fetch(resolve(base, rendition.uri))
            except Unavailable as fault:
                raise Unavailable(fault.code, f"a rendition's playlist could not be had: {fault}") from fault
            source = spool.source(self.name, "")
            if b"#EXT" not in source.read(1000):
                raise Corrupt("a rendition's address leads to no playlist")
            return await _parsed(source), fetcher.final_url

    async def _read_segments(self, playlist: Playlist, url: str, subtitles: bool = False) -> Record:
        scratch, room = self.options.scratch, self.limit - self.used
        options = replace(self.options, keep_files=False) if subtitles else self.options
        with Spool(scratch, room) as joined:
            try:
                with Spool(scratch, self.limit) as answer, Spool(scratch, room) as part:
                    joiner = Joiner(Fetcher(self.client, answer), url, part)
                    loss = await joiner.join(playlist, joined, b"\n\n" if subtitles else b"")
            except TooLarge as error:
                raise TooLarge.over(self.limit) from error
            record = (await self.pool.extract(joined.source(self.name, ""), options))[0]
        if record.kind not in (("text",) if subtitles else ("video", "audio")):
            raise Corrupt(f"its segments hold {record.mime or 'something'} that cannot be played")
        if record.error and record.status != "partial":
            raise Unavailable(record.error.code, record.error.message)
        self.used += record.size or 0
        record.raw["hls"] = facts_of(playlist)
        if record.audio and record.mime == "audio/mp2t" and playlist.segments[-1].is_spliced:
            # Sound is measured by its first and last timestamps, which here belong to different clocks.
            record.audio.duration = None if loss else playlist.duration
        facts = record.video or record.audio
        if loss:
            # The cause comes before whatever damage it did to the joined file.
            damage, record.error = record.error, None
            for problem in filter(None, (loss, damage)):
                _note(record, problem.code, problem.message)
        elif facts and facts.duration and facts.duration < playlist.duration * (1 - ROUNDING) - SLACK:
            _note(record, "truncated", f"only {facts.duration:g} s of its {playlist.duration:g} s could be read")
        return record

    async def _add_alternatives(self, record: Record, master: Playlist, url: str, variant: Rendition) -> None:
        sound = None if record.audio else alternative(master, variant, "AUDIO")
        if sound and (found := await self._read_alternative(record, url, sound, "sound")):
            record.audio = found.audio
            record.assets += found.assets
        subtitles = alternative(master, variant, "SUBTITLES")
        if subtitles and (found := await self._read_alternative(record, url, subtitles, "subtitles")) and found.text:
            take_text(record, found)
            record.language = found.language

    async def _read_alternative(self, record: Record, base: str, rendition: Rendition, what: str) -> Record | None:
        """Whatever goes wrong only makes `record` partial."""
        try:
            playlist, url = await self._playlist(base, rendition)
            playlist.check_readable()
            if playlist.variants:
                raise Corrupt("the playlist lists further playlists")
            found = await self._read_segments(playlist, url, subtitles=what == "subtitles")
        except ExtractionError as error:
            _note(record, error.code, f"its {what} could not be read: {error}")
            return None
        if found.error:
            _note(record, found.error.code, f"of its {what}, {found.error.message}")
        return found


async def _parsed(source: Source) -> Playlist:
    return await asyncio.to_thread(lambda: parse(decode_text(source.read(), source.declared_type)))


def _note(record: Record, code: str, message: str) -> None:
    """Makes the record `partial`. The first cause gives the code."""
    earlier, record.status = record.error, "partial"
    record.error = Problem(earlier.code, f"{earlier.message}; {message}") if earlier else Problem(code, message)
