"""What the stages make of hard sound and hard pictures."""

import io
import json

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from mediacrawl import Settings
from mediacrawl.stages.picture_text.recognition import _opened, read_picture
from mediacrawl.stages.picture_text.vietnamese import is_vietnamese
from mediacrawl.stages.speech import Cue
from mediacrawl.stages.speech.languages import likeliest_path
from mediacrawl.stages.speech.model import _tensors_in, _weight_files, provide_model
from mediacrawl.stages.speech.recognition import _repeats, _without_silence, transcribe
from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.video.sound import RATE, copy_sound, read_piece
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.blocks import Segment
from mediacrawl_extractors.model.media import Keyframe, Video
from mediacrawl_extractors.source import Source
from tests.crawler.stages.test_stages import model, png, sign, speech_after  # noqa: F401


def allow(seconds):
    pass


def recording(**tracks):
    """Each track is its left and its right channel."""
    with av.open(file := io.BytesIO(), "w", "matroska") as container:
        streams = [container.add_stream("flac", RATE, layout="stereo") for _ in tracks]
        for stream, title in zip(streams, tracks, strict=True):
            stream.metadata["title"] = title
        for stream, channels in zip(streams, tracks.values(), strict=True):
            frame = av.AudioFrame.from_ndarray(np.stack(channels), "fltp", "stereo")
            frame.sample_rate, frame.pts = RATE, 0
            container.mux(stream.encode(frame) + stream.encode())
    return Source("a.mka", file.getvalue())


def test_channels_that_are_out_of_phase_do_not_cancel():
    tone = np.sin(np.arange(2 * RATE, dtype="f4") / 5) / 4
    together, opposed = (read_piece(recording(a=(tone, side * tone)), 0, 2, False)[0] for side in (1, -1))
    assert together.max() > 0.3
    assert np.allclose(together, opposed, atol=0.001)


@pytest.mark.usefixtures("model")
def test_every_track_is_heard(tmp_path):
    voice = speech_after(0) / 2
    original = recording(Desktop=(0 * voice,) * 2, Microphone=(voice,) * 2)
    assert extract(original)[0].audio.sound_tracks == 2
    copy_sound(original, tmp_path / "copy", allow)
    folder = str(provide_model(Settings.speech_model))
    heard = transcribe(Source("", (tmp_path / "copy").read_bytes()), allow, folder, 0, None)
    assert heard.cues[0].text.startswith("Good morning")
    assert {cue.track for cue in heard.cues} == {"Microphone"}


def test_a_voice_on_two_tracks_is_written_once():
    mix = [Cue(0, 2, "Good morning,", "en"), Cue(2, 4, "the ferry is late.", "en")]
    assert _repeats(Cue(0.2, 4, "Good morning. The ferry is late", "en"), mix)
    assert not _repeats(Cue(0.2, 4, "Good morning, Ana. Is it?", "en"), mix)
    assert not _repeats(Cue(9, 11, "The ferry is late.", "en"), mix)


def test_a_phrase_does_not_last_through_the_silence_after_it():
    utterances = [(RATE, 6 * RATE), (31 * RATE, 36 * RATE)]
    assert _without_silence(RATE // 2, 31 * RATE + 5000, utterances) == (RATE // 2, 6 * RATE)
    assert _without_silence(6 * RATE - 5000, 36 * RATE, utterances) == utterances[1]
    assert _without_silence(RATE, 34 * RATE, utterances) == (RATE, 34 * RATE)


def test_the_language_changes_for_a_clear_sentence_and_not_for_a_doubtful_word():
    first, second, doubtful = [0, -18], [-18, 0], [-2, -0.5]
    assert likeliest_path(np.array([first, doubtful, first, second, first])) == [0, 0, 0, 1, 0]


def test_weights_may_be_bfloat16_and_in_shards(tmp_path):
    for number, (kind, content) in enumerate([("BF16", b"\xc0\x3f\x00\xc0"), ("F16", b"\x00\x3e\x00\xc0")], 1):
        header = json.dumps({kind: {"dtype": kind, "shape": [2], "data_offsets": [0, 4]}}).encode()
        shard = tmp_path / f"model-0000{number}-of-00002.safetensors"
        shard.write_bytes(len(header).to_bytes(8, "little") + header + content)
    found = {name: list(values) for file in _weight_files(tmp_path) for name, values in _tensors_in(file)}
    assert found == {"BF16": [1.5, -2], "F16": [1.5, -2]}


def test_a_phrase_stands_under_the_slide_that_is_shown_for_most_of_it():
    times = [(0, 10.5), (9.8, 14), (1, 3)]
    record = Record(id="", source="", text="Hello\n\nTides\n\nHallo")
    record.segments = [Segment("caption", 7 * n, 7 * n + 5, None, None, *span) for n, span in enumerate(times)]
    record.video = Video(keyframes=[Keyframe(0, 0, None, text="One"), Keyframe(10, 1, None, text="Two")])
    assert record.markdown().split("\n\n") == ["## One", "Hello", "Hallo", "## Two", "Tides"]


@pytest.mark.parametrize("turn", [90, 180])
def test_print_is_read_whichever_way_up_it_is(turn):
    picture = sign("Road closed\non Monday").rotate(turn, expand=True)
    assert read_picture(Source("", png(picture)), allow, ["eng"]) == ("Road closed\non Monday", False)


def test_upright_print_stands_beside_print_that_is_upside_down():
    picture = Image.new("RGB", (480, 540))
    picture.paste(sign("Fragile goods").rotate(180))
    picture.paste(sign("This side up"), (0, 270))
    assert read_picture(Source("", png(picture)), allow, ["eng"])[0] == "This side up\nFragile goods"


def test_vietnamese_is_known_without_the_letters_that_were_dropped():
    assert all(map(is_vietnamese, ["Chào mùng bn đn vi Vit Nam", "Thư vin s đóng ca", "Cm hút thuc"]))
    assert not any(map(is_vietnamese, ["Thé à la menthe", "Não há pão", "Mr Li can go", "Dobro došli, đaci"]))


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_a_picture_is_turned_once_as_its_orientation_says(format):
    stored, exif = Image.new("RGB", (40, 20), "white"), Image.Exif()
    stored.paste("black", (0, 0, 20, 20))
    exif[ExifTags.Base.Orientation] = 6
    stored.save(file := io.BytesIO(), format, exif=exif)
    shown = _opened(Source("picture", file.getvalue())).convert("L")
    assert shown.size == (20, 40)
    assert shown.getpixel((10, 5)) < 50 < shown.getpixel((10, 35))
