"""Precision and recall of `analyze` on made-up media: resized and re-encoded copies, beside distinct look-alikes.

python -m scripts.benchmarks.duplicates [SEED ...]
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import mediacrawl

RATE = 16_000
WORDS = ("harbour", "ferry", "tide", "lamp", "north", "quay", "signal", "mooring", "chart", "keel")
SOUND_FORMS = (("mp3", "libmp3lame", 32_000), ("ogg", "libopus", 20_000), ("m4a", "aac", 40_000))


def photograph(chance: random.Random) -> Image.Image:
    picture = Image.new("RGB", (960, 640), _colour(chance))
    for size, blur in ((400, 20), (120, 3), (25, 0.6)):
        for _ in range(6000 // size):
            x, y = chance.randrange(960), chance.randrange(640)
            corner = (x + chance.randint(4, size), y + chance.randint(4, size))
            ImageDraw.Draw(picture).ellipse((x, y, *corner), _colour(chance))
        picture = picture.filter(ImageFilter.GaussianBlur(blur))
    return picture


def slide(lines: list[str], band: tuple[int, ...]) -> Image.Image:
    picture = Image.new("RGB", (1280, 720), "white")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 1280, 140), band)
    pen.ellipse((1000, 420, 1240, 660), band)
    for number, line in enumerate(lines):
        pen.text((80, 200 + 80 * number), line, "black", ImageFont.load_default(44))
    return picture


def voice(chance: random.Random, seconds: int = 20) -> np.ndarray:
    """Syllables of changing pitch and colour."""
    time, parts = np.arange(RATE // 5) / RATE, []
    for _ in range(5 * seconds):
        pitch, peak = chance.uniform(90, 220), chance.uniform(400, 2800)
        overtones = [np.sin(2 * np.pi * n * pitch * time) / (1 + ((n * pitch - peak) / 300) ** 2) for n in range(1, 25)]
        parts.append(np.sum(overtones, axis=0) * np.hanning(len(time)) * chance.uniform(0, 0.15))
    return np.concatenate(parts).astype(np.float32)


def write_media(path: Path, codec: str, bitrate: int, sound: np.ndarray, still: Image.Image | None = None) -> None:
    with av.open(str(path), "w") as file:
        audio = file.add_stream(codec, RATE, layout="mono", bit_rate=bitrate)
        assert isinstance(audio, av.AudioStream)
        if still:
            video = file.add_stream("h264", 1, width=still.width, height=still.height)
            for _ in range(len(sound) // RATE):
                file.mux(video.encode(av.VideoFrame.from_image(still)))  # type: ignore[no-untyped-call]
            file.mux(video.encode())
        frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        file.mux([*audio.encode(frame), *audio.encode()])


def make_files(folder: Path, seed: int, count: int = 4) -> None:
    """Files of the same content have the same name up to the first dot."""
    chance = random.Random(seed)
    pictures: dict[str, Image.Image] = {}
    for number in range(count):
        photo = pictures[f"photo{number}"] = photograph(chance)
        stamped = pictures[f"photo{number}-stamped"] = photo.copy()
        ImageDraw.Draw(stamped).text(
            (700, 560), "SOLD", "white", ImageFont.load_default(36), stroke_width=2, stroke_fill=0
        )
        pictures[f"photo{number}-grey"] = photo.convert("L").convert("RGB")
        lines, band = [" ".join(chance.sample(WORDS, 4)) for _ in range(4)], _colour(chance)
        for ending in ("costs 15", "costs 75", "costs more"):
            pictures[f"slide{number}-{ending}"] = slide([*lines, ending], band)
        intro, still = voice(chance, 8), photo.resize((480, 320))
        for episode in range(2):
            sound = np.concatenate([intro, voice(chance, 12)])
            for ending, codec, bitrate in chance.sample(SOUND_FORMS, 2):
                write_media(folder / f"sound{number}-{episode}.{ending}", codec, bitrate, sound)
            write_media(folder / f"talk{number}-{episode}.mp4", "aac", 48_000, sound, still)
            write_media(folder / f"talk{number}-{episode}.mkv", "libopus", 24_000, sound, still.resize((360, 240)))
    for name, picture in pictures.items():
        picture.save(folder / f"{name}.png", compress_level=1)
        for ending in ("jpg", "webp"):
            scale = chance.choice((1, 0.75, 0.5, 0.33))
            size = (round(picture.width * scale), round(picture.height * scale))
            filter = chance.choice((Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR))
            picture.resize(size, filter).save(folder / f"{name}.{ending}", quality=chance.randint(50, 90))


def score(folder: Path, out: Path) -> Counter[tuple[str, str]]:
    """By kind: the copies that there are, those that were found, and the false ones."""
    mediacrawl.extract(folder, out).wait()
    mediacrawl.analyze(out)
    records = list(mediacrawl.read(out))
    content = {record.id: Path(record.source).name.partition(".")[0] for record in records}
    counts = Counter[tuple[str, str]]((record.kind, "copies") for record in records)
    counts.subtract((kind, "copies") for kind, _ in {(record.kind, content[record.id]) for record in records})
    for record in records:
        if record.duplicate_of:
            counts[record.kind, "found" if content[record.duplicate_of] == content[record.id] else "false"] += 1
    return counts


def _colour(chance: random.Random) -> tuple[int, ...]:
    return tuple(chance.randrange(256) for _ in range(3))


def main() -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for seed in map(int, sys.argv[1:] or (101, 102, 103)):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "files").mkdir()
            make_files(Path(scratch, "files"), seed)
            counts += score(Path(scratch, "files"), Path(scratch, "out"))
    for kind in ("image", "audio", "video"):
        print(
            f"{kind}: {counts[kind, 'found']} of {counts[kind, 'copies']} copies found, {counts[kind, 'false']} false"
        )


if __name__ == "__main__":
    main()
