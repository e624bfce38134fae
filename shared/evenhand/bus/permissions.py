"""What each NATS user may do. Everything that is not listed is refused.

A service takes messages only from its own queues. It cannot subscribe to a stream's subjects,
create a consumer or fetch a message by number, which are the other ways to read a stream.
"""

from dataclasses import dataclass

from evenhand.bus import notes
from evenhand.bus.topology import (
    DEAD,
    ERASURE_QUEUES,
    ERASURES,
    INBOX,
    INBOX_SUBJECT,
    NOTICES,
    OUTSIDE,
    QUEUES,
    ROUTES,
    ROUTES_FROM,
    STREAMS,
    TOMBSTONES,
    Queue,
)

SENDS = {
    "ingest": (
        "evenhand.boards.>",
        "evenhand.grade.>",
        "evenhand.assessed.>",
        "evenhand.people.>",
        "evenhand.erased.>",
        "evenhand.tombstone.>",
        "evenhand.dead.>",
    ),
    # What outside graders say reaches the monitor alone, and passes no critic.
    "grader": (
        "evenhand.draft.>",
        "evenhand.people.outside.*",
        "evenhand.assessed.probe.*",
        "evenhand.assessed.repeat.*",
    ),
    "critic": ("evenhand.assessed.>", "evenhand.grade.>"),
    "monitor": ("evenhand.grade.>", "evenhand.outside.>", "evenhand.boards.background.*"),
    "reports": (
        "evenhand.report.>",
        "evenhand.feedback.>",
        "evenhand.assessed.>",
        "evenhand.people.groups.*",
    ),
}
"""The events that each service publishes, besides the dead letters of its own queues."""

_TAKE_NOTES = ("monitor", "reports")  # and ask ingest to remove personal details from them
_API = "$JS.API"
_OVERSIGHT = {
    # Erasure removes a student's messages from every stream.
    "ingest": (
        *(
            f"{_API}.STREAM.MSG.{call}.{stream.name}"
            for stream in STREAMS
            if stream not in (INBOX, ERASURES, TOMBSTONES)
            for call in ("GET", "DELETE")
        ),
        # It also makes anew the streams and queues that the broker has lost,
        f"{_API}.STREAM.INFO.*",
        f"{_API}.CONSUMER.INFO.*.*",
        *(f"{_API}.STREAM.CREATE.{stream.name}" for stream in STREAMS),
        *(f"{_API}.CONSUMER.CREATE.{q.stream.name}.{q.name}.{q.subject}" for q in QUEUES),
        # and sends again whatever the broker has passed over.
        "evenhand.draft.>",
        "evenhand.feedback.>",
    ),
    # To see whether the broker has lost something that it sent. These give counts and no content.
    "reports": (
        *(f"{_API}.STREAM.INFO.{stream.name}" for stream in (NOTICES, DEAD)),
        *dict.fromkeys(
            call
            for route in ROUTES_FROM["reports"]
            for queue in ROUTES[route]
            for call in (
                f"{_API}.STREAM.INFO.{queue.stream.name}",
                f"{_API}.CONSUMER.INFO.{queue.stream.name}.*",
            )
        ),
    ),
    # The queues of outside graders are named by a file, and that stream holds nothing else.
    "grader": (
        f"{_API}.CONSUMER.DURABLE.CREATE.{OUTSIDE.name}.*",
        f"{_API}.CONSUMER.CREATE.{OUTSIDE.name}.>",
        f"{_API}.CONSUMER.INFO.{OUTSIDE.name}.*",
        f"{_API}.CONSUMER.MSG.NEXT.{OUTSIDE.name}.*",
        f"$JS.ACK.{OUTSIDE.name}.>",
        f"$JS.ACK.*.*.{OUTSIDE.name}.>",
        "evenhand.dead.*.*",
    ),
    # A backlog's age is the time on its oldest message.
    "monitor": (
        f"{_API}.CONSUMER.INFO.*.*",
        f"{_API}.STREAM.INFO.*",
        *(f"{_API}.STREAM.MSG.GET.{stream.name}" for stream in STREAMS if stream is not INBOX),
    ),
}


@dataclass(frozen=True)
class Permissions:
    publish: tuple[str, ...]
    subscribe: tuple[str, ...]


def users() -> dict[str, Permissions]:
    """The services; `platform`, which sends events and reads notices; and the operator."""
    notices = Queue("platform", NOTICES, NOTICES.subjects[0])
    own_consumer = f"{NOTICES.name}.{notices.name}"
    platform = (
        INBOX_SUBJECT,
        f"{_API}.CONSUMER.DURABLE.CREATE.{own_consumer}",
        f"{_API}.CONSUMER.CREATE.{own_consumer}",
        f"{_API}.CONSUMER.CREATE.{own_consumer}.>",
        *_consuming(notices),
    )
    return {
        **{service: _of_service(service) for service in ERASURE_QUEUES},
        "platform": Permissions(platform, ("_INBOX.platform.>",)),
        "migrate": Permissions(("$JS.>", "evenhand.>"), ("_INBOX.>",)),
    }


def _of_service(service: str) -> Permissions:
    publish = [*SENDS[service], *_OVERSIGHT.get(service, ())]
    for queue in QUEUES:
        if queue.service == service:
            publish += [*_consuming(queue), f"evenhand.dead.{queue.name}.*"]
    subscribe = [f"_INBOX.{service}.>"]
    if service == "ingest":
        publish += (f"_INBOX.{asker}.>" for asker in _TAKE_NOTES)
        subscribe.append(notes.SUBJECT)
    if service in _TAKE_NOTES:
        publish.append(notes.SUBJECT)
    return Permissions(tuple(publish), tuple(subscribe))


def _consuming(queue: Queue) -> tuple[str, ...]:
    consumer = f"{queue.stream.name}.{queue.name}"
    return (
        f"{_API}.CONSUMER.INFO.{consumer}",
        f"{_API}.CONSUMER.MSG.NEXT.{consumer}",
        f"$JS.ACK.{consumer}.>",
        f"$JS.ACK.*.*.{consumer}.>",  # newer servers put a domain and an account first
    )
