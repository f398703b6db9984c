"""How LaTeX spells the characters of an equation."""

import re
import unicodedata


def _commands(table: str) -> dict[str, str]:
    return {entry[0]: "\\" + entry[1:] for entry in table.split()}


LARGE_OPERATORS = _commands(
    "∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ⨁bigoplus ⨂bigotimes"
)
COMMANDS = LARGE_OPERATORS | _commands(
    """αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu
    ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta
    ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ×times ÷div ±pm ∓mp ·cdot ⋅cdot ∙cdot ∘circ ∗ast ⊕oplus
    ⊗otimes ≤leq ≥geq ⩽leq ⩾geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ∈in ∉notin ∋ni ⊂subset ⊃supset
    ⊆subseteq ⊇supseteq ∪cup ∩cap ∖setminus ∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee →to ←leftarrow ↔leftrightarrow
    ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ∞infty ∂partial ∇nabla ℏhbar ℓell ℵaleph ∠angle ⊥perp ∥parallel
    ∣mid …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖| √surd {{ }} ##
    %% && __ $$ \\backslash ~sim"""
)
SPELLINGS = COMMANDS | {"−": "-", "′": "'", "″": "''", "°": r"^{\circ}", "^": r"\hat{}", "`": "'", " ": r"\ "}
# Each sign that is drawn over its base, with its command and its combining character.
ACCENTS = {
    sign: (command, signs[0])
    for command, signs in {
        "hat": "\u0302^ˆ",
        "tilde": "\u0303~˜",
        "overline": "\u0305¯‾ˉ―_\u0304",
        "dot": "\u0307˙.",
        "ddot": "\u0308¨",
        "dddot": "\u20db",
        "vec": "\u20d7→",
        "check": "\u030cˇ",
        "breve": "\u0306˘",
        "acute": "\u0301´",
        "grave": "\u0300`",
    }.items()
    for sign in signs
}
FUNCTIONS = frozenset(
    """arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max
    min sec sin sinh sup tan tanh""".split()  # noqa: SIM905
)
ALPHABETS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "FRAKTUR": "mathfrak", "BOLD": "mathbf"}
# Function application, and the invisible times, comma and plus.
INVISIBLE = dict.fromkeys([*range(0x2061, 0x2065), 0x200B])
COMMAND_AT_END = re.compile(r"\\[A-Za-z]+$")


def readable(characters: str) -> str:
    """Italic letters become the ordinary ones, which a search finds."""
    shown = characters.translate(INVISIBLE)
    return "".join(_unstyled(one) if "MATHEMATICAL ITALIC" in _name(one) or one == "ℎ" else one for one in shown)


def spelled(character: str) -> str:
    if character in SPELLINGS or character.isascii():
        return SPELLINGS.get(character, character)
    alphabet = next((command for word, command in ALPHABETS.items() if word in _name(character)), None)
    letter = _unstyled(character)
    return f"\\{alphabet}{{{letter}}}" if alphabet and letter.isascii() and letter.isalpha() else character


def joined(pieces: list[str]) -> str:
    """A space ends a command before a letter, and keeps `<a` and `](` from being read as HTML and Markdown."""
    spaced: list[str] = []
    for piece in filter(None, pieces):
        last = spaced[-1][-30:] if spaced else ""
        if last.endswith(("<", "]")) or (piece[0].isalpha() and COMMAND_AT_END.search(last)):
            spaced.append(" ")
        spaced.append(piece)
    return "".join(spaced)


def _name(character: str) -> str:
    return "" if character.isascii() else unicodedata.name(character, "")


def _unstyled(character: str) -> str:
    return unicodedata.normalize("NFKC", character)
