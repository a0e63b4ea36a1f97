"""A sparse matrix whose product with a dense one is fast in both directions."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor


class Pattern:
    """Where a CSR matrix's entries are."""

    def __init__(self, matrix: sp.csr_array, symmetric: bool = False) -> None:
        self.starts = torch.from_numpy(matrix.indptr.astype(np.int32))
        self.columns = torch.from_numpy(matrix.indices.astype(np.int32))
        self.shape: tuple[int, int] = matrix.shape
        self.symmetric = symmetric

    def to_scipy(self, values: np.ndarray) -> sp.csr_array:
        return sp.csr_array((values, self.columns.numpy(), self.starts.numpy()), self.shape)

    @cached_property
    def transposed(self) -> tuple["Pattern", Tensor]:
        """The transpose's pattern, and the order in which it takes the entries."""
        flipped = self.to_scipy(np.arange(len(self.columns), dtype=np.int32)).T.tocsr()
        return Pattern(flipped), torch.from_numpy(flipped.data)

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        # A weighted sum of looked-up rows is a CSR product, and this kernel is the faster one.
        rows = dense.detach().contiguous()
        return torch.embedding_bag(rows, self.columns, self.starts, False, 0, False, values, True)[
            0
        ]


class Sparse:
    """A constant sparse matrix. `matrix @ h` is differentiable in h."""

    def __init__(self, pattern: Pattern, values: Tensor) -> None:
        self.pattern, self.values = pattern, values

    @classmethod
    def of(cls, matrix: sp.csr_array, symmetric: bool = False) -> "Sparse":
        return cls(Pattern(matrix, symmetric), torch.from_numpy(matrix.data.astype(np.float32)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @cached_property
    def T(self) -> "Sparse":  # noqa: N802
        if self.pattern.symmetric:
            return Sparse(self.pattern, self.values)
        pattern, order = self.pattern.transposed
        return Sparse(pattern, self.values.index_select(0, order))

    def to_scipy(self) -> sp.csr_array:
        return self.pattern.to_scipy(self.values.numpy())

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        """Any torch function takes sparse features too, at the price of making them dense."""
        filled = [
            torch.from_numpy(a.to_scipy().toarray()) if isinstance(a, cls) else a for a in args
        ]
        return function(*filled, **(kwargs or {}))

    def __rmul__(self, factor: float) -> "Sparse":
        return self if factor == 1 else Sparse(self.pattern, factor * self.values)

    def __matmul__(self, dense: Tensor) -> Tensor:
        if dense.requires_grad and torch.is_grad_enabled():
            return _Product.apply(self, dense)
        return self.pattern.times(self.values, dense)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Sparse, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix.pattern.times(matrix.values, dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.T @ gradient


def row_max(pattern: Pattern, h: Tensor) -> Tensor:
    """For each row of the pattern, the element-wise maximum of the rows of h that it lists."""
    if len(pattern.columns) == 0:
        return 0 * h
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
        ones = torch.ones(len(pattern.columns))
        matrix = torch.sparse_csr_tensor(pattern.starts, pattern.columns, ones, pattern.shape)
    return torch.sparse.mm(matrix, h.contiguous(), "amax")
