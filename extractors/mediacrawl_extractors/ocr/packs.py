"""Tesseract's language packs: which reads each script and each language."""

from mediacrawl_extractors.model import Problem

# For each script that Tesseract detects, the commonest first.
SCRIPT_PACKS = {
    "Arabic": "ara fas urd", "Armenian": "hye", "Bengali": "ben", "Cyrillic": "rus ukr bul srp",
    "Devanagari": "hin mar nep", "Greek": "ell", "Han": "chi_sim chi_tra", "Hangul": "kor", "Hebrew": "heb",
    "Hiragana": "jpn", "Japanese": "jpn", "Kannada": "kan", "Katakana": "jpn", "Korean": "kor",
    "Malayalam": "mal", "Tamil": "tam", "Telugu": "tel", "Thai": "tha",
}  # fmt: skip
# For the languages with letters that the first pack of their script lacks. Indonesian or Latin has none.
LANGUAGE_PACKS = {
    "af": "afr", "az": "aze", "be": "bel", "bs": "bos", "ca": "cat", "cs": "ces", "cy": "cym", "da": "dan",
    "de": "deu", "eo": "epo", "es": "spa", "et": "est", "eu": "eus", "fa": "fas", "fi": "fin", "fr": "fra",
    "ga": "gle", "gl": "glg", "hr": "hrv", "hu": "hun", "is": "isl", "it": "ita", "kk": "kaz", "lt": "lit",
    "lv": "lav", "mk": "mkd", "mn": "mon", "mt": "mlt", "nl": "nld", "nn": "nor", "no": "nor", "pl": "pol",
    "ps": "pus", "pt": "por", "ro": "ron", "sk": "slk", "sl": "slv", "sq": "sqi", "sv": "swe", "tr": "tur",
    "uk": "ukr", "ur": "urd", "vi": "vie",
}  # fmt: skip


def lacking(pack: str) -> Problem:
    package = "tesseract-ocr-" + pack.replace("_", "-")
    advice = f"run `sudo apt-get install {package}` (on macOS: `brew install tesseract-lang`)"
    return Problem("missing_program", f"OCR needs Tesseract's language pack {pack}: {advice}")
