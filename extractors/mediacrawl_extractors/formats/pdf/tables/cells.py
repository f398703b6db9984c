"""How likely each run of a page is to lie in a table, from its words, the runs around it and the rules near it."""

from collections.abc import Sequence

import numpy as np

from mediacrawl_extractors.formats.forest import Array
from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.page import Drawing, patterns
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from mediacrawl_extractors.formats.pdf.tables.rules import Rule

# Each run is compared with so many before and after it, from the top of the page down.
WINDOW = np.array([*range(-24, 0), *range(1, 25)])[:, None]
MAX_SHAPES = 200
# In line heights: the distance to what is not there, and how far a run's surroundings reach.
FAR, NEAR = 99, 5
TEXT_FEATURES = ("length", "numeric", "opening", "ending", "bold", "monospaced")
# The features that a run also has as means over those near it.
SPREAD = ("length", "numeric", "opening", "ending", "on its line", "leads across", "right aligned", "size")
# Two values of "opening".
TABLE_CAPTION, FIGURE_CAPTION = 4, 5


def cell_chances(runs: list[TextRun], drawing: Drawing, horizontal: list[Rule], vertical: list[Rule]) -> list[float]:
    """Takes the runs in the order in which they are drawn."""
    edges = np.array([(run.left, run.bottom, run.right, run.top) for run in runs], np.float32).T
    texts = dict(zip(TEXT_FEATURES, np.array([*map(_text_features, runs)], np.float32).T, strict=True))
    features = texts | _neighbours(edges, texts) | _ruling(edges, drawing, horizontal, vertical)
    return models.chances("cell", runs, features)


def _text_features(run: TextRun) -> tuple[float, ...]:
    text, first = run.text, run.text[0]
    is_numeric = len(text) < 24 and patterns.NUMERIC.fullmatch(text) is not None
    if len(text) < 7 and patterns.LONE_MARKER.fullmatch(text):
        opening = 2
    elif is_numeric or first.islower():
        opening = -first.islower()
    elif patterns.is_caption(text):
        opening = TABLE_CAPTION if patterns.TABLE_CAPTION.match(text) else FIGURE_CAPTION
    else:
        opening = 3 if patterns.SOURCE_NOTE.match(text) else 1 if first in patterns.BULLETS else 0
    ending = 4 if "...." in text or ". . . " in text else 3 if "=" in text else ":.".find(text[-1]) + 1
    return len(text), is_numeric, opening, ending, run.style.is_bold, run.style.is_monospaced


def _neighbours(edges: Array, texts: dict[str, Array]) -> dict[str, Array]:
    left, bottom, right, top = edges
    size, count, each = top - bottom, len(left), np.arange(len(left))
    order = np.argsort(-bottom, kind="stable")
    places = np.argsort(order) + WINDOW
    others, exists = order.take(places, mode="clip"), (places >= 0) & (places < count)
    # A row for each of the others, and a column for each run.
    starts, ends = (left[others] - left) / size, (right[others] - right) / size
    rise = np.where(exists, (bottom[others] - bottom) / size, FAR)
    to_right, to_left = starts - (right - left) / size, -ends - (right - left) / size
    is_level, is_near, overlaps = abs(rise) < 0.7, abs(rise) < NEAR, (to_right < 0) & (to_left < 0)
    in_column = is_near & ~is_level & overlaps
    found = {
        "width": (right - left) / size,
        "share of page's width": (right - left) / (right.max() - left.min() + 1),
        "size": size / np.sort(size)[count // 2] - 1,
        "from top": (top.max() - top) / size,
        "from bottom": (bottom - bottom.min()) / size,
        "on its line": is_level.sum(axis=0),
        "in its column": in_column.sum(axis=0),
        "left aligned": (in_column & (abs(starts) < 0.1)).sum(axis=0),
        "right aligned": (in_column & (abs(ends) < 0.1)).sum(axis=0),
        "centred": (in_column & (abs(starts + ends) < 0.2)).sum(axis=0),
    }
    for name, other in (("last", np.maximum(each - 1, 0)), ("next", np.minimum(each + 1, count - 1))):
        found[f"{name} drawn: across"] = np.maximum(left[other] - right, left - right[other]) / size
        found[f"{name} drawn: up"] = (bottom[other] - bottom) / size
    # Cells are drawn across their row, whereas the columns of a page are drawn one after the other.
    found["leads across"] = (
        (found["next drawn: across"] > 0.6) & (found["next drawn: up"] > -1.5) & (found["next drawn: up"] < 12)
    )
    nearest = {}
    for name, is_there, distance in (
        ("left", is_level & (to_left > -0.2), to_left),
        ("right", is_level & (to_right > -0.2), to_right),
        ("above", overlaps & (rise >= 0.7), rise),
        ("below", overlaps & (rise <= -0.7), -rise),
    ):
        distances = np.where(is_there, distance, FAR)
        at = distances.argmin(axis=0)
        found[f"{name}: gap"] = gap = distances[at, each]
        nearest[name] = np.where(gap < FAR, others[at, each], each)
        found[f"{name}: drawn after"] = nearest[name] - each
    found["left aligned beside"] = found["left aligned"][nearest["right"]]
    found["gutter crossed"] = (is_near & (to_right < 0.2) & (to_left < 0) & (ends > found["right: gap"])).sum(axis=0)
    own = found | texts
    for name, other in nearest.items():
        shared = (
            ("length", "numeric", "opening", "ending")
            if name in ("left", "right")
            else ("length", "opening", "bold", "on its line", "right: gap", "left: gap", f"{name}: gap", "size")
        )
        found |= {
            f"{name}: {feature}" + " too" * (feature == f"{name}: gap"): own[feature][other] for feature in shared
        }
    for name in ("above", "below"):
        found[f"{name}: shift"] = (left[nearest[name]] - left) / size
    spread = np.array([own[name] for name in SPREAD], np.float32)[:, others]
    for name, is_among in (("column", in_column), ("around", is_near)):
        means = (spread * is_among).sum(axis=1) / np.maximum(is_among.sum(axis=0), 1)
        found |= {f"{name}: {feature}": mean for feature, mean in zip(SPREAD, means, strict=True)}
    for name, opening in (("table", TABLE_CAPTION), ("figure", FIGURE_CAPTION)):
        up = (bottom[texts["opening"] == opening][:MAX_SHAPES, None] - bottom) / size
        found[f"{name} caption above"], found[f"{name} caption below"] = _least(up, up > 0), _least(-up, up < 0)
    return found


def _least(distances: Array, is_there: Array) -> Array:
    return np.asarray(np.where(is_there, distances, FAR).min(axis=0, initial=FAR))


def _shapes(shapes: Sequence[Sequence[float]], sides: int) -> Array:
    """An even sample of them. The first is far away, so that there always is one."""
    return np.array([(-1e6,) * sides, *shapes[:: len(shapes) // MAX_SHAPES + 1]], np.float32).T[..., None]


def _ruling(edges: Array, drawing: Drawing, horizontal: list[Rule], vertical: list[Rule]) -> dict[str, Array]:
    left, bottom, right, top = edges
    size, x, y = top - bottom, (left + right) / 2, (bottom + top) / 2
    found, reaches = {}, []
    for rules, along, across, sides in ((horizontal, x, y, ("above", "below")), (vertical, y, x, ("right", "left"))):
        at, start, end = _shapes(rules, 3)
        passes, distance = (start < along) & (along < end), (at - across) / size
        for name, away in zip(sides, (distance, -distance), strict=True):
            is_there = passes & (away > 0)
            distances = np.where(is_there, away, FAR)
            found[f"rule {name}"], found[f"rules {name}"] = distances.min(axis=0), is_there.sum(axis=0)
            nearest = distances.argmin(axis=0)
            reaches.append(np.array([start[nearest, 0], end[nearest, 0]]))
            found[f"rule {name}: length"] = (end - start)[nearest, 0] / size
    found["rules differ"] = abs(reaches[0] - reaches[1]).sum(axis=0) / size
    found["past rule"] = np.maximum(reaches[0][0] - left, right - reaches[0][1]).clip(None, 1e3) / size
    for name, boxes in (("curves", drawing.curves), ("fills", [box for own in drawing.fills.values() for box in own])):
        shapes = _shapes(boxes, 4)
        distances = np.max([shapes[0] - x, x - shapes[2], shapes[1] - y, y - shapes[3]], axis=0) / size
        found[f"to {name}"] = distances.min(axis=0).clip(None, FAR)
        found[f"{name} near"] = (distances < NEAR * 2).sum(axis=0)
    return found
