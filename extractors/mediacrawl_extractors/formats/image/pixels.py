"""Turns decoded pixels into the small, upright picture that a viewer would show."""

import io
import math

import numpy as np
from PIL import Image, ImageCms

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.fingerprints.picture import phash
from mediacrawl_extractors.model import media

THUMBNAIL_SIDE, JPEG_QUALITY = 512, 85
STRIP_PIXELS = 2_000_000
TURNS: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Artwork that is this light throughout was made for a dark page.
LIGHT_TONE, LIGHT_GROUND, DARK_GROUND = 225, "white", "#333"
WHITE_12_BIT, WHITE_16_BIT = 4095, 65535


def as_displayed(picture: Image.Image, side: int, orientation: object = None) -> Image.Image:
    """An opaque, upright sRGB copy, at most `side` pixels long."""
    small = _reduced(picture, max(1, max(picture.size) // side))
    if small.mode == "F":
        small = _eight_bit(small, is_16_bit=picture.mode.startswith("I;16"))
    small.thumbnail((side, side), Image.Resampling.LANCZOS)
    small = _in_srgb(small, picture.info.get("icc_profile"))
    if small.mode == "RGBA":
        small = _flattened(small)
    return small.transpose(TURNS[orientation]) if orientation in TURNS else small


def present(small: Image.Image, facts: media.Image, draft: Draft, is_whole: bool = True) -> None:
    """Gives the record its thumbnail and hash. Part of a picture gets no hash, since it would match the wrong ones."""
    if is_whole:
        facts.phash = phash(small)
    encoded = io.BytesIO()
    if draft.options.folder:
        small.info.clear()
        small.save(encoded, "JPEG", quality=JPEG_QUALITY)
    draft.attach("thumbnail", encoded.getvalue(), "image/jpeg")


def _reduced(picture: Image.Image, factor: int) -> Image.Image:
    """Works in strips, so that a huge picture is never copied whole."""
    mode = _working_mode(picture)
    small = Image.new(mode, (math.ceil(picture.width / factor), math.ceil(picture.height / factor)))
    rows = factor * max(1, STRIP_PIXELS // picture.width // factor)
    for top in range(0, picture.height, rows):
        strip = picture.crop((0, top, picture.width, min(top + rows, picture.height)))
        strip = Image.fromarray(np.asarray(strip, np.float32)) if mode == "F" else strip.convert(mode)
        small.paste(strip.reduce(factor), (0, top // factor))
    return small


def _working_mode(picture: Image.Image) -> str:
    if picture.mode.startswith(("I", "F")):
        return "F"
    if picture.has_transparency_data:
        return "RGBA"
    return {"1": "L", "L": "L", "CMYK": "CMYK"}.get(picture.mode, "RGB")


def _eight_bit(picture: Image.Image, is_16_bit: bool) -> Image.Image:
    """Instruments use any part of a deep range, so their tones are stretched."""
    tones = np.nan_to_num(np.asarray(picture, float), posinf=0, neginf=0)
    black, white = min(0, tones.min()), tones.max()
    if is_16_bit and white > WHITE_12_BIT:
        white = WHITE_16_BIT
    return Image.fromarray(((tones - black) * 255 / (white - black or 1)).round().astype(np.uint8))


def _in_srgb(picture: Image.Image, profile: object) -> Image.Image:
    mode = "RGBA" if picture.mode == "RGBA" else "RGB"
    if isinstance(profile, bytes) and picture.mode != "L":
        try:
            own = ImageCms.getOpenProfile(io.BytesIO(profile))
            if not ImageCms.getProfileDescription(own).startswith("sRGB"):
                return (
                    ImageCms.profileToProfile(picture, own, ImageCms.createProfile("sRGB"), outputMode=mode) or picture
                )
        except ImageCms.PyCMSError:
            # Viewers also ignore a profile that is damaged, or made for other channels.
            pass
    return picture.convert(mode)


def _flattened(picture: Image.Image) -> Image.Image:
    flat = _on_ground(picture, LIGHT_GROUND)
    is_lost = picture.getbbox() and np.asarray(flat.convert("L")).min() > LIGHT_TONE
    return _on_ground(picture, DARK_GROUND) if is_lost else flat


def _on_ground(picture: Image.Image, colour: str) -> Image.Image:
    ground = Image.new("RGB", picture.size, colour)
    ground.paste(picture, mask=picture)
    return ground
