"""Every stream and durable consumer.

nats-server 2.9 admits a message if its headers and body fit under the stream's byte limit. It
then stores the subject and some framing as well, and if those take the stream past the limit it
deletes the oldest message, whatever the discard policy. When the limit and every stored message
are whole numbers of blocks, a message either fits whole or is refused.

Each stage has a stream of its own: if two shared one, a full stream would stop the very consumer
that empties it. A message leaves its stream when it is acked; the store is the lasting record.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from nats.aio.client import ServerVersion
from nats.js import JetStreamContext, api
from nats.js.errors import NotFoundError

from evenhand.errors import SetupError
from evenhand.settings import Settings

BLOCK = 256  # more than the framing and the longest subject together
_PADDING = "Evenhand-Padding"
_RECORD_FRAMING = 34
_HEADER_FRAMING = len("NATS/1.0\r\n\r\n")
INBOX_SUBJECT = "evenhand.inbox"
_LANES = (
    *("live", "backfill", "background", "candidate"),
    *("answers", "answerprobes", "answerbackfill"),
)


def in_blocks(size: int) -> int:
    """Rounded up. A limit of -1, for none, stays as it is."""
    return size + -size % BLOCK if size > 0 else size


def padded(subject: str, headers: Mapping[str, str], body: bytes) -> dict[str, str]:
    """The headers, with one more that brings the stored message to a whole number of blocks."""
    whole = {**headers, _PADDING: "."}
    lines = len("".join([f"{name}: {value.strip()}\r\n" for name, value in whole.items()]).encode())
    size = _RECORD_FRAMING + len(subject) + _HEADER_FRAMING + lines + len(body)
    whole[_PADDING] += "." * (in_blocks(size) - size)
    return whole


@dataclass(frozen=True)
class Stream:
    name: str
    subjects: tuple[str, ...]
    retention: api.RetentionPolicy = api.RetentionPolicy.WORK_QUEUE
    max_age: float = 0
    takes_a_limit: bool = True
    """Whether `EVENHAND_STREAM_MAX_BYTES` applies to it."""


@dataclass(frozen=True)
class Queue:
    """A durable pull consumer, shared by all replicas of the service that its name starts with."""

    name: str
    stream: Stream
    subject: str

    @property
    def service(self) -> str:
        return self.name.partition("-")[0]


INBOX = Stream("EVENHAND_INBOX", (INBOX_SUBJECT,))
BOARDS = Stream("EVENHAND_BOARDS", ("evenhand.boards.>",))
GRADING = Stream("EVENHAND_GRADING", ("evenhand.grade.>",))
DRAFTS = Stream("EVENHAND_DRAFTS", ("evenhand.draft.>",))
RESULTS = Stream("EVENHAND_RESULTS", ("evenhand.assessed.>",), api.RetentionPolicy.INTEREST)
PEOPLE = Stream("EVENHAND_PEOPLE", ("evenhand.people.>",))
DEAD = Stream("EVENHAND_DEAD", ("evenhand.dead.>",), api.RetentionPolicy.LIMITS)
ERASURES = Stream("EVENHAND_ERASURES", ("evenhand.erased.>",), api.RetentionPolicy.INTEREST)
FEEDBACK = Stream("EVENHAND_FEEDBACK", ("evenhand.feedback.>",))
# For the platform to read with consumers of its own, so these stay for a week, acked or not.
NOTICES = Stream(
    "EVENHAND_NOTICES", ("evenhand.report.>",), api.RetentionPolicy.LIMITS, max_age=7 * 86400
)
# Its consumers follow the file of outside graders. Work for one that has left the file expires.
OUTSIDE = Stream("EVENHAND_OUTSIDE", ("evenhand.outside.>",), max_age=30 * 86400)
# Nothing consumes it. It outlives the store, so that a restored one can be told who was erased.
TOMBSTONES = Stream("EVENHAND_TOMBSTONES", ("evenhand.tombstone.>",), api.RetentionPolicy.LIMITS)
STREAMS = (
    *(INBOX, BOARDS, GRADING, DRAFTS, RESULTS, OUTSIDE),
    *(PEOPLE, FEEDBACK, NOTICES, ERASURES, TOMBSTONES, DEAD),
)
_PREFIXES = [(taken.removesuffix(">"), stream) for stream in STREAMS for taken in stream.subjects]


INGEST_INBOX = Queue("ingest-inbox", INBOX, INBOX_SUBJECT)
INGEST_DEAD = Queue("ingest-dead", DEAD, "evenhand.dead.>")
INGEST_BOARDS = Queue("ingest-boards", BOARDS, "evenhand.boards.live.*")
INGEST_OLD_BOARDS = Queue("ingest-boardbackfill", BOARDS, "evenhand.boards.backfill.*")
INGEST_REGRADED_BOARDS = Queue("ingest-boardregrades", BOARDS, "evenhand.boards.background.*")
GRADER_LANES = {
    lane: Queue(f"grader-{lane}", GRADING, f"evenhand.grade.{lane}.*") for lane in _LANES
}
CRITIC_LANES = {
    lane: Queue(f"critic-{lane}", DRAFTS, f"evenhand.draft.{lane}.*") for lane in _LANES
}
MONITOR_RESULTS = Queue("monitor-results", RESULTS, "evenhand.assessed.>")
MONITOR_PEOPLE = Queue("monitor-people", PEOPLE, "evenhand.people.>")
MONITOR_PROBES = Queue("monitor-probes", RESULTS, "evenhand.assessed.>")
MONITOR_FEEDBACK = Queue("monitor-feedback", FEEDBACK, "evenhand.feedback.>")
REPORTS_RESULTS = Queue("reports-results", RESULTS, "evenhand.assessed.>")
REPORTS_WEBHOOK = Queue("reports-webhook", NOTICES, "evenhand.report.>")
ERASURE_QUEUES = {
    service: Queue(f"{service}-erasures", ERASURES, "evenhand.erased.>")
    for service in ("ingest", "grader", "critic", "monitor", "reports")
}
QUEUES = (
    *ERASURE_QUEUES.values(),
    INGEST_INBOX,
    INGEST_DEAD,
    INGEST_BOARDS,
    INGEST_OLD_BOARDS,
    INGEST_REGRADED_BOARDS,
    *GRADER_LANES.values(),
    *CRITIC_LANES.values(),
    MONITOR_RESULTS,
    MONITOR_PEOPLE,
    MONITOR_PROBES,
    MONITOR_FEEDBACK,
    REPORTS_RESULTS,
    REPORTS_WEBHOOK,
)
CONFIRMING = frozenset(
    (MONITOR_RESULTS, MONITOR_PEOPLE, MONITOR_FEEDBACK, REPORTS_RESULTS, *ERASURE_QUEUES.values())
)
"""The queues at the end of a route, whose services note in the store what they have handled."""


def _graded(lane: str, *first: Queue) -> tuple[Queue, ...]:
    twice = 2 * (GRADER_LANES[lane], CRITIC_LANES[lane])  # the critic may send a draft back
    return *first, *twice, MONITOR_RESULTS, REPORTS_RESULTS


ROUTES = {
    "live": _graded("live", INGEST_BOARDS),
    "backfill": _graded("backfill", INGEST_OLD_BOARDS),
    "background": _graded("background", INGEST_REGRADED_BOARDS),
    "answers": _graded("answers"),
    "answerbackfill": _graded("answerbackfill"),
    "assessed": (MONITOR_RESULTS, REPORTS_RESULTS),
    "people": (MONITOR_PEOPLE,),
    "feedback": (MONITOR_FEEDBACK,),
}
"""The queues that a message, and those that follow from it, pass through in turn."""
ROUTES_FROM = {
    "ingest": tuple(name for name in ROUTES if name != "feedback"),
    "monitor": ("background",),
    "reports": ("assessed", "people", "feedback"),
}
RETIRED_LANE = "shadow"
"""Nothing takes this lane's work, which a broker set up by 0.3.0 or earlier may still hold."""
RETIRED_QUEUES = (
    Queue("grader-shadow", GRADING, "evenhand.grade.shadow.*"),
    Queue("critic-shadow", DRAFTS, "evenhand.draft.shadow.*"),
)


def outside_queue(grader: str, *, live: bool) -> Queue:
    """Each outside grader has its own two, so that its outage holds up no other."""
    lane = f"{'live' if live else 'probes'}-{grader.replace('.', '_')}"
    return Queue(f"grader-outside-{lane}", OUTSIDE, f"evenhand.outside.{lane}.*")


def stream_of(subject: str) -> Stream:
    for prefix, stream in _PREFIXES:
        if subject.startswith(prefix):
            return stream
    raise LookupError(f"no stream takes {subject}")


def route_of(subject: str) -> str:
    _, stage, lane, _ = subject.split(".")
    return stage if stage in ROUTES else lane


def suited(stream: Stream, server: ServerVersion | None, replicas: int) -> Stream:
    """The stream as it must be on this server.

    A cluster of 2.9 can remove a message from an interest stream before every consumer has had
    it. There, such a stream keeps its messages for a week, acked or not. And the platform does
    not pad its messages, so on 2.9 a limit on the inbox would drop them.
    """
    old = server is not None and (server.major, server.minor) < (2, 10)
    if old and stream is INBOX:
        return replace(stream, takes_a_limit=False)
    if old and replicas > 1 and stream.retention == api.RetentionPolicy.INTEREST:
        return replace(stream, retention=api.RetentionPolicy.LIMITS, max_age=NOTICES.max_age)
    return stream


async def declare(
    jetstream: JetStreamContext, settings: Settings, server: ServerVersion | None = None
) -> None:
    """Create or update everything. All consumers come at once, so none misses early messages."""
    for stream in STREAMS:
        await _declare_stream(jetstream, suited(stream, server, settings.stream_replicas), settings)
    for queue in QUEUES:
        await declare_queue(jetstream, queue, settings)
    for queue in RETIRED_QUEUES:
        with suppress(NotFoundError):
            await jetstream.delete_consumer(queue.stream.name, queue.name)


async def declare_missing(
    jetstream: JetStreamContext,
    settings: Settings,
    server: ServerVersion | None,
    streams: Iterable[Stream],
    queues: Iterable[Queue],
) -> None:
    """For a broker that has lost its data. Whatever it still has is left as it is."""
    for stream in streams:
        try:
            await jetstream.stream_info(stream.name)
        except NotFoundError:
            anew = suited(stream, server, settings.stream_replicas)
            await _declare_stream(jetstream, anew, settings)
    for queue in queues:
        try:
            await jetstream.consumer_info(queue.stream.name, queue.name)
        except NotFoundError:
            await declare_queue(jetstream, queue, settings)


async def declare_queue(jetstream: JetStreamContext, queue: Queue, settings: Settings) -> None:
    await jetstream.add_consumer(
        queue.stream.name,
        api.ConsumerConfig(
            name=queue.name,
            durable_name=queue.name,
            filter_subject=queue.subject,
            ack_policy=api.AckPolicy.EXPLICIT,
            ack_wait=settings.ack_wait,
            max_deliver=-1,  # the consumer counts failures itself: an outage is not one
            max_ack_pending=20_000,
            max_waiting=8192,
        ),
    )


async def _declare_stream(jetstream: JetStreamContext, stream: Stream, settings: Settings) -> None:
    # An operator's own limits stay unless a setting names new ones.
    chosen: dict[str, Any] = {
        option: getattr(settings, setting) or -1
        for option, setting in (
            ("num_replicas", "stream_replicas"),
            ("max_bytes", "stream_max_bytes"),
        )
        if setting in settings.model_fields_set
    }
    if "max_bytes" in chosen:
        chosen["max_bytes"] = in_blocks(chosen["max_bytes"]) if stream.takes_a_limit else -1
    try:
        info = await jetstream.stream_info(stream.name)
    except NotFoundError:
        await jetstream.add_stream(
            name=stream.name,
            subjects=list(stream.subjects),
            retention=stream.retention,
            storage=api.StorageType.FILE,
            discard=api.DiscardPolicy.NEW,  # a full stream refuses; it never drops old events
            max_age=stream.max_age,
            **chosen,
        )
        return
    chosen.setdefault("max_bytes", in_blocks(info.config.max_bytes or -1))
    wanted = info.config.evolve(subjects=list(stream.subjects), **chosen)
    if wanted.max_bytes != info.config.max_bytes and 0 < chosen["max_bytes"] < info.state.bytes:
        raise SetupError(
            f"{stream.name} holds {info.state.bytes} bytes, more than EVENHAND_STREAM_MAX_BYTES. "
            "The server would drop events to fit, so let it drain before lowering the limit."
        )
    if wanted != info.config:
        await jetstream.update_stream(wanted)
