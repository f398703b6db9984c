"""How loud a few moments of a recording are in a few bands, which another encoding leaves as it is."""

import av
import numpy as np

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.sound import RATE, read_piece
from mediacrawl_extractors.source import Source

# Seconds. Fixed times, since two encodings differ a little in length.
STARTS, SECONDS = (0, 4, 8, 20, 60, 300), 4
# Of a last piece. It is no round number, which lengths often are.
LEAST_SECONDS = 1.3
FRAME, HOP = RATE // 2, RATE // 4
# Hertz: what even a telephone keeps.
EDGES = np.geomspace(200, 3400, 9)
BANDS = len(EDGES) - 1
DECIBELS_A_STEP, LOUDEST = 3, 15
# The power of a band in which nothing can be heard.
SILENCE = 0.01


def sound_print(source: Source, duration: float | None) -> str | None:
    """A hex digit for each band in each quarter second, in steps below the loudest. None if it cannot be decoded."""
    try:
        pieces = [
            read_piece(source, at, SECONDS, False)[0] for at in STARTS if not at or at + LEAST_SECONDS < (duration or 0)
        ]
    except (Corrupt, av.FFmpegError, OSError, ValueError):
        return None
    padded = np.stack([np.pad(piece, (0, SECONDS * RATE - len(piece))) for piece in pieces])
    frames = np.lib.stride_tricks.sliding_window_view(padded, FRAME, axis=1)[:, ::HOP].reshape(-1, FRAME)
    power = np.abs(np.fft.rfft(frames * np.hanning(FRAME))) ** 2
    bands = np.add.reduceat(power, (EDGES * FRAME / RATE).astype(int), axis=1)[:, :BANDS]
    decibels = 10 * np.log10(np.maximum(bands, SILENCE))
    steps = np.where(bands > SILENCE, LOUDEST - (decibels.max() - decibels) / DECIBELS_A_STEP, 0)
    return "".join(f"{step:x}" for step in np.clip(np.round(steps), 0, LOUDEST).astype(int).ravel())
