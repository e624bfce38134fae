"""The graders that a replica can run: the one in its settings, and each registered candidate."""

import asyncio
import logging
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from evenhand.assessment import Assessment
from evenhand.bus.queued_work import QueuedWork
from evenhand.errors import SetupError, UnavailableError
from evenhand.events.internal import GradingRequested
from evenhand.model.long_texts import in_a_thread_if_long
from evenhand.service import Context
from evenhand.store import upsert, versions
from evenhand.store.tables.rollouts import candidates, grader_builds
from evenhand.store.versions import DEPLOYED, Recipe
from evenhand_grader.grader import Grader

log = logging.getLogger(__name__)

_IN_SHADOW = sa.select(candidates.c.name).filter_by(retired_at=None)
_FILES = ("prompt", "rubric", "calibration")


class Candidates:
    def __init__(self, context: Context, deployed: Grader) -> None:
        self._context = context
        self._deployed = deployed
        self._built: dict[str, Grader | SetupError] = {DEPLOYED: deployed}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._reported: dict[str, dict[str, str | None]] = {}
        self._following: str | None = None

    async def start(self) -> None:
        await self._report(DEPLOYED, self._deployed.provenance.version, None)
        await self._announce()

    async def follow(self) -> None:
        """Build new candidates before any work needs them, so that a bad one is known at once."""
        await self._announce()
        for name in await self._context.store.read(lambda db: db.scalars(_IN_SHADOW).all()):
            await self._build_once(name)

    async def grade(
        self, name: str, request: GradingRequested, queued: QueuedWork | None
    ) -> Assessment:
        """A candidate that cannot grade never stops the process, which `rollback` may need.

        In shadow its work ends unscored. In force, students' work waits.
        """
        built, made = await self._build_once(name), None
        if isinstance(built, SetupError):
            problem = str(built)
        else:
            made = built.provenance
            try:
                draft = await in_a_thread_if_long(request.turns, built.grade(request, queued))
            except SetupError as error:
                problem = _unaddressed(str(error), built.model.endpoint.api_base)
            else:
                await self._report(name, made.version, None)
                return draft
            await self._report(name, made.version, problem)
        if request.work.candidate:
            return Assessment(status="unscored", reason=problem, provenance=made)
        raise UnavailableError(
            f"{name} is in force and cannot grade; see `evenhand rollback`. {problem}"
        )

    async def _announce(self) -> None:
        store = self._context.store
        if (name := (await store.read(versions.in_force)).name) == self._following:
            return
        built = await self._build_once(name)
        version = built.provenance.version if isinstance(built, Grader) else None
        if name != DEPLOYED:
            log.warning(
                "Grading with the promoted candidate %s, version %s, in place of the settings. "
                "`evenhand promote %s` returns to them.",
                *(name, version, DEPLOYED),
            )
        elif self._following:
            log.info("Grading with the settings again, version %s.", version)
        for warning in await store.read(lambda db: versions.warnings_about(db, version)):
            log.warning("%s It is in force, and is grading students.", warning)
        self._following = name

    async def _build_once(self, name: str) -> Grader | SetupError:
        if name not in self._built:
            async with self._turns[name]:
                if name not in self._built:
                    self._built[name] = await self._build(name)
        return self._built[name]

    async def _build(self, name: str) -> Grader | SetupError:
        recipe = await self._context.store.read(lambda db: Recipe.of(db, name))
        with TemporaryDirectory(prefix="evenhand-candidate-") as folder:
            given = _written(recipe, Path(folder))
            # A calibration suits only the grader that it was fitted for.
            settings = self._deployed.settings.model_copy(
                update={"calibration_file": None, **given}
            )
            try:
                grader = await Grader.open(self._context.models, settings, recipe)
            except SetupError as error:
                problem = _unaddressed(str(error).replace(f"{folder}/", "Its "), recipe.api_base)
                await self._report(name, None, problem)
                return SetupError(problem)
        await self._report(name, grader.provenance.version, None)
        return grader

    async def _report(self, name: str, version: str | None, problem: str | None) -> None:
        row = {"name": name, "problem": problem} | ({"version": version} if version else {})
        if self._reported.get(name) != row:
            await self._context.store.write(lambda db: upsert(db, grader_builds, [row]))
            self._reported[name] = row


def _unaddressed(said: str, api_base: str | None) -> str:
    """A candidate's address is for whoever registered it."""
    return said.replace(api_base, "its address") if api_base else said


def _written(recipe: Recipe, folder: Path) -> dict[str, Path]:
    files = {}
    for kind in _FILES:
        if (text := getattr(recipe, kind)) is not None:
            files[f"{kind}_file"] = file = folder / kind
            file.write_text(text, encoding="utf-8")
    return files
