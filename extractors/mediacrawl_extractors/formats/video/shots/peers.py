"""PySceneDetect's detectors, in place of the default one."""

from collections import deque
from collections.abc import Iterable

from av import VideoFrame
from av.video.reformatter import VideoReformatter
from scenedetect import AdaptiveDetector, ContentDetector, FrameTimecode  # type: ignore[import-untyped]

from mediacrawl_extractors.formats.video.shots.coefficient import Change, Marked
from mediacrawl_extractors.formats.video.shots.samples import Sample, Sampler, distance
from mediacrawl_extractors.model.media import Transition

# About the size that PySceneDetect's command scales frames to.
WIDTH, HEIGHT = 256, 144
# The distance between two frames that scores one half.
MIDDLING_STEP = 20


def mark_cuts(frames: Iterable[tuple[float, VideoFrame]], name: str, fps: float) -> Marked:
    detector = ContentDetector() if name == "content" else AdaptiveDetector()
    sampler, reformatter = Sampler(), VideoReformatter()
    # A detector may report a cut some frames late, so samples wait here with their numbers and scores.
    waiting: deque[tuple[int, Sample, float]] = deque()
    cuts: set[int] = set()

    def release() -> tuple[Sample, Change | None]:
        number, sample, score = waiting.popleft()
        return sample, Change(Transition("cut", sample.time, sample.time), score) if number in cuts else None

    for number, (time, frame) in enumerate(frames):
        sample = sampler.sample(time, frame)
        step = distance(waiting[-1][1].pixels, sample.pixels) if waiting else 0
        waiting.append((number, sample, round(step / (step + MIDDLING_STEP), 3)))
        picture = reformatter.reformat(frame, WIDTH, HEIGHT, "bgr24", interpolation="BILINEAR", threads=1).to_ndarray()
        cuts.update(cut.frame_num for cut in detector.process_frame(FrameTimecode(number, fps or 25.0), picture))
        if len(waiting) > detector.event_buffer_length + 1:
            yield release()
    while waiting:
        yield release()
