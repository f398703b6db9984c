"""Fetches a stream to one playable local file."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from mediacrawl.loaders.client import Client
from mediacrawl.pool.supervisor import Pool
from mediacrawl.streams.fetching import Fetcher, Unavailable, resolve
from mediacrawl.streams.joining import Joiner
from mediacrawl.streams.renditions import by_preference
from mediacrawl_extractors import (
    MARKUP,
    STREAMED,
    Assembly,
    Corrupt,
    ExtractionError,
    Manifest,
    Piece,
    Problem,
    ReadOptions,
    Record,
    Rendition,
    Source,
    Spool,
    parse_manifest,
)

# HLS allows one level of playlists below the first. Some services put a further one in front.
MAX_NESTING = 3
MAX_VARIANTS_TRIED = 12


@dataclass
class Playable:
    # One file with the pictures and the sound.
    source: Source
    # Its text is the subtitles. It has a `video` if inserts differ in size from the programme, whose size that is.
    assembly: Record
    # What the manifest says of the rendition that was chosen.
    facts: dict[str, Any]
    # What is missing from it, each cause before its effects.
    losses: list[Problem] = field(default_factory=list)
    # Why its separate sound could not be had. That is no loss if it has sound of its own.
    sound_fault: Problem | None = None
    # How many the stream offers, of which the file has one.
    sound_tracks: int = 0


@asynccontextmanager
async def fetch_stream(
    client: Client, pool: Pool, options: ReadOptions, manifest: Source | str, only_sound: bool = False
) -> AsyncIterator[Playable]:
    """Takes a manifest or its URL. The file lasts until the block ends. Raises ExtractionError if nothing can be had.

    With `only_sound` the subtitles are not fetched, nor are the pictures if the sound comes apart from them.
    """
    name = manifest if isinstance(manifest, str) else manifest.name
    with (
        tempfile.TemporaryDirectory(dir=options.scratch, ignore_cleanup_errors=True) as folder,
        Spool(folder, options.max_size or STREAMED, hashed=False) as media,
        Spool(folder, options.max_size or MARKUP, hashed=False) as texts,
    ):
        stream = _Stream(client, pool, replace(options, scratch=folder), name, only_sound, media, texts)
        if isinstance(manifest, str):
            yield await stream.fetch(*await stream.load(manifest, {}))
        else:
            yield await stream.fetch(await asyncio.to_thread(parse_manifest, manifest), manifest.url or name)


@dataclass
class _Stream:
    client: Client
    pool: Pool
    options: ReadOptions
    name: str
    only_sound: bool
    # The pictures and the sound, and the subtitles.
    media: Spool
    texts: Spool
    variants_tried: int = 0

    async def fetch(self, manifest: Manifest, url: str, above: tuple["_Choice", ...] = ()) -> Playable:
        manifest.check_readable()
        if not manifest.variants:
            return await self._fetch_segments(manifest, url, above)
        if len(above) == MAX_NESTING:
            raise Corrupt(f"its playlists are nested more than {MAX_NESTING} deep")
        faults: list[ExtractionError] = []
        variants = by_preference(manifest.variants)
        if self.only_sound and variants[0].sound:
            variants.insert(0, variants[0].sound)
        for variant in variants:
            if self.variants_tried == MAX_VARIANTS_TRIED:
                break
            self.variants_tried += 1
            choice = _Choice(variant, manifest, url)
            try:
                playable = await self.fetch(*await self._listing(variant, choice), (*above, choice))
            except (Unavailable, Corrupt) as fault:
                faults.append(fault)
                continue
            playable.facts.setdefault("rendition", variant.attributes)
            if faults and variant.has_only_sound and not (self.only_sound or variants[0].has_only_sound):
                playable.losses.insert(0, Problem(faults[0].code, f"its pictures are missing: {faults[0]}"))
            return playable
        raise faults[0] if faults else Corrupt(f"none of the first {MAX_VARIANTS_TRIED} renditions could be read")

    async def load(self, url: str, variables: dict[str, str]) -> tuple[Manifest, str]:
        """With its URL after redirects."""
        with Spool(self.options.scratch, self.options.max_size or MARKUP, hashed=False) as spool:
            fetcher = Fetcher(self.client, spool)
            await fetcher.fetch(url)
            source = spool.source(self.name, "", url=fetcher.final_url or self.name)
            return await asyncio.to_thread(parse_manifest, source, variables), source.url or ""

    async def _listing(self, rendition: Rendition, choice: "_Choice") -> tuple[Manifest, str]:
        if callable(rendition.listing):
            return await asyncio.to_thread(rendition.listing), choice.url
        try:
            return await self.load(resolve(choice.url, rendition.listing), choice.manifest.variables)
        except (Unavailable, Corrupt) as fault:
            raise Unavailable(fault.code, f"a rendition's playlist could not be had: {fault}") from fault

    async def _fetch_segments(self, manifest: Manifest, url: str, above: tuple["_Choice", ...]) -> Playable:
        self.media.clear()
        self.texts.clear()
        main, loss = await self._join(manifest, url, self.media)
        main_size, losses = self.media.size, [loss] if loss else []
        sound: list[Piece] = []
        subtitles: list[Piece] = []
        sound_fault = sound_language = subtitle_language = None
        for choice in above:
            sound_language = sound_language or (choice.variant.sound or choice.variant).language
            if choice.variant.sound and not sound:
                sound, sound_fault = await self._join_alternative(choice.variant.sound, choice, self.media, losses)
            if choice.variant.subtitles and not (subtitles or self.only_sound):
                subtitles, fault = await self._join_alternative(choice.variant.subtitles, choice, self.texts, losses)
                losses += [fault] if fault else []
                subtitle_language = choice.variant.subtitles.language
        media, texts = (spool.source(self.name, "") for spool in (self.media, self.texts))
        (target := Path(self.options.scratch or "", "playable")).unlink(missing_ok=True)
        is_one_piece = self.media.size == main_size and len(main) == 1
        plan = Assembly(
            media, main, sound, texts, subtitles, os.fsencode(target), is_one_piece, sound_language, subtitle_language
        )
        assembly = (await self.pool.extract(plan.as_source(), self.options))[0]
        if assembly.error and assembly.status != "partial":
            raise Unavailable(assembly.error.code, assembly.error.message)
        losses += [assembly.error] if assembly.error else []
        if target.exists():
            self.media.clear()
        return Playable(
            Source(self.name, path=plan.target) if target.exists() else media,
            assembly,
            manifest.facts(),
            losses,
            sound_fault,
            max((choice.manifest.sound_tracks for choice in above), default=0),
        )

    async def _join(self, manifest: Manifest, url: str, joined: Spool) -> tuple[list[Piece], Problem | None]:
        scratch = self.options.scratch
        with Spool(scratch, joined.limit, hashed=False) as answer, Spool(scratch, joined.limit, hashed=False) as part:
            joiner = Joiner(Fetcher(self.client, answer), url, part)
            return await joiner.join(manifest.segments, joined, apart=joined is self.texts)

    async def _join_alternative(
        self, rendition: Rendition, choice: "_Choice", joined: Spool, losses: list[Problem]
    ) -> tuple[list[Piece], Problem | None]:
        """Adds to `losses` if a part is lost. Returns why, if all is."""
        what = "subtitles" if joined is self.texts else "sound"
        try:
            manifest, url = await self._listing(rendition, choice)
            manifest.check_readable()
            if manifest.variants:
                raise Corrupt("the playlist lists further playlists")
            pieces, loss = await self._join(manifest, url, joined)
        except ExtractionError as error:
            return [], Problem(error.code, f"its {what} could not be read: {error}")
        losses += [Problem(loss.code, f"of its {what}, {loss.message}")] if loss else []
        return pieces, None


@dataclass
class _Choice:
    """A variant, with the manifest that offered it and where that is."""

    variant: Rendition
    manifest: Manifest
    url: str
