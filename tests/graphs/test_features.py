"""Features and classes as people bring them must train as the clean ones do."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

import gnnlab
from gnnlab.graphs.features import dense, scaled
from gnnlab.graphs.gaps import with_gaps_filled
from gnnlab.graphs.splits import draw_split

BLOCKS = gnnlab.load_graph("sbm", size=1000, homophily=0.6)
X = dense(BLOCKS.features)


def score(x, base=BLOCKS, **settings):
    graph = replace(base, name="own", origin={}, features=x.astype(np.float32))
    return gnnlab.train(graph, **settings).val_accuracy


def one_hot(rng, width):
    return np.eye(width)[rng.integers(width, size=len(X))]


SPOILED = {
    "long tails": lambda rng: np.exp(2 * X),
    "one row of 99999": lambda rng: np.where(np.arange(len(X))[:, None] == 7, 99999, X),
    "beside rare words": lambda rng: np.column_stack([X, one_hot(rng, 40)]),
    "in units, among words": lambda rng: np.column_stack([one_hot(rng, 90), 10 * X + 70]),
}


def test_words_get_unit_rows_and_measurements_unit_variance(cora):
    np.testing.assert_allclose(scaled(cora.features).sum(axis=1), 1, rtol=1e-5)
    measurements = np.random.default_rng(0).normal([1e6, -3], [1e4, 1e-3], size=(50, 2))
    np.testing.assert_allclose(scaled(measurements).std(axis=0), 1, rtol=1e-4)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("how", SPOILED)
def test_the_same_information_scores_about_the_same(how, seed):
    assert score(SPOILED[how](np.random.default_rng(seed)), seed=seed) > score(X, seed=seed) - 0.06


@pytest.mark.parametrize("filled", [1, 0.5])
def test_an_age_among_words_leaves_them_as_they_were(cora, filled):
    rng = np.random.default_rng(0)
    age = rng.integers(18, 90, (cora.num_nodes, 1)) * (rng.random((cora.num_nodes, 1)) < filled)
    both = dense(scaled(sp.hstack([sp.csr_array(age), cora.features], format="csr")))
    words = scaled(cora.features)
    np.testing.assert_allclose(both[:, 1:], dense(words), atol=1e-7)
    assert both[:, 0].std() == pytest.approx(np.median(sp.linalg.norm(words, axis=1)) / 2, rel=1e-3)


def test_faint_numbers_among_words_are_not_magnified():
    rng = np.random.default_rng(0)
    x = dense(scaled(np.column_stack([one_hot(rng, 200), 0.02 * X])))
    np.testing.assert_allclose(x[:, 200:].std(axis=0), 0.02 * X.std(axis=0), rtol=1e-4)


def test_a_few_sparse_amounts_keep_their_sizes():
    rng = np.random.default_rng(0)
    amounts = one_hot(rng, 6) * np.exp(2 * BLOCKS.labels + rng.normal(0, 0.3, len(X)))[:, None]
    assert score(amounts, model="mlp") > 0.75


def test_a_rare_word_that_is_repeated_stays_a_word(cora):
    counts = dense(cora.features)
    counts[:, np.flatnonzero(counts.sum(axis=0) == 1)] *= 2
    np.testing.assert_allclose(scaled(counts).sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_a_few_numbers_among_flags_are_the_same_in_any_unit_and_beside_any_other(unit):
    rng = np.random.default_rng(0)
    half_empty = (rng.random(len(X)) < 0.5) * rng.normal(40, 10, len(X))
    flags = one_hot(rng, 30)
    plain, other = (
        dense(scaled(np.column_stack([flags, half_empty, one * (X[:, 0] + 9)])))
        for one in (1, unit)
    )
    np.testing.assert_allclose(other, plain, atol=1e-5)
    np.testing.assert_allclose(other[:, :30], flags)


@pytest.mark.parametrize("form", [np.array, sp.csr_array])
def test_among_words_a_gap_takes_a_measurements_mean_and_is_no_word(form):
    given = np.column_stack([np.eye(20)[:4], [1990, np.nan, 2000, 2010]])
    given[0, 1] = np.nan
    filled = dense(with_gaps_filled(form(given), 5, []))
    assert filled[:, -1].tolist() == [1990, 2000, 2000, 2010, 2000]
    assert filled[:, :-1].sum(axis=1).tolist() == [1, 1, 1, 1, 0]


@pytest.mark.parametrize("how", SPOILED)
def test_hidden_rows_do_not_change_how_the_others_are_scaled(how):
    x, seen = SPOILED[how](np.random.default_rng(0)), np.arange(500)
    other = np.vstack([x[:500], 1e4 * x[500:] + 1])
    np.testing.assert_array_equal(dense(scaled(x, seen))[seen], dense(scaled(other, seen))[seen])


def test_one_column_tells_ordered_classes_apart():
    column = BLOCKS.labels + 0.3 * np.random.default_rng(0).standard_normal(len(X))
    assert score(column[:, None], model="mlp") > 0.85


@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.8, 0.1, 0.05, 0.05), (0.6, 0.4)])
def test_naming_the_largest_class_is_no_good_score_on_a_drawn_split(shares):
    labels, notes = np.random.default_rng(0).choice(len(shares), 4000, p=shares), []
    _, val, test = draw_split(labels, notes)
    for part in (val, test):
        assert np.mean(labels[part] == 0) == pytest.approx(
            0.6 if shares[0] == 0.6 else 0.5, abs=0.07
        )
    assert len(notes) == (shares[0] > 2 / 3)


def test_an_evened_split_keeps_enough_nodes_and_is_even_in_both_parts():
    for rare in (3, 30, 55):
        assert len(draw_split(np.repeat([0, 1], [5000, rare])).val) == 30
    _, val, test = draw_split(labels := np.repeat([0, 1], [1000, 60]))
    assert (np.bincount(labels[val]).tolist(), np.bincount(labels[test]).tolist()) == (
        [16, 16],
        [32, 32],
    )
