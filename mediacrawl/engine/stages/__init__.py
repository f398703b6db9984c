"""Takes stored records through the slow stages, a step at a time, beside the run's other work."""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.engine.progress import Progress
from mediacrawl.engine.stages.inputs import Inputs
from mediacrawl.jobs import Failed, Outcome, RunStage
from mediacrawl.settings import Settings, flag_of
from mediacrawl.stages import Stage, StageLayer, StageResult, Step
from mediacrawl.stages.registry import stages_of
from mediacrawl.store import stage_work
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import UNFINISHED
from mediacrawl.store.layers import Edits, Unfinished
from mediacrawl.store.stored import StoredRecord
from mediacrawl_extractors import Problem, Record


class Work(NamedTuple):
    stage: Stage[Any]
    layer: StageLayer
    step: Step


@dataclass(eq=False)
class StageClaim:
    job: RunStage
    record: Record
    work: Work


class Stages:
    """A record that needs a stage is stored at once as `Unfinished`, and handed on only when it is through."""

    def __init__(self, store: Store, settings: Settings, progress: Progress, is_crawl: bool) -> None:
        self._store, self._settings, self._progress, self._is_crawl = store, settings, progress, is_crawl
        self._stages, self._pipeline = stages_of(settings), Pipeline(store, settings)
        for stage in self._stages:
            stage.vectors = store.vectors
        self._awaits_survey = any(stage.surveys for stage in self._stages)
        taken = {kind for stage in self._stages for kind in stage.kinds}
        self._kinds = taken & set(settings.kinds or taken)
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
        return bool(self._waiting) or self._awaits_survey

    def prepare(self) -> None:
        """Finds what earlier runs left to do, and queues the resources whose content was not kept."""
        for id in stage_work.ids_of_kinds(self._store, self._kinds):
            if (found := stage_work.with_entry(self._store, id)) and (work := self._review(found[0])):
                record, entry = found[0].extracted, found[1]
                has_input = all(self._inputs.job_for(record, entry, it.step, it.stage.function) for it in work)
                if not has_input and entry.state == "done" and self._is_crawl != (entry.role == "local"):
                    entry.version, entry.attempts = None, 0
                    self._store.frontier.queue(entry)
                self._enlist(id, is_owed=False)

    def withhold(self, records: list[Record]) -> list[Record]:
        """Takes new records, before they are committed. Returns those that need no stage."""
        ready = []
        for record in records:
            found = stage_work.with_entry(self._store, record.id) if record.kind in self._kinds else None
            if found and self._review(found[0]):
                self._enlist(record.id, is_owed=True)
            else:
                ready.append(found[0].merged() if found else record)
        return ready

    def claim(self, is_last_work: bool) -> StageClaim | None:
        if is_last_work and not self._line and not self._contents_under_way:
            self._line, self._deferred = deque(self._deferred), []
            self._survey()
        while self._line:
            found = stage_work.with_entry(self._store, id := self._line.popleft())
            if found is None or not (work := self._review(found[0])):
                self._release(id, found[0] if found else None)
                continue
            (stored, entry), (stage, layer, step) = found, work[0]
            record = stored.extracted
            is_early = (entry.state in UNFINISHED and not is_last_work) or (step.needs_survey and self._awaits_survey)
            if is_early or record.sha256 in self._contents_under_way:
                self._deferred.append(id)
            # The same bytes can have other text, by their captions or the hook.
            elif step.takes != "text" and (copy := self._done_for_a_twin(stored, stage)):
                self._keep(stored, copy)
            elif job := self._inputs.job_for(record, entry, step, stage.function):
                self._contents_under_way.add(record.sha256)
                return StageClaim(job, record, work[0])
            else:
                self._failed.add((id, stage.name))
                problem = Problem("unfinished", "its content could not be had again; the next run tries")
                self._keep(stored, replace(layer, problem=problem))
        return None

    def settle(self, claim: StageClaim, outcome: Outcome) -> None:
        assert isinstance(outcome, StageResult | Failed)
        id, (stage, layer, step) = claim.record.id, claim.work
        self._contents_under_way.remove(claim.record.sha256)
        found = stage_work.with_entry(self._store, id)
        if found is None or found[0].extracted.sha256 != claim.record.sha256:
            self._line.append(id)
        elif isinstance(outcome, StageResult) and not outcome.problem:
            self._keep(found[0], stage.advanced(layer, step, outcome.value))
            self._progress.stage_steps[stage.name] += 1
        else:
            problem = Problem(outcome.code, outcome.message) if isinstance(outcome, Failed) else outcome.problem
            self._failed.add((id, stage.name))
            self._keep(found[0], replace(layer, problem=problem))

    def take_finished(self) -> list[Record]:
        self._progress.in_stages = len(self._waiting)
        records, self._through = self._through, []
        return records

    def conclude(self) -> None:
        if self._stages:
            self._inputs.discard_all()

    def _survey(self) -> None:
        if not self._awaits_survey:
            return
        self._awaits_survey = False
        for stage in self._stages:
            stage.survey(self._store.records)
        for id in stage_work.ids_of_kinds(self._store, self._kinds):
            if id not in self._waiting and (stored := self._store.records.get(id)) and self._review(stored):
                self._enlist(id, is_owed=False)

    def _enlist(self, id: str, is_owed: bool) -> None:
        if id not in self._waiting:
            self._line.append(id)
        self._waiting[id] = is_owed

    def _keep(self, stored: StoredRecord, layer: StageLayer) -> None:
        """A record keeps its turn, so that one is finished before the next is begun."""
        self._pipeline.add_content(stored, layer)
        self._review(stored)
        self._waiting[stored.extracted.id] = True
        self._line.appendleft(stored.extracted.id)

    def _release(self, id: str, stored: StoredRecord | None) -> None:
        if self._waiting.pop(id) and stored:
            self._through.append(stored.merged())
            if stored.extracted.sha256 not in self._contents_under_way:
                self._inputs.discard(stored.extracted)

    def _review(self, stored: StoredRecord) -> list[Work]:
        """The next step of each stage that has one. From now on the stored record names just those stages."""
        if stored.gone or stored.extracted.kind not in self._kinds:
            return []
        work = [found for stage in self._stages if (found := self._work_of(stage, stored))]
        before = _awaited(stored)
        # What an earlier run left to a stage that is off now is still to do.
        awaited = before - {flag_of(stage.switch) for stage in self._stages}
        awaited |= {flag_of(found.stage.switch) for found in work}
        if awaited != before:
            stored.layers = stored.without(Unfinished).layers + [Unfinished(flags=sorted(awaited))] * bool(awaited)
            self._store.records.revise(stored)
        return work

    def _work_of(self, stage: Stage[Any], stored: StoredRecord) -> Work | None:
        if stored.extracted.kind not in stage.kinds or (stored.extracted.id, stage.name) in self._failed:
            return None
        layer = next((layer for layer in stored.layers if isinstance(layer, stage.layer)), stage.blank())
        layer = layer if _is_of(stage, layer) else stage.succeeding(layer)
        assert isinstance(layer, StageLayer)
        may_pass = layer.problem is None or layer.problem.code in ("unfinished", "missing_program")
        if (may_pass or self._settings.retry_failed) and (step := stage.next_step(_seen_by(stage, stored), layer)):
            return Work(stage, replace(layer, problem=None), step)
        return None

    def _done_for_a_twin(self, stored: StoredRecord, stage: Stage[Any]) -> StageLayer | None:
        for layer in stage_work.layers_of_content(self._store, stored.extracted.sha256, stage.layer):
            assert isinstance(layer, StageLayer)
            if _is_of(stage, layer) and not layer.problem and not stage.next_step(_seen_by(stage, stored), layer):
                return layer
        return None


def _is_of(stage: Stage[Any], layer: object) -> bool:
    return isinstance(layer, stage.layer) and layer.made_with == stage.made_with


def _seen_by(stage: Stage[Any], stored: StoredRecord) -> Record:
    if "text" in stage.takes:
        return replace(stored, layers=stored.without(stage.layer, Unfinished).layers).merged()
    return stored.without(StageLayer, Edits).merged()


def _awaited(stored: StoredRecord) -> set[str]:
    return {flag for layer in stored.layers if isinstance(layer, Unfinished) for flag in layer.flags}
