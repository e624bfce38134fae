"""The figures that RSMTool expects from its own sample table."""

import polars as pl
import pytest


def expected(public_data, name):
    """A file's rows, by their first cell."""
    rows = pl.read_csv(public_data / f"rsmtool/expected/{name}.csv").to_dicts()
    return {next(iter(row.values())): row for row in rows}


def exactly(value):
    return pytest.approx(value, abs=1e-9, rel=0)
