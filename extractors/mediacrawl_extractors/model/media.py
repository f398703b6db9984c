"""The facts of recordings, videos and pictures."""

from typing import Annotated, Literal

from msgspec import Struct

from mediacrawl_extractors.model.describing import about


class Chapter(Struct):
    """A named stretch of a recording."""

    title: str | None
    start: float
    end: float | None


class Audio(Struct):
    """Facts of a recording, or of a video's sound."""

    duration: float | None = None
    bitrate: Annotated[int | None, about("Bits a second")] = None
    bitrate_mode: Literal["constant", "variable", "average"] | None = None
    codec: Annotated[str | None, about("FFmpeg's name for it, such as mp3, aac or flac")] = None
    mpeg_version: Annotated[str | None, about("For MPEG audio: 1, 2 or 2.5")] = None
    sample_rate: int | None = None
    bits_per_sample: int | None = None
    channels: int | None = None
    sound_tracks: Annotated[
        int | None, about("How many it has, if several. The other facts are of the default one")
    ] = None
    album: str | None = None
    album_artist: str | None = None
    composer: str | None = None
    track: int | None = None
    track_total: int | None = None
    disc: int | None = None
    disc_total: int | None = None
    genres: list[str] = []
    fingerprint: Annotated[str | None, about("The loudness of a few moments, by which copies are found")] = None
    chapters: list[Chapter] = []


class Transition(Struct):
    """How one shot gives way to the next. A cut starts and ends at the same time."""

    kind: Literal["cut", "gradual"]
    start: float
    end: float


class Shot(Struct):
    """An unbroken run of frames."""

    start: float
    end: float
    transition: Annotated[Transition | None, about("How it begins; null for the first")] = None


class Scene(Struct):
    """A run of shots that belong together, such as the views of one place."""

    start: float
    end: float
    shots: Annotated[list[int], about("Indices into `shots`")]


class Keyframe(Struct):
    """A picture that stands for a shot."""

    time: float
    shot: Annotated[int, about("Index into `shots`")]
    path: Annotated[str | None, about("As an asset's path")]
    score: Annotated[float, about("The boundary coefficient that earned it its place, from 0 to 1")] = 0
    phash: Annotated[str | None, about("A 64-bit perceptual hash, in hexadecimal")] = None
    text: Annotated[str | None, about("What is written in it, with --picture-text")] = None


class Video(Struct):
    """Facts of a video."""

    duration: float | None = None
    width: Annotated[int | None, about("As displayed")] = None
    height: Annotated[int | None, about("As displayed")] = None
    fps: float | None = None
    variable_fps: Annotated[bool | None, about("Whether frames come at uneven times; `fps` is then the mean")] = None
    codec: Annotated[str | None, about("FFmpeg's name for it, such as h264 or vp9")] = None
    bitrate: Annotated[int | None, about("Bits a second, of the whole file")] = None
    rotation: Annotated[int | None, about("Degrees clockwise that a player turns it")] = None
    chapters: list[Chapter] = []
    shots: list[Shot] = []
    scenes: list[Scene] = []
    keyframes: list[Keyframe] = []


class Image(Struct):
    """Facts of a picture."""

    width: Annotated[int | None, about("As displayed")] = None
    height: Annotated[int | None, about("As displayed")] = None
    camera_make: str | None = None
    camera_model: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    frames: Annotated[int | None, about("Frames of an animation, or pages of a TIFF")] = None
    phash: Annotated[str | None, about("A 64-bit perceptual hash, in hexadecimal")] = None


class Transcript(Struct):
    """Where the text of a recording or a video comes from."""

    origin: Annotated[
        Literal["captions", "speech", "page"], about("`speech`: a model heard it. `page`: a page gave it")
    ]
    model: Annotated[str | None, about("That model")] = None
