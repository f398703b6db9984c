"""The stage of --embed."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from mediacrawl.encoders import ENGLISH, MULTILINGUAL, NEEDS, PICTURES
from mediacrawl.places import key_of, places_of, wording_of
from mediacrawl.stages import Stage, StageLayer, Step
from mediacrawl_extractors import Record

# Each step writes its record again, so a huge one gets longer steps rather than more.
PASSAGES_A_STEP, MOST_STEPS = 64, 30
# Above this share of text not in English, the multilingual model is used. One record counts only up to a length.
MOST_FOREIGN_SHARE, MOST_COUNTED = 0.1, 10_000


class Embedding(StageLayer):
    """Holds only a failure. The vectors are stored apart from the record, and show by themselves what is done."""

    def apply(self, record: Record) -> None:
        self._report(record, "it cannot be found by meaning", self.problem)


class EmbeddingStage(Stage[Embedding]):
    name, layer = "vectors", Embedding
    switch, takes = "embed", ("pictures", "text")
    extra, needs = "embed", NEEDS
    function = "mediacrawl.stages.embedding.encoding:encode"
    surveys = True

    def prepare(self) -> dict[str, Any]:
        if self.settings.embed_model:
            self.provide(self.settings.embed_model)
        return {}

    def provide(self, model: str) -> Path:
        from mediacrawl.encoders.cache import provide

        return provide(model)

    def survey(self, records: Iterable[Record]) -> None:
        if self._text_model[0] == ENGLISH and not self.settings.embed_model:
            lengths: Counter[str] = Counter()
            for record in records:
                if record.language:
                    lengths[record.language] += min(len(record.text or ""), MOST_COUNTED)
            if lengths.total() - lengths["en"] > MOST_FOREIGN_SHARE * lengths.total():
                self._text_model = MULTILINGUAL, MULTILINGUAL

    def next_step(self, record: Record, layer: Embedding) -> Step | None:
        name, label = self._text_model
        places = {key_of(record, place): place for place in places_of(record)}
        lacking = self.vectors.align(
            record.id, {key: PICTURES if it.is_picture else label for key, it in places.items()}
        )
        for key in lacking:
            if places[key].is_picture:
                return Step("pictures", {}, places[key].time, PICTURES, True, about=(record.id, PICTURES, [key]))
        if keys := lacking[: max(PASSAGES_A_STEP, len(places) // MOST_STEPS)]:
            texts = [wording_of(record, places[key]) for key in keys]
            return Step("text", {"texts": texts}, model=name, needs_survey=True, about=(record.id, label, keys))
        return None

    def advanced(self, layer: Embedding, step: Step, value: Any) -> Embedding:
        id, label, keys = step.about
        self.vectors.put(id, label, dict(zip(keys, value, strict=True)))
        return layer

    @cached_property
    def _text_model(self) -> tuple[str, str]:
        """Its name, and its vectors' label. A folder that has needed the multilingual one keeps it."""
        from mediacrawl.encoders.cache import label_of

        name = self.settings.embed_model or (MULTILINGUAL if MULTILINGUAL in self.vectors.models() else ENGLISH)
        return name, label_of(name)
