"""Watching a run's band."""

import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from common import PINNED_WALL, grain

import spinpass

WIRE = grain((3, 1, 2), field=(0.3, 0, -0.5))


@pytest.mark.parametrize("config", [WIRE, PINNED_WALL])
def test_the_band_becomes_the_path_and_watching_changes_nothing(config: dict[str, Any], tmp_path: Path) -> None:
    seen = []
    config = config | {"path": {"images": 9, "explore": False}}
    watched = spinpass.run(
        config, tmp_path / "a", on_band=lambda b: seen.append((b, list(map(b.image, range(len(b))))))
    )
    alone = spinpass.run(config, tmp_path / "b")
    np.testing.assert_array_equal(watched.images, alone.images)
    assert watched.cost.iterations == alone.cost.iterations

    assert np.all(np.diff([band.iteration for band, _ in seen]) > 0)
    assert all(np.all(np.diff(band.distance_rad) > 0) for band, _ in seen)
    band, images = seen[-1]
    np.testing.assert_allclose(images, alone.images, atol=1e-2)
    np.testing.assert_allclose(band.distance_rad, alone.path.distance_rad, rtol=1e-2)
    barrier = alone.barrier.forward_J
    np.testing.assert_allclose(band.energy_above_initial_J, alone.path.energy_above_initial_J, atol=1e-3 * barrier)
    with pytest.raises(spinpass.BadInput, match="moved on"):
        band.image(0)


def test_an_exception_in_the_callback_saves_the_run(tmp_path: Path) -> None:
    with pytest.raises(IndexError):
        spinpass.run(PINNED_WALL, tmp_path / "out", on_band=lambda band: band.image(len(band)))
    assert spinpass.load(tmp_path / "out").status == "interrupted"
    assert spinpass.run(PINNED_WALL, tmp_path / "out", resume=True).converged
    with pytest.raises(spinpass.BadInput, match="on_band takes a function"):
        spinpass.run(PINNED_WALL, tmp_path / "other", on_band=True)


def test_a_notebook_draws_the_band_unless_quiet(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shown = []

    def display(picture: object, display_id: bool) -> SimpleNamespace:
        assert display_id and not shown
        shown.append(picture)
        return SimpleNamespace(update=shown.append)

    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    spinpass.run(WIRE, tmp_path / "quiet", quiet=True)
    assert not shown
    result = spinpass.run(WIRE, tmp_path / "drawn")
    assert "iteration" in shown[0]._repr_svg_()
    heights = [float(dot.get("cy")) for dot in ElementTree.fromstring(shown[-1]._repr_svg_()).findall(".//{*}circle")]
    assert (len(heights), np.argmin(heights)) == (len(result.images), result.saddles[0].image)
    assert f"{result.barrier.forward_eV:.5g} eV" in shown[-1]._repr_svg_()
