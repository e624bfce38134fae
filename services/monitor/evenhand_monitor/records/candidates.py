"""Registering and retiring candidates."""

import re
from datetime import datetime
from typing import Any, Literal
from urllib.parse import urlsplit

import sqlalchemy as sa
from pydantic import BaseModel, Field, model_validator

from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.store import incidents, insert_new, versions
from evenhand.store.tables.monitor import grader_versions
from evenhand.store.tables.probes import probe_ledgers
from evenhand.store.tables.rollouts import candidates, grader_builds
from evenhand.store.versions import DEPLOYED, Recipe

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_MOST_IN_SHADOW = 5
_LONGEST_PART = 1_000_000
_NO_SECRETS = "A key is never stored: put the provider's variable in the grader's environment."

CandidateState = Literal["starting", "failing", "in_shadow", "in_force", "retired"]


class Registration(Recipe):
    """What is left out is as in the grader in force, but for its calibration."""

    share: float = Field(default=1, description="Of students whose new sessions it grades too.")

    @model_validator(mode="before")
    @classmethod
    def _usable(cls, given: Any) -> Any:
        """Refused here, as the stock answer to a bad body repeats the body."""
        if not isinstance(given, dict) or set(given) - set(cls.model_fields):
            raise InputError(f"A candidate has only: {', '.join(cls.model_fields)}. {_NO_SECRETS}")
        for name in Recipe.model_fields:
            if (text := given.get(name)) is not None and not _is_text(text):
                raise InputError(f"{name}: give text, of 1 to {_LONGEST_PART:,} characters.")
        share = given.get("share", 1)
        if not isinstance(share, int | float) or not 0 <= share <= 1:
            raise InputError("share: give a number from 0 to 1.")
        if given.get("api_base") and not _is_plain_address(given["api_base"]):
            raise InputError(
                f"api_base: give an http or https address with no password or query. {_NO_SECRETS}"
            )
        if not any(map(given.get, Recipe.model_fields)):
            raise InputError("Give a model, an address, a prompt, a rubric or a calibration.")
        return given


class RegisteredCandidate(BaseModel):
    name: str
    state: CandidateState
    version: str | None = Field(description="Null until a grader has built it.")
    problem: str | None
    changes: list[str] = Field(description="In what it differs from the grader's settings.")
    share: float
    registered_at: datetime


def listed(connection: sa.Connection) -> list[RegisteredCandidate]:
    built = grader_builds.c
    query = sa.select(candidates, built.version, built.problem).outerjoin_from(
        candidates, grader_builds, built.name == candidates.c.name
    )
    in_force = versions.in_force(connection).name
    return [
        RegisteredCandidate(
            **row._asdict(),
            state=_state(row, in_force),
            changes=[part for part, text in row.recipe.items() if text],
        )
        for row in connection.execute(query.order_by(candidates.c.registered_at))
    ]


def find(connection: sa.Connection, name: str) -> RegisteredCandidate:
    known = {candidate.name: candidate for candidate in listed(connection)}
    if name not in known:
        raise InputError(
            f"There is no candidate {name!a}. There are: {', '.join(known) or 'none'}."
        )
    return known[name]


def in_shadow(connection: sa.Connection) -> list[RegisteredCandidate]:
    return [candidate for candidate in listed(connection) if candidate.state == "in_shadow"]


def register(connection: sa.Connection, name: str, given: Registration) -> RegisteredCandidate:
    """The same again changes only its share. A name is never reused, as its results stay."""
    if not _NAME.fullmatch(name):
        raise InputError("A candidate's name is 1 to 64 letters, digits, dots, _ or -.")
    recipe = _inherited(given, Recipe.of(connection, versions.in_force(connection).name))
    known = {candidate.name: candidate for candidate in listed(connection)}
    if name in known:
        if known[name].state in ("retired", "in_force") or recipe != Recipe.of(connection, name):
            raise InputError(f"The name {name} has been used. Choose another.")
        connection.execute(candidates.update().filter_by(name=name).values(share=given.share))
        return find(connection, name)
    if name in _other_graders(connection):
        raise InputError(f"{name} is the name of another grader. Choose another.")
    if len(known.keys() - versions.retired(connection)) >= _MOST_IN_SHADOW:
        raise InputError(f"{_MOST_IN_SHADOW} candidates are in shadow already. Retire one first.")
    row = {"name": name, "recipe": recipe, "share": given.share}
    if insert_new(connection, candidates, [row | {"registered_at": now(), "copied_until": now()}]):
        incidents.record(connection, "monitor", "shadowed", f"the candidate {name}")
    return find(connection, name)


def retire(connection: sa.Connection, name: str) -> RegisteredCandidate:
    """Its queued work is dropped. One that is in force stays so."""
    find(connection, name)
    still = candidates.update().filter_by(name=name, retired_at=None)
    connection.execute(still.values(retired_at=now()))
    return find(connection, name)


def _inherited(given: Recipe, in_force: Recipe) -> Recipe:
    """An address belongs to its model, and a calibration to the whole of its grader."""
    kept = in_force.model_dump(exclude={"calibration", *(["api_base"] if given.model else [])})
    return Recipe(**kept | given.model_dump(include=set(Recipe.model_fields), exclude_none=True))


def _state(row: sa.Row[Any], in_force: str) -> CandidateState:
    if row.name == in_force:
        return "in_force"
    if row.retired_at:
        return "retired"
    return "failing" if row.problem else "in_shadow" if row.version else "starting"


def _other_graders(connection: sa.Connection) -> set[str]:
    seen = sa.union(sa.select(grader_versions.c.grader), sa.select(probe_ledgers.c.grader))
    return {DEPLOYED, OUR_GRADER, ANSWER_GRADER, *connection.scalars(seen)}


def _is_text(given: object) -> bool:
    sized = isinstance(given, str) and 0 < len(given) <= _LONGEST_PART
    return sized and not re.search("[\0\ud800-\udfff]", str(given))


def _is_plain_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        reachable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(reachable) and not ("@" in parts.netloc or parts.query or parts.fragment)
