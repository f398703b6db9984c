"""Recognizes speech with Whisper, on CTranslate2."""

from functools import lru_cache

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps

from mediacrawl.stages import Allow
from mediacrawl.stages.speech import Cue, Heard
from mediacrawl_extractors import RATE, SOUND, Samples, Source, clean_line, read_piece

# Seconds. A piece is what a kill costs at most, and it keeps memory the same for any length.
PIECE, CUT_WITHIN = 240, 15
# Seconds that the model may need for one window of sound, or to load.
STEP = 300
# The level that each stretch is brought to, and the most that one is raised by.
LEVEL, MOST_GAIN = 0.1, 50
SURE_OF_LANGUAGE = 0.5


def transcribe(source: Source, allow: Allow, folder: str, start: float, language: str | None) -> Heard:
    """One piece of a recording. `language` is what to take it for where the sound leaves doubt."""
    allow(STEP)
    samples, has_more = read_piece(source, start, PIECE, is_rebased=source.suffix == SOUND)
    samples = samples[: _quietest_near_end(samples)] if has_more else samples
    cues: list[Cue] = []
    next_start = start + len(samples) / RATE if has_more else None
    samples = _levelled(samples)
    if not len(samples) or not get_speech_timestamps(samples):
        return cues, next_start
    model = _model(folder)
    # With one beam whole passages are skipped, and with earlier text as a prompt one mistake repeats itself.
    how = {"beam_size": 5, "vad_filter": True, "condition_on_previous_text": False}
    segments, found = model.transcribe(samples, **how)
    if found.language_probability < SURE_OF_LANGUAGE and language in model.supported_languages:
        segments, found = model.transcribe(samples, language=language, **how)
    for segment in segments:
        allow(STEP)
        if (text := clean_line(segment.text)) and not _is_invented(text, segment.no_speech_prob, segment.avg_logprob):
            times = (round(start + min(at, len(samples) / RATE), 2) for at in (segment.start, segment.end))
            cues.append(Cue(next(times), next(times), text, found.language))
    return cues, next_start


@lru_cache(1)
def _model(folder: str) -> WhisperModel:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    # "auto" takes a GPU if there is one.
    return WhisperModel(folder, device="auto", compute_type="int8", cpu_threads=1)


def _is_invented(text: str, chance_of_silence: float, mean_log_chance: float) -> bool:
    """Music that passes the voice detector draws a note sign, a label in brackets, or a doubtful word or two."""
    if not any(map(str.isalnum, text)) or (text[0] in "[(" and text[-1] in "])"):
        return True
    return len(text) < 16 and (chance_of_silence > 0.5 or mean_log_chance < -1)


def _loudness(samples: Samples, seconds: float) -> Samples:
    size = round(seconds * RATE)
    windows = np.pad(samples, (0, -len(samples) % size)).reshape(-1, size)
    loudness: Samples = np.sqrt(np.mean(np.square(windows), axis=1))
    return loudness


def _quietest_near_end(samples: Samples) -> int:
    """So that a piece ends in a pause, not in a word."""
    start, seconds = len(samples) - CUT_WITHIN * RATE, 0.25
    return start + round((int(np.argmin(_loudness(samples[start:], seconds))) + 0.5) * seconds * RATE)


def _levelled(samples: Samples) -> Samples:
    """The model passes over quiet speech beside loud."""
    if not len(samples):
        return samples
    seconds, reach = 0.5, 2
    loudness = np.pad(_loudness(samples, seconds), reach, "edge")
    # The loudest stretch nearby counts, so that the pauses between words stay quiet.
    nearby = np.lib.stride_tricks.sliding_window_view(loudness, 2 * reach + 1).max(axis=1)
    gains = LEVEL / np.maximum(nearby, LEVEL / MOST_GAIN)
    middles = (np.arange(len(gains)) + 0.5) * seconds * RATE
    levelled: Samples = np.clip(samples * np.interp(np.arange(len(samples)), middles, gains), -1, 1).astype(np.float32)
    return levelled
