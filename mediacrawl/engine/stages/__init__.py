"""Takes stored records through the slow stages, a step at a time, beside the run's other work."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.engine.progress import Progress
from mediacrawl.engine.stages.inputs import Inputs
from mediacrawl.engine.stages.steps import Stage, Step, stages_of
from mediacrawl.jobs import Failed, Outcome, RunStage
from mediacrawl.settings import Settings
from mediacrawl.store import media
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import UNFINISHED
from mediacrawl.store.layers import Edits, StageLayer
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors import Problem, Record, StageResult

MEDIA = ("audio", "video", "image")


@dataclass(eq=False)
class StageClaim:
    job: RunStage
    record: Record
    stage: Stage
    layer: StageLayer
    step: Step


class Stages:
    """A record that needs a stage is stored at once, but handed on only when it is through."""

    def __init__(self, store: Store, settings: Settings, progress: Progress, is_crawl: bool) -> None:
        self._store, self._settings, self._progress, self._is_crawl = store, settings, progress, is_crawl
        self._stages, self._pipeline = stages_of(settings), Pipeline(store, settings)
        self._inputs = Inputs(store.folder, bool(settings.cluster))
        # The ids of records: those next in turn, and those that wait until all other work is done.
        self._line: deque[str] = deque()
        self._deferred: list[str] = []
        # All that are in either or under way, each with whether the consumer is still to get it.
        self._waiting: dict[str, bool] = {}
        self._contents_under_way: set[str | None] = set()
        self._failed: set[tuple[str, str]] = set()
        self._through: list[Record] = []

    @property
    def has_work(self) -> bool:
        return bool(self._waiting)

    def prepare(self) -> None:
        """Finds what earlier runs left to do, and queues the resources whose content was not kept."""
        for stored in media.media_records(self._store) if self._stages else ():
            if (work := list(self._work(stored))) and (found := media.with_entry(self._store, stored.extracted.id)):
                entry = found[1]
                has_input = all(self._inputs.job_for(stored.extracted, entry, step) for _, _, step in work)
                if not has_input and entry.state == "done" and self._is_crawl != (entry.role == "local"):
                    entry.version, entry.attempts = None, 0
                    self._store.frontier.queue(entry)
                self._enlist(stored.extracted.id, is_owed=False)

    def withhold(self, records: list[Record]) -> list[Record]:
        """Takes new records. Returns those that need no stage."""
        ready = []
        for record in records:
            found = media.with_entry(self._store, record.id) if self._stages and record.kind in MEDIA else None
            if found and self._next_work(found[0]):
                self._enlist(record.id, is_owed=True)
            else:
                ready.append(record)
        return ready

    def claim(self, is_last_work: bool) -> StageClaim | None:
        if is_last_work and not self._line and not self._contents_under_way:
            self._line, self._deferred = deque(self._deferred), []
        while self._line:
            found = media.with_entry(self._store, id := self._line.popleft())
            if found is None or (work := self._next_work(found[0])) is None:
                self._release(id, found[0] if found else None)
                continue
            (stored, entry), (stage, layer, step) = found, work
            record = stored.extracted
            if record.sha256 in self._contents_under_way or (entry.state in UNFINISHED and not is_last_work):
                self._deferred.append(id)
            elif copy := self._done_for_a_twin(stored, stage):
                self._keep(stored, copy)
            elif job := self._inputs.job_for(record, entry, step):
                self._contents_under_way.add(record.sha256)
                return StageClaim(job, record, stage, layer, step)
            else:
                self._failed.add((id, stage.name))
                problem = Problem("unfinished", "its content could not be had again; the next run tries")
                self._keep(stored, replace(layer, problem=problem))
        return None

    def settle(self, claim: StageClaim, outcome: Outcome) -> None:
        assert isinstance(outcome, StageResult | Failed)
        id = claim.record.id
        self._contents_under_way.remove(claim.record.sha256)
        found = media.with_entry(self._store, id)
        if found is None or found[0].extracted.sha256 != claim.record.sha256:
            self._line.append(id)
        elif isinstance(outcome, StageResult) and not outcome.problem:
            self._keep(found[0], claim.stage.advanced(claim.layer, claim.step, outcome))
            self._progress.stage_steps[claim.stage.name] += 1
        else:
            problem = Problem(outcome.code, outcome.message) if isinstance(outcome, Failed) else outcome.problem
            self._failed.add((id, claim.stage.name))
            self._keep(found[0], replace(claim.layer, problem=problem))

    def take_finished(self) -> list[Record]:
        self._progress.in_stages = len(self._waiting)
        records, self._through = self._through, []
        return records

    def conclude(self) -> None:
        if self._stages:
            self._inputs.discard_all()

    def _enlist(self, id: str, is_owed: bool) -> None:
        if id not in self._waiting:
            self._line.append(id)
        self._waiting[id] = is_owed

    def _keep(self, stored: StoredRecord, layer: StageLayer) -> None:
        """A record keeps its turn, so that one is finished before the next is begun."""
        self._pipeline.add_content(stored, layer)
        self._waiting[stored.extracted.id] = True
        self._line.appendleft(stored.extracted.id)

    def _release(self, id: str, stored: StoredRecord | None) -> None:
        if self._waiting.pop(id) and stored:
            self._through.append(stored.merged())
            if stored.extracted.sha256 not in self._contents_under_way:
                self._inputs.discard(stored.extracted)

    def _next_work(self, stored: StoredRecord) -> tuple[Stage, StageLayer, Step] | None:
        return next(self._work(stored), None)

    def _work(self, stored: StoredRecord) -> Iterator[tuple[Stage, StageLayer, Step]]:
        """The next step of each stage that has one."""
        if stored.gone or (self._settings.kinds and stored.extracted.kind not in self._settings.kinds):
            return
        record = stored.without(StageLayer, Edits).merged()
        for stage in self._stages:
            blank = stage.blank()
            layer = next((layer for layer in stored.layers if _is_like(layer, blank)), blank)
            assert isinstance(layer, StageLayer)
            may_pass = layer.problem is None or layer.problem.code in ("unfinished", "missing_program")
            is_due = (may_pass or self._settings.retry_failed) and (record.id, stage.name) not in self._failed
            if is_due and (step := stage.next_step(record, layer)):
                yield stage, replace(layer, problem=None), step

    def _done_for_a_twin(self, stored: StoredRecord, stage: Stage) -> StageLayer | None:
        record, blank = stored.without(StageLayer, Edits).merged(), stage.blank()
        for layer in media.layers_of_content(self._store, record.sha256, type(blank)):
            assert isinstance(layer, StageLayer)
            if _is_like(layer, blank) and not layer.problem and not stage.next_step(record, layer):
                return layer
        return None


def _is_like(layer: object, blank: StageLayer) -> bool:
    return isinstance(layer, type(blank)) and layer.made_with == blank.made_with
