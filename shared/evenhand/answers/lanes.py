"""Short answers have queues of their own, so that they neither wait for sessions nor delay them."""

from collections.abc import Mapping

from evenhand.bus.consumer import Handler, Subscription
from evenhand.bus.topology import Queue


def answer_lanes(queues: Mapping[str, Queue], handle: Handler, places: int) -> list[Subscription]:
    return [
        Subscription(queues["answers"], handle, workers=places),
        Subscription(queues["answerbackfill"], handle, workers=places - places // 4),
        Subscription(queues["answerprobes"], handle, workers=max(1, places // 4)),
    ]
