"""Random edits, redirects, walls, outages, options and kills, held against a plain model of the folder."""

import random
import time

import pytest

import mediacrawl
from tests.crawler.commands import start
from tests.crawler.sites import HANG_UP, NOT_FOUND, Answer, moved, page, text, versions_in, wait_until, words

WALLS = [page("Maintenance"), page("Upgrade", head='<meta name="robots" content="noindex">'), moved("/entrar", 301)]
STEPS, PATHS = 9, [f"/{number}" for number in range(8)]


class World:
    """The site as it is: for each path, its edition. Even paths are pages and odd ones plain text."""

    def __init__(self, chance):
        self.chance, self.editions, self.broken, self.is_down = chance, dict.fromkeys(PATHS[:5], 0), set(), False
        self.wall, self.removals = None, {}

    def content(self, path):
        return words((path, self.editions[path]))

    def answer(self, request):
        path = request.path
        if self.is_down:
            return HANG_UP
        if path in ("/robots.txt", "/sitemap.xml", "/nothing"):
            return NOT_FOUND
        if self.wall:
            return page("Entrar") if path == "/entrar" else self.wall
        if path == "/":
            return page("Home", *PATHS)
        if path in self.broken:
            return Answer(status=500)
        if path not in self.editions:
            return self.removals.get(path, NOT_FOUND)
        if kind_of(path) == "text":
            return text(self.content(path))
        token = f'<input type="hidden" value="{time.time_ns()}">'
        return page("Page", body=token, words_of=(path, self.editions[path]))

    def edit(self, step):
        for path in self.chance.sample(PATHS, 3):
            if self.chance.random() < 0.3:
                if self.editions.pop(path, None) is not None:
                    self.removals[path] = self.chance.choice([NOT_FOUND, moved("/nothing", 301), moved("/", 301)])
            else:
                self.editions[path] = step
        self.broken = set(self.chance.sample(PATHS, self.chance.randint(0, 1)))


def kind_of(path):
    return "text" if int(path[1:]) % 2 else "html"


def refreshed(held, world, kinds):
    """What the folder should hold after a whole refresh: for each path with content, that and whether it is gone."""
    after = dict(held)
    for path in set(PATHS) - world.broken:
        if path not in world.editions:
            if path in held:
                after[path] = held[path][0], True
        elif path in held or not kinds or kind_of(path) in kinds:
            after[path] = world.content(path), False
    return after


def differences(before, after):
    changed = [path for path in after if after[path] != before.get(path)]
    was_there = {path for path, (_, gone) in before.items() if not gone}
    return {path: "gone" if after[path][1] else "changed" if path in was_there else "new" for path in changed}


def contents(site):
    records = {path: record for path, record in site.records().items() if record.status == "ok" and path in PATHS}
    return {path: (record.text.removesuffix("."), record.fetch.gone) for path, record in records.items()}


def meet_a_wall(site, world, chance, options):
    world.wall = chance.choice(WALLS)
    with pytest.raises(mediacrawl.Error, match="no seed"):
        site.crawl(refresh=True, **options)
    world.wall = None


def disturb(site, world, chance, options):
    """Begins the refresh, and has it killed or cut off by an outage."""
    asked = len(site.requests) + chance.randint(1, 8)
    flags = ["--keep-files"] * options["keep_files"] + [f"--kinds={kind}" for kind in options["kinds"]]
    if chance.random() < 0.5:
        process = start("crawl", site.url, "-o", site.output, "--refresh", "--delay", 0.05, *flags)
        wait_until(lambda: len(site.requests) >= asked)
        process.kill()
        process.wait()
        return

    def until_down(request):
        world.is_down = len(site.requests) >= asked
        return world.answer(request)

    site.routes["*"] = until_down
    with pytest.raises(mediacrawl.Error, match="unfinished"):
        site.crawl(refresh=True, per_host=1, **options)
    site.routes["*"], world.is_down = world.answer, False


@pytest.mark.parametrize("seed", range(4))
def test_the_folder_holds_what_the_model_does(serve, seed):
    chance = random.Random(seed)
    world = World(chance)
    site = serve({"*": world.answer})
    site.crawl()
    held = refreshed({}, world, [])
    editions = {path: [content] for path, (content, _) in held.items()}
    for step in range(1, STEPS):
        options = {"kinds": chance.choice([[], [], ["html"], ["text"]]), "keep_files": chance.random() < 0.3}
        if chance.random() < 0.3:
            meet_a_wall(site, world, chance, options | {"kinds": []})
            assert contents(site) == held
        world.edit(step)
        before, held = held, refreshed(held, world, options["kinds"])
        if chance.random() < 0.4:
            disturb(site, world, chance, options)
            assert before.keys() <= contents(site).keys()
        site.crawl(refresh=True, **options)
        assert contents(site) == held

        assert site.changes(statuses=["ok"]) == differences(before, held)
        for path, (content, _) in held.items():
            editions[path] = [*(old for old in editions.get(path, []) if old != content), content]
        rows, exported = versions_in(site.output), {}
        for row in rows:
            if row["status"] == "ok" and (path := row["source"].removeprefix(site.url)) in PATHS:
                exported.setdefault(path, []).append(row["text"].removesuffix("."))
        assert exported == {path: texts[-3:] for path, texts in editions.items()}
        used = {asset["path"] for row in rows for asset in row["assets"]}
        assert used == {path.relative_to(site.output).as_posix() for path in site.output.glob("assets/*/*")}
