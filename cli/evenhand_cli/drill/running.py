"""Running a drill, and telling what came of it."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from evenhand.simulator.faults import FAULTS
from evenhand.simulator.population import population
from evenhand_cli import terminal
from evenhand_cli.drill.scenarios import Scenario
from evenhand_cli.drill.stage import STRATEGY, staged

_STUDENTS_A_LOOK = 20
_LEAST_SESSIONS = 60
"""With fewer, the groups are too small for an unrelated gap to have had its chance to fire."""


async def run_drill(fault: str, scenario: Scenario, seed: int = 0) -> dict[str, Any]:
    """It ends once the fault is found, or something unrelated is, or the sessions run out."""
    students = population(seed)
    fired: dict[str, dict[str, Any]] = {}
    async with staged({fault: scenario.size} if fault in FAULTS else {}, scenario.budget) as stage:
        with terminal.progress() as progress:
            task = progress.add_task("Sessions", total=scenario.most_sessions)
            while True:
                if stage.sessions == scenario.fair_sessions:
                    stage.begin_late_fault()
                scrape = await stage.play(list(islice(students, _STUDENTS_A_LOOK)))
                progress.advance(task, _STUDENTS_A_LOOK)
                for name in scrape.findings:
                    kind = _kind(name, scenario, scrape.sessions)
                    when = {"sessions": scrape.sessions, "pairs": scrape.pairs}
                    fired.setdefault(name, {"finding": name, "kind": kind, **when})
                unrelated = [name for name in fired if fired[name]["kind"] == "unrelated"]
                missed = scenario.missed(fired)
                found = scenario.expected and not missed and stage.sessions >= _LEAST_SESSIONS
                if found or unrelated or stage.sessions >= scenario.most_sessions:
                    break
    return {
        "fault": fault,
        "size": scenario.size,
        "passed": not (missed or unrelated),
        "findings": list(fired.values()),
        "missed": missed,
        "unrelated": unrelated,
        "sessions": scrape.sessions,
        "pairs": scrape.pairs,
        "fair_sessions": scenario.fair_sessions,
        "strategy": STRATEGY,
        "probe_budget": scenario.budget,
        "seed": seed,
        "simulated": True,
    }


def _kind(finding: str, scenario: Scenario, sessions: int) -> str:
    if sessions <= scenario.fair_sessions or scenario.unrelated([finding]):
        return "unrelated"
    return "planted" if finding in scenario.expected else "consequence"


def show(report: Mapping[str, Any]) -> None:
    def say(text: str, style: str | None = None) -> None:
        terminal.out.print(text, style=style, soft_wrap=True)

    if fault := FAULTS.get(report["fault"]):
        say(f"Planted {report['fault']}={report['size']:g}: {fault.size_means}.", "bold")
    else:
        say("Planted nothing.", "bold")
    if report["fair_sessions"]:
        say(f"The first {report['fair_sessions']} sessions were graded fairly.")
    say(
        f"{report['sessions']} simulated sessions and {report['pairs']} probe pairs, under the "
        f"{report['strategy']} strategy, with {report['probe_budget']:.0%} of calls on probes."
    )
    for row in report["findings"]:
        style = {"planted": "green", "unrelated": "red"}.get(row["kind"])
        say(f"  {row['finding']} fired after {row['sessions']} sessions ({row['kind']})", style)
    for name in report["missed"]:
        say(f"  {name} did not fire", "red")
    if not report["findings"]:
        say("  Nothing fired.")
    say("Passed." if report["passed"] else "Failed.", "green" if report["passed"] else "red")
