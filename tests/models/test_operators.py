import numpy as np
import pytest
import scipy.sparse as sp
import torch

from gnnlab.models.operators import dense, dropout, relu_dropout
from gnnlab.models.randomness import reseed
from gnnlab.models.sparse import Sparse


def assert_same(ours, theirs, *inputs):
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-3)
    direction = torch.randn_like(ours)
    gradients = (torch.autograd.grad(out, inputs, direction) for out in (ours, theirs))
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-3)


def test_a_lopsided_sparse_product_uses_the_real_transpose():
    matrix = sp.random_array((30, 20), density=0.1, format="csr", rng=0)
    h = torch.randn(20, 6, requires_grad=True)
    assert_same(Sparse.of(matrix) @ h, torch.tensor(matrix.toarray()).float() @ h, h)


@pytest.mark.parametrize(("inputs", "outputs"), [(32, 32), (64, 64), (64, 7), (7, 64), (1, 1)])
def test_the_fast_dense_product_is_the_plain_one(inputs, outputs):
    x = torch.randn(600, inputs, requires_grad=True)
    weight = torch.randn(inputs, outputs, requires_grad=True)
    assert_same(dense(x, weight), x @ weight, x, weight)


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.6, 0.95])
def test_dropout_keeps_the_mean_and_passes_gradients_through_the_same_mask(rate):
    reseed(0, 1)
    x = torch.ones(1000, 400, requires_grad=True)
    dropped = dropout(x, rate)
    assert (dropped == 0).float().mean().item() == pytest.approx(rate, abs=0.005)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    torch.testing.assert_close(torch.autograd.grad(dropped.sum(), x)[0], dropped.detach())


def test_each_epoch_has_its_own_repeatable_mask():
    def mask(epoch):
        reseed(0, epoch)
        return dropout(torch.ones(200), 0.5).numpy()

    assert np.array_equal(mask(1), mask(1))
    assert not np.array_equal(mask(1), mask(2))


@pytest.mark.parametrize("rate", [0, 0.4])
def test_the_fused_relu_and_dropout_is_one_after_the_other(rate):
    x = torch.randn(50, 9, requires_grad=True)
    reseed(0, 1)
    fused = relu_dropout(x, rate)
    reseed(0, 1)
    assert_same(fused, dropout(x.relu(), rate), x)
