from itertools import combinations

import numpy as np
import pytest

from gnnlab.figures.style import PALETTE

# Machado, Oliveira and Fernandes 2009, at full severity, on linear RGB.
EYES = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
# Ottosson's Oklab, in which 0.02 is just noticeable.
TO_CONES = [[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]]
TO_OKLAB = [[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]]


def seen(colour, eye):
    rgb = np.array([*bytes.fromhex(colour[1:])]) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return TO_OKLAB @ np.cbrt(TO_CONES @ np.clip(eye @ linear, 0, 1))


@pytest.mark.parametrize(
    ("eye", "least"), [("usual", 0.1), ("protan", 0.08), ("deutan", 0.08), ("tritan", 0.06)]
)
def test_the_classes_colours_stay_apart(eye, least):
    colours = [seen(colour, EYES[eye]) for colour in PALETTE]
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > least
