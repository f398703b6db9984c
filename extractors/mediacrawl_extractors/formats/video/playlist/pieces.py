"""What the crawler has fetched of a stream, as it hands that to an extraction process to be made into one file."""

from msgspec import Struct, msgpack

from mediacrawl_extractors.formats.video.playlist.manifest import Excerpt
from mediacrawl_extractors.source import Source


class Piece(Struct):
    """Segments that follow one another on one clock and in one encoding, after their header."""

    # Where its bytes are.
    start: int
    stop: int
    # Seconds into the stream by the manifest: of the piece, and of the start of its period.
    time: float
    end_time: float
    period: float
    excerpt: Excerpt | None = None


class Assembly(Struct):
    """The result is a record with the subtitles as its text."""

    # The rendition's own pieces, and those of its separate sound.
    media: Source
    main: list[Piece]
    sound: list[Piece]
    texts: Source
    subtitles: list[Piece]
    target: bytes
    # Whether `media` is one piece and nothing else, so that `target` is written only if that must be cut.
    is_one_piece: bool
    # As the manifest declares them.
    sound_language: str | None = None
    subtitle_language: str | None = None

    def as_source(self) -> Source:
        reader = "mediacrawl_extractors.formats.video.playlist.assembling:assemble"
        return Source(self.media.name, msgpack.encode(self), reader=reader)
