"""What to look for with each of a folder's models: a query's meaning, or an example's."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mediacrawl.encoders import ENGLISH, PICTURES
from mediacrawl.encoders.cache import provide_for_label
from mediacrawl.errors import Error
from mediacrawl.places import Place, key_of, places_of, wording_of
from mediacrawl.store.assets import asset_file
from mediacrawl.store.folder import Store
from mediacrawl.store.words import HAN
from mediacrawl_extractors import Record

if TYPE_CHECKING:
    from mediacrawl.encoders.models import PictureModel, Probe, TextModel, Vector

log = logging.getLogger(__name__)

# How much of a --like example is used.
MOST_PLACES, MOST_WORDS, MOST_CHARACTERS = 16, 25, 100_000
WORD = re.compile(rf"[{HAN}]{{2}}|[^\W\d_{HAN}]{{3,}}")


class Example(NamedTuple):
    record: Record
    # The output folder that has its assets.
    folder: Path


def probes_for(store: Store, gist: str) -> "dict[str, Probe]":
    return _for_each_model(store, lambda label: model_of(label).probe_for(gist)) if gist else {}


def probes_like(store: Store, example: Example) -> "dict[str, Probe]":
    record = example.record
    places, held = places_of(record), store.vectors.of(record.id)

    def vector_of(label: str, place: Place) -> "Vector | None":
        from mediacrawl.store.vector_index import as_matrix

        if (found := held.get(key_of(record, place))) and found[0] == label:
            stored: Vector = as_matrix([found[2]])[0]
            return stored
        if not place.is_picture:
            return text_model_of(label).of_passage(wording_of(record, place))
        if path := asset_file(example.folder, picture_path(record, place.time or 0)):
            with path.open("rb") as file:
                return _picture_model().of_picture(file)
        return None

    def probe_with(label: str) -> "Probe | None":
        if not (own := [place for place in places if place.is_picture == (label == PICTURES)]):
            return None
        model = model_of(label)
        from mediacrawl.encoders.models import unit

        spread = own[:: -(-len(own) // MOST_PLACES)]
        vectors = [vector for place in spread if (vector := vector_of(label, place)) is not None]
        return model.probe_like(unit(sum(vectors))) if vectors else None

    return _for_each_model(store, probe_with)


def picture_path(record: Record, time: float) -> str | None:
    """The path of a video's keyframe for that time, or else of the record's thumbnail."""
    if (video := record.video) and video.keyframes:
        shot = sum(shot.start <= time for shot in video.shots) - 1
        return min(video.keyframes, key=lambda it: (it.time != time, it.shot != shot, abs(it.time - time))).path
    return next((asset.path for asset in record.assets if asset.role == "thumbnail"), None)


def telling_words(record: Record) -> list[str]:
    """The record's most frequent words, without stop words."""
    text = " ".join(filter(None, (record.title, record.description, (record.text or "")[:MOST_CHARACTERS])))
    common = _stop_words(record.language or "en")
    counts = Counter(word for word in WORD.findall(text.lower()) if word not in common)
    return [word for word, _ in counts.most_common(MOST_WORDS)]


def without_stop_words(terms: list[str], labels: Collection[str]) -> list[str]:
    common = _stop_words("en" if set(labels) <= {ENGLISH, PICTURES} else None)
    return [term for term in terms if term.lower().strip("?!.:") not in common]


def model_of(label: str) -> "TextModel | PictureModel":
    return _picture_model() if label == PICTURES else text_model_of(label)


def text_model_of(label: str) -> "TextModel":
    folder = provide_for_label(label)  # First, since it says what to install.
    from mediacrawl.encoders.models import text_model

    return text_model(folder)


def _picture_model() -> "PictureModel":
    folder = provide_for_label(PICTURES)
    from mediacrawl.encoders.models import picture_model

    return picture_model(folder)


def _for_each_model(store: Store, make: "Callable[[str], Probe | None]") -> "dict[str, Probe]":
    """A model that cannot be loaded is skipped with a warning, since search by words still works."""
    probes = {}
    for label in store.vectors.models():
        try:
            if probe := make(label):
                probes[label] = probe
        except Error as error:
            log.warning("Some vectors are not searched: %s", error)
    return probes


@cache
def _stop_words(language: str | None) -> set[str]:
    """None stands for all languages."""
    from stopwordsiso import langs, stopwords

    return set(stopwords(language or langs()))
