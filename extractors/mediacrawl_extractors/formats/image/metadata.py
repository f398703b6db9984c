"""Gathers a picture's EXIF, XMP, IPTC and comments in `raw`, and settles the common fields from them."""

import re
import warnings
from collections.abc import Iterator
from typing import Any, cast

from PIL import ExifTags, Image, ImageFile, IptcImagePlugin, JpegImagePlugin

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.image import exif
from mediacrawl_extractors.formats.image.decoder import DAMAGE
from mediacrawl_extractors.formats.xmp import RIGHTS, keywords_in, read_xmp
from mediacrawl_extractors.model import Record, media
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.licences import best_licence
from mediacrawl_extractors.text.opt_outs import opt_outs_in_xmp

IPTC_APPLICATION_RECORD = 2
IPTC_RESOURCE = re.compile(rb"8BIM\x04\x04\0\0(.{4})", re.DOTALL)
IPTC_NAMES = {
    5: "ObjectName", 15: "Category", 20: "SupplementalCategories", 25: "Keywords", 40: "SpecialInstructions",
    55: "DateCreated", 60: "TimeCreated", 62: "DigitalCreationDate", 63: "DigitalCreationTime", 80: "By-line",
    85: "By-lineTitle", 90: "City", 92: "Sub-location", 95: "Province-State", 100: "Country-PrimaryLocationCode",
    101: "Country-PrimaryLocationName", 103: "OriginalTransmissionReference", 105: "Headline", 110: "Credit",
    115: "Source", 116: "CopyrightNotice", 118: "Contact", 120: "Caption-Abstract", 122: "Writer-Editor",
}  # fmt: skip
# Each field's sources, the most trusted first.
TITLES = ("dc:title", "iptc:ObjectName", "exif:XPTitle", "png:Title", "photoshop:Headline", "iptc:Headline")
AUTHORS = ("dc:creator", "iptc:By-line", "exif:Artist", "exif:XPAuthor", "png:Author")
DESCRIPTIONS = (
    "dc:description", "iptc:Caption-Abstract", "exif:ImageDescription", "png:Description", "exif:XPComment",
    "exif:XPSubject", "exif:UserComment", "png:Comment", "comment",
)  # fmt: skip
KEYWORDS = ("dc:subject", "iptc:Keywords", "exif:XPKeywords", "pdf:Keywords", "png:Keywords")
LICENSES = (*RIGHTS, "iptc:CopyrightNotice", "exif:Copyright", "png:Copyright")
# What cameras and programs write when the user has written nothing.
PLACEHOLDER = re.compile(
    r"\W*|untitled|unknown|default|none|picasa|(?:user )?comments?|picture|camera|exif_jpeg\w*|sony dsc"
    r"|(?-i:[A-Z ]*DIGITAL (?:STILL )?CAMERA)|<.*(?:digimax|samsung|kenox).*>|digital (?:still ?)?camera"
    r"|dcim[\\/].*|\w{0,8}\.jpe?g|(?:created|made) with (?:the )?gimp.*|creator: gd-jpeg.*|lav[cf]\d.*|applemark"
    r"|file written by adobe.*|lead technologies.*|intel\(r\) (?:ipp )?jpeg.*|jpeg encoder copyright.*"
    r"|(?:optimized|compressed) by jpeg.*|acd systems digital imaging|imagej=.*|\{\"shape\".*|<\?xml.*"
    r"|my beautiful picture",
    re.IGNORECASE | re.DOTALL,
)


def read(picture: ImageFile.ImageFile, facts: media.Image, draft: Draft) -> None:
    tags: dict[str, Any] = {}
    for name, gather in (("XMP", _gather_xmp), ("EXIF", _gather_exif), ("IPTC", _gather_iptc), ("text", _gather_text)):
        try:
            gather(picture, tags)
        except (Corrupt, *DAMAGE):
            draft.missing("corrupt", f"its {name} metadata is damaged")
    draft.record.raw.update(tags)
    _settle(tags, draft.record, facts)


def read_packets(exif: bytes | None, xmp: bytes | None, facts: media.Image, draft: Draft) -> None:
    """For a format that Pillow does not open."""
    holder = Image.new("L", (1, 1))
    holder.info = {name: packet for name, packet in (("exif", exif), ("xmp", xmp)) if packet}
    with warnings.catch_warnings(action="ignore"):
        read(cast(ImageFile.ImageFile, holder), facts, draft)


def exif_of(picture: ImageFile.ImageFile) -> Image.Exif:
    # A PNG's own method would decode the picture, however large.
    return Image.Image.getexif(picture)


def _profile(picture: ImageFile.ImageFile, name: str) -> bytes:
    """ImageMagick and ExifTool keep metadata in a PNG as text: a name, a length, and hexadecimal lines."""
    return bytes.fromhex("".join(picture.info.get(f"Raw profile type {name}", "").split()[2:]))


def _gather_exif(picture: ImageFile.ImageFile, raw: dict[str, Any]) -> None:
    exif.read_tags(exif_of(picture), raw)


def _gather_xmp(picture: ImageFile.ImageFile, raw: dict[str, Any]) -> None:
    packet = picture.info.get("xmp") or picture.info.get("XML:com.adobe.xmp")
    packet = packet or _profile(picture, "xmp")
    # A TIFF's tag.
    packet = packet or (exif_of(picture).get(ExifTags.Base.XMLPacket) if picture.format is None else None)
    if isinstance(packet, tuple):
        packet = packet[0]
    if isinstance(packet, str | bytes):
        read_xmp(packet.encode() if isinstance(packet, str) else packet, Record(id="", source="", raw=raw))


def _gather_iptc(picture: ImageFile.ImageFile, raw: dict[str, Any]) -> None:
    if profile := _profile(picture, "iptc") or _profile(picture, "8bim"):
        # Pillow looks for IPTC only in JPEG and TIFF.
        picture = JpegImagePlugin.JpegImageFile.__new__(JpegImagePlugin.JpegImageFile)
        wrapped = IPTC_RESOURCE.search(profile)
        records = profile[wrapped.end() :][: int.from_bytes(wrapped[1])] if wrapped else profile
        picture.info = {"photoshop": {0x0404: records if records.startswith(b"\x1c") else None}}
    for (group, number), value in (IptcImagePlugin.getiptcinfo(picture) or {}).items():
        if group == IPTC_APPLICATION_RECORD and number in IPTC_NAMES:
            texts = [exif.text_of(item) for item in (value if isinstance(value, list) else [value]) if item]
            if texts:
                raw[f"iptc:{IPTC_NAMES[number]}"] = texts[0] if len(texts) == 1 else texts


def _gather_text(picture: ImageFile.ImageFile, raw: dict[str, Any]) -> None:
    for name, value in picture.info.items():
        if name == "comment" and isinstance(value, bytes):
            raw["comment"] = exif.text_of(value.rstrip(b"\0"))
        elif picture.format == "PNG" and isinstance(value, str) and not str(name).startswith(("XML:", "Raw profile")):
            raw[f"png:{name}"] = str(value)


def _settle(raw: dict[str, Any], record: Record, facts: media.Image) -> None:
    folded = {name.lower(): value for name, value in raw.items()}

    def sources(*names: str) -> Iterator[list[str]]:
        for name in names:
            value = folded.get(name.lower())
            texts = [item.strip() for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
            if texts:
                yield texts

    def best(*names: str) -> list[str]:
        meant = ([text for text in texts if not PLACEHOLDER.fullmatch(text)] for texts in sources(*names))
        return next(filter(None, meant), [])

    def first(*names: str) -> str | None:
        return next(iter(best(*names)), None)

    def dates(*names: str) -> list[str | None]:
        return [iso_date(texts[0]) for texts in sources(*names)]

    record.title, record.description = first(*TITLES), first(*DESCRIPTIONS)
    record.license = best_licence([text for name in LICENSES for text in best(name)[:1]])
    record.opt_out = opt_outs_in_xmp(raw)
    record.authors = [name for names in best(*AUTHORS) for name in names.split(";")]
    record.keywords = [word for texts in sources(*KEYWORDS) for word in keywords_in(texts)]
    iptc_day = raw.get("iptc:DateCreated")
    record.created = _fullest(
        exif.moment(raw, "DateTimeOriginal", "OffsetTimeOriginal"),
        *dates("photoshop:DateCreated"),
        iso_date(f"{iptc_day}T{raw.get('iptc:TimeCreated')}") or iso_date(iptc_day),
        exif.moment(raw, "DateTimeDigitized", "OffsetTimeDigitized"),
        *dates("xmp:CreateDate", "png:Creation Time"),
    )
    record.modified = _fullest(exif.moment(raw, "DateTime", "OffsetTime"), *dates("xmp:ModifyDate"))
    facts.camera_make = next(sources("exif:Make", "tiff:Make"), [None])[0]
    facts.camera_model = next(sources("exif:Model", "tiff:Model"), [None])[0]
    facts.latitude, facts.longitude = exif.position(raw)


def _fullest(*dates: str | None) -> str | None:
    """The first date, with the time or offset that another spelling of it adds."""
    known = list(filter(None, dates))
    return max((date for date in known if date.startswith(known[0])), key=len, default=None)
