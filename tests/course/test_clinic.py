import pytest

import gnnlab
from gnnlab.course import clinic
from gnnlab.course.lessons import lessons
from gnnlab.jobs.here import done_here
from gnnlab.views.link import Link

CLINIC = lessons()[-1]
CASES = {
    "It failed to train.": ("failed to train", {"lr": 0.03}, {"model": "gcnii"}),
    "It is over-smoothed.": ("over-smoothed", {"depth": 3}, {"lr": 0.1}),
    "It is over-fitted.": ("over-fitted", {"model": "gcn"}, {"depth": 3}),
    "The graph harms it.": ("graph harms", {"model": "mlp"}, {"depth": 3}),
    "It is too shallow.": ("too shallow", {"depth": 7}, {"depth": 5}),
    "It is over-squashed.": ("over-squashed", {"rewire": 0.15}, {"lr": 0.1}),
}


@pytest.mark.slow
@pytest.mark.parametrize("patient", CLINIC.steps, ids=lambda step: step.title)
def test_a_patient_has_its_cause_under_two_seeds_and_only_a_fitting_cure_works(patient):
    cause, cure, no_cure = CASES[patient.title]
    assert [answer.text for answer in patient.answers if answer.right] == [patient.title]
    for seed in (0, 17):
        run = gnnlab.train(**patient.link.settings.but(seed=seed).given())
        assert run.diagnose().causes[0] == cause
    for changes in ({}, cure, no_cure):
        assert changes.keys() <= set(patient.controls)
        link = clinic.treatment(patient, Link("course").but(**changes))
        cured, why = clinic.progress(*done_here(clinic.check_up(link)))
        assert cured == (changes is cure)
        assert why.startswith("Change the left run") == (not changes)


def test_the_seed_draws_the_patients_and_their_titles_tell_nothing():
    drawn = [clinic.for_student(CLINIC, seed).steps for seed in range(20)]
    assert drawn[7] == clinic.for_student(CLINIC, 7).steps
    assert {step.link.settings.seed for step in drawn[7]} == {7}
    assert [step.title for step in drawn[7]] == [f"Patient {letter}" for letter in "ABCD"]
    orders = {tuple(step.lesson_learned for step in steps) for steps in drawn}
    assert len(orders) > 15
    assert len({patient for order in orders for patient in order}) == len(CLINIC.steps)
