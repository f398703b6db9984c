"""A seeded site of mixed subjects, in which it is known which pages are about which."""

import random
from collections.abc import Mapping

SUBJECTS = {
    "volcanoes": "volcano volcanoes lava magma eruption eruptions crater ash basalt vent caldera pumice tremor plume",
    "baking": "bread dough yeast flour oven crust knead loaf loaves sourdough pastry butter crumb starter",
    "sailing": "sail sails boat hull keel rudder mast harbour anchor tide crew regatta jib mooring",
    "chess": "chess pawn pawns bishop knight rook gambit checkmate endgame castling tournament queen board sacrifice",
    "bees": "bee bees hive honey pollen nectar swarm queen wax drone colony comb keeper smoker",
    "railways": "train trains railway locomotive station signal track gauge carriage platform tunnel steam freight",
    "weaving": "loom yarn warp weft wool thread shuttle cloth dye pattern spindle linen tapestry",
    "astronomy": "star stars planet telescope orbit galaxy comet nebula eclipse moon lens crater observatory",
    "gardens": "garden soil seed seeds compost prune roses shrub border frost weeds bulbs hedge",
    "football": "goal striker league match referee penalty stadium defender season coach keeper midfield transfer",
}
# What any page may speak of, more often than of its subject.
EVERYDAY = (
    "people time morning village friend summer history family visit week story photo report question evening town "
    "money school water light road house letter idea guide lesson weather journey winter museum"
)
GLUE = "the of and a in to was is with for that on as it by from they we at this which have"
PLAIN_LABELS = ("Read more", "Next", "See also", "This one", "Related")


def article(subject: str, chance: random.Random, length: int = 160) -> tuple[str, str]:
    """Its title and text. One word in twelve is of its subject, and now and then one is of another."""
    own, stray = SUBJECTS[subject].split(), chance.choice(list(SUBJECTS.values())).split()
    pools = chance.choices([own, stray, EVERYDAY.split(), GLUE.split()], [8, 1, 36, 55], k=length)
    title = " ".join(chance.choice(pool) for pool in (EVERYDAY.split(), GLUE.split(), own))
    return title.capitalize(), " ".join(map(chance.choice, pools)).capitalize() + "."


def mixed_site(seed: int, size: int) -> tuple[Mapping[str, str], Mapping[str, str]]:
    """The markup and the subject of each path. No URL tells a subject, nor do half the links' texts."""
    chance = random.Random(seed)
    subjects = {f"/p/{n}": chance.choice(list(SUBJECTS)) for n in range(size)}
    articles = {path: article(subject, chance) for path, subject in subjects.items()}
    paths = list(subjects)
    by_subject = {subject: [path for path in paths if subjects[path] == subject] for subject in SUBJECTS}

    def markup(title: str, text: str, links: list[str]) -> str:
        labels = (articles[link][0] if chance.random() < 0.5 else chance.choice(PLAIN_LABELS) for link in links)
        anchors = "".join(f'<li><a href="{link}">{label}</a>' for link, label in zip(links, labels, strict=True))
        return f"<!doctype html><title>{title}</title><main><p>{text}</p></main><nav><ul>{anchors}</ul></nav>"

    pages = {"/": markup("Magazine", "Articles on many things.", paths[:12])}
    for n, path in enumerate(paths):
        links = [paths[(n + 1) % size], *chance.sample(paths, 4), *chance.choices(by_subject[subjects[path]], k=2)]
        pages[path] = markup(*articles[path], chance.sample(links, len(links)))
    return pages, subjects
