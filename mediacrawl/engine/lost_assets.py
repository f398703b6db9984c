"""Has resources read again whose keyframes, thumbnails or kept originals are no longer in the folder."""

from mediacrawl.settings import Settings
from mediacrawl.store.assets import asset_file
from mediacrawl.store.folder import Store
from mediacrawl_extractors import ASSETS, Asset, Record, asset_holders


def queue_for_lost_assets(store: Store, settings: Settings, local: bool) -> None:
    if settings.assets:
        return
    candidates = filter(None, map(store.records.get, store.assets.users_of_missing(store.folder)))
    lacking = [it.extracted.id for it in candidates if not it.gone and _lacks_any(it.extracted, store, settings)]
    store.frontier.queue_anew(lacking, local)


def _lacks_any(record: Record, store: Store, settings: Settings) -> bool:
    """Of the assets that this run would make."""
    is_made = {"original": settings.keep_files, "screenshot": settings.screenshots}
    holders = (it for it in asset_holders([record]) if not isinstance(it, Asset) or is_made.get(it.role, True))
    return any(it.path and it.path.startswith(f"{ASSETS}/") and not asset_file(store.folder, it.path) for it in holders)
