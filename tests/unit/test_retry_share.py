import time
from contextlib import ExitStack

import pytest

from evenhand.bus.retries import RetryShare


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def admitted(share, most=100, **message):
    with ExitStack() as stack:
        for count in range(most):
            if not share.admits(**{"has_failed": True, "fresh_waiting": True} | message):
                return count
            stack.enter_context(share.held())
    return most


def test_retries_get_a_quarter_of_the_workers_and_more_while_they_succeed():
    share = RetryShare(12)
    assert admitted(share) == 3
    for _ in range(20):
        share.succeeded()
    assert admitted(share) == 12
    share.failed()
    assert admitted(share) == 3


def test_work_that_met_an_outage_gives_way_only_to_fresh_work_and_only_so_much_of_it(clock):
    share = RetryShare(12)
    assert admitted(share, has_failed=False) == 100
    share.failed()
    assert admitted(share, has_failed=False) == 3
    assert admitted(share, has_failed=False, fresh_waiting=False) == 100
    waits = [share.wait_in_line(2) for _ in range(400)]
    assert (waits[0], waits[-1]) == (2, pytest.approx(41.9))
    assert admitted(share, has_failed=False) == 100


def test_a_lone_worker_gives_fresh_work_as_long_as_a_failed_retry_took(clock):
    share = RetryShare(1)
    with share.held():
        clock[0] += 120
        share.failed()
    clock[0] += 119
    assert (admitted(share), admitted(share, 1, fresh_waiting=False)) == (0, 1)
    clock[0] += 2
    assert admitted(share, 1) == 1
