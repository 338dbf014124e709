"""Small inputs whose right values are known, each run as a command."""

from tests.checks import holds


def test_every_case_holds(shared):
    assert holds(shared / "check_cases.py")
