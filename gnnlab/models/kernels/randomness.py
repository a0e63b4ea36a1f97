"""Random numbers that depend only on a run's seed and epoch, never on what ran before."""

import random

import numpy as np
import torch

_bits = np.random.SFC64(0)


def reseed(seed: int, epoch: int) -> None:
    """Restart every stream. Call it inside `compute.one_core`, which guards the state."""
    global _bits
    _bits = np.random.SFC64([seed, epoch])
    torch.default_generator.manual_seed(int(_bits.random_raw()))
    random.seed(f"{seed} {epoch}")  # a user's model may draw from these two
    np.random.seed([seed, epoch])


def generator() -> np.random.Generator:
    return np.random.Generator(_bits)


def random_bytes(count: int) -> np.ndarray:
    return _bits.random_raw(-(-count // 8)).view(np.uint8)[:count]
