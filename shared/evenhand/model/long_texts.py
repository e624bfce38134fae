"""Judging a long transcript in a thread, so that the service's event loop goes on answering.

A judgement parses students' text between its calls to a model, and the longest session that is
accepted takes many seconds to parse. So the whole judgement gets a thread and an event loop of its
own. Only its calls come back to the service's loop, which holds the connections and the limits.
"""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal

from evenhand.transcript import Turn

T = TypeVar("T")

_LONG = 20_000  # characters, as in the longest short answer; a usual chat is not worth a thread
_service_loop: ContextVar[asyncio.AbstractEventLoop] = ContextVar("service_loop")


async def in_a_thread_if_long(turns: Sequence[Turn], judgement: Coroutine[Any, Any, T]) -> T:
    """`judgement` must use nothing of the service's loop, except through a `Conversation`."""
    problems = sum(len(problem.text) for turn in turns for problem in turn.problems)
    if problems + sum(len(turn.text) for turn in turns) <= _LONG:
        return await judgement
    loop = asyncio.get_running_loop()

    async def judge() -> T:
        _service_loop.set(loop)
        return await judgement

    thread = ExitStack()
    portal = thread.enter_context(start_blocking_portal())
    try:
        return await asyncio.wrap_future(portal.start_task_soon(judge))
    finally:
        await asyncio.to_thread(thread.close)


async def on_the_services_loop(call: Coroutine[Any, Any, T]) -> T:
    if (loop := _service_loop.get(None)) is None:
        return await call
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, loop))
