"""The ways of writing a list's or a note's number, under the names that .docx has for them."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

LARGEST = 3999
# Number formats, by their codes in Word's formats before 2007.
NUMBER_FORMATS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal", 6: "cardinalText",
    7: "ordinalText", 9: "chicago", 10: "ideographDigital", 11: "japaneseCounting", 12: "aiueo", 13: "iroha",
    18: "decimalEnclosedCircle", 20: "aiueoFullWidth", 21: "irohaFullWidth", 22: "decimalZero", 23: "bullet",
    24: "ganada", 25: "chosung", 28: "decimalEnclosedCircleChinese", 30: "ideographTraditional",
    31: "ideographZodiac", 33: "taiwaneseCounting", 34: "ideographLegalTraditional", 35: "taiwaneseCountingThousand",
    37: "chineseCounting", 38: "chineseLegalSimplified", 39: "chineseCountingThousand", 41: "koreanDigital",
    42: "koreanCounting", 45: "hebrew1", 46: "arabicAlpha", 47: "hebrew2", 48: "arabicAbjad", 49: "hindiVowels",
    53: "thaiLetters", 58: "russianLower", 59: "russianUpper", 255: "none",
}  # fmt: skip
# Number formats, by the sample numbers with which OpenDocument and Word's custom formats name them.
SAMPLES = {
    "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none", "01": "decimalZero",
    "1st": "ordinal", "One": "cardinalText", "First": "ordinalText", "а": "russianLower", "А": "russianUpper",
    "α": "greekLower", "Α": "greekUpper", "①": "decimalEnclosedCircle", "甲": "ideographTraditional",
    "子": "ideographZodiac", "一": "chineseCounting", "壹": "chineseLegalSimplified", "가": "ganada", "ㄱ": "chosung",
    "일": "koreanDigital", "ア": "aiueo", "ｱ": "aiueo", "イ": "iroha", "ｲ": "iroha", "א, י": "hebrew1", "א": "hebrew2",
    "أ": "arabicAlpha", "ا": "arabicAbjad", "क": "hindiVowels", "ก": "thaiLetters",
}  # fmt: skip
# After their last letter, these go on with doubled ones.
ALPHABETS = {
    "lowerletter": "abcdefghijklmnopqrstuvwxyz",
    "russianlower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "chicago": "*†‡§",
}
# After their last sign, these go on in digits.
SERIES = {
    **dict.fromkeys(("decimalenclosedcircle", "decimalenclosedcirclechinese"), "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    **dict.fromkeys(("aiueo", "aiueofullwidth"), "アイウエオカキクケコサシスセソタチツテトナニヌネノ"),
    **dict.fromkeys(("iroha", "irohafullwidth"), "イロハニホヘトチリヌルヲワカヨタレソツネナラムウ"),
    "ideographtraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographzodiac": "子丑寅卯辰巳午未申酉戌亥",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicalpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicabjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "hindivowels": "कखगघङचछजझञटठडढणतथदधन",
    "thailetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
}
DIGITS = {"ideographdigital": "〇一二三四五六七八九", "koreandigital": "영일이삼사오육칠팔구"}
WORTHS = (*range(1, 10), *range(10, 100, 10), 100, 200, 300, 400)
# In these systems, a number is the sum of the values of its signs.
SUMS = {
    "lowerroman": {
        1: "i", 4: "iv", 5: "v", 9: "ix", 10: "x", 40: "xl", 50: "l", 90: "xc", 100: "c", 400: "cd", 500: "d",
        900: "cm", 1000: "m",
    },
    "hebrew1": dict(zip(WORTHS, SERIES["hebrew2"], strict=True)) | {15: "טו", 16: "טז", 17: "יז", 18: "יח", 19: "יט"},
    "greeklower": dict(zip(WORTHS, [*"αβγδε", "στ", *"ζηθικλμνξοπϟρστυ"], strict=True)),
}  # fmt: skip
# The language, if it is not the document's, and the name of the rules in Unicode's CLDR.
WORDS = {
    "ordinaltext": ("", "spellout-ordinal"),
    "cardinaltext": ("", "spellout-numbering"),
    "japanesecounting": ("ja", "spellout-numbering"),
    "koreancounting": ("ko", "spellout-numbering"),
    **dict.fromkeys(("chinesecounting", "chinesecountingthousand"), ("zh", "spellout-numbering")),
    **dict.fromkeys(("taiwanesecounting", "taiwanesecountingthousand"), ("zh_Hant", "spellout-numbering")),
    "chineselegalsimplified": ("zh", "spellout-cardinal-financial"),
    "ideographlegaltraditional": ("zh_Hant", "spellout-cardinal-financial"),
}


def format_like(sample: str) -> str:
    """`sample` is such as "a" or "α, β, γ, ..."."""
    return SAMPLES.get(sample[:4]) or SAMPLES.get(sample.partition(",")[0], "decimal")


def spell(number: int, format: str, language: str = "") -> str:
    """Digits stand in for a system that is not known."""
    system = format.lower().replace("upper", "lower")
    if system in ("none", "bullet"):
        return ""
    text = _spelled(number, system, language) if 0 < number <= LARGEST else ""
    return (text.upper() if "upper" in format.lower() else text) or str(number).zfill(1 + (format == "decimalZero"))


def _spelled(number: int, system: str, language: str) -> str:
    if system in ALPHABETS:
        times, index = divmod(number - 1, len(ALPHABETS[system]))
        return ALPHABETS[system][index] * (times + 1)
    if system in DIGITS:
        return "".join(DIGITS[system][int(digit)] for digit in str(number))
    if system in SUMS:
        text = ""
        for worth, sign in sorted(SUMS[system].items(), reverse=True):
            times, number = divmod(number, worth)
            text += sign * times
        return text
    language = language.partition("-")[0].lower() or "en"
    if system == "ordinal" and language == "en":
        return f"{number}{_spelled(number, 'ordinaltext', language)[-2:]}"
    if system in WORDS:
        own, rules = WORDS[system]
        return _in_words(number, own or language, rules)
    return SERIES.get(system, "")[number - 1 : number]


def _in_words(number: int, language: str, rules: str) -> str:
    from unicode_rbnf.engine import RbnfError

    # Some languages have no rules, or none for ordinals.
    if engine := _engine(language):
        for name in (f"{rules}-masculine", rules):
            with suppress(RbnfError):
                return engine.format_number(number, ruleset_names=[name]).text.capitalize()
    return ""


@lru_cache(maxsize=32)
def _engine(language: str) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None
