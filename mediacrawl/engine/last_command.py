"""What a folder remembers of the command that last wrote it, so that the web page can carry that work on."""

from dataclasses import asdict
from typing import Any

from msgspec import Struct, json

from mediacrawl.settings import Settings, flag_of
from mediacrawl.settings.site_rules import SiteRule
from mediacrawl.store.folder import Store

# Secrets are never stored, and a folder from someone else must not be able to name code, files or machines to use.
NOT_REMEMBERED = ("header", "proxy", "password", "cookies", "ca_file", "hooks", "cluster", "assets", "like")
ONE_RUN_ONLY = ("refresh", "retry_failed")


class LastCommand(Struct):
    # Empty for local files.
    seeds: list[str]
    settings: dict[str, Any]
    # What the command had that is not remembered. Without it, the work would not be the same.
    lacks: list[str]

    def to_settings(self, **changes: Any) -> Settings:
        kept = {name: value for name, value in self.settings.items() if name not in NOT_REMEMBERED}
        kept["sites"] = [SiteRule(**rule) for rule in kept["sites"]]
        return Settings(**kept | changes)


def remember(store: Store, seeds: list[str], settings: Settings, secret_seeds: bool = False) -> None:
    kept = {name: value for name, value in vars(settings).items() if name not in NOT_REMEMBERED + ONE_RUN_ONLY}
    kept["sites"] = [asdict(rule) for rule in settings.sites]
    lacks = [flag_of(name) for name in NOT_REMEMBERED if getattr(settings, name)]
    command = LastCommand(seeds, kept, lacks + ["the credentials in its seeds"] * secret_seeds)
    store.set_fact("recipe", json.encode(command).decode())


def recall(store: Store) -> LastCommand | None:
    stored = store.fact("recipe")
    return json.decode(stored, type=LastCommand) if stored else None
