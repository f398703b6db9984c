"""A sample for each kept original."""

import re
from collections.abc import Iterator

from mediacrawl.dataset.export.columns import COLUMNS, Value
from mediacrawl.dataset.export.samples import NO_ORIGINAL, UNDECODABLE, Sample, SampleFactory
from mediacrawl.dataset.export.scaling import clip_size, cut, fitted_picture, is_too_large, size_of
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Fetch, Record, formats_by_suffix, role_by_name

# The columns of a seed table that hold a caption, the likeliest first.
CAPTION_COLUMNS = ("caption", "text", "alt", "alttext", "description")


def _samples(record: Record, factory: SampleFactory) -> Iterator[Sample | str]:
    if not (original := factory.original(record)):
        yield from [NO_ORIGINAL] * (record.sha256 is not None)
        return
    file, size, duration = original, size_of(record), COLUMNS["duration"].read(record) or 0
    if record.kind == "image":
        file, size = fitted_picture(original, record.mime, size, factory)
    elif record.video and is_too_large(size, factory):
        if not (scaled := list(cut(record, original, [(0, float(duration))], factory))):
            yield UNDECODABLE
            return
        file, size = scaled[0].file, clip_size(record, factory)
    facts: dict[str, Value] = {
        "mime": record.mime if file is original else formats_by_suffix()[file.suffix].mime,
        "width": size[0],
        "height": size[1],
        "duration": float(duration),
        "alt": _alt_text(record) if record.kind == "image" else "",
        "best_caption": (caption := _best_caption(record)),
        **{name: COLUMNS[name].read(record) or "" for name in ("description", "caption", "anchor", "text")},
    }
    yield Sample(record, file, caption, facts)


def _best_caption(record: Record) -> str:
    """What the user's table says, or else what was written about it for people to read."""
    cells = [(re.sub(r"[\W_]|image", "", name.lower()), cell) for row in record.given for name, cell in row.items()]
    given = [cell for column in CAPTION_COLUMNS for name, cell in cells if name == column and isinstance(cell, str)]
    alt, title = _alt_text(record), record.title
    # A picture's alt text says what it shows. The text of a link to any other file is often only "Download".
    others = (alt, record.description, title) if record.kind == "image" else (record.description, title, alt)
    choices = [*given, (record.fetch or Fetch()).caption, *others]
    return next((text.strip() for text in choices if text and text.strip()), "")


def _alt_text(record: Record) -> str:
    """The link or alt text, unless it is only a file name."""
    words = (record.fetch or Fetch()).anchor or ""
    return "" if role_by_name(words) else words


VIEW = View(None, {}, samples=_samples)
