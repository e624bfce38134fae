"""Running one row, for its CPU seconds and peak memory."""

import asyncio
import json
import re
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from subprocess import DEVNULL, PIPE
from typing import Any

import httpx
import jmespath

from benchmarks.audit import Cost
from benchmarks.flow.pipeline import Pipeline, cpu_seconds
from tests.support.stack import COMMAND, TOKEN, Process, environment, eventually

MAY_BE_REFUSED = "  (may be refused)"
_SERVERS = {"up": "/readyz", "serve": "/readyz", "simulator": "/v1/models"}
_BAD_USE = 2  # other codes give a command's verdict
_PATIENCE = 1800
_NAMES = {
    "student": "simulated-student-7-0",
    "session": "simulated-session-7-0",
    "answer": "a0",
    "item": "na2so4",
    "other": "other",
    "study": "replay",
    "number": 1,
    "token": TOKEN,
}
_LOOKED_UP = {
    "link": ("/v1/students/$student/report", "link"),
    "case": ("/v1/reviews", "cases[0].id"),
    "appeal": ("/v1/reviews/$case?reviewer=first", "appeal"),
    "blind": ("/v1/reviews?queue=blind&reviewer=second", "cases[0].id"),
    "published": ("/v1/studies", "to_string([0])"),
}
# A child's peak memory starts at its parent's, so a bare Python stands between them.
_PARENT = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
print([os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024])
"""


class RowFailedError(Exception):
    pass


@dataclass
class Stage:
    """Where rows run: the folder of inputs, which is the current one, and perhaps `up`."""

    settings: dict[str, Any]
    names: dict[str, Any] = field(default_factory=dict)
    pipeline: Pipeline | None = None

    async def measure(self, row: str) -> tuple[Cost | None, Cost | None]:
        """The cost in the row's own process, and in `up` until its queues are empty again."""
        said = await self._filled(row.removesuffix(MAY_BE_REFUSED))
        strict = not row.endswith(MAY_BE_REFUSED)
        if self.pipeline is None:
            return await self._run(said, strict=strict), None
        (up,) = self.pipeline.deployment.processes
        Path(f"/proc/{up.pid}/clear_refs").write_text("5")  # noqa: ASYNC240 (resets the peak)
        before = cpu_seconds(up.pid)
        own = await self._run(said, strict=strict)
        await self.pipeline.seconds_for([])
        if said.startswith("PUT /v1/candidates/"):
            await eventually(self._candidates_have_started)
        return own, Cost(cpu_seconds(up.pid) - before, _peak_megabytes(up.pid))

    async def _candidates_have_started(self) -> bool:
        return '"starting"' not in (await self._request("GET", "/v1/candidates")).text

    async def _filled(self, text: str) -> str:
        names = _NAMES | self.names
        for name in _LOOKED_UP.keys() & Template(text).get_identifiers():
            path, place = _LOOKED_UP[name]
            found = await self._request("GET", await self._filled(path))
            names[name] = jmespath.search(place, found.json())
        return Template(text).substitute(names).replace('"None"', "null")

    async def _run(self, row: str, *, strict: bool) -> Cost | None:
        kind, rest = row.split(" ", 1)
        if kind == "python":
            code = f"import evenhand; {rest}"
            return await self._to_its_end(sys.executable, "-c", code, strict=strict)
        if kind != "evenhand":
            response = await self._request(kind, *rest.split(" ", 1))
            if response.is_server_error or (strict and response.is_error):
                raise RowFailedError(f"{response.status_code} {response.text}")
            return None
        if (arguments := shlex.split(rest))[0] in _SERVERS:
            return await self._until_ready(arguments)
        return await self._to_its_end(*COMMAND, *arguments, strict=strict)

    async def _request(self, method: str, path: str, body: str | None = None) -> httpx.Response:
        async with self.pipeline.deployment.monitor() as client:
            headers = {"Content-Type": "application/json"}
            return await client.request(method, path, content=body, headers=headers)

    async def _to_its_end(self, *command: str, strict: bool) -> Cost:
        parent = await asyncio.create_subprocess_exec(
            *(sys.executable, "-S", "-c", _PARENT, *command),
            env=environment(**self.settings),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=PIPE,
        )
        figures, errors = await parent.communicate()
        code, *cost = json.loads(figures)
        if code < 0 or b"Traceback" in errors or (strict and code == _BAD_USE):
            raise RowFailedError(errors.decode()[-500:])
        return Cost(*cost)

    async def _until_ready(self, arguments: list[str]) -> Cost:
        settings = dict(self.settings)
        if arguments[0] == "serve":
            served = self.pipeline.deployment
            settings |= {"nats_url": served.nats_url, "database_url": served.database_url}
        server = Process(Path(f"{arguments[0]}.log"), *arguments, **settings)

        async def answers() -> bool:
            if server.poll() is not None:
                raise RowFailedError(server.log.read_text()[-500:])
            with suppress(httpx.TransportError):
                return (await client.get(server.url + _SERVERS[arguments[0]])).is_success
            return False

        try:
            async with httpx.AsyncClient(trust_env=False) as client:
                await eventually(answers, _PATIENCE)
            return Cost(cpu_seconds(server.pid), _peak_megabytes(server.pid))
        finally:
            server.kill_group()


def _peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024
