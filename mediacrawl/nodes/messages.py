"""What the coordinator and a node say to each other."""

from msgspec import Raw, Struct, msgpack

from mediacrawl.jobs import Job, Outcome
from mediacrawl.loaders.jar import Cookie
from mediacrawl_extractors import Record


class Orders(Struct):
    # By their numbers.
    jobs: dict[int, Job] = {}
    # The cookies of their sites, by their places in the order in which they were set.
    cookies: dict[int, Cookie] = {}
    # The answers to `News.twins_wanted`.
    twins: dict[str, list[Record]] = {}


class Result(Struct, omit_defaults=True):
    outcome: Outcome | None = None
    # Without an outcome: why the run cannot go on.
    failure: str | None = None
    # Where no disk is shared: small assets by their paths in the output folder, and the slow stages' inputs by name.
    assets: dict[str, bytes] = {}
    stage_inputs: dict[str, bytes] = {}


class News(Struct):
    # The jobs that need their hosts no longer.
    loaded: list[int] = []
    # Each `Result` is packed on its own, so that one which cannot travel fails only its job.
    results: dict[int, Raw] = {}
    cookies: list[Cookie] = []
    # The hashes of downloads for which the store may have records already.
    twins_wanted: list[str] = []
    # Each line's logger, level and text.
    logged: list[tuple[str, int, str]] = []


decode_orders = msgpack.Decoder(Orders).decode
decode_news = msgpack.Decoder(News).decode
decode_result = msgpack.Decoder(Result).decode
