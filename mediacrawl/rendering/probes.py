"""Learns which of a host's pages gain from rendering, by their traits."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from mediacrawl.rendering.templates import Family, Template, Trait
from mediacrawl.rendering.traffic import CACHE_BUSTER

# How many pages with a new trait are rendered, if none of them gains.
PROBES: dict[Family, int] = {"loader": 5, "shell": 3, "place": 2, "script": 2}
# A page that fetched its own data without a gain is a weak miss, since the next page's data may not be empty.
WEAK_MISS = 0.25
# The misses that a trait is allowed after its first gain (which may be a link on every page), and after more.
AFTER_ONE_GAIN, PER_GAIN, MOST_PATIENCE = 3, 10, 100
# After this many pages with new traits of a family and no gain, the site is taken to generate such traits.
# A new trait of that family then counts only once it has been seen on several pages.
MOST_NEW_TRAIT_MISSES: dict[Family, int] = {"place": 30, "script": 30, "loader": 30, "shell": 10**9}
USUAL_NEW_TRAIT_MISSES, SIGHTINGS = 6, 3
# Of the pages that would be skipped, the 8th, 16th, 32nd and so on are rendered, and in the end every 256th.
FIRST_SPOT_CHECK, LAST_SPOT_CHECK = 8, 256
MOST_TRAITS, MOST_LINKS = 5000, 1000


@dataclass(slots=True)
class TraitHistory:
    # How many more pages with the trait may be rendered in vain.
    patience: float
    sightings: int = 0
    gains: int = 0
    misses: int = 0


class Probes:
    """What rendering has gained on one host."""

    def __init__(self) -> None:
        # Held during a probe, whose outcome the host's other doubtful pages wait for.
        self.probing = asyncio.Lock()
        self._histories: OrderedDict[Trait, TraitHistory] = OrderedDict()
        self._new_trait_misses: Counter[Family] = Counter()
        self._skipped = 0
        # The digests that `note_gain` has returned, and that no page has been skipped with since.
        self._reported: set[str] = set()
        self._links: set[str] = set()

    def meet(self, template: Template) -> None:
        for trait in template.traits:
            self._of(trait).sightings += 1

    def expects_gain(self, template: Template) -> bool:
        return any(known.gains and known.patience > 0 for known in map(self._of, template.traits))

    def is_in_doubt(self, template: Template) -> bool:
        return any(self._of(trait).patience > 0 and self._counts(trait) for trait in template.traits)

    def wants_spot_check(self) -> bool:
        self._skipped += 1
        count = self._skipped
        return count % LAST_SPOT_CHECK == 0 or (count >= FIRST_SPOT_CHECK and count.bit_count() == 1)

    def note_skipped(self, template: Template) -> list[str]:
        """Notes a page that is not rendered. Returns the digests by which a later gain finds it again."""
        names = [template.digest, *(place.digest for place in template.places)]
        self._reported.difference_update(names)
        return names

    def first_seen(self, links: Iterable[str]) -> bool:
        """Whether any link is new. One that scripts add to every page is a gain only once."""
        new = set(links) - self._links
        if len(self._links) < MOST_LINKS:
            self._links |= new
        return bool(new)

    def note_gain(self, template: Template, filled: Collection[Trait]) -> list[str]:
        """Credits the filled places and the least tried traits. Returns digests whose skipped pages are now due."""
        fewest = min(self._of(trait).misses for trait in template.traits)
        for known in map(self._of, {*filled, *(t for t in template.traits if self._of(t).misses == fewest)}):
            known.patience = min(max(AFTER_ONE_GAIN, PER_GAIN * known.gains), MOST_PATIENCE)
            known.gains += 1
        names = {template.digest, *(place.digest for place in filled)} - self._reported
        if len(self._reported) < MOST_TRAITS:
            self._reported |= names
        return sorted(names)

    def note_miss(self, template: Template, data_urls: Iterable[str] = ()) -> None:
        self._new_trait_misses.update({trait.family for trait in template.traits if not self._of(trait).misses})
        data = Template({Trait("data", CACHE_BUSTER.sub("", url)) for url in data_urls})
        is_weak = any(not self._of(trait).sightings for trait in data.traits)
        self.meet(data)
        for trait in template.traits:
            known = self._of(trait)
            known.misses += 1
            known.patience -= WEAK_MISS if is_weak and trait.family in PROBES else 1

    def _counts(self, trait: Trait) -> bool:
        is_made_up = self._new_trait_misses[trait.family] >= MOST_NEW_TRAIT_MISSES.get(
            trait.family, USUAL_NEW_TRAIT_MISSES
        )
        return not is_made_up or self._of(trait).sightings >= SIGHTINGS

    def _of(self, trait: Trait) -> TraitHistory:
        if trait in self._histories:
            self._histories.move_to_end(trait)
        else:
            self._histories[trait] = TraitHistory(PROBES.get(trait.family, 1))
            if len(self._histories) > MOST_TRAITS:
                self._histories.popitem(last=False)
        return self._histories[trait]
