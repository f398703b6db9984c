"""Recognizes speech with Whisper, on CTranslate2."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np
from faster_whisper import WhisperModel

from mediacrawl.stages import Allow
from mediacrawl.stages.speech import Cue, Heard
from mediacrawl.stages.speech.languages import Span, stretches_by_language, utterances_in
from mediacrawl_extractors import RATE, SOUND, Corrupt, Samples, Source, clean_line, read_piece, track_names

# Seconds. A piece is what a kill costs at most, and it keeps memory the same for any length.
PIECE, CUT_WITHIN = 240, 15
# Seconds that the model may need for one window of sound, or to load.
STEP = 300
# The level that each stretch is brought to, and the most that one is raised by.
LEVEL, MOST_GAIN = 0.1, 50
SURE_OF_LANGUAGE = 0.5
# Seconds. The recognizer cuts out a pause that is longer.
LONG_PAUSE = 2
MOST_TRACKS = 32
# A phrase repeats another track if this share of its letters is said there, within so many seconds.
SAME_WORDS, SAME_MOMENT = 0.85, 1.0


def transcribe(source: Source, allow: Allow, folder: str, start: float, language: str | None) -> Heard:
    """One piece of a recording, on every track. `language` is what to take it for where the sound leaves doubt."""
    allow(STEP)
    names = track_names(source)
    heard, tracks, faults = Heard([], None, names[MOST_TRACKS:], len(names)), [], []
    for number, name in enumerate(names[:MOST_TRACKS]):
        allow(STEP)
        try:
            tracks.append((name, *read_piece(source, start, PIECE, source.suffix == SOUND, number)))
        except Corrupt as fault:
            faults.append(fault)
            heard.unheard.append(name)
    if not tracks:
        raise faults[0]
    end = None
    if continuing := [samples for _, samples, has_more in tracks if has_more]:
        end = _quietest_near_end(continuing)
        heard.next_start = start + end / RATE
    for name, samples, _ in tracks:
        cues = _cues(_levelled(samples[:end]), allow, folder, start, language, name if names[1:] else None)
        heard.cues += [cue for cue in cues if not _repeats(cue, heard.cues)]
    return heard


def _cues(
    samples: Samples, allow: Allow, folder: str, start: float, likely: str | None, track: str | None
) -> Iterator[Cue]:
    if not (utterances := utterances_in(samples)):
        return
    model = _model(folder)
    # With one beam whole passages are skipped, and with earlier text as a prompt one mistake repeats itself.
    how = {"beam_size": 5, "vad_filter": True, "condition_on_previous_text": False}
    for first, stop in stretches_by_language(model, samples, utterances):
        allow(STEP)
        segments, found = model.transcribe(samples[first:stop], **how)
        if found.language_probability < SURE_OF_LANGUAGE and likely in model.supported_languages:
            segments, found = model.transcribe(samples[first:stop], language=likely, **how)
        for each in segments:
            allow(STEP)
            if (text := clean_line(each.text)) and not _is_invented(text, each.no_speech_prob, each.avg_logprob):
                begin, end = (min(first + round(at * RATE), stop) for at in (each.start, each.end))
                times = (round(start + at / RATE, 2) for at in _without_silence(begin, end, utterances))
                yield Cue(next(times), next(times), text, found.language, track)


def _without_silence(begin: int, end: int, utterances: list[Span]) -> Span:
    """The model hears no long pauses, so a time that is a little off lands on the far side of one."""
    parts = ((max(first, begin), min(stop, end), stop - first) for first, stop in utterances)
    said = [(first, stop) for first, stop, length in parts if stop - first > min(length / 2, RATE)]
    first, stop = (said[0][0], said[-1][1]) if said else (begin, end)
    return first if first - begin > LONG_PAUSE * RATE else begin, stop if end - stop > LONG_PAUSE * RATE else end


def _repeats(cue: Cue, others: list[Cue]) -> bool:
    """Tracks often hold one voice twice: in stereo and in surround sound, or alone and in a mix."""
    near = (it.text for it in others if it.time < cue.end_time + SAME_MOMENT and cue.time < it.end_time + SAME_MOMENT)
    own, said = (re.sub(r"\W", "", text.casefold()) for text in (cue.text, "".join(near)))
    shared = SequenceMatcher(None, own, said, autojunk=False).get_matching_blocks()
    return sum(run.size for run in shared if run.size >= min(4, len(own))) >= SAME_WORDS * len(own)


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


def _quietest_near_end(tracks: list[Samples]) -> int:
    """So that a piece ends in a pause, not in a word."""
    start, seconds = (PIECE - CUT_WITHIN) * RATE, 0.25
    loudness = np.sum([_loudness(samples[start:], seconds) for samples in tracks], axis=0)
    return start + round((int(np.argmin(loudness)) + 0.5) * seconds * RATE)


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
