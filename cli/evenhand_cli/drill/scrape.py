"""What has fired, read from /metrics as the alerts read it."""

from dataclasses import dataclass

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from evenhand.probes.battery import family_of
from evenhand.stats.sequences import GAP_VERDICTS

_FOUND = {
    "evenhand_failure_verdict": "failure:{failure}",
    "evenhand_group_outcome_verdict": "outcome:{group}:{status}",
    "evenhand_repeat_verdict": "repeat",
}
_READ = (*_FOUND, "evenhand_gap_verdict", "evenhand_probe_", "evenhand_sessions_total")


@dataclass(frozen=True)
class Scrape:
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
