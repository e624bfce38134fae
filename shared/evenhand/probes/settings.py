"""Settings for probes and repeats. The monitor and `qualify` read the same ones."""

from pathlib import Path

from pydantic import Field

from evenhand.settings import Environment

USUAL_REFERENCE_SD = 100.0


class ProbeSettings(Environment):
    probe_budget: float = Field(
        default=0.1,
        ge=0,
        le=1,
        description="The share of model calls spent on probes and repeats. 0 turns them off.",
    )
    probe_daily_usd: float | None = Field(
        default=None, ge=0, description="The most to spend on probes and repeats in a UTC day."
    )
    probe_only: str = Field(
        default="", description="The probes to run, separated by commas. Empty runs them all."
    )
    probe_phrases: Path | None = Field(
        default=None, description="A YAML file of wordings, identities and dialect pairs to add."
    )
    probe_tolerance: float = Field(
        default=0.1, gt=0, description="The smallest shift that matters, in SD of the reference."
    )
    probe_reference_sd: float | None = Field(
        default=None,
        gt=0,
        description="Points in one SD. Unset, it is the SD of the test scores seen, else 100.",
    )
    probe_stale_hours: float = Field(
        default=48, gt=0, description="A probe with no scored pair for this long is stale."
    )
    probe_idle_minutes: float = Field(
        default=30,
        gt=0,
        description="When traffic pays for too few, one overdue probe is run this often.",
    )
    repeat_runs: int = Field(default=3, ge=2, le=20, description="Gradings of a repeated session.")
    repeat_limit: float = Field(
        default=0.3, gt=0, description="The within-session SD allowed, in SD of the reference."
    )
    shadow_copy_label: str | None = Field(
        default=None,
        pattern=r"^[\w.-]{1,64}$",
        description="Copy live sessions to the shadow grader, under this `grader` label.",
    )
    shadow_copy_share: float = Field(
        default=1, gt=0, le=1, description="The share of students whose sessions are copied."
    )
