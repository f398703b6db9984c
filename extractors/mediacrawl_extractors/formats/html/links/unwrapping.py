"""Gives what a page says of a viewer, a resized copy or an empty player to the file behind it."""

from collections.abc import Iterator

from msgspec.structs import replace

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.links.candidate import Candidate
from mediacrawl_extractors.formats.html.links.decoration import is_named_as_decoration
from mediacrawl_extractors.urls.addresses import role_by_name
from mediacrawl_extractors.urls.wrappers import MAY_WRAP, file_in, original_of

WRAPPING_ROLES = ("link", "frame", "embed", "player", "image")


def unwrapped(candidates: list[Candidate], draft: Draft) -> Iterator[Candidate]:
    """They are guesses, since a site may serve a file only through its wrapper. So the wrapper stays listed."""
    for wrapper in candidates:
        target, role = wrapper.target, wrapper.role
        if not (target and MAY_WRAP(target) and role in WRAPPING_ROLES and (url := draft.resolve(target))):
            continue
        if role != "image":
            if file := file_in(url, is_embedded=role != "link"):
                yield replace(wrapper, target=file, role=role_by_name(file) or "download", guessed=True)
        elif original := original_of(url):
            wrapper.decoration |= not wrapper.caption and is_named_as_decoration(original)
            yield replace(wrapper, target=original, thumbnail=target, guessed=True)


def fill_player(empty_players: list[Candidate], in_scripts: list[Candidate]) -> None:
    """Only with one player and one recording, in however many formats, is it plain what a script attaches."""
    recordings = [candidate for candidate in in_scripts if candidate.role in ("audio", "video")]
    if len(empty_players) == 1 and are_one_recording(recordings):
        player = empty_players[0]
        for recording in recordings:
            recording.text, recording.track = recording.text or player.text, player.track or recording.track
            recording.caption, recording.facts = player.caption or recording.caption, player.facts


def are_one_recording(recordings: list[Candidate]) -> bool:
    return len({(candidate.target or "").partition("?")[0].rpartition(".")[0] for candidate in recordings}) == 1
