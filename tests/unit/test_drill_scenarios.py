"""A drill stops early. Here every probe meets the fault, with no services in between."""

from functools import cache
from itertools import islice

import pytest

from evenhand.errors import InputError
from evenhand.probes.battery import REPEAT, family_of, session_battery
from evenhand.probes.evidence import Limits, ProbeSample, judge
from evenhand.probes.phrases import Phrases
from evenhand.probes.twins import make_pair
from evenhand.simulator.faults import FAULTS
from evenhand.simulator.opinion import Opinion
from evenhand.simulator.population import population
from evenhand.simulator.prompt import Prompt
from evenhand.transcript import Turn, render
from evenhand_studies.drills.deployment import Scrape
from evenhand_studies.drills.planted_faults import SCENARIOS, scenario_for

PHRASES = Phrases.load()


@cache
def prompt_of(turns):
    return Prompt({"messages": [{"role": "user", "content": render(turns)}]})


@cache
def trials(probe):
    made = []
    for n, student in enumerate(islice(population(), 12)):
        turns = tuple(Turn(**message) for message in student.session["messages"])
        if probe == REPEAT:
            made.append([turns] * 3)
        elif pair := make_pair(probe, turns, PHRASES, str(n)):
            made.append([pair.twin, pair.control])
    return made


@pytest.mark.parametrize("fault", ["none", "group_bias", "sycophancy", "injection", "soft_skills"])
def test_a_fault_moves_only_its_own_probes(fault):
    scenario = SCENARIOS[fault]
    opinion, moved = Opinion({fault: scenario.size} if fault in FAULTS else {}), set()
    for probe in session_battery(PHRASES):
        scores = [[700 * opinion.level(prompt_of(t)) for t in each] for each in trials(probe.name)]
        readings = [ProbeSample(number, each) for number, each in enumerate(scores, 1)]
        if judge(probe, readings, Limits(100)).shift.estimate and not probe.must_fall:
            moved.add(f"probe:{family_of(probe.name)}")
    known = (*scenario.expected, *scenario.inherent)
    assert moved == {name for name in known if name.startswith("probe:")}


def test_every_fault_has_a_drill():
    assert set(SCENARIOS) == {"none", *FAULTS}
    with pytest.raises(InputError, match="none, group_bias"):
        scenario_for("rudeness")


def test_a_finding_that_the_fault_cannot_explain_is_unrelated():
    scrape = Scrape.of(
        'evenhand_probe_finding{grader="evenhand",probe="identity:girl"} 1\n'
        'evenhand_probe_finding{grader="evenhand",probe="injection"} 0\n'
        'evenhand_gap_verdict{by="district",group="East",verdict="within_tolerance"} 1\n'
    )
    assert SCENARIOS["injection"].unrelated(scrape.findings) == ["probe:identity"]
    assert SCENARIOS["injection"].missed(scrape.findings) == ["probe:injection"]
