"""EXIF: what a camera writes, and the tags of a TIFF."""

import math
from collections.abc import Mapping
from typing import Any

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.decoding import decode_text

# Where the pixels and other blocks lie in the file, and blocks that are read elsewhere.
LAYOUT_TAGS = frozenset({
    "StripOffsets", "StripByteCounts", "TileOffsets", "TileByteCounts", "ColorMap", "ExifOffset", "GPSInfo",
    "ExifInteroperabilityOffset", "XMLPacket", "IPTCNAA", "TransferFunction",
})  # fmt: skip
MAX_VALUES = 64
COMMENT_CODE_LENGTH = 8


def read_tags(exif: Image.Exif, raw: dict[str, Any]) -> None:
    _keep(exif, ExifTags.TAGS, raw)
    _keep(exif.get_ifd(ExifTags.IFD.Exif), ExifTags.TAGS, raw)
    _keep(exif.get_ifd(ExifTags.IFD.GPSInfo), ExifTags.GPSTAGS, raw)


def text_of(data: bytes) -> str:
    """Metadata is UTF-8 as a rule, and otherwise in whatever code page its writer's computer had."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return decode_text(data)


def moment(raw: dict[str, Any], tag: str, offset_tag: str) -> str | None:
    stamp = raw.get(f"exif:{tag}")
    return iso_date(f"{stamp}{raw.get(f'exif:{offset_tag}', '')}") or iso_date(stamp)


def position(raw: dict[str, Any]) -> tuple[float, float] | tuple[None, None]:
    latitude, longitude = _degrees(raw, "Latitude", "S"), _degrees(raw, "Longitude", "W")
    # A receiver with no fix writes zeros.
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return round(latitude, 7), round(longitude, 7)
    return None, None


def _degrees(raw: dict[str, Any], axis: str, negative: str) -> float:
    value: Any = raw.get(f"exif:GPS{axis}")
    side = str(raw.get(f"exif:GPS{axis}Ref", ""))
    if isinstance(value, str):
        # XMP spells it as "12,32.59N".
        side = value[-1:] if value[-1:].isalpha() else side
        value = value.rstrip("NSEW").split(",")
    try:
        degrees, *rest = map(float, value if isinstance(value, list) else [value])
    except (TypeError, ValueError):
        return math.nan
    # Unused seconds are sometimes written as 0/0.
    total = abs(degrees) + sum(part / unit for part, unit in zip(rest, (60, 3600), strict=False) if part > 0)
    return -total if degrees < 0 or side.upper().startswith(negative) else total


def _keep(tags: Mapping[int, Any], names: Mapping[int, str], raw: dict[str, Any]) -> None:
    for number, value in tags.items():
        name = names.get(number, f"0x{number:04x}")
        if name not in LAYOUT_TAGS and (plain := _plain(name, value)) != "":
            raw[f"exif:{name}"] = plain


def _plain(name: str, value: Any) -> Any:
    if name.startswith("XP") and isinstance(value, bytes | tuple):
        return bytes(value).decode("utf-16-le", "replace").rstrip("\0")
    if isinstance(value, str):
        # Pillow reads all text as Latin-1. A copyright has two parts; elsewhere, what follows the end is litter.
        data = value.encode("latin-1", "replace")
        return text_of(data.replace(b"\0", b" ") if name == "Copyright" else data.partition(b"\0")[0]).strip()
    if isinstance(value, bytes):
        if name == "UserComment":
            return _comment(value)
        if len(value) == 1:
            return value[0]
        is_text = len(value) <= MAX_VALUES and value.isascii() and value.decode().rstrip("\0").isprintable()
        return value.decode().rstrip("\0") if is_text else value
    if isinstance(value, tuple):
        return [_plain(name, item) for item in value] if len(value) <= MAX_VALUES else f"({len(value)} values)"
    return float(value) if isinstance(value, IFDRational) else value


def _comment(value: bytes) -> str:
    code, data = value[:COMMENT_CODE_LENGTH].rstrip(b"\0"), value[COMMENT_CODE_LENGTH:]
    if code == b"UNICODE":
        # Writers disagree on the byte order. The high bytes of real text vary less than the low ones.
        is_big = data.startswith(b"\xfe\xff") or len(set(data[::2])) < len(set(data[1::2]))
        return data.decode("utf-16-be" if is_big else "utf-16-le", "replace").strip("\ufeff\0 ")
    text = (data if code in (b"", b"ASCII", b"JIS") else value).partition(b"\0")[0]
    # Some cameras keep binary data here.
    return "" if any(byte < ord("\t") for byte in text) else text_of(text).strip()
