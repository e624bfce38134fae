"""The one navigation of the staff's pages, which two services serve."""

from typing import NamedTuple

from fastapi import Request
from pydantic import Field, HttpUrl
from starlette.routing import NoMatchFound

from evenhand.settings import Environment

MONITOR, REVIEW, BLIND, DECIDED = "Monitor", "Review queue", "Blind marking", "Decided"
"""Each is also the name of its page's route."""


class Place(NamedTuple):
    name: str
    address: str
    current: bool


class Navigation(Environment):
    monitor_url: HttpUrl | None = Field(
        default=None,
        description="The address of the monitor's page, so that a separate reports service can "
        "link to it.",
    )
    review_url: HttpUrl | None = Field(
        default=None,
        description="The address of the `/review` page, so that a separate monitor can link to it.",
    )

    def places(self, request: Request, current: str | None) -> list[Place]:
        """A page that this process does not serve, and that has no address, is left out."""
        review = self.review_url and str(self.review_url).rstrip("/")
        elsewhere = {
            MONITOR: self.monitor_url and str(self.monitor_url),
            REVIEW: review,
            BLIND: review and f"{review}/blind",
            DECIDED: review and f"{review}/decided",
        }
        return [
            Place(name, address, name == current)
            for name, other in elsewhere.items()
            if (address := _served(request, name) or other)
        ]


def _served(request: Request, name: str) -> str | None:
    try:
        return str(request.app.url_path_for(name))
    except NoMatchFound:
        return None
