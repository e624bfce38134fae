"""An impossible reference counts in no part of an audit."""

import numpy as np
import polars as pl
import pytest

import evenhand
from tests.support.fairness import assert_same


@pytest.mark.parametrize("options", [{}, {"time": "day"}, {"standardise": True}])
def test_an_impossible_reference_is_as_good_as_a_missing_one(options):
    chance = np.random.default_rng(1)
    ability, place = chance.normal(1000, 100, 400), pl.int_range(400)
    table = pl.DataFrame(
        {
            name: (ability + chance.normal(0, 30, 400)).round(-1)
            for name in ("score", "test", "again")
        }
        | {"race": chance.choice(["A", "B"], 400)}
        | {"day": np.datetime64("2026-01-01") + chance.permutation(400)}
    )

    def audit(absent):
        marred = table.with_columns(
            test=pl.when(place % 40 == 0).then(absent).otherwise("test"),
            again=pl.when(place % 40 == 1).then(absent).otherwise("again"),
        )
        named = {"score": "score", "reference": "test", "second_reference": "again", "by": "race"}
        return evenhand.audit(marred, **named, classic=True, **options)

    zeros, blanks = audit(0.0), audit(None)
    assert zeros["dropped"] == {"impossible reference": 10}
    assert zeros["agreement"]["prmse"] == pytest.approx(blanks["agreement"]["prmse"])
    assert zeros["agreement"]["prmse"] > 0.8
    assert zeros["classic"] == blanks["classic"]
    assert_same(*(own["by"]["race"]["fairness_measures"] for own in (zeros, blanks)))
