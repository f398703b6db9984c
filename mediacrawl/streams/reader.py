"""Makes one record of a stream: a rendition's pictures, with its sound and subtitles."""

from msgspec.structs import replace

from mediacrawl.loaders.client import Client
from mediacrawl.pool.supervisor import Pool
from mediacrawl.streams.playable import fetch_stream
from mediacrawl_extractors import (
    ExtractionError,
    Problem,
    ReadOptions,
    Record,
    SegmentsElsewhere,
    Source,
    Transcript,
    take_text,
)


async def read_stream(client: Client, pool: Pool, options: ReadOptions, manifest: Source, listing: Record) -> Record:
    """`listing` is the record of the manifest on its own. Only StorageError is raised."""
    if listing.error is None or listing.error.code != SegmentsElsewhere.code or listing.stream is None:
        return listing
    try:
        async with fetch_stream(client, pool, options, manifest) as stream:
            record = (await pool.extract(stream.source, options))[0]
    except ExtractionError as error:
        return replace(listing, status=error.status, error=Problem(error.code, str(error)))
    if record.error and record.status != "partial":
        return replace(listing, status=record.status, error=record.error)
    if stream.assembly.text:
        take_text(record, stream.assembly)
        record.transcript = Transcript("captions")
        record.language = stream.assembly.language
    record.language = record.language or stream.assembly.language
    if record.video and (programme := stream.assembly.video):
        record.video.width, record.video.height = programme.width, programme.height
    if record.audio and stream.sound_tracks > (record.audio.sound_tracks or 1):
        record.audio.sound_tracks = stream.sound_tracks
    if problems := list(filter(None, [*stream.losses, None if record.audio else stream.sound_fault, record.error])):
        record.status = "partial"
        record.error = Problem(problems[0].code, "; ".join(problem.message for problem in problems))
    record.title = listing.title or record.title
    record.raw[listing.stream] = listing.raw[listing.stream] | stream.facts
    return replace(record, id=listing.id, source=listing.source, stream=listing.stream, fetch=listing.fetch)
