"""What a folder remembers of its last `crawl` and its last `extract`, so that the web page can carry that work on."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from msgspec import Struct, json

from mediacrawl.settings import Settings, flag_of
from mediacrawl.settings.site_rules import SiteRule
from mediacrawl.store.folder import Store

# Secrets are never stored, and a folder from someone else must not be able to name code, files or machines to use.
NOT_REMEMBERED = (
    "header",
    "proxy",
    "password",
    "cookies",
    "ca_file",
    "hooks",
    "cluster",
    "assets",
    "like",
    "speech_model",
)
ONE_RUN_ONLY = ("refresh", "retry_failed")


class LastCommand(Struct):
    # Empty for local files.
    seeds: list[str]
    settings: dict[str, Any]
    # What the command had that is not remembered. Without it, the work would not be the same.
    lacks: list[str]
    # As file URLs.
    paths: list[str] = []

    def to_settings(self, **changes: Any) -> Settings:
        kept = {name: value for name, value in self.settings.items() if name not in NOT_REMEMBERED}
        kept["sites"] = [SiteRule(**rule) for rule in kept.get("sites", ())]
        return Settings(**kept | changes)


def remember(
    store: Store, seeds: list[str], settings: Settings, secret_seeds: bool = False, paths: Sequence[str] = ()
) -> None:
    kept = {name: value for name, value in vars(settings).items() if name not in NOT_REMEMBERED + ONE_RUN_ONLY}
    kept["sites"] = [asdict(rule) for rule in settings.sites]
    lacks = [flag_of(name) for name in NOT_REMEMBERED if getattr(settings, name) != getattr(Settings, name)]
    save(
        store,
        LastCommand(seeds, kept, lacks + ["the credentials in its seeds"] * secret_seeds, list(paths)),
        bool(seeds),
    )
    store.set_fact("last_kind", "crawl" if seeds else "extract")


def save(store: Store, command: LastCommand, is_crawl: bool) -> None:
    store.set_fact("recipe" if is_crawl else "last_extract", json.encode(command).decode())


def recall(store: Store, is_crawl: bool) -> LastCommand:
    """An empty one if there was none. Format 1 kept either under "recipe"."""
    for name in ("recipe",) if is_crawl else ("last_extract", "recipe"):
        if (stored := store.fact(name)) and bool((command := json.decode(stored, type=LastCommand)).seeds) == is_crawl:
            return command
    return LastCommand([], {}, [])
