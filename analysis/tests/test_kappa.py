"""Results whose spins have a fourth component."""

from pathlib import Path

import numpy as np
import pytest
from common import plot

import spinpass

VORTEX = {
    "mesh": {"cells": (10, 10, 1), "cell_size": (1.5e-9, 1.5e-9, 1e-9)},
    "regions": [{"shape": "box", "size": (12e-9, 12e-9, 1), "invert": True, "pinned": True}],
    "material": {"Ms": 8e5, "A": 1e-11, "Ku1": -1e6, "kappa": 2.5e6},
    "demag": False,
    "initial": {"type": "vortex", "core": 1},
    "final": {"type": "vortex", "core": -1},
    "path": {"images": 5, "explore": False},
}


@pytest.mark.filterwarnings("ignore:neighbouring spins")
def test_states_are_the_shortened_m_and_can_be_read_whole(tmp_path: Path) -> None:
    result = spinpass.run(VORTEX, tmp_path / "run")
    whole = result.read_whole("saddle.ovf")
    np.testing.assert_array_equal(result.saddle, whole[..., :3])
    np.testing.assert_allclose(np.linalg.norm(whole, axis=-1), 1)
    assert whole[..., 3].max() > 0.5
    again = spinpass.energy(VORTEX | {"initial": whole})
    assert again.energy_J.total == pytest.approx(result.path.total_J.max(), rel=1e-12, abs=0)
    assert plot(result.folder, "-o", tmp_path / "path.png") == 0
