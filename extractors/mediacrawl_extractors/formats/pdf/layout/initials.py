"""Drop caps and other large signs, such as a step's number, which open the first of the lines beside them."""

import re

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.page.runs import LARGE_INITIAL, TextRun

MAX_INITIALS = 200
# A quotation mark or an apostrophe may be enlarged with the letter.
INITIAL = re.compile(r"[“‘\"'«„¿¡(]?(\w)['’]?")
# How an English word can start after the words "A" and "I".
WORD_START = re.compile(
    r"[bcfgp][lr]?[aeiouy]|[dt][rw]?[aeiouy]|[hjlmnrvyz][aeiouy]|k[ein]|qu|w[aehior]|[cpst]h|s[ceik-quwy]|s[at]|us|un"
)
PRONOUN_FOLLOWERS = re.compile(r"a[dgmlprs]|en[jt]|ex|o[fnpw]")
# The beginnings of words that could be taken for two.
WHOLE_WORD = re.compile(
    r"a(?:bout|bove|broad|bility|braham|cross|cadem|chiev|cquir|dult|dopt|doles|dam|dapt|fric|ges?\b|gen[cdt]|gain|gree"
    r"|gric|head|lone\b|la[ns]\b|lex|lice|long(?:side| (?:the|with|an?|this|its|our)\b)|meric|mid(?:st)?\b|mong"
    r"|nother|ny|naly|nim|part(?:\b|m)|pril|re\b|reas?\b|round|sia|side|sk(?:\b|ed|ing)|stron[ao]|vail|verage|void"
    r"|wa(?:rd|re|ke|y)|ustr|unt)|i(?:dea|dent|mag|nit|nevi|ra[nq]|reland|ris|ron|sla[mn]|solat|tal[iy]|tem|ce)"
)


def with_initials_joined(runs: list[TextRun]) -> list[TextRun]:
    """The lines that make room for an initial start where it does, so that they do not seem indented."""
    least = min(runs[len(runs) // 2].height * 1.3, 15)
    changed: dict[int, TextRun | None] = {}
    for sign in [run for run in runs if run.top - run.bottom > least and len(run.text) < 4][:MAX_INITIALS]:
        lines = [run for run in runs if _is_beside(sign, run)]
        if not (first := max(lines, key=lambda run: run.top, default=None)):
            continue
        is_initial = _is_initial(sign, first)
        if is_initial or len({round(run.top) for run in lines if len(run.text) > 3}) > 1:
            changed |= {id(run): replace(run, left=sign.left) for run in lines}
            start = sign.text + " " * (_is_word(sign, first, lines, runs) if is_initial else sign.text not in '“‘«„"')
            starts = [*[sign.left] * len(start), *first.starts] if first.starts else ()
            changed[id(sign)] = None
            changed[id(first)] = replace(first, text=start + first.text, left=sign.left, starts=starts)
    return [own for run in runs if (own := changed.get(id(run), run))] if changed else runs


def _is_beside(sign: TextRun, run: TextRun) -> bool:
    return (
        -sign.width / 3 < run.left - sign.right < run.height
        and sign.height > run.height * LARGE_INITIAL
        and sign.bottom < run.top
        and run.bottom < sign.top - sign.height / 8
    )


def _is_initial(sign: TextRun, first: TextRun) -> bool:
    if not (found := INITIAL.fullmatch(sign.text)):
        return False
    if found[1].isdigit():
        return first.text[0].isdigit() and first.left - sign.right < first.height / 4
    return found[1].isupper() and (first.text[0].islower() or first.text[:2].isupper())


def _is_word(sign: TextRun, first: TextRun, lines: list[TextRun], runs: list[TextRun]) -> bool:
    """Whether the initial is a word by itself. A browser leaves no room after one, so often only the spelling tells."""
    letter, rest = sign.text[-1].lower(), first.text.lower()
    if letter not in "aieoyuéèà":
        return False
    if first.left > (min(run.left for run in lines) if lines[1:] else sign.right) + first.height / 8:
        return True
    words = set(re.findall(r"\w+", " ".join(run.text for run in runs if run is not first and run is not sign).lower()))
    word = re.split(r"\W", rest)[0]
    if len(word) < 2 or (letter + word in words and word != "long"):
        return False
    if "the" not in words:
        return letter in words and len(word) > 2 and word in words
    starts_word = WORD_START.match(word) or (letter == "i" and PRONOUN_FOLLOWERS.match(word))
    return letter in "ai" and bool(starts_word or word in words) and not WHOLE_WORD.match(letter + rest)
