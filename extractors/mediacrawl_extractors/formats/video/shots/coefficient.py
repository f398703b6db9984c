"""The default detector: the peaks of the boundary coefficient, found a stretch at a time so that memory stays level."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from mediacrawl_extractors.formats.video.shots.blends import find_blends
from mediacrawl_extractors.formats.video.shots.cuts import find_cuts
from mediacrawl_extractors.formats.video.shots.fades import find_fades, pauses
from mediacrawl_extractors.formats.video.shots.samples import Boundary, Sample, Skipped, follows_gap
from mediacrawl_extractors.formats.video.shots.slides import find_rewrites, watch_slides
from mediacrawl_extractors.formats.video.shots.whips import is_smeared
from mediacrawl_extractors.model.media import Transition

THRESHOLD = 0.5
# Seconds. Of two boundaries closer than this, the weaker is suppressed.
SHORTEST_SHOT = 0.2
# In frames: how many are judged at once, and how many more are seen on each side of them.
STRETCH, CONTEXT = 2000, 240
# Skipped frames seldom move a coefficient by more than the first, or than the second divided by the frames seen.
MOST_ERROR, ERROR_OF_ONE_FRAME = 0.14, 2.2
# Seconds on each side of a boundary, and of a blank picture that may be part of a fade, that bear on it.
BESIDE_BOUNDARY, BESIDE_PAUSE = 0.25, 0.5


class Change(NamedTuple):
    transition: Transition
    score: float


# Each sample, with the change of shot that starts at it.
Marked = Iterator[tuple[Sample, Change | None]]
# The costliest findings, by the first and last time of their shot and its count of samples.
KnownBlends = dict[tuple[float, float, int], list[Boundary]]
Fetch = Callable[[list[Skipped]], Iterable[Sample]]


def mark_changes(samples: Iterable[Sample], fetch: Fetch = lambda _: ()) -> Marked:
    """`fetch` gives the samples of skipped frames, which are asked for wherever they could change the result."""
    stream = watch_slides(samples)
    held: list[Sample] = []
    done, settled = 0, -1.0
    while True:
        held += islice(stream, done + STRETCH + CONTEXT - len(held))
        if len(held) == done:
            return
        is_last = len(held) < done + STRETCH + CONTEXT
        found = {peak.first: peak for peak in _settled_peaks(held, done, fetch)}
        stop = len(held) if is_last else len(held) - CONTEXT
        for at in range(done, stop):
            change = None
            # Two stretches may place one transition a little differently.
            if at in found and held[at].time > settled:
                change = _change(held, found[at])
                settled = change.transition.end
            yield held[at], change
        if is_last:
            return
        held, done = held[stop - CONTEXT :], CONTEXT


def _settled_peaks(samples: list[Sample], done: int, fetch: Fetch) -> list[Boundary]:
    """Adds samples after the first `done`, until no boundary depends on a frame that is unseen."""
    asked: set[Skipped] = set()
    blends: KnownBlends = {}
    while True:
        found = candidates(samples, blends)
        kept = peaks(found, samples)
        gaps = (at for span in _doubts(samples, found, kept) for at in span if at >= done and follows_gap(samples, at))
        if not (wanted := {frame for at in gaps for frame in samples[at].skipped} - asked):
            return kept
        asked |= wanted
        samples += fetch(sorted(wanted))
        samples.sort(key=lambda sample: sample.time)


def _doubts(samples: list[Sample], found: list[Boundary], kept: list[Boundary]) -> Iterator[range]:
    """The samples before which a skipped frame could move a cut, or make or unmake a boundary."""
    times = [sample.time for sample in samples]

    def around(first: int, last: int, seconds: float) -> range:
        return range(bisect_left(times, times[first] - seconds), bisect_left(times, times[last] + seconds))

    for pause in pauses(samples):
        yield from (around(edge, edge, BESIDE_PAUSE) for edge in (pause[0], pause[-1]) if 0 < edge < len(times) - 1)
    for first, last, coefficient in found:
        if any(peak.first <= last and first <= peak.last and peak.coefficient > coefficient for peak in kept):
            continue
        if abs(coefficient - THRESHOLD) < min(MOST_ERROR, ERROR_OF_ONE_FRAME / (last - first + 1)):
            yield around(first - 1, last, BESIDE_BOUNDARY)
        elif first == last and coefficient >= THRESHOLD:
            yield range(first, first + 1)


def candidates(samples: list[Sample], blends: KnownBlends) -> list[Boundary]:
    """Wherever the coefficient is above 0."""
    fades = list(find_fades(samples))
    rewrites = list(find_rewrites(samples))
    # Neither a step of a fade is a cut, nor is something large that appears on a slide all at once.
    no_cuts = fades + [span for span, it in rewrites if it.is_addition and it.end - it.start < SHORTEST_SHOT]
    cuts = [cut for cut in find_cuts(samples) if not any(span.first <= cut.first <= span.last for span in no_cuts)]
    found = fades + [cut for cut in cuts if not is_smeared(samples, cut)]
    breaks = sorted(each for each in found if each.coefficient >= THRESHOLD)
    for before, after in pairwise([Boundary(0, 0, 0), *breaks, Boundary(len(samples), len(samples), 0)]):
        if shot := samples[before.last : after.first]:
            if (key := (shot[0].time, shot[-1].time, len(shot))) not in blends:
                blends[key] = [blend for blend in find_blends(shot) if not is_smeared(shot, blend)]
            found += [Boundary(first + before.last, last + before.last, value) for first, last, value in blends[key]]
    return found + [span for span, _ in rewrites if span.coefficient]


def peaks(found: list[Boundary], samples: list[Sample]) -> list[Boundary]:
    """Non-maximum suppression: the strongest first, each ruling out those that overlap or nearly touch it."""
    kept: list[Boundary] = []
    for each in sorted(found, key=lambda each: -each.coefficient):
        start, end = samples[each.first].time - SHORTEST_SHOT, samples[each.last].time + SHORTEST_SHOT
        if each.coefficient >= THRESHOLD and not any(
            start < samples[other.last].time and samples[other.first].time < end for other in kept
        ):
            kept.append(each)
    return sorted(kept)


def _change(samples: list[Sample], peak: Boundary) -> Change:
    start, end = samples[peak.first].time, samples[peak.last].time
    return Change(Transition("cut" if start == end else "gradual", start, end), round(peak.coefficient, 3))
