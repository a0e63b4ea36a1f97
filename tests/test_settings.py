import pytest

import gnnlab
from gnnlab import InputError, Settings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"depth": 0}, "depth must be a whole number from 1 to 64, not '0'"),
        ({"depth": "2.5"}, "depth must be a whole number"),
        ({"alpha": "nan"}, "alpha must be a number from 0 to 1"),
        ({"lr": 0}, "lr must be a number from 1e-30"),
        ({"recipe": "fast"}, "recipe must be one of classroom, paper"),
        ({"dept": 3}, "Did you mean 'depth'"),
    ],
)
def test_a_bad_value_is_named_with_what_would_do(values, message):
    with pytest.raises(InputError, match=message):
        Settings(**values)


def test_text_and_any_letter_case_are_understood():
    given = Settings(recipe=" PAPER", depth="8", beta_decay="false", alpha=None).given()
    assert given == {"depth": 8, "beta_decay": False, "recipe": "paper"}
    assert gnnlab.train("karate", model=" GCNII", epochs=1).settings.model == "gcnii"


def test_settings_do_not_change():
    settings = Settings(depth=3)
    with pytest.raises(AttributeError):
        settings.depth = 4
    assert (settings.but(depth=None, seed=1), settings) == (Settings(seed=1), Settings(depth=3))


def test_none_is_not_taken_for_the_default_where_it_could_mean_none():
    with pytest.raises(InputError, match='write "none"'):
        gnnlab.sweep("karate", depth=4, activation=["relu", None])
