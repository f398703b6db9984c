"""A playlist on its own: a stream without its segments, or a list of songs. What it names is never opened."""

import re

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Unsupported
from mediacrawl_extractors.formats.video.playlist import dash, hls
from mediacrawl_extractors.formats.video.playlist.manifest import Manifest
from mediacrawl_extractors.registry import DASH
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_text

HLS_TAG = re.compile(r"(?:^|\r)[ \t]*#EXT-X-", re.MULTILINE | re.IGNORECASE)
# The title follows the first comma that is not in a quoted attribute.
SONG_TITLE = re.compile(r'#EXTINF:(?:"[^"]*"|[^,])*+,(.*)', re.IGNORECASE)


class SegmentsElsewhere(Unsupported):
    code = "playlist"


def read(source: Source, draft: Draft) -> None:
    if draft.record.mime != DASH and not HLS_TAG.search(text := decode_text(source.read(), source.declared_type)):
        _read_songs(text, draft)
        return
    manifest, record = parse_manifest(source), draft.record
    record.stream, record.title, record.raw[manifest.protocol] = manifest.protocol, manifest.title, manifest.facts()
    manifest.check_readable()
    raise SegmentsElsewhere("it only lists a stream's parts, which `mediacrawl crawl` fetches from the playlist's URL")


def parse_manifest(source: Source, variables: dict[str, str] | None = None) -> Manifest:
    text = decode_text(source.read(), source.declared_type).lstrip()
    if text.startswith("<"):
        return dash.parse(text, source.url or "")
    if "#EXT" not in text[:1000]:
        raise Corrupt("it is no playlist")
    return hls.parse(text, source.url or "", variables)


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
