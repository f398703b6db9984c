"""A short talk without captions: four slides of one template, and a voice that says more than they show."""

import subprocess
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFont

from scripts.sample_site import scenes

TITLE, SPEAKER = "How to Count Meteors", "Maren Isbister"
FRAME_RATE = 5
# What Piper's voices of medium quality give.
SAMPLE_RATE = 22_050
PAUSE_FRAMES = 3
# Each slide's heading, and its lines with what is said once each has appeared.
SLIDES = {
    TITLE: {f"{SPEAKER}, Skerrow Observatory": "Good evening. Tonight I will show you how we count meteors."},
    "Before you start": {
        "Wait for the moon to set": "Choose a dark night.",
        "Use only a red torch": "Your eyes need twenty minutes to adjust, so leave your telephone indoors.",
    },
    "While you watch": {
        "Lie back and face north-east": "Bring a blanket and a flask of hot chocolate.",
        "Tie one knot for each meteor": "A piece of string lets you keep count without looking down.",
    },
    "Our best night": {"Geminids, 14 December: 112 an hour": "Last winter we ran out of string before midnight."},
}


def spoken(words: str, voice: Path) -> NDArray[np.int16]:
    """With a pause after it, to a whole number of frames."""
    # Without noise, the same words always give the same sound.
    command = ["piper", "--model", str(voice), "--output-raw", "--noise-scale", "0", "--noise-w-scale", "0"]
    raw = subprocess.run(command, input=words.encode(), stdout=subprocess.PIPE, check=True).stdout
    sound, step = np.frombuffer(raw, np.int16), SAMPLE_RATE // FRAME_RATE
    return np.pad(sound, (0, -len(sound) % step + PAUSE_FRAMES * step))


def slide(heading: str, lines: list[str]) -> Image.Image:
    image, pen = scenes.sky("#0b1026", "#1c2450")
    scenes.ridge(pen, 680, 12, 170, 0, "#070a1a")
    scenes.dome(pen, 1120, 610, 50, 1, "#070a1a")
    pen.text((100, 110), heading, "#ffcf7d", ImageFont.load_default(76))
    for number, line in enumerate(lines):
        pen.text((100, 290 + 100 * number), line, "white", ImageFont.load_default(52))
    return image


def write(path: Path, voice: Path) -> None:
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
        container.metadata.update(title=TITLE, artist=SPEAKER, creation_time="2025-12-20T19:00:00Z")
        pictures = container.add_stream("h264", rate=FRAME_RATE, options={"crf": "24", "tune": "stillimage"})
        pictures.width, pictures.height, pictures.pix_fmt = scenes.WIDTH, scenes.HEIGHT, "yuv420p"
        pictures.codec_context.thread_count = 1  # x264's output depends on its number of threads.
        sound = container.add_stream("aac", rate=SAMPLE_RATE, layout="mono")
        sound.bit_rate = 40_000
        for heading, lines in SLIDES.items():
            for shown, words in enumerate(lines.values(), 1):
                samples, image = spoken(words, voice), slide(heading, list(lines)[:shown])
                frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="s16", layout="mono")
                frame.sample_rate = SAMPLE_RATE
                container.mux(sound.encode(frame))
                for _ in range(len(samples) * FRAME_RATE // SAMPLE_RATE):
                    container.mux(pictures.encode(av.VideoFrame.from_image(image)))  # type: ignore[no-untyped-call]
        container.mux([*pictures.encode(None), *sound.encode(None)])
