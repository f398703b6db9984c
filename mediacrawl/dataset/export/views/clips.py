"""A row or a sample for each shot of a video, and for each run of phrases in a recording."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from msgspec import Struct

from mediacrawl.dataset.export.columns import Value, columns_of
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.phrases import Phrase, Phrases, joined
from mediacrawl.dataset.export.samples import NO_ORIGINAL, Sample, SampleFactory
from mediacrawl.dataset.export.scaling import clip_size, cut
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record, Video

# Seconds: the silence that ends a run of phrases, and the most that common speech models take at once.
PAUSE, LONGEST_RUN = 1.0, 30.0


class Row(Struct):
    id: str
    source: str
    time: float
    end_time: float
    # What is said in it, and what is written on the screen.
    text: str
    shown: str
    opt_out: list[str]

    @property
    def duration(self) -> float:
        return round(self.end_time - self.time, 3)


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    return (clip for clip in _clips(record, options) if _fits(clip, options))


def _fits(clip: Row, options: ViewOptions) -> bool:
    return options.min_length <= clip.duration <= (options.max_length or math.inf)


def _clips(record: Record, options: ViewOptions) -> Iterator[Row]:
    phrases = Phrases(record)
    if video := record.video:
        ends = sorted(phrase.end for phrase in phrases.in_order)
        for first, last in _shots(video):
            for start, end in pairwise(_splits(first, last, ends, options.max_length, video.fps)):
                said, shown = phrases.within(start, end), _shown(video, first, start, end)
                yield Row(record.id, record.source, start, end, said, shown, record.opt_out)
        return
    runs = _runs(phrases.in_order, options)
    limit = (record.audio and record.audio.duration) or math.inf
    for run, following in pairwise([*runs, [Phrase(limit, limit, "")]]):
        start, end = max(run[0].start, 0.0), min(max(phrase.end for phrase in run), following[0].start, limit)
        if start < end:
            yield Row(record.id, record.source, start, end, joined(run), "", record.opt_out)


def _shots(video: Video) -> Iterator[tuple[float, float]]:
    """The start and end of each shot, without the fades and dissolves that mix it with another."""
    for shot, following in zip_longest(video.shots, video.shots[1:]):
        start = shot.transition.end if shot.transition else shot.start
        end = following.transition.start if following and following.transition else shot.end
        if start < end:
            yield start, end


def _splits(start: float, end: float, pauses: list[float], longest: float | None, fps: float | None) -> list[float]:
    """The edges of a shot's parts. They are of equal length, unless a phrase ends at a good place."""
    edges, frame = [start], 1 / (fps or 1000)
    while longest and round(left := end - edges[-1], 3) > longest:
        step = left / math.ceil(left / longest)
        latest = bisect_right(pauses, min(edges[-1] + longest, end - longest / 4))
        if latest and pauses[latest - 1] > edges[-1] + longest / 2:
            step = pauses[latest - 1] - edges[-1]
        edges.append(round(edges[-1] + max(math.floor(step / frame + 0.01), 1) * frame, 3))
    return [*edges, end]


def _shown(video: Video, shot_start: float, start: float, end: float) -> str:
    """The text on screen. A clip without a keyframe takes that of the one before it in its shot, or else the next."""
    of_shot, first, after = (
        bisect_left(video.keyframes, at, key=lambda it: it.time) for at in (shot_start, start, end)
    )
    frames = video.keyframes[first:after] or video.keyframes[of_shot:first][-1:]
    frames = frames or [it for it in video.keyframes[first : first + 1] if video.shots[it.shot].start <= start]
    return "\n".join(dict.fromkeys(frame.text for frame in frames if frame.text))


def _runs(phrases: list[Phrase], options: ViewOptions) -> list[list[Phrase]]:
    """Groups phrases into clips. A pause ends a clip once that has its least length."""
    runs: list[list[Phrase]] = []
    longest = options.max_length or max(LONGEST_RUN, 2 * options.min_length)
    for phrase in phrases:
        run = runs[-1] if runs else [phrase]
        goes_on = phrase.start - run[-1].end < PAUSE or run[-1].end - run[0].start < options.min_length
        if runs and (phrase.start == run[0].start or (goes_on and phrase.end - run[0].start <= longest)):
            run.append(phrase)
        else:
            runs.append([phrase])
    return runs


def _samples(record: Record, factory: SampleFactory) -> Iterator[Sample | str]:
    if record.kind not in ("audio", "video"):
        return
    if not (original := factory.original(record)):
        yield NO_ORIGINAL
        return
    if not (every := list(_clips(record, factory.options))):
        yield "videos without shots" if record.video else "recordings without timed words, which --transcribe finds"
        return
    clips = [clip for clip in every if _fits(clip, factory.options)]
    yield from ["clips outside --min-length and --max-length"] * (len(every) - len(clips))
    width, height = clip_size(record, factory)
    stretches = cut(record, original, [(clip.time, clip.end_time) for clip in clips], factory)
    for number, (clip, stretch) in enumerate(zip_longest(clips, stretches), 1):
        if stretch is None:
            yield "clips past the end of their file"
            continue
        clip.time, clip.end_time = float(stretch.start), float(stretch.end)
        facts: dict[str, Value] = {"time": clip.time, "end_time": clip.end_time, "duration": clip.duration}
        facts |= {"width": width, "height": height, "text": clip.text, "shown": clip.shown}
        yield Sample(record, stretch.file, clip.text or clip.shown or record.title or "", facts, number)


VIEW = View(Row, columns_of(Row), _rows, samples=_samples, is_for_training=True)
