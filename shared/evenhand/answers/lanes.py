"""How a service shares its places between the queues of short answers.

It is apart from the events, so that `evenhand score` does not load the broker's client.
"""

from collections.abc import Mapping

from evenhand.bus.consumer import Handler, Subscription
from evenhand.bus.topology import Queue


def answer_lanes(queues: Mapping[str, Queue], handle: Handler, places: int) -> list[Subscription]:
    return [
        Subscription(queues["answers"], handle, workers=places),
        Subscription(queues["answerbackfill"], handle, workers=places - places // 4),
        Subscription(queues["answerprobes"], handle, workers=max(1, places // 4)),
    ]
