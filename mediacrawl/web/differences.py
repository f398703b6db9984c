"""What changed between two versions of a record: in its facts, and in its text word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal, NamedTuple

from mediacrawl.web.facts import facts_of
from mediacrawl_extractors import Record

# Comparing takes time that grows with the square, so more lines or words than these count as replaced.
MOST_COMPARED = 3000
# In characters.
MOST_SHOWN, CONTEXT = 60_000, 200
# In a script without spaces, each character.
WORD = re.compile(r"[^\W\u0e00-\U0010ffff]+|.", re.DOTALL)


class Excerpt(NamedTuple):
    tag: Literal["span", "del", "ins"]
    text: str


def changed_facts(old: Record, new: Record) -> list[tuple[str, str, str]]:
    """Each with its name, and what it was and is."""
    before, after = _facts(old), _facts(new)
    rows = ((name, before.get(name, ""), after.get(name, "")) for name in before | after)
    return [row for row in rows if row[1] != row[2]]


def changed_text(old: str, new: str) -> tuple[list[list[Excerpt]], bool]:
    """Each place that differs, with a little of what stands around it; and whether these are all."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    places: list[list[Excerpt]] = []
    room = MOST_SHOWN
    for start, end, new_start, new_end in _edits(before, after):
        if room <= 0:
            return places, False
        removed, added = "".join(before[start:end]), "".join(after[new_start:new_end])
        runs = [
            Excerpt("span", "".join(before[max(start - 2, 0) : start]).lstrip("\n")[-CONTEXT:]),
            *_by_word(removed, added),
            Excerpt("span", "".join(before[end : end + 2]).rstrip("\n")[:CONTEXT]),
        ]
        places.append([Excerpt(run.tag, run.text[:MOST_SHOWN]) for run in runs if run.text])
        if any(len(run.text) > MOST_SHOWN for run in runs):
            return places, False
        room -= sum(len(run.text) for run in runs)
    return places, True


def _by_word(old: str, new: str) -> Iterator[Excerpt]:
    before, after, at = WORD.findall(old), WORD.findall(new), 0
    for start, end, new_start, new_end in _edits(before, after):
        yield _unchanged("".join(before[at:start]))
        yield Excerpt("del", "".join(before[start:end]))
        yield Excerpt("ins", "".join(after[new_start:new_end]))
        at = end
    yield _unchanged("".join(before[at:]))


def _unchanged(text: str) -> Excerpt:
    return Excerpt("span", text if len(text) < 3 * CONTEXT else f"{text[:CONTEXT]} … {text[-CONTEXT:]}")


def _edits(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Where each replaced stretch starts and ends, in the one and in the other."""
    head = _common(before, after)
    tail = _common(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(old), len(new)) > MOST_COMPARED:
        yield head, head + len(old), head, head + len(new)
        return
    for tag, start, end, new_start, new_end in SequenceMatcher(str.isspace, old, new).get_opcodes():
        if tag != "equal":
            yield head + start, head + end, head + new_start, head + new_end


def _common(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _facts(record: Record) -> dict[str, str]:
    groups = facts_of(record)
    facts = {"Title": record.title or "", "Description": record.description or "", "Status": record.status}
    facts |= {
        "Hidden text": record.hidden or "",
        "Opts out": ", ".join(record.opt_out),
        "Links": str(len(record.links)),
    }
    # These differ between any two fetches, or say nothing of the content.
    groups.get("Fetch", {}).pop("Fetched", None)
    groups.pop("Analysis", None)
    return facts | {name: value for rows in groups.values() for name, value in rows.items()}
