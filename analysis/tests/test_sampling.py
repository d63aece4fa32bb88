"""Sampled rates and error rates, from Python and in pictures."""

from pathlib import Path

import numpy as np
import pytest
from common import plot

import spinpass
from spinpass.plot import facts, rare_events
from spinpass.plot.style import Choices

# A barrier of 8 kT, and 0.25 of the critical current.
BIT = {
    "mesh": {"cells": (1, 1, 1), "cell_size": (1e-8, 1e-8, 1.3254e-9)},
    "material": {"Ms": 1e6, "Ku1": 2.5e5, "alpha": 0.5},
    "demag": False,
    "temperature": 300,
    "initial": {"type": "uniform", "m": (0, 0, 1)},
    "final": {"type": "uniform", "m": (0, 0, -1)},
    "current": {"slonczewski": {"J": -2.5e11, "p": (0, 0, 1), "pulses": [{"start": 4e-11}]}},
}
WRITE = {"duration": 1.2e-10, "temperature": 300, "current_scale": (8, 12), "rows": 12, "error_rate": {"above": 0}}


def test_a_sampled_rate_has_transitions_beside_its_path(tmp_path: Path) -> None:
    rate = spinpass.rate(BIT, output=tmp_path, error=0.5, threads=1)
    assert "by sampling" in repr(rate)
    assert "runs of" in dict(facts.of_rate(rate))["Sampling"]
    transition = spinpass.load(tmp_path).transitions[2]
    np.testing.assert_allclose([state[0, 0, 0, 2] for state in transition.states], transition.rows.mz)
    assert transition.rows.mz[0] > 0 > transition.rows.mz[-1]
    assert plot(tmp_path, "--draw", "transitions") == 0
    assert plot(tmp_path, "--draw", "arrhenius") == 2


def test_an_error_rate_is_drawn_against_the_length_of_the_pulse(tmp_path: Path) -> None:
    result = spinpass.dynamics(BIT | {"dynamics": WRITE}, tmp_path / "write", error=0.5, threads=1)
    assert result.error_rate.probability == pytest.approx(result.cases[0].rows.probability[-1])
    (axes,) = rare_events.error_rate(result, Choices()).axes
    assert (axes.get_yscale(), axes.get_xlabel(), axes.get_xlim()) == (
        "log",
        "Pulse length (ps)",
        pytest.approx((0, 80)),
    )
    weak, strong = (np.asarray(line.get_ydata())[-1] for line in axes.lines)
    assert strong < weak < 0.1
    assert plot(result.folder, "--draw", "report") == 0
    run = spinpass.run(BIT, tmp_path / "run", threads=1)
    assert plot(result.folder, run.folder) == 0
    assert (result.folder / "transitions.png").is_file()
