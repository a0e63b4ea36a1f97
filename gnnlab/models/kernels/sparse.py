"""A sparse matrix whose product with a dense one is fast in both directions."""

import re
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

    def to_scipy(self, entries: np.ndarray) -> sp.csr_array:
        return sp.csr_array((entries, self.columns.numpy(), self.starts.numpy()), self.shape)

    @cached_property
    def transposed(self) -> tuple[Pattern, Tensor]:
        """The transpose's pattern, and the order in which it takes the entries."""
        flipped = self.to_scipy(np.arange(len(self.columns), dtype=np.int32)).T.tocsr()
        return Pattern(flipped), torch.from_numpy(flipped.data)

    def times(self, entries: Tensor, h: Tensor) -> Tensor:
        # A weighted sum of looked-up rows is a CSR product, and this kernel is the faster one.
        rows, weights = h.detach().contiguous(), entries.to(h.dtype)
        return torch.embedding_bag(
            rows, self.columns, self.starts, per_sample_weights=weights, include_last_offset=True
        )[0]


class Sparse:
    """A constant sparse matrix. `matrix @ h` is differentiable in h.

    In every other use it acts as the dense tensor that it stands for, at that tensor's price.
    """

    def __init__(self, pattern: Pattern, entries: Tensor) -> None:
        self.pattern, self.entries = pattern, entries

    @classmethod
    def of(cls, matrix: sp.csr_array, symmetric: bool = False) -> Sparse:
        return cls(Pattern(matrix, symmetric), torch.from_numpy(matrix.data.astype(np.float32)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @cached_property
    def T(self) -> Sparse:  # noqa: N802
        if self.pattern.symmetric:
            return Sparse(self.pattern, self.entries)
        pattern, order = self.pattern.transposed
        return Sparse(pattern, self.entries.index_select(0, order))

    def to_scipy(self) -> sp.csr_array:
        return self.pattern.to_scipy(self.entries.numpy())

    def __matmul__(self, other: Features) -> Tensor:
        h = filled(other)
        if h.dim() != 2:
            return (self @ h.reshape(len(h), -1)).reshape(-1, *h.shape[1:])
        if len(h) != self.shape[1]:
            raise ValueError(f"shapes {self.shape} and {tuple(h.shape)} cannot be multiplied")
        if h.requires_grad and torch.is_grad_enabled():
            return _Product.apply(self, h)
        return self.pattern.times(self.entries, h)

    def __len__(self) -> int:
        return self.shape[0]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name.endswith("_"):  # a change in place would be lost
            raise AttributeError(f"the features are read-only, and have no {name}")
        return getattr(filled(self), name)

    @classmethod
    def __torch_function__(cls, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        in_place = (kwargs or {}).get("inplace") or re.fullmatch(r"[a-z]\w*_", function.__name__)
        if in_place and isinstance(args[0], cls):
            raise TypeError("the features are read-only, and cannot be changed in place")
        return function(*filled(args), **{n: filled(one) for n, one in (kwargs or {}).items()})


type Features = Tensor | Sparse


def filled(value: Any) -> Any:
    """With each sparse matrix in it made dense."""
    if isinstance(value, Sparse):
        return torch.from_numpy(value.to_scipy().toarray())
    return type(value)(map(filled, value)) if type(value) in (list, tuple) else value


def _act_as_tensor(operator: str) -> None:
    setattr(Sparse, operator, lambda *operands: getattr(Tensor, operator)(*filled(operands)))


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    _act_as_tensor(f"__{_name}__")
    _act_as_tensor(f"__r{_name}__")
for _name in ("getitem", "neg", "pos", "abs", "eq", "ne", "lt", "le", "gt", "ge"):
    _act_as_tensor(f"__{_name}__")


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Sparse, h: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix.pattern.times(matrix.entries, h)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.T @ gradient


def row_max(pattern: Pattern, h: Tensor) -> Tensor:
    """For each row of the pattern, the element-wise maximum of the rows of h that it lists."""
    if len(pattern.columns) == 0:
        return 0 * h
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
        ones = torch.ones(len(pattern.columns), dtype=h.dtype)
        matrix = torch.sparse_csr_tensor(pattern.starts, pattern.columns, ones, pattern.shape)
    return torch.sparse.mm(matrix, h.contiguous(), "amax")
