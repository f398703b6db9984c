"""The default detector: the peaks of the boundary coefficient, found a stretch at a time so that memory stays level."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from mediacrawl_extractors.formats.video.shots.blends import find_blends
from mediacrawl_extractors.formats.video.shots.cuts import find_cuts
from mediacrawl_extractors.formats.video.shots.fades import find_fades
from mediacrawl_extractors.formats.video.shots.samples import Boundary, Sample
from mediacrawl_extractors.formats.video.shots.slides import find_rewrites, watch_slides
from mediacrawl_extractors.model.media import Transition

THRESHOLD = 0.5
# Seconds. Of two boundaries closer than this, the weaker is suppressed.
SHORTEST_SHOT = 0.2
# In frames: how many are judged at once, and how many more are seen on each side of them.
STRETCH, CONTEXT = 2000, 240


class Change(NamedTuple):
    transition: Transition
    score: float


# Each sample, with the change of shot that starts at it.
Marked = Iterator[tuple[Sample, Change | None]]


def mark_changes(samples: Iterable[Sample]) -> Marked:
    stream = watch_slides(samples)
    held: list[Sample] = []
    done, settled = 0, -1.0
    while True:
        held += islice(stream, done + STRETCH + CONTEXT - len(held))
        stop = done + STRETCH if len(held) == done + STRETCH + CONTEXT else len(held)
        if stop == done:
            return
        found = {peak.first: peak for peak in peaks(candidates(held), held)}
        for at in range(done, stop):
            change = None
            # Two stretches may place one transition a little differently.
            if at in found and held[at].time > settled:
                change = _change(held, found[at])
                settled = change.transition.end
            yield held[at], change
        if stop == len(held):
            return
        held, done = held[stop - CONTEXT :], CONTEXT


def candidates(samples: list[Sample]) -> list[Boundary]:
    """Wherever the coefficient is above 0."""
    fades = list(find_fades(samples))
    rewrites = list(find_rewrites(samples))
    # Neither a step of a fade is a cut, nor is something large that appears on a slide.
    no_cuts = fades + [span for span, rewrite in rewrites if rewrite.is_addition]
    cuts = [cut for cut in find_cuts(samples) if not any(span.first <= cut.first <= span.last for span in no_cuts)]
    found = fades + cuts
    breaks = sorted(each for each in found if each.coefficient >= THRESHOLD)
    for before, after in pairwise([Boundary(0, 0, 0), *breaks, Boundary(len(samples), len(samples), 0)]):
        if shot := samples[before.last : after.first]:
            shift = before.last
            found += [Boundary(first + shift, last + shift, value) for first, last, value in find_blends(shot)]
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
