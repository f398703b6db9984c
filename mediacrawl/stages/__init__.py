"""What a stage is: slow work that adds a layer to a stored record, a step at a time. `registry.py` lists them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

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

    # The stage's version, and the options that bore on it.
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


class StageRequest(Struct):
    function: str
    arguments: dict[str, Any]


class StageResult(Struct, tag=True):
    # What the function returned, as plain lists and dicts.
    value: Any = None
    problem: Problem | None = None


class StepFailed(Exception):
    """Its argument is the Problem."""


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

    def __init__(self, settings: "Settings") -> None:
        self.settings, words = settings, [str(self.version)]
        for value in (getattr(settings, name) for name in self.options):
            words += value if isinstance(value, list | tuple) else [str(value)]
        self.made_with = " ".join(words)

    def prepare(self) -> dict[str, Any]:
        """Gets this machine ready, or raises Error. Returns more arguments for each step, such as a model's folder."""
        return {}

    def blank(self) -> OwnLayer:
        """Its layer before any step."""
        return self.layer(made_with=self.made_with)

    def succeeding(self, old: OwnLayer) -> OwnLayer:
        """Its layer before any step, where other options or another version made `old`, whose results it may keep."""
        return self.blank()

    def next_step(self, record: Record, layer: OwnLayer) -> Step | None:
        """A stage that takes "text" gets the record as users see it. Any other gets it without stages or the hook."""
        raise NotImplementedError

    def advanced(self, layer: OwnLayer, step: Step, value: Any) -> OwnLayer:
        """Its layer after a step that returned `value`."""
        raise NotImplementedError
