"""Three stills of the island, with the EXIF that a camera and its owner would give them."""

from pathlib import Path

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from scripts.sample_site import scenes

PHOTOGRAPHS = (
    ("the-dome-at-sunset", scenes.sunset, "Maren Isbister", "2025:10:18 17:52:10", "The dome opens at sunset."),
    ("the-north-light", scenes.lighthouse, "Tomas Eide", "2025:10:18 19:14:45", "The north light at dusk."),
    ("three-curtains", scenes.aurora, "Tomas Eide", "2025:10:18 23:02:31", "Three curtains of aurora over the sea."),
)
POSITION = {
    GPS.GPSLatitudeRef: "N",
    GPS.GPSLatitude: (59, 48, 36),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (4, 55, 12),
}


def write_all(folder: Path) -> None:
    for name, paint, author, taken, description in PHOTOGRAPHS:
        exif = Image.Exif()
        exif.update({Base.Make: "Rendall", Base.Model: "Nocturne 2", Base.Artist: author})
        exif.update({Base.ImageDescription: description, Base.XPTitle: _title(name).encode("utf-16-le")})
        exif[IFD.Exif] = {Base.DateTimeOriginal: taken, Base.OffsetTimeOriginal: "+01:00"}
        exif[IFD.GPSInfo] = POSITION
        # Scaling down smooths the edges that Pillow draws.
        paint(1.5).resize((960, 540)).save(folder / f"{name}.jpg", quality=90, exif=exif)


def _title(name: str) -> str:
    return name.replace("-", " ").capitalize()
