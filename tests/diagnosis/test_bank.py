import pytest

from tests.diagnosis.bank import cases, run_of


@pytest.mark.slow
def test_on_the_held_out_half_95_percent_are_right_and_no_failed_run_is_healthy():
    judged = [(case, cause, run_of(case).diagnose().causes) for cause, case in cases("held-out")]
    wrong = [(case, found) for case, cause, found in judged if found[0] != cause]
    assert len(judged) >= 60
    assert len(wrong) <= 0.05 * len(judged), wrong
    assert [case for case, found in wrong if "healthy" in found] == []
