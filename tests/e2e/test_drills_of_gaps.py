import pytest

from tests.support.drills import drilled


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ("group_bias", "gap:East:under_scored"),
        ("late_bias", "gap:East:under_scored"),
        ("overpositive", "failure:overpositivity"),
        ("compression", "failure:compression"),
        ("collapse", "failure:collapse"),
        ("drops_group", "outcome:East:unscored"),
        ("lenient", "known_answers"),
    ],
)
async def test_a_fault_raises_its_own_finding(fault, finding):
    assert await drilled(fault) == {finding}


async def test_no_fault_raises_nothing_and_the_shells_own_services_are_left_alone(
    monkeypatch, tmp_path
):
    monkeypatch.setenv("EVENHAND_DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    assert await drilled("none") == set()
    assert not (tmp_path / "real.db").exists()
