"""The worker process: reads tasks from standard input until that closes.

Its arguments are its parent's id, and the likely ending of its first file.
"""

import gc
import logging
import os
import pkgutil
import sys
import time
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from mediacrawl.pool.launch import die_with, start_collecting
from mediacrawl.pool.messages import (
    LENGTH_BYTES,
    CannotStore,
    Finished,
    Logged,
    PluginWarning,
    Reply,
    Task,
    Working,
    decode_task,
    frame,
)
from mediacrawl_extractors import (
    PLUGIN_LOG,
    ExtractionError,
    Problem,
    Record,
    StorageError,
    extract,
    failed_record,
    formats_by_suffix,
    list_slots,
    new_record,
)

HEARTBEAT_SECONDS = 0.2
STAGE_NICENESS = 5


class Worker:
    def __init__(self, tasks: BinaryIO, replies: BinaryIO) -> None:
        self.tasks, self.replies = tasks, replies
        self.last_record: Record | None = None
        self.last_beat = 0.0

    def serve(self) -> None:
        while length := self.tasks.read(LENGTH_BYTES):
            task = decode_task(self.tasks.read(int.from_bytes(length)))
            try:
                self.send(self.perform(task))
            except StorageError as error:
                self.send(CannotStore(str(error)))
            self.last_record = None
            # A cycle may hold a file's pictures or trees. With the file done, few young objects are left to look at.
            gc.collect(1)

    def perform(self, task: Task) -> Finished:
        if task.slots_after is not None:
            return _list_slots(task)
        if task.stage is None:
            return Finished(extract(task.source, task.options, self.heartbeat, task.fatal))
        from mediacrawl.pool.steps import run_stage

        if sys.platform != "win32":
            # Slow stages have processes of their own, which give way to the readers.
            os.nice(max(STAGE_NICENESS - os.nice(0), 0))
        return Finished([], run_stage(task.source, task.stage, partial(self.heartbeat, new_record(task.source.name))))

    def heartbeat(self, record: Record, seconds: float) -> None:
        if seconds or record is not self.last_record or time.monotonic() - self.last_beat > HEARTBEAT_SECONDS:
            self.last_record, self.last_beat = record, time.monotonic()
            known = Record(id=record.id, source=record.source, kind=record.kind, mime=record.mime, size=record.size)
            self.send(Working(known, seconds))

    def send(self, reply: Reply) -> None:
        self.replies.write(frame(reply))
        self.replies.flush()


class LogRelay(logging.Handler):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.worker = worker

    def emit(self, record: logging.LogRecord) -> None:
        reply = PluginWarning if record.name == PLUGIN_LOG.name else Logged
        self.worker.send(reply(self.format(record).encode(errors="replace").decode()))


def _list_slots(task: Task) -> Finished:
    try:
        return Finished([], slots=list_slots(task.source, task.slots_after))
    except (ExtractionError, OSError) as error:
        return Finished([failed_record(task.source.name, Problem(getattr(error, "code", "unreadable"), str(error)))])


def get_ready(ending: str) -> None:
    """Loads a reader while the coordinator is still starting. What fails here fails again for the file, and is told."""
    with suppress(Exception, SystemExit):
        if (format := formats_by_suffix().get(ending.lower())) and format.reader:
            pkgutil.resolve_name(format.reader)


def main() -> None:
    die_with(int(sys.argv[1]))
    tasks, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A library that prints, or a program that it starts, must not get at the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    worker = Worker(tasks, replies)
    for log in map(logging.getLogger, ("mediacrawl", "mediacrawl_extractors")):
        log.setLevel(logging.DEBUG)
        log.addHandler(LogRelay(worker))
    get_ready(sys.argv[2])
    start_collecting()
    worker.serve()
