"""A playlist on its own: an HLS stream without its segments, or a list of songs. What it names is never opened."""

import re
from typing import Any

from mediacrawl_extractors.decoding import decode_text
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Unsupported
from mediacrawl_extractors.formats.video.playlist.hls import Playlist, parse
from mediacrawl_extractors.source import Source

HLS_TAG = re.compile(r"(?:^|\r)[ \t]*#EXT-X-", re.MULTILINE | re.IGNORECASE)
# The title follows the first comma that is not in a quoted attribute.
SONG_TITLE = re.compile(r'#EXTINF:(?:"[^"]*"|[^,])*+,(.*)', re.IGNORECASE)


class SegmentsElsewhere(Unsupported):
    code = "playlist"


def read(source: Source, draft: Draft) -> None:
    text = decode_text(source.read(), source.declared_type)
    if not HLS_TAG.search(text):
        _read_songs(text, draft)
        return
    playlist = parse(text)
    draft.record.stream, draft.record.raw["hls"] = "hls", facts_of(playlist)
    playlist.check_readable()
    raise SegmentsElsewhere("it only lists a stream's parts, which `mediacrawl crawl` fetches from the playlist's URL")


def facts_of(playlist: Playlist) -> dict[str, Any]:
    facts = {
        "variants": [variant.attributes for variant in playlist.variants],
        "media": [alternative.attributes for alternative in playlist.alternatives],
        "segments": len(playlist.segments),
        "duration": playlist.duration,
    }
    return {name: value for name, value in facts.items() if value}


def _read_songs(text: str, draft: Draft) -> None:
    draft.record.kind, draft.record.mime = "text", "audio/x-mpegurl"
    entries, title = [], None
    for line in map(str.strip, text.lstrip("\ufeff").splitlines()):
        if described := SONG_TITLE.match(line):
            title = described[1].strip()
        elif line.upper().startswith("#PLAYLIST:"):
            draft.record.title = line.partition(":")[2]
        elif line and not line.startswith("#"):
            draft.link(line, title, "audio")
            entries.append(title or line)
            title = None
    draft.write("\n".join(entries))
