"""A promotion is refused if what it was judged on no longer holds."""

import pytest
import sqlalchemy as sa

from evenhand.errors import InputError
from evenhand.store import upsert
from evenhand.store.tables.rollouts import grader_builds
from evenhand_monitor.analyses.rollouts import promotion
from evenhand_monitor.analyses.rollouts.comparison import CandidateComparison
from evenhand_monitor.records import candidates

AGAINST_THE_FIRST = CandidateComparison.model_construct(in_force="v1", gaps=[], surely_worse=[])


def register(store, **versions):
    with store.transaction(writes=True) as connection:
        for name, version in {"deployed": "v1", **versions}.items():
            if name != "deployed":
                candidates.register(connection, name, candidates.Registration(model=name))
            if version:
                upsert(connection, grader_builds, [{"name": name, "version": version}])


def promote(store, name):
    with store.transaction(writes=True) as connection:
        promotion.promote(connection, promotion.PromotionRequest(name=name), AGAINST_THE_FIRST)


def promoted(store):
    with store.transaction() as connection:
        return [entry.name for entry in promotion.standing(connection).log]


def test_a_candidate_that_is_not_built_or_was_compared_with_another_grader_is_refused(store):
    register(store, ours="v2", theirs="v3", unbuilt=None)
    with pytest.raises(InputError, match="No grader has built it yet"):
        promote(store, "unbuilt")
    promote(store, "theirs")
    with pytest.raises(InputError, match="The grader in force has just changed"):
        promote(store, "ours")
    assert promoted(store) == ["theirs"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)  # SQLite has one writer
def test_of_two_promotions_at_once_the_later_is_refused_whole(store):
    register(store, ours="v2", theirs="v3")
    rivals = ["theirs"]

    @sa.event.listens_for(store.engine, "before_cursor_execute")
    def get_in_first(_connection, _cursor, statement, *_):
        if statement.startswith("INSERT INTO rollouts") and rivals:
            promote(store, rivals.pop())

    with pytest.raises(InputError, match="Someone else has just changed the grader"):
        promote(store, "ours")
    assert promoted(store) == ["theirs"]
    with store.transaction() as connection:
        assert candidates.find(connection, "ours").state == "in_shadow"
