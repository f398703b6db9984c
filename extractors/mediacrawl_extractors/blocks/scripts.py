"""Raised and lowered text, written so that it does not join its neighbour: 10⁶ is not 106."""

RAISED = dict(zip("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
# Raising these changes no meaning: the endings of ordinal numbers and titles, and signs that are raised anyway.
ORNAMENTS = frozenset(("st", "nd", "rd", "th", "er", "re", "ère", "e", "ème", "º", "ª", "me", "lle", "TM", "SM"))


def raised(text: str) -> str:
    words = text.strip()
    is_set_off = words[:1] == "[" and words[-1:] == "]"
    return text if words in ORNAMENTS or is_set_off else _shifted(text, RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, LOWERED, "_")


def _shifted(text: str, forms: dict[str, str], sign: str) -> str:
    words = text.strip()
    if words and all(character in forms for character in words):
        shifted = "".join(forms[character] for character in words)
    elif any(character.isalnum() and character not in forms.values() for character in words):
        shifted = sign + (words if len(words) == 1 else f"({words})")
    else:
        return text
    return text.replace(words, shifted, 1)
