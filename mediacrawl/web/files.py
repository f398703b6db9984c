"""Hands out assets and exports. Crawled files are shown only if they are of a type that cannot hold a script."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aiohttp import web

from mediacrawl.api.folder import Folder
from mediacrawl_extractors import ASSETS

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
}
CHUNK = 1 << 20


def asset(folder: Path, name: str) -> web.FileResponse:
    root = folder.resolve() / ASSETS
    try:
        path = (root / name).resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        raise web.HTTPNotFound from None
    if not (path.is_relative_to(root) and path.is_file()):
        raise web.HTTPNotFound
    headers = {"Content-Security-Policy": ASSET_POLICY, "Cache-Control": "private, max-age=86400"}
    if shown_as := SHOWN_TYPES.get(path.suffix):
        headers["Content-Type"] = shown_as
    else:
        headers |= {"Content-Type": "application/octet-stream", "Content-Disposition": "attachment"}
    return web.FileResponse(path, headers=headers)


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
    return {
        "view": form.get("view", "records"),
        "format": form["format"],
        "kinds": form.get("kind", "").split(),
        "statuses": form.get("status", "").split(),
        "duplicates": "unique" not in form,
        "decoration": "unique" not in form,
    }
