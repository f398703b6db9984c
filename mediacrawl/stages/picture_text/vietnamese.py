"""RapidOCR's alphabet lacks two thirds of the Vietnamese vowels. It drops them, and is still sure of the line."""

import re

# Those that it lacks, and those that it has.
LOST = re.compile("[\u1ea0-\u1ef9]")
ACCENTED = "àáâãèéêìíòóôõùúýăĩũơư"
VOWEL = f"[aeiouy{ACCENTED}]"
# Every word is one syllable, which here may have lost its vowels.
SYLLABLE = re.compile(f"(?:ngh?|[cgknpt]h|tr|q|[bcdđghklmnrstvx])?{VOWEL}{{0,3}}(?:ch|ng|nh|[cmnpt])?")
WORD = re.compile(r"[^\W\d_]+")
LEAST_SYLLABLES = 0.8


def may_be_vietnamese(text: str) -> bool:
    """Whether it is made of Vietnamese syllables, and has one of their accents."""
    words = WORD.findall(lower := text.lower())
    syllables = sum(bool(SYLLABLE.fullmatch(word)) for word in words)
    return syllables >= max(LEAST_SYLLABLES * len(words), 2) and bool(re.search(f"[đ{ACCENTED}]", lower))


def is_vietnamese(line: str) -> bool:
    """A short French or Spanish line may pass for it too, but has none of its own letters, and has all its vowels."""
    words = WORD.findall(lower := line.lower())
    has_lost_vowels = any(word[1:] and not re.search(VOWEL, word) for word in words)
    return may_be_vietnamese(line) and (has_lost_vowels or bool(re.search("[ơưđĩũ]", lower)))
