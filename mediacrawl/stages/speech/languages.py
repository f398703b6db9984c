"""Finds where speech changes its language. Whisper translates or skips what is not in the language it is set to."""

from itertools import pairwise

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps

from mediacrawl_extractors import RATE, Samples

# Its first sample, and the one after its last.
Span = tuple[int, int]
# Seconds. The model is not asked about less sound than the first. No utterance counts for more than the second.
LEAST_WINDOW, FULL_WEIGHT = 4, 4
LONGEST_UTTERANCE = 12
# The least chance that a language is given, so that one odd utterance cannot rule it out.
LEAST_CHANCE = 0.01
# What a change of language costs, in log chance times seconds. A clear sentence of three seconds pays for two.
CHANGE_COST = 5.0


def utterances_in(samples: Samples) -> list[Span]:
    if not len(samples):
        return []
    how = {"min_silence_duration_ms": 250, "speech_pad_ms": 100, "max_speech_duration_s": LONGEST_UTTERANCE}
    return [(each["start"], each["end"]) for each in get_speech_timestamps(samples, **how)]


def stretches_by_language(model: WhisperModel, samples: Samples, utterances: list[Span]) -> list[Span]:
    """They cover all samples, and meet in the middle of a pause."""
    cuts = []
    if model.model.is_multilingual and utterances[1:]:
        languages = likeliest_path(np.array([_evidence(model, samples[first:stop]) for first, stop in utterances]))
        changes = (at for at in range(1, len(languages)) if languages[at - 1] != languages[at])
        cuts = [(utterances[at - 1][1] + utterances[at][0]) // 2 for at in changes]
    return list(pairwise([0, *cuts, len(samples)]))


def likeliest_path(evidence: Samples) -> list[int]:
    """A column for each row, by Viterbi's algorithm."""
    totals = [evidence[0]]
    for row in evidence[1:]:
        totals.append(row + np.maximum(totals[-1], totals[-1].max() - CHANGE_COST))
    path = [int(totals[-1].argmax())]
    for total in reversed(totals[:-1]):
        path.append(path[-1] if total[path[-1]] >= total.max() - CHANGE_COST else int(total.argmax()))
    return path[::-1]


def _evidence(model: WhisperModel, utterance: Samples) -> Samples:
    """For each language. A window of the utterance's own length takes a tenth of the time of Whisper's usual one."""
    padded = np.pad(utterance, (0, max(LEAST_WINDOW * RATE - len(utterance), 0)))
    [chances] = model.model.detect_language(model.encode(model.feature_extractor(padded)))
    by_name = np.array([chance for _, chance in sorted(chances)], np.float32)
    return (np.log(np.maximum(by_name, LEAST_CHANCE)) * min(len(utterance) / RATE, FULL_WEIGHT)).astype(np.float32)
