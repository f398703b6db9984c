"""A music-box waltz as an MP3, with ID3 tags and a cover."""

from io import BytesIO
from pathlib import Path

import av
import numpy as np
from mutagen import id3
from numpy.typing import NDArray
from PIL import ImageDraw, ImageFont

from scripts.sample_site import scenes

TITLE = "Waltz for a Clear Night"
SAMPLE_RATE = 44_100
BEAT = 0.42
RING = 2.5
# Each bar is a bass note and three beats of melody, as MIDI numbers. None holds the note before.
BARS = (
    (50, (69, 74, 78)),
    (47, (78, None, 76)),
    (43, (74, 71, 74)),
    (45, (76, None, None)),
    (50, (69, 74, 78)),
    (43, (83, None, 81)),
    (45, (79, 76, 73)),
    (50, (74, None, None)),
)
LYRICS = "The wind has dropped, the boat is in,\nthe lamps are turned down low.\nRoll back the roof and let them in,"
LYRICS += "\nthe stars of long ago."


def chime(note: int) -> NDArray[np.float64]:
    time = np.arange(int(RING * SAMPLE_RATE)) / SAMPLE_RATE
    phase = 2 * np.pi * 440 * 2 ** ((note - 69) / 12) * time
    overtones = [np.sin(n * phase) * np.exp(-2 * n * time) / n**1.5 for n in range(1, 5)]
    return np.asarray(np.sum(overtones, axis=0) * np.minimum(time / 0.005, 1))


def perform() -> NDArray[np.float32]:
    sound = np.zeros(int((len(BARS) * 3 * BEAT + RING) * SAMPLE_RATE))
    for bar, (bass, melody) in enumerate(BARS):
        for beat, note in enumerate(melody):
            notes = 0.45 * chime(bass + (0, 7, 12)[beat]) + (chime(note) if note else 0)
            start = int((bar * 3 + beat) * BEAT * SAMPLE_RATE)
            sound[start : start + len(notes)] += notes
    return np.asarray(0.8 * sound / np.abs(sound).max(), dtype=np.float32)


def cover() -> bytes:
    image = scenes.aurora(1).crop((520, 0, 1240, 720))
    ImageDraw.Draw(image).text((48, 44), TITLE, font=ImageFont.load_default(52), fill="white")
    jpeg = BytesIO()
    image.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def write(path: Path) -> None:
    frame = av.AudioFrame.from_ndarray(perform()[np.newaxis], format="fltp", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mp3", rate=SAMPLE_RATE, layout="mono")
        stream.bit_rate = 96_000
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    texts = {
        "TIT2": TITLE,
        "TPE1": "The Night Assistants",
        "TALB": "Songs from the Dome",
        "TCOM": "Inés Okafor",
        "TRCK": "1/6",
        "TCON": "Folk",
        "TDRC": "2025",
    }
    tags = id3.ID3()
    for name, text in texts.items():
        tags.add(id3.Frames[name](encoding=id3.Encoding.UTF8, text=text))
    tags.add(id3.USLT(encoding=id3.Encoding.UTF8, lang="eng", text=LYRICS))
    tags.add(id3.APIC(mime="image/jpeg", type=id3.PictureType.COVER_FRONT, data=cover()))
    tags.save(path)
