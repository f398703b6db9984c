"""Hands out assets and exports. Crawled files are shown only if they are of a type that cannot hold a script."""

import asyncio
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aiohttp import web

from mediacrawl.api.assets import RemoteAsset, remote_asset
from mediacrawl.api.folder import Folder
from mediacrawl_extractors import ASSETS, StorageError

SHOWN_TYPES = {
    ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".gif": "image/gif", ".webp": "image/webp",
    ".avif": "image/avif", ".bmp": "image/bmp",
    ".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/mp4", ".webm": "video/webm", ".mkv": "video/webm",
    ".ogv": "video/ogg",
    ".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".m4b": "audio/mp4", ".aac": "audio/aac", ".flac": "audio/flac",
    ".ogg": "audio/ogg", ".oga": "audio/ogg", ".opus": "audio/ogg", ".wav": "audio/wav",
}  # fmt: skip
ASSET_POLICY = "sandbox; default-src 'none'; frame-ancestors 'none'"
EXPORT_FORMATS = {
    "jsonl": "JSON Lines",
    "jsonl.gz": "JSON Lines, gzipped",
    "csv": "CSV",
    "xlsx": "Excel",
    "parquet": "Parquet",
    "zip": "Files in a ZIP",
    "tar": "WebDataset shards",
}
CHUNK = 1 << 20


async def asset(request: web.Request, folder: Path, name: str) -> web.StreamResponse:
    headers = {"Content-Security-Policy": ASSET_POLICY, "Cache-Control": "private, max-age=86400"}
    if shown_as := SHOWN_TYPES.get(Path(name).suffix):
        headers["Content-Type"] = shown_as
    else:
        headers |= {"Content-Type": "application/octet-stream", "Content-Disposition": "attachment"}
    root = folder.resolve() / ASSETS
    with suppress(OSError, ValueError, RuntimeError):
        if (path := (root / name).resolve(strict=True)).is_relative_to(root) and path.is_file():
            return web.FileResponse(path, headers=headers)
    if remote := await asyncio.to_thread(remote_asset, folder, Path(name).name):
        return await _relay(request, remote, headers)
    raise web.HTTPNotFound


async def _relay(request: web.Request, remote: RemoteAsset, headers: dict[str, str]) -> web.StreamResponse:
    """With ranges, by which a player seeks."""
    try:
        start, end, _ = request.http_range.indices(remote.size)
    except ValueError:
        raise web.HTTPRequestRangeNotSatisfiable from None
    response = web.StreamResponse(headers=headers | {"Accept-Ranges": "bytes"})
    if "Range" in request.headers:
        if start >= end:
            raise web.HTTPRequestRangeNotSatisfiable
        response.set_status(206)
        response.headers["Content-Range"] = f"bytes {start}-{end - 1}/{remote.size}"
    response.content_length = end - start
    await response.prepare(request)
    try:
        for at in range(start, end, CHUNK) if request.method == "GET" else ():
            await response.write(await asyncio.to_thread(remote.read, at, min(at + CHUNK, end)))
    except (StorageError, ConnectionError):
        response.force_close()  # It is too late for a page that explains.
    return response


async def send_export(request: web.Request, folder: Folder, **options: Any) -> web.StreamResponse:
    with TemporaryDirectory(prefix="mediacrawl-export-", ignore_cleanup_errors=True) as scratch:
        file = await asyncio.to_thread(folder.export_as_file, Path(scratch), **options)
        response = web.StreamResponse(headers={"Content-Disposition": f'attachment; filename="{file.name}"'})
        response.content_type, response.content_length = "application/octet-stream", file.stat().st_size
        await response.prepare(request)
        with file.open("rb") as content:
            while chunk := await asyncio.to_thread(content.read, CHUNK):
                await response.write(chunk)
        return response


def export_options(form: dict[str, str]) -> dict[str, Any]:
    if form.get("format") not in EXPORT_FORMATS:
        raise web.HTTPBadRequest(text="Choose one of the formats on the page.")
    size = form.get("shard_size", "").strip() if form["format"] == "tar" else ""
    if size and not (size.isdecimal() and len(size) < 10):
        raise web.HTTPBadRequest(text="The size of a shard must be a whole number.")
    return {
        "shard_size": int(size) if size else None,
        "view": form.get("view", "records"),
        "format": form["format"],
        "kinds": form.get("kind", "").split(),
        "statuses": form.get("status", "").split(),
        "duplicates": "unique" not in form,
        "decoration": "unique" not in form,
    }
