"""The services by name. Each is imported only where it runs, to spare the others its memory."""

from collections.abc import Iterable

from evenhand.service import Builder, Context, Service


async def _ingest(context: Context) -> Service:
    from evenhand_ingest.bootstrap import bootstrap

    return await bootstrap(context)


async def _grader(context: Context) -> Service:
    from evenhand_grader.bootstrap import bootstrap

    return await bootstrap(context)


async def _critic(context: Context) -> Service:
    from evenhand_critic.bootstrap import bootstrap

    return await bootstrap(context)


async def _monitor(context: Context) -> Service:
    from evenhand_monitor.bootstrap import bootstrap

    return await bootstrap(context)


async def _reports(context: Context) -> Service:
    from evenhand_reports.service import build

    return await build(context)


PARTS: dict[str, Builder] = {
    "ingest": _ingest,
    "grader": _grader,
    "critic": _critic,
    "monitor": _monitor,
    "reports": _reports,
}


def builders(names: Iterable[str]) -> dict[str, list[Builder]]:
    return {name: [PARTS[name]] for name in names}
