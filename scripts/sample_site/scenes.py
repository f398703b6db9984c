"""Five views of the island. Each takes the seconds since its shot began and paints one frame."""

from collections.abc import Sequence
from math import cos, sin

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter

WIDTH, HEIGHT = 1280, 720
STARS = np.random.default_rng(1911).random((420, 3))


def sky(*colours: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    stops = Image.new("RGB", (1, len(colours)))
    stops.putdata([ImageColor.getrgb(colour) for colour in colours])
    image = stops.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    return image, ImageDraw.Draw(image, "RGBA")


def glow(pen: ImageDraw.ImageDraw, centre: Sequence[float], radius: float, colour: str) -> None:
    for ring in range(24):
        pen.circle(centre, radius * (1 + ring**2 / 200), fill=colour + "08")
    pen.circle(centre, radius, fill=colour)


def stars(pen: ImageDraw.ImageDraw, time: float) -> None:
    for x, y, size in STARS:
        brightness = int(170 + 80 * sin(time * 3 + size * 90))
        pen.circle((x * WIDTH, y * HEIGHT), 0.8 + 2 * size**4, fill=(255, 255, 255, brightness))


def ridge(pen: ImageDraw.ImageDraw, level: float, height: float, length: float, shift: float, colour: str) -> None:
    """Fill everything below a wavy line: long waves make hills, and short ones make sea."""
    x = np.arange(0, WIDTH + 4, 4)
    phase = (x + shift) / length
    y = level + height * (np.sin(phase) + 0.4 * np.sin(2.3 * phase + 1))
    pen.polygon([(0, HEIGHT), *zip(x.tolist(), y.tolist(), strict=True), (WIDTH, HEIGHT)], fill=colour)


def sea(pen: ImageDraw.ImageDraw, level: float, time: float, *colours: str) -> None:
    for row, colour in enumerate(colours):
        ridge(pen, level + row * 52, 3 + row * 3, 35 + row * 16, time * (25 + row * 22) + row * 140, colour)


def dome(pen: ImageDraw.ImageDraw, x: float, y: float, radius: float, opening: float, colour: str) -> None:
    pen.pieslice((x - radius, y - radius, x + radius, y + radius), 180, 360, fill=colour)
    slit = radius * opening / 6
    pen.rectangle((x - slit, y - radius * 0.95, x + slit, y - radius * 0.12), fill="#ffcf7d")
    pen.rectangle((x - radius * 1.07, y, x + radius * 1.07, y + radius * 0.1), fill=colour)
    pen.rectangle((x - radius * 0.96, y, x + radius * 0.96, y + radius * 1.6), fill=colour)


def crossing(time: float) -> Image.Image:
    image, pen = sky("#3f9bd8", "#8fd0ee", "#f2f5e4", "#f2f5e4")
    glow(pen, (220, 140), 46, "#fffbe6")
    dome(pen, 960, 285, 34, 0, "#ffffff")
    pen.ellipse((680, 320, 1240, 720), fill="#5f9f78")
    pen.ellipse((520, 400, 940, 660), fill="#47876a")
    sea(pen, 465, time, "#49b0c9", "#2f98b8")
    x, y = 260 + time * 70, 545 + 6 * sin(time * 3)
    pen.polygon([(x, y - 230), (x, y - 14), (x - 115, y - 14)], fill="#ffffff")
    pen.polygon([(x + 9, y - 200), (x + 9, y - 14), (x + 100, y - 14)], fill="#e8603c")
    pen.polygon([(x - 130, y), (x + 125, y), (x + 85, y + 55), (x - 100, y + 55)], fill="#22324d")
    sea(pen, 582, time + 4, "#1f7fa5", "#15688f", "#0e5378")
    for bird, (left, top, _) in enumerate(STARS[:7]):
        x, y, wing = 420 + left * 420 + time * 45, 70 + top * 180, 11 * sin(time * 8 + bird)
        pen.line([(x - 22, y - wing), (x - 9, y - 6), (x, y), (x + 9, y - 6), (x + 22, y - wing)], "#22324d", 3)
    return image


def sunset(time: float) -> Image.Image:
    image, pen = sky("#59306e", "#d4566b", "#ffab5e", "#ffd98a")
    glow(pen, (420, 340 + time * 26), 78, "#fff1c2")
    ridge(pen, 490, 34, 150, time * 12, "#b04a66")
    ridge(pen, 555, 38, 190, 500 + time * 26, "#73305a")
    dome(pen, 930 - time * 22, 440, 135, 0.15 + time / 3, "#2a1535")
    ridge(pen, 640, 22, 260, 200 + time * 22, "#2a1535")
    return image


def lighthouse(time: float) -> Image.Image:
    image, pen = sky("#0b1f52", "#1c4d9c", "#5b9bd5", "#5b9bd5")
    stars(pen, time)
    for spread in range(1, 9):
        angles = (-0.22 + time * 0.13 + side * spread * 0.018 for side in (-1, 1))
        pen.polygon([(300, 205), *((300 + 1200 * cos(a), 205 + 1200 * sin(a)) for a in angles)], fill="#fff3c416")
    glow(pen, (300, 205), 24, "#fff3c4")
    pen.polygon([(262, 180), (300, 140), (338, 180)], fill="#0a1633")
    for band in range(5):
        top, half = 236 + band * 56, 30 + band * 5
        corners = [(300 - half, top), (300 + half, top), (305 + half, top + 56), (295 - half, top + 56)]
        pen.polygon(corners, fill="#c2453e" if band % 2 else "#e4e9f2")
    pen.rectangle((256, 228, 344, 240), fill="#0a1633")
    sea(pen, 530, time, "#1b4488")
    pen.ellipse((40, 495, 560, 820), fill="#0a1633")
    sea(pen, 605, time + 2, "#143670", "#0e2857", "#091c40")
    return image


def star_trails(time: float) -> Image.Image:
    image, pen = sky("#0c0618", "#241040", "#5c2466", "#a8476b")
    for distance, angle, size in STARS:
        radius, start = 14 + distance * 950, angle * 360
        colour = ("#a9c8ff", "#ffffff", "#ffd9a0")[int(size * 30) % 3] + f"{int(70 + size * 170):02x}"
        pen.arc((800 - radius, 210 - radius, 800 + radius, 210 + radius), start, start + 6 + time * 8, colour, 2)
    dome(pen, 330, 530, 105, 1, "#07040f")
    ridge(pen, 655, 20, 210, 480, "#07040f")
    return image


def aurora(time: float) -> Image.Image:
    image, pen = sky("#03141c", "#06343a", "#0c5a4e", "#0c5a4e")
    for curtain, colour in enumerate(("#8a7bff", "#3dffa8", "#9dffc8")):
        for x in range(0, WIDTH, 4):
            hem = 250 + curtain * 75 + 65 * sin(x / 210 + curtain * 2 + time * 0.7) + 18 * sin(x / 70 - time)
            reach = 210 + 30 * sin(x / 23 + time * 2) + 18 * sin(x / 9 - time)
            for step in range(1, 11):
                pen.rectangle((x, hem - reach * (step / 10) ** 1.6, x + 3, hem), fill=colour + "14")
    image = image.filter(ImageFilter.GaussianBlur(5))
    pen = ImageDraw.Draw(image, "RGBA")
    stars(pen, time)
    dome(pen, 1000, 500, 48, 1, "#021014")
    ridge(pen, 575, 30, 170, 690, "#021014")
    sea(pen, 625, time, "#0a4540", "#062e2e")
    return image
