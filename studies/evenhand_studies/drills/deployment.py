"""The real services with a broker, a store and a faulty simulator of their own, and what fired."""

import asyncio
import os
import secrets
import sys
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from evenhand.assessment import OUR_GRADER
from evenhand.client import AsyncClient
from evenhand.errors import UnavailableError
from evenhand.local import web
from evenhand.local.children import answers, child, free_port
from evenhand.local.folder import Folder
from evenhand.probes.battery import ProbeSettings, family_of
from evenhand.settings import Settings
from evenhand.simulator.opinion import Opinion
from evenhand.simulator.population import Student
from evenhand.simulator.server import simulator
from evenhand.stats.sequences import GAP_VERDICTS
from evenhand.store import Store
from evenhand.store.tables.monitor import reference_scores, student_groups
from evenhand.store.tables.probes import probe_credits, probe_trials
from evenhand_grader.settings import GraderSettings
from evenhand_monitor.records.probes import ledgers

_FOUND = {
    "evenhand_failure_verdict": "failure:{failure}",
    "evenhand_group_outcome_verdict": "outcome:{group}:{status}",
    "evenhand_repeat_verdict": "repeat",
    "evenhand_known_answers_verdict": "known_answers",
}
_READ = (*_FOUND, "evenhand_gap_verdict", "evenhand_probe_", "evenhand_sessions_total")
STRATEGY = GraderSettings.model_fields["strategy"].default
_COMMAND = (sys.executable, "-m", "evenhand_cli")
POLL_SECONDS = 0.3
PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Scrape:
    """What a drill reads from `/metrics` at one moment."""

    sessions: int
    pairs: int
    findings: list[str]

    @classmethod
    def of(cls, metrics: str) -> "Scrape":
        wanted = "\n".join(line for line in metrics.splitlines() if line.startswith(_READ))
        samples = [s for family in text_string_to_metric_families(wanted) for s in family.samples]
        sessions = (s.value for s in samples if s.name == "evenhand_sessions_total")
        pairs = (
            s.value
            for s in samples
            if s.name == "evenhand_probe_pairs" and ":" not in s.labels["probe"]
        )
        findings = {name for sample in samples if sample.value and (name := _finding(sample))}
        return cls(int(sum(sessions)), int(sum(pairs)), sorted(findings))


def _finding(sample: Sample) -> str | None:
    labels = sample.labels
    if sample.name == "evenhand_probe_finding":
        return f"probe:{family_of(labels['probe'])}"
    if sample.name == "evenhand_gap_verdict" and labels["verdict"] in GAP_VERDICTS:
        return f"gap:{labels['group']}:{labels['verdict']}"
    if sample.name in _FOUND and labels["verdict"] == "found":
        return _FOUND[sample.name].format(**labels)
    return None


@dataclass
class Deployment:
    """A throwaway copy of every service, for one drill."""

    client: AsyncClient
    store: Store
    opinion: Opinion
    environment: Mapping[str, str]
    sessions: int = 0

    def begin_late_fault(self) -> None:
        self.opinion.late_after = self.opinion.judgements

    async def play(self, students: Sequence[Student]) -> Scrape:
        """Send the students' events, and look once they and the probes they paid for are done."""
        await self.client.send([event for student in students for event in student.events])
        self.sessions += len(students)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
            if await self.store.read(self._is_at_rest):
                scrape = Scrape.of(await self.metrics())
                if scrape.sessions == self.sessions:
                    return scrape
        raise UnavailableError("The drill's services have stopped making progress.")

    async def metrics(self) -> str:
        return (await self.client.request("GET", "/metrics")).text

    async def command(self, *arguments: str) -> tuple[int, str]:
        """Run `evenhand` as an operator would. Gives the exit code and the output."""
        process = await asyncio.create_subprocess_exec(
            *_COMMAND,
            *arguments,
            env={**os.environ, **self.environment},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            said, _ = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
        return await process.wait(), said.decode(errors="replace")

    def _is_at_rest(self, connection: sa.Connection) -> bool:
        def rows(table: sa.Table) -> int:
            return connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()

        heard = (probe_credits, student_groups, reference_scores)
        if rows(probe_trials) or any(rows(table) < self.sessions for table in heard):
            return False
        ledger = ledgers(connection)[OUR_GRADER]
        return ledger.credit < ledger.price(ProbeSettings.model_fields["repeat_runs"].default)


@asynccontextmanager
async def deployed(
    faults: Mapping[str, float], budget: float, webhook_url: str = ""
) -> AsyncIterator[Deployment]:
    model = simulator(faults=faults, late_after=sys.maxsize)
    with scratch_folder() as folder:
        async with (
            web.serving(model, web.listen("127.0.0.1", 0)) as model_url,
            started(
                folder,
                model="simulator",
                api_base=f"{model_url}/v1",
                concurrency=16,
                probe_budget=budget,
                webhook_url=webhook_url,
                webhook_secret=webhook_url and secrets.token_hex(16),
            ) as (client, environment),
        ):
            with closing(Store(Folder(folder).database_url.get_secret_value())) as store:
                yield Deployment(client, store, model.state.opinion, environment)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="evenhand-drill-") as name:
        yield Path(name)


@asynccontextmanager
async def started(
    data: Path, **settings: object
) -> AsyncIterator[tuple[AsyncClient, dict[str, str]]]:
    """`evenhand up` with these settings alone. Gives a client of it, and its environment.

    Made-up students must never reach the broker, store or webhook that the shell names.
    """
    token, port = secrets.token_hex(16), free_port()
    url = f"http://127.0.0.1:{port}"
    settings |= {"data": data, "cache": Settings.load().cache, "port": port, "token": token}
    unset = {name: "" for name in os.environ if name.upper().startswith(("EVENHAND_", "OTEL_"))}
    environment = unset | {f"EVENHAND_{name.upper()}": str(own) for name, own in settings.items()}
    up = child(
        [*_COMMAND, "up"], data / "up.log", answers(f"{url}/readyz"), environment=environment
    )
    async with up, AsyncClient(url, token) as client:
        yield client, environment
