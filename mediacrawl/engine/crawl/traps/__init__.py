"""Ends families of URLs that go on for ever without giving anything new. docs/traps.md has the reasoning."""

from mediacrawl import urls
from mediacrawl.engine.crawl.traps.novelty import Memory, Novelty
from mediacrawl.engine.crawl.traps.shapes import Shape, Trait, shape_of
from mediacrawl.store.families import Page, Tally, Verdict
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl_extractors.model import Record

# How many pages in a row may give nothing new. Every second fresh page earns one more.
PATIENCE: dict[Trait, int] = {"plain": 200, "query": 100, "token": 80, "dated": 72, "looping": 20}
MOST_EARNED = 300
SECTION_PATIENCE = 150
# Until a family has this many pages, its section answers for it.
YOUNG = 5
# The patience that a page uses up when it has only new numbers, or only links to new items.
FIGURES_COST, INDEX_COST = 0.1, 0.02
# A path that repeats itself is no real place, whatever its pages say.
LOOP_COST = 0.2
MOST_REVIVED = 500
LOOKS: dict[Trait, str] = {
    "plain": "an endless series",
    "query": "endless variations of a query",
    "token": "a session id",
    "dated": "an endless calendar",
    "looping": "a path that repeats itself",
}


class Traps:
    def __init__(self, store: Store) -> None:
        self.frontier, self.families = store.frontier, store.families
        self._memory = Memory(self.families)
        self._has_cuts = self.families.has_cuts()

    def objection(self, entry: Entry) -> str | None:
        """Why the entry is not worth fetching. Asked as it is about to be claimed."""
        if entry.role != "page":
            return None
        shape = shape_of(entry.url)
        if shape.alias and self._is_known_page(shape.family, shape.alias) and self._cut(entry, shape.alias):
            return f"{shape.family} looks like a session id: this page was fetched under another"
        if _is_vouched_for(shape, self._referrer(entry)):
            return None
        tally, looks = self.families.tally(shape.family), LOOKS[shape.trait]
        patience = PATIENCE[shape.trait] + min(tally.fresh // 2, MOST_EARNED)
        if tally.pages < YOUNG:
            tally, looks, patience = self.families.tally(shape.section), "a maze", SECTION_PATIENCE
        if tally.waste < patience or not self._cut(entry, tally.name):
            return None
        return f"{tally.name} looks like {looks}: {tally.dull} pages in a row gave little or nothing new"

    def observe(self, entry: Entry, record: Record) -> list[Entry]:
        """Learns from a fetched resource, before its links are followed. Returns skipped entries to queue again."""
        if entry.role == "sitemap":
            return self._skipped(self._pardon_links(record))
        shape, referrer = shape_of(entry.url), self._referrer(entry)
        verdict, cost = self._judge(entry, record, shape, referrer)
        if verdict != "fresh" and self.families.page(entry.url):
            # Fetched again, and compared with itself: the first verdict stands.
            return []
        self.families.save_page(entry.url, Page(shape.family, verdict))
        tallies = [self.families.tally(shape.family)]
        if tallies[0].pages < YOUNG:
            tallies.append(self.families.tally(shape.section))
        if shape.alias and shape.alias != shape.family:
            tallies.append(self.families.tally(shape.alias))
        if verdict == "fresh" and referrer and referrer.verdict != "fresh" and referrer.family != shape.family:
            # A listing is worth what it leads to.
            tallies.append(self.families.tally(referrer.family))
        revived = self._pardon_links(record) if verdict in ("fresh", "index") else []
        for tally in tallies:
            revived += self._count(tally, verdict, cost)
        return self._skipped(revived)

    def _judge(self, entry: Entry, record: Record, shape: Shape, referrer: Page | None) -> tuple[Verdict, float]:
        novelty = Novelty(entry.url, shape, record, self._memory)
        has_content, is_vouched_for = novelty.has_content(), _is_vouched_for(shape, referrer)
        if has_content and shape.trait == "looping" and referrer and referrer.family == shape.family:
            return "dull", LOOP_COST
        if has_content or entry.role == "seed" or record.sitemap:
            return "fresh", 0
        # An index's items cannot be indexes in turn, or two families could vouch for each other for ever.
        may_be_index = referrer is None or referrer.verdict == "fresh" or referrer.family == shape.family
        if may_be_index and shape.trait == "plain" and novelty.has_items():
            return "index", INDEX_COST
        if is_vouched_for:
            return "listed" if referrer is None or referrer.verdict != "listed" else "dull", 0
        return "dull", FIGURES_COST if shape.trait in ("plain", "dated") and novelty.has_figures() else 1

    def _count(self, tally: Tally, verdict: Verdict, cost: float) -> list[str]:
        """Returns the URLs that deserve another chance."""
        revived = []
        tally.pages += 1
        if verdict == "fresh":
            revived = self.families.lift_cuts(tally.name, MOST_REVIVED) if self._has_cuts else []
            tally.fresh, tally.dull, tally.waste = tally.fresh + 1, 0, 0
        else:
            tally.dull, tally.waste = tally.dull + 1, tally.waste + cost
        self.families.save(tally)
        return revived

    def _is_known_page(self, family: str, alias: str) -> bool:
        """Whether content has been seen to vary with the rest of the URL, and not with its token."""
        whole, page = self.families.tally(family), self.families.tally(alias)
        is_proven = whole.pages - whole.fresh >= PATIENCE["token"] and whole.fresh >= page.fresh + YOUNG
        return is_proven and page.pages > 0 and page.fresh <= 1

    def _cut(self, entry: Entry, family: str) -> bool:
        self._has_cuts = True
        return self.families.cut(entry.url, family)

    def _referrer(self, entry: Entry) -> Page | None:
        """None for a seed, and for what a sitemap lists."""
        return self.families.page(entry.found.referrer) if entry.found.referrer else None

    def _pardon_links(self, record: Record) -> list[str]:
        if not self._has_cuts:
            return []
        return self.families.pardon([url for link in record.links if (url := urls.canonical(link.url))])

    def _skipped(self, addresses: list[str]) -> list[Entry]:
        entries = map(self.frontier.get, dict.fromkeys(addresses))
        return [entry for entry in entries if entry and entry.state == "skipped" and entry.reason == "trap"]


def _is_vouched_for(shape: Shape, referrer: Page | None) -> bool:
    """A page that is worth having holds finitely many links, so all of them are followed."""
    if referrer is None or referrer.verdict == "fresh":
        return True
    if referrer.verdict == "dull" or shape.trait != "plain":
        return False
    return shape.family != referrer.family and "*" not in shape.family
