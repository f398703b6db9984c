import pytest

from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.text.language import settle_language

FRENCH = (
    "La rivière a débordé pendant la nuit, et les habitants du village ont dû quitter leurs maisons avant le matin."
)
NORWEGIAN = (
    "Elva gikk over sine bredder i løpet av natten, og innbyggerne i bygda måtte forlate husene sine før det ble lyst."
)


@pytest.mark.parametrize(
    ("declared", "text", "expected"),
    [
        ("en-GB", None, "en"),
        ("pt_BR", None, "pt"),
        ("GER", None, "de"),
        ("und", None, None),
        ("xx", None, None),
        (None, FRENCH, "fr"),
        (None, FRENCH.upper(), "fr"),
        (None, "河水在夜里上涨，村民们天亮前离开了家。", "zh"),
        (None, "Hello", None),
        (None, "12.5\t17.25\n" * 200, None),
        ("en", FRENCH, "fr"),
        ("en", "Bonjour à tous", "en"),
        ("nb", NORWEGIAN, "nb"),
        (None, "This is the abstract of the paper. " * 8 + FRENCH * 50, "fr"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_language(declared, text, expected):
    record = new_record("note")
    record.language, record.text = declared, text
    settle_language(record)
    assert record.language == expected
