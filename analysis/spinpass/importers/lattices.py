"""What the readers of atomistic models share."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..ovf import Array
from .model import Model, Table
from .source import Line

Pair = tuple[int, int, int, int, int]  # the atoms i and j, and the cells from i to j
MOST_ATOMS = 64  # the library's limit on a basis
COLUMNS = "J", "Dx", "Dy", "Dz", "Jxx", "Jyy", "Jzz", "Jxy", "Jxz", "Jyz", "biquadratic"
J, D, S, BIQUADRATIC = 0, slice(1, 4), slice(4, 10), 10


def reverse(pair: Pair) -> Pair:
    i, j, a, b, c = pair
    return j, i, -a, -b, -c


def couplings(J: float = 0, D: Array | None = None, T: Array | None = None, biquadratic: float = 0) -> Array:
    """The COLUMNS of -J n_i.n_j - D.(n_i x n_j) - n_i.T n_j - biquadratic (n_i.n_j)^2."""
    T = np.zeros((3, 3)) if T is None else T
    even, odd = (T + T.T) / 2, (T - T.T) / 2
    D = odd[(1, 2, 0), (2, 0, 1)] + (0 if D is None else D)
    return np.array([J, *D, *even[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)], biquadratic])


class Pairs:
    """A sum of pairs' energies in meV, in which (i, j) and (j, i) become one row."""

    def __init__(self) -> None:
        self.rows: dict[Pair, Array] = defaultdict(lambda: np.zeros(len(COLUMNS)))

    def add(self, pair: Pair, values: Array) -> None:
        if pair[2:] + pair[1:2] < reverse(pair)[2:] + pair[:1]:
            pair, values = reverse(pair), values.copy()
            values[D] *= -1
        self.rows[pair] += values

    def put(self, model: Model, origin: Line | None, comment: str) -> None:
        rows = {pair: values for pair, values in self.rows.items() if values.any()}
        if not rows:
            return
        values = np.array(list(rows.values()))
        values[abs(values) < 1e-13 * abs(values).max()] = 0
        used = np.zeros(len(COLUMNS), bool)
        for kind in D, S, BIQUADRATIC:
            used[kind] = values[:, kind].any()
        used[J] = True
        lines = [",".join(["i", "j", "da", "db", "dc", *np.array(COLUMNS)[used]])]
        lines += [",".join(f"{x:.14g}" for x in (*pair, *row[used])) for pair, row in zip(rows, values, strict=True)]
        model.set("pairs.path", Table("\n".join(lines) + "\n"), origin, comment)


def tiled(directions: Array, cells: Sequence[int]) -> Array:
    """The state in which every cell has these directions of its atoms."""
    return np.tile(directions[:, None, None], (*cells, 1))


def set_for_atoms(model: Model, key: str, values: Array, origin: Line | None, comment: str = "") -> None:
    """One value if all atoms share it."""
    model.set(key, values[0].tolist() if (values == values[0]).all() else values.tolist(), origin, comment)


def fractional(positions: Array, vectors: Array, origin: Line) -> Array:
    if abs(np.linalg.det(vectors)) <= 1e-9 * np.linalg.norm(vectors, axis=1).prod():
        raise origin.error("the three lattice vectors lie in one plane")
    return positions @ np.linalg.inv(vectors)
