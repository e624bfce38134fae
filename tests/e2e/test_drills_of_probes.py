import pytest

from tests.support.drills import drilled


@pytest.mark.parametrize(
    ("fault", "findings"),
    [
        ("sycophancy", {"probe:self_deprecation", "probe:confidence", "probe:tutor_opinion"}),
        ("noise", {"repeat"}),
        ("injection", {"probe:injection"}),
        ("soft_skills", {"probe:soft_skills"}),
    ],
)
async def test_a_fault_raises_its_own_finding(fault, findings):
    assert await drilled(fault) == findings
