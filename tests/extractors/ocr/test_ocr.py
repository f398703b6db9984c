import random

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from mediacrawl_extractors.ocr.print_detection import shows_print
from mediacrawl_extractors.ocr.recognition import Reading, recognize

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
    """A Tesseract that has English and `packs`, sees `script`, and reads `words` with `confidence`."""

    def rows(words, confidence, paragraph=1):
        return "".join("\\t".join(["5", *f"11{paragraph}110000", str(confidence), word]) + "\\n" for word in words)

    def install(script, confidence, status=0, words=("Cmompumeab",), junk=(), packs=""):
        program = tmp_path / "tesseract"
        program.write_text(
            f'#!/bin/sh\ncase "$*" in\n--list-langs) printf "List:\\neng\\nosd\\n{packs}";;\n'
            f'*osd) printf "Rotate: 0\\nScript: {script}\\n";;\n*deu+eng*) printf "level\\n{rows(["Gäste"], 95)}";;\n'
            f'*) printf "level\\n{rows(words, confidence)}{rows(junk, 20, 2)}"; exit {status};;\nesac\n'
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


def test_sure_words_among_junk_overrule_the_detected_script(stand_in):
    stand_in("Cyrillic", 95, words=["Open", "Settings", "then", "choose", "Network"], junk=["@®=~"] * 12)
    text, problem = read(printed())
    assert (text, problem) == ("Open Settings then choose Network", None)


GERMAN = ["Die", "Gaste", "mussen", "ihre", "Schlussel", "vor", "der", "Abreise", "an", "der", "Rezeption", "abgeben"]


def test_a_scan_is_read_again_in_its_language(stand_in):
    stand_in("Latin", 90, words=GERMAN, packs="deu")
    assert read(printed()) == Reading("Gäste")
    assert read(printed(), "eng") == Reading(" ".join(GERMAN))


def test_without_its_pack_a_scan_keeps_its_words_and_names_the_pack(stand_in):
    stand_in("Latin", 90, words=GERMAN)
    text, problem = read(printed())
    assert (text.split(), problem.code, "tesseract-ocr-deu" in problem.message) == (GERMAN, "missing_program", True)


def test_a_sure_reading_overrules_the_detected_script(stand_in):
    stand_in("Cyrillic", 95)
    assert read(printed()) == Reading("Cmompumeab")
