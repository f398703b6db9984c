"""What a worker and its supervisor say to each other: MessagePack, each message after its length."""

from msgspec import Struct, msgpack

from mediacrawl.stages import StageRequest, StageResult
from mediacrawl_extractors import Problem, ReadOptions, Record, Slot, Source

LENGTH_BYTES = 8


class Task(Struct):
    source: Source
    options: ReadOptions
    # Members that ended an earlier worker, by their source. They are not read again.
    fatal: dict[str, Problem] = {}
    # Asks for this instead of the source's records.
    stage: StageRequest | None = None
    # Or for a mailbox's slots after this place.
    slots_after: list[int] | None = None


class Working(Struct, tag=True):
    """The worker is alive. Should it die, `record` is what is known of the resource."""

    record: Record
    extra_seconds: float


class Finished(Struct, tag=True):
    records: list[Record]
    stage: StageResult | None = None
    slots: list[Slot] = []


class CannotStore(Struct, tag=True):
    message: str


class Logged(Struct, tag=True):
    """What a reader has to say under --verbose."""

    text: str


class PluginWarning(Struct, tag=True):
    text: str


Reply = Working | Finished | CannotStore | Logged | PluginWarning

decode_task = msgpack.Decoder(Task).decode
decode_reply = msgpack.Decoder(Reply).decode


def frame(message: Task | Reply) -> bytes:
    body = msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body
