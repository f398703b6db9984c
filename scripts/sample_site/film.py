"""A short H.264 film: five moving shots joined by hard cuts."""

from pathlib import Path

import av

from scripts.sample_site import scenes

SHOTS = (scenes.crossing, scenes.sunset, scenes.lighthouse, scenes.star_trails, scenes.aurora)
FRAME_RATE = 24
FRAMES_PER_SHOT = 60


def write(path: Path) -> None:
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
        container.metadata.update(
            title="One Night on Skerrow",
            artist="Tomas Eide",
            comment="The crossing, sunset at the dome, the north light, star trails and an aurora.",
            creation_time="2025-10-19T07:30:00Z",
        )
        stream = container.add_stream("h264", rate=FRAME_RATE, options={"crf": "22"})
        stream.width, stream.height, stream.pix_fmt = 960, 540, "yuv420p"
        stream.codec_context.thread_count = 1  # x264's output depends on its number of threads.
        for paint in SHOTS:
            for index in range(FRAMES_PER_SHOT):
                # Scaling down smooths the edges that Pillow draws.
                image = paint(index / FRAME_RATE).resize((stream.width, stream.height))
                frame = av.VideoFrame.from_image(image)  # type: ignore[no-untyped-call]
                container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
