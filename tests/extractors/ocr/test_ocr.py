import random

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from mediacrawl_extractors.ocr.recognition import Reading, recognize, shows_print

LINES = (
    "The keeper climbed the tower at dusk and lit the lamp.",
    "Seven boats had left the harbour before the weather turned.",
    "By midnight all but one of them had found the way home.",
)


def printed(lines=LINES):
    picture = Image.new("L", (1200, 600), 245)
    ImageDraw.Draw(picture).text((60, 120), "\n".join(lines), 20, ImageFont.load_default(36), spacing=20)
    return picture


def photograph():
    grain = Image.frombytes("L", (100, 50), random.Random(1).randbytes(5000))
    return grain.resize((1200, 600), Image.Resampling.BICUBIC)


def read(picture, *languages):
    return recognize(picture, languages, lambda seconds: None)


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """A Tesseract that has only English, sees `script`, and reads one line with `confidence`."""

    def install(script, confidence, status=0):
        row = "\\t".join(["5", *"111110000", str(confidence), "Cmompumeab"])
        program = tmp_path / "tesseract"
        program.write_text(
            '#!/bin/sh\ncase "$*" in\n--list-langs) printf "List:\\neng\\nosd\\n";;\n'
            f'*osd) printf "Rotate: 0\\nScript: {script}\\n";;\n*) printf "level\\n{row}\\n"; exit {status};;\nesac\n'
        )
        program.chmod(0o755)
        monkeypatch.setenv("MEDIACRAWL_TESSERACT", str(program))

    return install


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_print_is_read_whichever_way_up_it_is(tesseract, turn):
    reading = read(printed().rotate(turn, expand=True))
    assert (reading.text.split(), reading.problem) == (" ".join(LINES).split(), None)


def test_a_few_words_are_read_upside_down(tesseract):
    assert read(printed(["Harbour closed"]).rotate(180)) == Reading("Harbour closed")


def test_a_photograph_gives_no_text_and_no_fault(tesseract):
    assert read(photograph()) == Reading("")


def test_print_is_told_from_other_pictures():
    pictures = (printed(), ImageOps.invert(printed()), printed().rotate(90), printed([]), photograph())
    assert list(map(shows_print, pictures)) == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("behaviour", "languages", "code", "advice"),
    [
        (("Cyrillic", 65), (), "missing_program", "tesseract-ocr-rus"),
        (("Cyrillic\\nScript confidence: 0.69", 65), (), "illegible", "--ocr-languages"),
        (("Latin", 95), ("chi_sim",), "missing_program", "tesseract-ocr-chi-sim"),
        (("Latin", 30), (), "illegible", "--ocr-languages"),
        (("Latin", 95, 1), (), "ocr_failed", "status 1"),
    ],
)
def test_what_cannot_be_read_gives_a_cause_and_no_text(stand_in, behaviour, languages, code, advice):
    stand_in(*behaviour)
    text, problem = read(printed(), *languages)
    assert (text, problem.code, advice in problem.message) == ("", code, True)


def test_a_sure_reading_overrules_the_detected_script(stand_in):
    stand_in("Cyrillic", 95)
    assert read(printed()) == Reading("Cmompumeab")
