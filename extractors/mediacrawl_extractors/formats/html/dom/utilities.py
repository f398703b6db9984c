"""What the classes of the common frameworks do on a desktop's screen, since their sheets are mostly not at hand."""

from collections.abc import Collection
from itertools import product

# Words for screen readers.
SPOKEN = frozenset({
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only", "element-invisible",
    "govuk-visually-hidden", "usa-sr-only", "show-for-sr", "a-offscreen",
})  # fmt: skip
# The smallest screens from which a class applies, and the steps of spacing that are as wide as a space.
SCREENS, STEPS = "sm md lg xl", "1 1.5 2 2.5 3 4 5 6 8"
DISPLAYS = "block inline inline-block flex inline-flex grid table table-cell table-row contents"


def _names(pattern: str, *choices: str) -> list[str]:
    return [pattern.format(*chosen) for chosen in product(*map(str.split, choices))]


_CLASSES = {
    "text-decoration:line-through": _names(
        "{}", "line-through text-line-through text-decoration-line-through strikethrough strike-through strike"
    ),
    "white-space:pre-line": ["whitespace-pre-line", "whitespace-pre-wrap"],
    "margin-left:1em;margin-right:1em": [*SPOKEN, *_names("mx-{}", STEPS)],
    "margin-left:1em": _names("{}-{}", "ml ms", STEPS),
    "margin-right:1em": _names("{}-{}", "mr me", STEPS),
    "display:block": ["block", "d-block"],
    # Without a gap, the children of a flex box may be the parts of one price.
    "display:flex": [
        *_names("{}-{}", "gap gap-x space-x", STEPS),
        *_names("{}", "flex-col flex-column justify-between justify-content-between"),
    ],
}
# Shorter words for phones, unless a class for another screen shows them again. Whole blocks for phones are left to the
# model of the main text, which was trained with them.
FOR_PHONES = frozenset({
    *_names("{}:hidden", SCREENS), *_names("d-{}-none", SCREENS), "visible-xs", "visible-xs-block", "visible-xs-inline",
    "show-for-small-only", "elementor-hidden-desktop",
})  # fmt: skip
FOR_DESKTOPS = frozenset(
    _names("{}:{}", "md lg xl", DISPLAYS) + _names("d-{}-{}", "md lg xl", DISPLAYS) + ["visible-md", "visible-lg"]
)
CLASS_STYLES = {name: style for style, names in _CLASSES.items() for name in names}
UTILITIES = frozenset({*CLASS_STYLES, *FOR_PHONES, *FOR_DESKTOPS})


def style_of(tag: str, classes: Collection[str]) -> list[str]:
    if UTILITIES.isdisjoint(classes):
        return []
    is_hidden = tag == "span" and not FOR_PHONES.isdisjoint(classes) and FOR_DESKTOPS.isdisjoint(classes)
    return ["display:none"] if is_hidden else [CLASS_STYLES[name] for name in classes if name in CLASS_STYLES]
