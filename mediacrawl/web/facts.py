"""A record's metadata, as rows for a person to read."""

from mediacrawl.web.wording import clock
from mediacrawl_extractors import Asset, AssetRole, Fetch, Record, format_size

Rows = dict[str, object]


def asset_of(record: Record, role: AssetRole) -> Asset | None:
    return next((asset for asset in record.assets if asset.role == role and asset.path), None)


def facts_of(record: Record) -> dict[str, dict[str, str]]:
    """Rows under their headings. What is absent is left out."""
    groups: dict[str, Rows] = {
        "Mail": _mail(record),
        "About": _about(record) | _media(record),
        "Site fields": dict(record.fields),
        "Analysis": {
            "Rank": record.rank and f"{record.rank:.3g}",
            "Hub": f"{record.hub:.3g}" if record.hub else None,
            "Authority": f"{record.authority:.3g}" if record.authority else None,
            "Inbound links": record.inbound_links,
        },
        "Taken from": {name.removeprefix("fetch.").capitalize(): origin for name, origin in record.borrowed.items()},
        "Fetch": _fetch(record.fetch) if record.fetch else {},
        "File": {"Type": record.mime, "Size": record.size and format_size(record.size), "SHA-256": record.sha256},
    }
    written = {
        heading: {name: _written(value) for name, value in rows.items() if value not in (None, "", [])}
        for heading, rows in groups.items()
    }
    return {heading: rows for heading, rows in written.items() if rows}


def _written(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value)


def _date(iso: str | None) -> str | None:
    return iso and iso.replace("T", " ").replace("+00:00", " UTC")


def _about(record: Record) -> Rows:
    return {
        "Authors": None if record.mail else record.authors,
        "Created": _date(record.created),
        "Modified": _date(record.modified),
        "Language": record.language,
        "Keywords": record.keywords,
        "Licence": record.license,
        "Pages": record.document and record.document.pages,
    }


def _mail(record: Record) -> Rows:
    if not (mail := record.mail):
        return {}
    people: Rows = {"From": mail.sender or record.authors, "To": mail.to, "Cc": mail.cc, "Bcc": mail.bcc}
    return people | {"Folder": mail.folder, "Message ID": mail.message_id, "In reply to": mail.in_reply_to}


def _media(record: Record) -> Rows:
    rows: Rows = {}
    if (timed := record.video or record.audio) and timed.duration:
        rows["Duration"] = clock(timed.duration)
    if (picture := record.video or record.image) and picture.width:
        rows["Dimensions"] = f"{picture.width} × {picture.height}"
    if video := record.video:
        rows |= {"Frame rate": video.fps and f"{video.fps:.4g} fps", "Video codec": video.codec}
    if audio := record.audio:
        rows |= {"Album": audio.album, "Track": audio.track, "Composer": audio.composer, "Genres": audio.genres}
        rows |= {"Audio codec": audio.codec, "Bitrate": audio.bitrate and f"{audio.bitrate / 1000:.0f} kbit/s"}
        rows |= {"Sample rate": audio.sample_rate and f"{audio.sample_rate:,} Hz", "Channels": audio.channels}
    if made := record.transcript:
        rows["Transcript"] = f"Recognized by {made.model}" if made.model else f"From the {made.origin}"
    if image := record.image:
        rows["Camera"] = " ".join(filter(None, (image.camera_make, image.camera_model)))
        if image.latitude is not None and image.longitude is not None:
            rows["Position"] = f"{image.latitude:.5f}, {image.longitude:.5f}"
    return rows


def _fetch(fetch: Fetch) -> Rows:
    return {
        "Link text": fetch.anchor,
        "Caption": fetch.caption,
        "Published": _date(fetch.published),
        "Fetched": _date(fetch.fetched_at),
        "HTTP status": fetch.status,
        "Depth": fetch.depth,
        "Redirects": fetch.redirects,
        "Rendered": "in a browser" if fetch.rendered else None,
        "Gone": "removed since it was fetched" if fetch.gone else None,
    }
