"""Groups the addresses that have lost their content by what they say instead."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from mediacrawl.engine.crawl.walls.word_sets import WordSet, are_alike

Case = TypeVar("Case")

# So many addresses that differed, and now say the same, are behind a wall.
MANY = 3
# A new answer is compared with at most this many of the latest groups.
MOST_GROUPS = 200


@dataclass
class Suspect(Generic[Case]):
    before: WordSet
    now: WordSet
    case: Case

    def says_the_same_as(self, other: "Suspect[Case]") -> bool:
        """Short pages in a new template are much alike too, but each keeps some words of its own."""
        return (
            are_alike(self.now.core, other.now.core)
            and self.before.words.isdisjoint(self.now.words - other.now.words)
            and other.before.words.isdisjoint(other.now.words - self.now.words)
        )


@dataclass
class Group(Generic[Case]):
    first: Suspect[Case]
    # The members that are not settled yet.
    waiting: list[Suspect[Case]] = field(default_factory=list)
    is_wall: bool = False
    # The members whose old contents all differed. Aliases of one page change together, so they count once.
    _unlike: list[Suspect[Case]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self._unlike)

    def add(self, new: Suspect[Case]) -> None:
        self.waiting.append(new)
        if self.size < MANY and all(_differed(new, other) for other in self._unlike):
            self._unlike.append(new)
            self.is_wall |= self.size >= MANY


class Groups(Generic[Case]):
    def __init__(self) -> None:
        # The one that was last added to comes last.
        self.all: list[Group[Case]] = []

    def add(self, suspect: Suspect[Case]) -> Group[Case]:
        recent = range(len(self.all) - 1, max(len(self.all) - MOST_GROUPS, 0) - 1, -1)
        place = next((at for at in recent if suspect.says_the_same_as(self.all[at].first)), None)
        self.all.append(group := Group(suspect) if place is None else self.all.pop(place))
        group.add(suspect)
        return group

    def like(self, now: WordSet) -> Group[Case] | None:
        return next((group for group in self.all[-MOST_GROUPS:] if are_alike(now.core, group.first.now.core)), None)


def _differed(one: Suspect[Case], other: Suspect[Case]) -> bool:
    if one.now.words == other.now.words and one.before.core == other.before.core:
        return one.before.words != other.before.words
    return not are_alike(one.before.core, other.before.core)
