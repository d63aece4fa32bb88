"""`modes` and its picture. The grain's anisotropy field is 2 T, and it lies against a field of 1 T."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from common import GAMMA, RUNS, assert_fits_one_column, captions, grain, plot, texts

import spinpass
from spinpass.plot import gallery
from spinpass.plot.cuts import Sample
from spinpass.plot.style import Choices, journal

SAMPLES = ("cell", "wire", "solid", "stack", "ridges", "hexagonal")


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("modes")
    for name in SAMPLES:
        spinpass.modes(RUNS[name], folder / name, count=3, threads=1)
    return folder


def test_a_wire_has_its_standing_waves(tmp_path: Path) -> None:
    """Each has two polarisations, and so two eigenvalues for one frequency. A link's field is 2 A / (Ms h^2)."""
    result = spinpass.modes(RUNS["wire"], tmp_path, count=4, threads=1)
    waves_T = 1 + 100 * (2 - 2 * np.cos(np.pi * np.arange(4) / 4))
    np.testing.assert_allclose(result.eigenvalues_T, np.repeat(waves_T[:2], 2), rtol=1e-6)
    np.testing.assert_allclose(result.frequencies_Hz * 2 * np.pi / GAMMA, waves_T, rtol=1e-4)
    modes = np.asarray(result.modes)
    assert modes.shape == (4, 1, 1, 4, 3)
    np.testing.assert_allclose((modes * result.state).sum(axis=-1), 0, atol=1e-9)
    wave = np.cos(np.pi * (np.arange(4) + 0.5) / 4)
    np.testing.assert_allclose(np.linalg.norm(modes[2, 0, 0], axis=-1), np.abs(wave / wave[0]), atol=1e-4)
    assert repr(spinpass.load(tmp_path)).endswith("converged, modes: 4, lowest 1 T>")


def test_a_saddle_has_a_negative_mode_and_no_frequencies(tmp_path: Path) -> None:
    saddle = np.array([[[0.75**0.5, 0, 0.5]]])
    result = spinpass.modes(RUNS["cell"], tmp_path, state=saddle, threads=1)
    np.testing.assert_allclose(result.eigenvalues_T, [-1.5, 0], atol=1e-6)
    np.testing.assert_allclose(result.modes[0].ravel(), [-0.5, 0, 0.75**0.5], atol=1e-6)
    assert result.frequencies_Hz is None
    assert captions(gallery.modes(result, Choices()))[1] == "mode 0, $\\delta m_z$\n$-1.50$ T"


def test_other_results_have_no_modes(tmp_path: Path) -> None:
    result = spinpass.relax(RUNS["cell"], tmp_path, threads=1)
    assert not result.modes
    with pytest.raises(AttributeError, match="no 'eigenvalues_T' here"):
        _ = result.eigenvalues_T
    with pytest.raises(spinpass.BadInput, match="count"):
        spinpass.modes(RUNS["cell"], tmp_path, count=0)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_mode_is_labelled_and_fits_one_column(results: Path, name: str) -> None:
    result = spinpass.load(results / name)
    with journal():
        figure = gallery.modes(result, Choices(columns=1))
        assert_fits_one_column(figure)
    state, *modes = (caption.splitlines() for caption in captions(figure))
    assert state[0] == "state"
    assert [lines[0].partition(",")[0] for lines in modes] == [f"mode {k}" for k in range(len(result.modes))]
    np.testing.assert_allclose([float(lines[1].strip("$ T")) for lines in modes], result.eigenvalues_T, rtol=5e-3)


def test_red_and_blue_are_the_named_component(results: Path) -> None:
    result = spinpass.load(results / "ridges")
    axes = gallery.modes(result, Choices(images=(2,))).axes[1]
    values = result.modes[2][..., "xyz".index(axes.get_title().partition("m_")[2][0])].ravel()
    (cut,) = Sample(result, zoom=True).cuts()
    for site, sign in (values.argmax(), 1), (values.argmin(), -1):
        red, _, blue = axes.images[0].get_array()[cut.sites == site][0]
        assert sign * (red - blue) > 0.3


def test_a_mode_in_a_far_corner_is_in_view(tmp_path: Path) -> None:
    """The state's only texture is a pinned cell in one corner, and its softest cell is in the opposite one."""
    state = np.tile([0.0, 0, 1], (30, 3, 3, 1))
    state[0, 0, 0] = (1, 0, 0)
    cell, corner = {"shape": "box", "size": (1e-9,) * 3}, np.array([14.5e-9, 1e-9, 1e-9])
    regions = [cell | {"center": -corner, "pinned": True}, cell | {"center": corner, "material": {"Ku1": 6e5}}]
    config = grain((30, 3, 3), material={"Ms": 1e6, "A": 0, "Ku1": 1e6}, regions=regions, initial=state)
    axes = gallery.modes(spinpass.modes(config, tmp_path / "out", count=1, threads=1), Choices()).axes[2]
    assert axes.get_title().splitlines()[1:] == ["$0.200$ T", "$z$ = 1 nm", "$y$ = 1 nm"]
    red, _, blue = axes.images[0].get_array()[-1, -1]
    assert red - blue > 0.3


def test_the_command_draws_modes_and_reports_frequencies(results: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert plot(results / "cell") == 0
    assert capsys.readouterr().out == f"{results / 'cell/modes.png'}\n"
    assert plot(results / "cell", "--draw", "all") == 0
    page = (results / "cell/report.html").read_text(encoding="utf-8")
    assert "<th>Eigenvalues<td>1, 1 T" in page
    assert f"<th>Frequencies<td>{GAMMA / 2 / np.pi:.6g} Hz" in page
    assert plot(results / "cell", "--images", "2") == 2
    assert "has the modes 0 to 1" in capsys.readouterr().err


def test_a_state_that_did_not_relax_is_drawn_alone(results: Path, tmp_path: Path) -> None:
    file = shutil.copytree(results / "cell", tmp_path / "copy") / "result.json"
    report = json.loads(file.read_text()) | {"status": "not_converged", "reason": "iterations"}
    del report["files"], report["eigenvalues_T"], report["frequencies_Hz"]
    file.write_text(json.dumps(report))
    figure = gallery.modes(spinpass.load(file.parent), Choices())
    assert (texts(figure)[0], captions(figure)) == ("Not converged: out of iterations", ["state"])
