"""The Hamiltonian of arrays in memory."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import UP, grain

import spinpass
from spinpass.ovf import Array

pytestmark = pytest.mark.filterwarnings("ignore::spinpass.SpinpassWarning")

MESH = {"cells": (5, 4, 2), "cell_size": (1e-9, 1.2e-9, 0.8e-9)}
MATERIAL = {"Ms": 8e5, "A": 1e-12, "Ku1": 5e5, "Kc1": 2e5, "D_interfacial": 1e-3}
CORNER = {"shape": "box", "size": (2e-9, 2e-9, 1), "center": (-1.5e-9, 1e-9, 0)}
SAMPLES = {
    "cut cells": {"mesh": MESH, "material": MATERIAL, "geometry": {"shape": "cylinder", "diameter": 3.6e-9}},
    "pinned": {"mesh": MESH, "material": MATERIAL, "regions": [CORNER | {"pinned": True}]},
    "kappa": {"mesh": MESH, "material": MATERIAL | {"kappa": 2.5e6}},
    "sublattices": {
        "mesh": MESH,
        "material": MATERIAL | {"afmex_cell": -1e-12, "afmex_nn": -5e-13, "latcon": 5e-10},
        "second_sublattice": {"Ms": 5e5},
    },
    "lattice": {
        "lattice": {"type": "square", "constant": 3e-10, "cells": (3, 4, 1), "basis": [(0, 0, 0), (0.5, 0.5, 0)]},
        "material": {"mu_s": (2, 3), "J": (3, -0.3), "D_interfacial": 1, "Ku1": 0.5, "biquadratic": 0.4},
    },
}


@pytest.fixture(params=SAMPLES)
def config(request: pytest.FixtureRequest) -> dict[str, Any]:
    return SAMPLES[request.param] | {"field": (0.1, -0.2, 0.3), "initial": UP}


def unit(m: Array) -> Array:
    return m / np.linalg.norm(m, axis=-1, keepdims=True)


def dot(a: Array, b: Array) -> Array:
    return np.sum(a * b, axis=-1, keepdims=True)


def across(m: Array, v: Array) -> Array:
    return v - dot(m, v) * m


def random_spins(problem: spinpass.Problem, *batch: int, seed: int = 0) -> Array:
    return unit(np.random.default_rng(seed).normal(size=batch + problem.shape))


def assert_close(found: Array, expected: Array, fraction: float) -> None:
    np.testing.assert_allclose(found, expected, rtol=0, atol=fraction * np.abs(expected).max())


def test_the_energy_and_the_field_are_those_of_the_command(config: dict[str, Any], tmp_path: Path) -> None:
    problem = spinpass.Problem(config)
    m = random_spins(problem)
    expected = spinpass.energy(config, m, field=tmp_path / "b.ovf").energy_J
    assert dict(problem.energy_terms(m)) == pytest.approx(dict(expected), rel=1e-11, abs=0)
    energy, field = problem.energy_and_field(m)
    assert isinstance(energy, float)
    assert energy == problem.energy(m) == pytest.approx(expected.total, rel=1e-11, abs=0)
    assert_close(field, spinpass.ovf.read(tmp_path / "b.ovf") * (problem.moments > 0)[..., None], 1e-13)


def test_the_field_and_the_hessian_match_finite_differences(config: dict[str, Any]) -> None:
    problem, step = spinpass.Problem(config), 1e-5
    m, given = random_spins(problem), random_spins(problem, seed=1)
    moments, can_move = problem.moments[..., None], problem.can_move[..., None]
    v = across(m, given) * can_move
    both = unit(np.stack([m - step * v, m + step * v]))
    energies, fields = problem.energy_and_field(both)
    assert_close(np.diff(energies) / (2 * step), -np.sum(moments * problem.field(m) * v), 1e-7)
    change = np.diff(-across(both, fields), axis=0)[0] / (2 * step)
    assert_close(problem.hessian_product(m, given), across(m, change) * can_move, 1e-8)


def test_long_batches_give_what_single_states_do() -> None:
    problem = spinpass.Problem(SAMPLES["cut cells"])
    m, v = random_spins(problem, 2, 35), random_spins(problem, 2, 35, 3, seed=1)
    energies, fields = problem.energy_and_field(m)
    products = problem.hessian_product(m, v)
    for k in np.ndindex(2, 35):
        assert_close(energies[k], problem.energy(m[k]), 1e-13)
        assert_close(fields[k], problem.field(m[k]), 1e-13)
        assert_close(products[k], [problem.hessian_product(m[k], one) for one in v[k]], 1e-13)
    assert_close(problem.hessian_product(m, v[:, :, 1]), products[:, :, 1], 1e-13)
    assert problem.energy(m[:0]).shape == (0, 35)


def test_the_modes_of_a_result_are_eigenvectors(tmp_path: Path) -> None:
    config = SAMPLES["lattice"] | {"field": (0, 0, 40), "initial": UP}
    result, problem = spinpass.modes(config, tmp_path / "modes", count=2), spinpass.Problem(config)
    expected = [value * mode for value, mode in zip(result.eigenvalues_T, result.modes, strict=True)]
    assert_close(problem.hessian_product(result.state, result.modes), expected, 1e-3)
    np.testing.assert_array_equal(problem.positions, result.positions)


def test_the_sample_and_its_states() -> None:
    with spinpass.Problem(grain((3, 2, 1)), set={"material.Ms": 2e6}, backend="cpu", threads=1) as problem:
        assert (problem.shape, problem.backend, problem.sample.cells) == ((3, 2, 1, 3), "cpu", [3, 2, 1])
        assert_close(problem.moments, np.full((3, 2, 1), 2e-21), 1e-14)
        assert_close(problem.energy([problem.initial, problem.final]), [6e-21, -18e-21], 1e-13)
        layer = problem.initial[:, :, 0].astype(int)
        np.testing.assert_allclose(problem.field(layer), 0 * layer, atol=1e-13)  # at the anisotropy field
    with pytest.raises(spinpass.BadInput, match="closed"):
        problem.energy(layer)


def test_vacuum_is_not_read_and_single_precision_will_do() -> None:
    problem = spinpass.Problem(SAMPLES["cut cells"])
    m = random_spins(problem)
    rough = np.asfortranarray(m, np.float32)
    rough[problem.moments == 0] = np.nan
    assert np.isnan(rough).any()
    assert_close(problem.hessian_product(rough, rough[..., ::-1]), problem.hessian_product(m, m[..., ::-1]), 1e-6)


def test_bad_input_is_named_and_leaves_the_problem_usable() -> None:
    problem = spinpass.Problem(SAMPLES["lattice"])
    m = random_spins(problem, 3)
    before = problem.energy(m)
    long, broken = m.copy(), m.copy()
    long[2, 5, 1, 0] *= 1.001
    broken[1, 2, 3, 0, 1] = np.inf
    for arguments, message in [
        ((long, m), r"^state 2: the vector at \[5, 1, 0\] has the length 1.001, and must be a unit vector"),
        ((0 * m, m), "^state 0: .*length 0,"),
        ((broken, m), r"^state 1: the vector at \[2, 3, 0\] is not finite"),
        ((m, broken), r"^direction 1: the vector at \[2, 3, 0\] is not finite"),
        ((m.swapaxes(1, 2), m), r"^m: .*\(6, 4, 1, 3\).*\(3, 4, 6, 1, 3\)"),
        ((m, 1j * m), "^v: .*complex"),
        (([m[0], m[1, 1:]], m), "^m: "),
        ((m, m[:2]), r"^v: its batch \(2,\) must begin with that of m, \(3,\)"),
    ]:
        with pytest.raises(spinpass.BadInput, match=message):
            problem.hessian_product(*arguments)
    with pytest.raises(spinpass.BadInput, match="no `final`"):
        _ = problem.final
    np.testing.assert_array_equal(problem.energy(m), before)
    with pytest.raises(spinpass.BadInput, match="four components"):
        spinpass.Problem(SAMPLES["kappa"]).energy(np.ones((5, 4, 2, 3)))
    with pytest.raises(spinpass.BadInput, match=r"^temprature"):
        spinpass.Problem(SAMPLES["kappa"] | {"temprature": 3})
    with pytest.raises(TypeError, match=r"Problem\(\) has no keyword 'force'"):
        spinpass.Problem(SAMPLES["kappa"], force=True)


def test_warnings_point_at_the_caller() -> None:
    with pytest.warns(spinpass.SpinpassWarning, match="cell") as caught:
        spinpass.Problem(grain((2, 2, 2)), set={"mesh.cell_size[0]": "40 nm"})
    assert caught[0].filename == __file__
