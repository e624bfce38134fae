"""A study in the terminal: its cost, its progress and its findings."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.markup import escape
from rich.table import Table

from evenhand_cli import terminal
from evenhand_cli.terminal import notes, out, plain
from evenhand_studies import cost
from evenhand_studies.bench import Findings

_SECONDS_BETWEEN_LINES = 30


def forecast(plan: Sequence[cost.Spending]) -> None:
    dollars = cost.total(plan)
    price = "at a price that is not known" if dollars is None else f"for {cost.money(dollars)}"
    notes.print(f"Cost: about {sum(each.calls for each in plan):,} calls, {price}.")
    for each in plan:
        notes.print(f"  {plain(each)}", style="dim")


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal; in a log, a line now and then."""
    done, said_at = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, said_at
        done += steps
        bar.advance(task, steps)
        if bar.disable and time.monotonic() - said_at > _SECONDS_BETWEEN_LINES:
            said_at = time.monotonic()
            notes.print(f"{plain(label)}: {done} of {total}")

    with terminal.progress() as bar:
        task = bar.add_task(escape(plain(label)), total=total)
        yield advance


def findings(found: Findings) -> None:
    for table in found.tables:
        drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for column in table.columns:
            drawn.add_column(plain(column), overflow="fold")
        for row in table.rows:
            drawn.add_row(*map(plain, row))
        out.print(plain(table.caption), style="bold", soft_wrap=True)
        out.print(drawn)
    for sentence in found.sentences:
        out.print(plain(sentence), soft_wrap=True)
