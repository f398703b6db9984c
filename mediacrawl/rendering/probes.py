"""Learns which of a host's pages gain from rendering, by their traits."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from mediacrawl.rendering.templates import Family, Template, Trait
from mediacrawl.rendering.traffic import CACHE_BUSTER

# How many pages with a new trait are rendered, if none of them gains.
PROBES: dict[Family, int] = {"loader": 5, "shell": 3, "place": 2, "script": 2}
# A page that fetched data of its own in vain counts for less: the next one's data may not be empty.
WEAK_MISS = 0.25
# The same after a trait's first gain, which may be a link that every page has, and after each further one.
AFTER_ONE_GAIN, PER_GAIN, MOST_PATIENCE = 3, 10, 100
# Where so many pages have brought new traits of a family in vain, the site makes those up for each page.
# A new one then counts only once it has been seen on several.
NOVELTIES: dict[Family, int] = {"place": 30, "script": 30, "loader": 30, "shell": 10**9}
OTHER_NOVELTIES, SIGHTINGS = 6, 3
# Of the pages that would be passed over, the 8th, 16th, 32nd and so on are rendered, and in the end every 256th.
FIRST_SPOT_CHECK, LAST_SPOT_CHECK = 8, 256
MOST_TRAITS, MOST_LINKS = 5000, 1000


@dataclass(slots=True)
class Experience:
    # How many more pages with the trait may be rendered in vain.
    patience: float
    sightings: int = 0
    gains: int = 0
    misses: int = 0


class Probes:
    """One host's."""

    def __init__(self) -> None:
        # Held during a probe, whose outcome the host's other doubtful pages wait for.
        self.probing = asyncio.Lock()
        self._experience: OrderedDict[Trait, Experience] = OrderedDict()
        self._vain_novelties: Counter[Family] = Counter()
        self._passed_over = 0
        # The names that no page has been passed over with since they were last reported.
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
        self._passed_over += 1
        count = self._passed_over
        return count % LAST_SPOT_CHECK == 0 or (count >= FIRST_SPOT_CHECK and count.bit_count() == 1)

    def pass_over(self, template: Template) -> list[str]:
        """The names by which a later gain finds the page again."""
        names = [template.digest, *(place.digest for place in template.places)]
        self._reported.difference_update(names)
        return names

    def first_seen(self, links: Iterable[str]) -> bool:
        """A link that scripts add to every page is a gain only once."""
        new = set(links) - self._links
        if len(self._links) < MOST_LINKS:
            self._links |= new
        return bool(new)

    def note_gain(self, template: Template, filled: Collection[Trait]) -> list[str]:
        """Credits the places that were filled and the least tried traits. Returns the names to go back to."""
        fewest = min(self._of(trait).misses for trait in template.traits)
        for known in map(self._of, {*filled, *(t for t in template.traits if self._of(t).misses == fewest)}):
            known.patience = min(max(AFTER_ONE_GAIN, PER_GAIN * known.gains), MOST_PATIENCE)
            known.gains += 1
        names = {template.digest, *(place.digest for place in filled)} - self._reported
        if len(self._reported) < MOST_TRAITS:
            self._reported |= names
        return sorted(names)

    def note_miss(self, template: Template, data_urls: Iterable[str] = ()) -> None:
        self._vain_novelties.update({trait.family for trait in template.traits if not self._of(trait).misses})
        data = Template({Trait("data", CACHE_BUSTER.sub("", url)) for url in data_urls})
        is_weak = any(not self._of(trait).sightings for trait in data.traits)
        self.meet(data)
        for trait in template.traits:
            known = self._of(trait)
            known.misses += 1
            known.patience -= WEAK_MISS if is_weak and trait.family in PROBES else 1

    def _counts(self, trait: Trait) -> bool:
        is_made_up = self._vain_novelties[trait.family] >= NOVELTIES.get(trait.family, OTHER_NOVELTIES)
        return not is_made_up or self._of(trait).sightings >= SIGHTINGS

    def _of(self, trait: Trait) -> Experience:
        if trait in self._experience:
            self._experience.move_to_end(trait)
        else:
            self._experience[trait] = Experience(PROBES.get(trait.family, 1))
            if len(self._experience) > MOST_TRAITS:
                self._experience.popitem(last=False)
        return self._experience[trait]
