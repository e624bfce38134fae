"""The reports service's settings."""

from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field, HttpUrl, SecretStr, ValidationInfo, field_validator, model_validator

from evenhand.results.marks import BlindSample


class ReportSettings(BlindSample):
    public_url: HttpUrl | None = Field(
        default=None,
        description="Where students reach the service, such as `https://progress.example.org`. "
        "Links start with it.",
    )
    time_zone: ZoneInfo = Field(
        default="America/New_York",
        validate_default=True,
        description="The time zone of the dates in a student's report, unless the link or the "
        "student names another.",
    )
    link_days: float = Field(
        default=14, gt=0, le=366, description="How many days a link to a student's report works."
    )
    link_salt: SecretStr = Field(
        default=SecretStr(""),
        description="Any text. Changing it revokes every link to a report given out so far.",
    )
    webhook_url: HttpUrl | None = Field(
        default=None, description="Each `report.ready` notice is posted here."
    )
    webhook_secret: SecretStr | None = Field(
        default=None, description="Signs the webhook. Several, separated by commas, all sign."
    )
    review_sample: float = Field(
        default=0.02,
        ge=0,
        le=1,
        validate_default=True,
        description="The share of graded sessions that go to a reviewer as a spot check. It is 0 "
        "if `EVENHAND_BLIND_SAMPLE` is 1, so that markers are not shown the scores.",
    )
    rubric_file: Path | None = Field(
        default=None, description="A rubric to use in place of the one shipped."
    )
    proxy_user_header: str | None = Field(
        default=None,
        description="The header in which an authenticating proxy names the reviewer, such as "
        "`X-Forwarded-Email`.",
    )
    proxy_secret: SecretStr | None = Field(
        default=None,
        description="The secret that the authenticating proxy must send in "
        "`X-Evenhand-Proxy-Secret`.",
    )
    ask_demographics: bool = Field(
        default=True, description="Whether the report invites students to describe themselves."
    )
    demographic_questions: Path | None = Field(
        default=None, description="A YAML file of questions in place of the shipped ones."
    )

    @field_validator("review_sample")
    @classmethod
    def _gives_no_blind_case_away(cls, share: float, about: ValidationInfo) -> float:
        return 0 if about.data.get("blind_sample") == 1 else share

    @model_validator(mode="after")
    def _proxy_proves_itself(self) -> Self:
        if bool(self.proxy_user_header) != bool(self.proxy_secret):
            raise ValueError("EVENHAND_PROXY_USER_HEADER and EVENHAND_PROXY_SECRET go together")
        return self

    @model_validator(mode="after")
    def _webhook_is_signed(self) -> Self:
        if self.webhook_url and not self.webhook_secret:
            raise ValueError("EVENHAND_WEBHOOK_URL needs EVENHAND_WEBHOOK_SECRET")
        return self
