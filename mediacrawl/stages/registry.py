"""Every stage. Nothing else imports one."""

from typing import TYPE_CHECKING, Any

from mediacrawl.stages import Stage
from mediacrawl.stages.embedding import EmbeddingStage
from mediacrawl.stages.picture_text import PictureTextStage
from mediacrawl.stages.speech import SpeechStage

if TYPE_CHECKING:
    from mediacrawl.settings import Settings

# A record goes through them in this order, so one that takes text belongs after those that give it.
STAGES: list[type[Stage[Any]]] = [
    PictureTextStage,
    SpeechStage,
    EmbeddingStage,
]


def stages_of(settings: "Settings") -> list[Stage[Any]]:
    return [stage(settings) for stage in STAGES if getattr(settings, stage.switch)]


def inputs_to_leave(settings: "Settings") -> tuple[str, ...]:
    """What readers must leave on the disk. The text is in the store."""
    return tuple(taken for stage in stages_of(settings) for taken in stage.takes if taken != "text")
