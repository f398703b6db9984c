"""What a stage is: slow work that adds a layer to a stored record, a step at a time. `registry.py` lists them."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from mediacrawl.layer import Layer
from mediacrawl_extractors import KINDS, Problem, Record

if TYPE_CHECKING:
    from mediacrawl.settings import Settings

# Called while long work advances, with the seconds that its next part may take beyond the usual limit.
Allow = Callable[[float], None]
# "pictures" includes a video's keyframes.
StageInput = Literal["sound", "pictures", "text"]


class StageLayer(Layer, kw_only=True):
    """What a stage has added."""

    # The stage's version, and the values of the options that affect its results.
    made_with: str
    problem: Problem | None = None

    def _report(self, record: Record, lacking: str, problem: Problem | None) -> None:
        if problem and record.status == "ok":
            record.status, record.error = "partial", Problem(problem.code, f"{lacking}: {problem.message}")


class Step(NamedTuple):
    # For "text" the worker gets no file, only the arguments.
    takes: StageInput
    arguments: dict[str, Any]
    # The time of the keyframe that it reads. None means the resource itself.
    frame: float | None = None
    # A model for `Stage.provide` to get first. The worker's argument `model` is its folder.
    model: str | None = None
    # Whether a picture's thumbnail is all that it needs.
    takes_thumbnail: bool = False
    # Whether it must wait for `Stage.survey`.
    needs_survey: bool = False
    # Kept in the coordinator, and handed back to `Stage.advanced` with the step's result.
    about: Any = None


class StageRequest(Struct):
    function: str
    arguments: dict[str, Any]
    model: str | None = None


class StageResult(Struct, tag=True):
    # What the function returned, as plain lists and dicts.
    value: Any = None
    problem: Problem | None = None


class StepFailed(Exception):
    """Its argument is the Problem."""


class VectorStore(Protocol):
    """`store/vectors.py` explains it."""

    def models(self) -> list[str]: ...

    def align(self, id: str, models: Mapping[bytes, str]) -> list[bytes]: ...

    def put(self, id: str, model: str, vectors: Mapping[bytes, bytes]) -> None: ...


OwnLayer = TypeVar("OwnLayer", bound=StageLayer)


class Stage(Generic[OwnLayer]):
    # As progress shows it.
    name: ClassVar[str]
    # Raise it when the stage would give other results. Records then go through it again.
    version: ClassVar[int] = 1
    # The setting that turns it on, and those that bear on its results.
    switch: ClassVar[str]
    options: ClassVar[tuple[str, ...]] = ()
    # What its steps read, and the kinds of record that can have that.
    takes: ClassVar[tuple[StageInput, ...]]
    kinds: ClassVar[tuple[str, ...]] = KINDS
    # The extra that installs it, and each module that it needs, with its package.
    extra: ClassVar[str] = ""
    needs: ClassVar[dict[str, str]] = {}
    layer: type[OwnLayer]
    # The "module:function" that does a step in a worker process. It gets a Source, an Allow and the step's arguments.
    function: ClassVar[str]
    # Whether it has a `survey`.
    surveys: ClassVar[bool] = False
    # For results that are too large for a layer. The engine sets it.
    vectors: VectorStore

    def __init__(self, settings: "Settings") -> None:
        self.settings, words = settings, [str(self.version)]
        for value in (getattr(settings, name) for name in self.options):
            words += value if isinstance(value, list | tuple) else [str(value)]
        self.made_with = " ".join(words)

    def prepare(self) -> dict[str, Any]:
        """Gets this machine ready, or raises Error. Returns more arguments for each step, such as a model's folder."""
        return {}

    def provide(self, model: str) -> Path:
        """Gets a step's model onto this machine, or raises Error."""
        raise NotImplementedError

    def survey(self, records: Iterable[Record]) -> None:
        """Sees the whole folder, once all else is read. Each record is then asked for its next step again."""

    def blank(self) -> OwnLayer:
        """Its layer before any step."""
        return self.layer(made_with=self.made_with)

    def succeeding(self, old: OwnLayer) -> OwnLayer:
        """The starting layer where another version or other options made `old`. It may keep some of the old results."""
        return self.blank()

    def next_step(self, record: Record, layer: OwnLayer) -> Step | None:
        """A stage that takes "text" gets the record as users see it. Any other gets it without stages or the hook."""
        raise NotImplementedError

    def advanced(self, layer: OwnLayer, step: Step, value: Any) -> OwnLayer:
        """Its layer after a step that returned `value`."""
        raise NotImplementedError
